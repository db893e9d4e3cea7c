#pragma once

// Keeps memory busy while blocks wait for each other, by having a later tile brought into L2.

#include <upsweep/backend/cuda/tuning.hpp>
#include <upsweep/core/accumulator.hpp>

namespace Upsweep::Impl {

/// The bytes of an item that can be prefetched: only arrays can.
template <class Source>
inline constexpr int64_t array_bytes = 0;
template <class T>
inline constexpr int64_t array_bytes<Contiguous<T>> = sizeof(T);
template <class Source>
inline constexpr int64_t array_bytes<Reversed<Source>> = array_bytes<Source>;
template <class T, class Op, class Source>
inline constexpr int64_t array_bytes<Converted<T, Op, Source>> = array_bytes<Source>;
template <class A, class B>
inline constexpr int64_t array_bytes<Zipped<A, B>> = array_bytes<A> + array_bytes<B>;

/// Called by one thread.
template <class Source>
__device__ void prefetch_to_l2([[maybe_unused]] Source const& in, [[maybe_unused]] int64_t first,
                               [[maybe_unused]] int count) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if constexpr (array_bytes<Source> == 0) {
  } else if constexpr (requires { in.source; }) {
    prefetch_to_l2(in.source, first, count);
  } else if constexpr (requires { in.second; }) {
    prefetch_to_l2(in.first, first, count);
    prefetch_to_l2(in.second, first, count);
  } else if constexpr (requires { in.last; }) {
    prefetch_to_l2(in.sequence, in.last + 1 - first - count, count);
  } else if (int const bytes = count * int(array_bytes<Source>) & ~15; bytes > 0) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                     __cvta_generic_to_global(in.data + first) & ~std::size_t(15)),
                 "r"(bytes));
  }
#endif
}

/// For a block whose tile has `count` of the `n` items of each source, from `first` on.
template <class... Sources>
__device__ void prefetch_ahead([[maybe_unused]] int64_t first, [[maybe_unused]] int count,
                               [[maybe_unused]] int64_t n, [[maybe_unused]] Sources const&... in) {
  if constexpr (constexpr int64_t bytes = (array_bytes<Sources> + ...); bytes > 0) {
    first += CudaTuning::prefetch_distance / bytes;
    if (threadIdx.x == 0 && first + count <= n) (prefetch_to_l2(in, first, count), ...);
  }
}

}  // namespace Upsweep::Impl
