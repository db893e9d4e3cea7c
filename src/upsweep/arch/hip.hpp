// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The intrinsics of AMD's GPUs. `intrinsics.hpp` says what each one does. The lanes of a wavefront
// run in step, so no mask is needed to name those that take part.

#include <hip/hip_runtime.h>

#include <upsweep/arch/simt.hpp>

// HIP's second bound counts wavefronts and not blocks, and no value for it has been measured.
#define UPSWEEP_IMPL_LAUNCH_BOUNDS(threads, blocks) __launch_bounds__(threads)

namespace Upsweep::Impl {

// The host needs the number of lanes too, so it comes from the GPU that Kokkos was built for.
#if defined(KOKKOS_ARCH_AMD_GFX906) || defined(KOKKOS_ARCH_AMD_GFX908) ||     \
    defined(KOKKOS_ARCH_AMD_GFX90A) || defined(KOKKOS_ARCH_AMD_GFX940) ||     \
    defined(KOKKOS_ARCH_AMD_GFX942) || defined(KOKKOS_ARCH_AMD_GFX942_APU) || \
    defined(KOKKOS_ARCH_AMD_GFX950)
inline constexpr int warp_size = 64;
#else
inline constexpr int warp_size = 32;
#endif
using LaneMask = std::conditional_t<warp_size == 64, std::uint64_t, std::uint32_t>;

#if defined(__HIP_DEVICE_COMPILE__) && defined(__GFX9__)
static_assert(warp_size == 64 || !has_gpu_kernels);
#elif defined(__HIP_DEVICE_COMPILE__)
static_assert(warp_size == 32 || !has_gpu_kernels);
#endif

// The fences keep the compiler from moving accesses to shared memory across it.
__device__ inline void sync_lanes(LaneMask) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

__device__ inline LaneMask ballot(bool vote) { return LaneMask(__ballot(vote)); }

__device__ inline LaneMask lanes_that_agree(LaneMask lanes, int value, int bit) {
  bool const is_set = (value >> bit & 1) != 0;
  LaneMask const votes = ballot(is_set);
  return lanes & (is_set ? votes : ~votes);
}

__device__ inline unsigned word_from(unsigned word, int lane, LaneMask, int width) {
  return __shfl(word, lane & (width - 1), width);
}
__device__ inline unsigned word_from_below(unsigned word, int distance, LaneMask, int width) {
  return __shfl_up(word, distance, width);
}
__device__ inline unsigned word_from_above(unsigned word, int distance, LaneMask, int width) {
  return __shfl_down(word, distance, width);
}
__device__ inline unsigned word_from_mate(unsigned word, int bit) {
  return __shfl_xor(word, bit, warp_size);
}

template <int Count>
__device__ void store_relaxed(unsigned long long* to, unsigned long long const* words) {
  for (int k = 0; k < Count; ++k) {
    __hip_atomic_store(to + k, words[k], __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }
}

template <int Count>
__device__ void load_relaxed(unsigned long long const* from, unsigned long long* words) {
  for (int k = 0; k < Count; ++k) {
    words[k] = __hip_atomic_load(from + k, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }
}

// The instruction counts in steps of 64 cycles, which take about 32 ns.
template <unsigned Nanoseconds>
__device__ void pause_lane() {
  __builtin_amdgcn_s_sleep((Nanoseconds + 31) / 32);
}

template <int Bytes>
__device__ void start_copy_to_shared(void* to, void const* from) {
  __builtin_memcpy(__builtin_assume_aligned(to, Bytes), __builtin_assume_aligned(from, Bytes),
                   Bytes);
}

__device__ inline void finish_copies_to_shared() {}

__device__ inline void store_streaming(void* to, void const* from) {
  using Pack [[gnu::vector_size(16), gnu::may_alias]] = unsigned;
  __builtin_nontemporal_store(*static_cast<Pack const*>(from), static_cast<Pack*>(to));
}

__device__ inline void prefetch_to_l2(void const*, int) {}

__device__ inline double float_to_double(float x) { return x; }
__device__ inline float double_to_float(double x) { return float(x); }

__device__ inline void hide_from_compiler(unsigned& value) { asm volatile("" : "+v"(value)); }

}  // namespace Upsweep::Impl
