// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What `upsweep/arch/` has for a vendor, on the fibers of one CPU thread. A warp has
// UPSWEEP_TEST_LANES lanes. There is no vendor's library, so sorts take Upsweep's own passes.

#include <arch/fibers.hpp>
#include <bit>
#include <upsweep/core/nesting.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier): these are the names that GPU compilers have
#define __device__
#define __host__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(threads)
// NOLINTEND(bugprone-reserved-identifier)
#define UPSWEEP_IMPL_LAUNCH_BOUNDS(threads, blocks)

#define UPSWEEP_IMPL_SHARED(name, ...) \
  static char name##_key;              \
  auto& name = ::Upsweep::Impl::shared_variable<__VA_ARGS__>(&name##_key)

namespace Upsweep::Impl {

inline constexpr int warp_size = UPSWEEP_TEST_LANES;
using LaneMask = std::conditional_t<warp_size == 64, std::uint64_t, std::uint32_t>;

template <class T>
T& shared_variable(void const* key) {
  return *static_cast<T*>(Fibers::shared_memory(key, sizeof(T), alignof(T)));
}

template <class A, class B>
std::common_type_t<A, B> min(A a, B b) {
  return std::min<std::common_type_t<A, B>>(a, b);
}

template <class A, class B>
std::common_type_t<A, B> max(A a, B b) {
  return std::max<std::common_type_t<A, B>>(a, b);
}

inline unsigned thread_index() { return Fibers::thread; }
inline unsigned block_index() { return Fibers::block; }
inline void sync_block() { Fibers::meet_block(true); }
inline bool sync_block_and(bool condition) { return Fibers::meet_block(condition); }

inline int count_bits(std::uint32_t bits) { return std::popcount(bits); }
inline int count_bits(std::uint64_t bits) { return std::popcount(bits); }
inline int leading_zeros(std::uint32_t bits) { return std::countl_zero(bits); }
inline int leading_zeros(std::uint64_t bits) { return std::countl_zero(bits); }

template <class T>
T fetch_add_relaxed(T* to, T value) {
  return std::exchange(*to, *to + value);
}

enum WarpCollective { barrier_of_lanes, ballot_of_lanes, shuffle_of_lanes };

inline void sync_lanes(LaneMask) { Fibers::meet_warp(barrier_of_lanes, 0, false); }

inline LaneMask ballot(bool vote) {
  return LaneMask(Fibers::meet_warp(ballot_of_lanes, 0, vote).votes);
}

inline LaneMask lanes_that_agree(LaneMask lanes, int value, int bit) {
  bool const is_set = (value >> bit & 1) != 0;
  return lanes & (ballot(is_set) ^ (is_set ? 0 : ~LaneMask(0)));
}

inline unsigned word_from(unsigned word, int lane, LaneMask, int width) {
  unsigned const group = Fibers::thread % warp_size & -width;
  return Fibers::meet_warp(shuffle_of_lanes, word, false).words[group + (lane & (width - 1))];
}

inline unsigned word_from_below(unsigned word, int distance, LaneMask lanes, int width) {
  int const own = int(Fibers::thread % width);
  return word_from(word, own >= distance ? own - distance : own, lanes, width);
}

inline unsigned word_from_above(unsigned word, int distance, LaneMask lanes, int width) {
  int const own = int(Fibers::thread % width);
  return word_from(word, own + distance < width ? own + distance : own, lanes, width);
}

inline unsigned word_from_mate(unsigned word, int bit) {
  return word_from(word, int(Fibers::thread) ^ bit, {}, warp_size);
}

// Others may run between two words, since only each word is atomic.
template <int Count>
void store_relaxed(unsigned long long* to, unsigned long long const* words) {
  for (int k = 0; k < Count; ++k) {
    Fibers::pause();
    to[k] = words[k];
  }
}

template <int Count>
void load_relaxed(unsigned long long const* from, unsigned long long* words) {
  std::copy_n(from, Count, words);
}

template <unsigned>
void pause_lane() {
  Fibers::pause();
}

template <int Bytes>
void require_aligned(void const* a, void const* b) {
  if ((std::uintptr_t(a) | std::uintptr_t(b)) % Bytes != 0) Kokkos::abort("a misaligned copy");
}

template <int Bytes>
void start_copy_to_shared(void* to, void const* from) {
  require_aligned<Bytes>(to, from);
  Fibers::start_copy(to, from, Bytes);
}

inline void finish_copies_to_shared() { Fibers::finish_copies(); }

inline void store_streaming(void* to, void const* from) {
  require_aligned<16>(to, from);
  std::memcpy(to, from, 16);
}

inline void hide_from_compiler(unsigned&) {}

inline double float_to_double(float x) { return x; }
inline float double_to_float(double x) { return float(x); }

template <class... Parameters>
void launch_blocks(char const* label, GpuSpace const& exec, void (*kernel)(Parameters...),
                   unsigned blocks, unsigned threads, Parameters const&... arguments) {
  run_on_caller(label, exec, [&] {
    Fibers::run_grid(blocks, threads, warp_size, [&] { kernel(arguments...); });
  });
}

}  // namespace Upsweep::Impl
