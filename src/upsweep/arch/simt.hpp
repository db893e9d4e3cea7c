// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The part of the language that CUDA and HIP have in common.

#include <upsweep/arch/config.hpp>

/// Declares a variable in shared memory, of which each block has one. It has no constructor run.
#define UPSWEEP_IMPL_SHARED(name, ...) __shared__ std::type_identity_t<__VA_ARGS__> name

namespace Upsweep::Impl {

__device__ inline unsigned thread_index() { return threadIdx.x; }
__device__ inline unsigned block_index() { return blockIdx.x; }

// Kokkos lays a thread's vector lanes along x, and a team's threads along y.
__device__ inline unsigned vector_index() { return threadIdx.x; }
__device__ inline unsigned vector_length() { return blockDim.x; }
__device__ inline unsigned team_thread_index() { return threadIdx.y; }
__device__ inline unsigned team_threads() { return blockDim.y; }

__device__ inline void sync_block() { __syncthreads(); }

/// A barrier that tells whether `condition` holds in every thread of the block.
__device__ inline bool sync_block_and(bool condition) { return __syncthreads_and(condition) != 0; }

__device__ inline int count_bits(std::uint32_t bits) { return __popc(bits); }
__device__ inline int count_bits(std::uint64_t bits) { return __popcll(bits); }
__device__ inline int leading_zeros(std::uint32_t bits) { return __clz(int(bits)); }
__device__ inline int leading_zeros(std::uint64_t bits) { return __clzll(int64_t(bits)); }

template <class T>
__device__ T fetch_add_relaxed(T* to, T value) {
  return atomicAdd(to, value);
}

}  // namespace Upsweep::Impl
