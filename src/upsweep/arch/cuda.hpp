// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The intrinsics of NVIDIA's GPUs. `intrinsics.hpp` says what each one does.

#include <cuda_pipeline_primitives.h>

#include <upsweep/arch/simt.hpp>

// A minimum of blocks limits a kernel's registers. With relocatable device code, what the kernel
// calls is compiled without that limit, and a callee that needs more does not link.
#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
#define UPSWEEP_IMPL_LAUNCH_BOUNDS(threads, blocks) __launch_bounds__(threads, 1)
#else
#define UPSWEEP_IMPL_LAUNCH_BOUNDS(threads, blocks) __launch_bounds__(threads, blocks)
#endif

namespace Upsweep::Impl {

inline constexpr int warp_size = 32;
using LaneMask = std::uint32_t;

__device__ inline void sync_lanes(LaneMask lanes) { __syncwarp(lanes); }
__device__ inline LaneMask ballot(bool vote) { return __ballot_sync(~0U, vote); }

__device__ inline LaneMask lanes_that_agree(LaneMask lanes, int value, int bit) {
  // The compiler would test the bit twice.
  asm("{ .reg .pred set; .reg .b32 votes;"
      "and.b32 votes, %1, %2; setp.ne.u32 set, votes, 0;"
      "vote.sync.ballot.b32 votes, set, 0xffffffff;"
      "@!set not.b32 votes, votes; and.b32 %0, %0, votes; }"
      : "+r"(lanes)
      : "r"(value), "r"(1 << bit));
  return lanes;
}

__device__ inline unsigned word_from(unsigned word, int lane, LaneMask lanes, int width) {
  return __shfl_sync(lanes, word, lane, width);
}
__device__ inline unsigned word_from_below(unsigned word, int distance, LaneMask lanes, int width) {
  return __shfl_up_sync(lanes, word, distance, width);
}
__device__ inline unsigned word_from_above(unsigned word, int distance, LaneMask lanes, int width) {
  return __shfl_down_sync(lanes, word, distance, width);
}
__device__ inline unsigned word_from_mate(unsigned word, int bit) {
  return __shfl_xor_sync(~0U, word, bit);
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define UPSWEEP_IMPL_WARP_REDUCES
__device__ inline int add_lanes(int value) { return __reduce_add_sync(~0U, value); }
__device__ inline int max_of_lanes(int value) { return __reduce_max_sync(~0U, value); }
#endif

template <int Count>
__device__ void store_relaxed(unsigned long long* to, unsigned long long const* words) {
  if constexpr (Count == 2) {
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(to), "l"(words[0]),
                 "l"(words[1]));
  } else {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(words[0]));
  }
}

template <int Count>
__device__ void load_relaxed(unsigned long long const* from, unsigned long long* words) {
  if constexpr (Count == 2) {
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(words[0]), "=l"(words[1])
                 : "l"(from));
  } else {
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(words[0]) : "l"(from));
  }
}

template <unsigned Nanoseconds>
__device__ void pause_lane() {
  __nanosleep(Nanoseconds);
}

template <int Bytes>
__device__ void start_copy_to_shared(void* to, void const* from) {
  __pipeline_memcpy_async(to, from, Bytes);
}

__device__ inline void finish_copies_to_shared() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

// Clang lacks `__stcs`.
__device__ __forceinline__ void store_streaming(void* to, void const* from) {
  uint4 const pack = *static_cast<uint4 const*>(from);
  asm("st.global.cs.v4.u32 [%0], {%1,%2,%3,%4};"
      :
      : "l"(to), "r"(pack.x), "r"(pack.y), "r"(pack.z), "r"(pack.w)
      : "memory");
}

__device__ inline void prefetch_to_l2([[maybe_unused]] void const* data,
                                      [[maybe_unused]] int bytes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if ((bytes & ~15) <= 0) return;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(__cvta_generic_to_global(data) &
                                                                  ~std::size_t(15)),
               "r"(bytes & ~15));
#endif
}

// A cast would flush subnormal floats to zero under `--use_fast_math`.
__device__ inline double float_to_double(float x) {
  double wide;
  asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(x));
  return wide;
}

__device__ inline float double_to_float(double x) {
  float narrow;
  asm("cvt.rn.f32.f64 %0, %1;" : "=f"(narrow) : "d"(x));
  return narrow;
}

__device__ inline void hide_from_compiler(unsigned& value) { asm volatile("" : "+r"(value)); }

}  // namespace Upsweep::Impl
