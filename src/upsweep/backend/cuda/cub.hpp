#pragma once

// Calling CUB. It sees plain bytes where it can, so that fewer of its kernels are compiled.

#include <upsweep/backend/cuda/launch.hpp>
#include <upsweep/core/order.hpp>

namespace Upsweep::Impl {

template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) Bytes {
  unsigned char bytes[Size];
};

template <class T>
using OpaqueOf = std::conditional_t<sizeof(T) == alignof(T) && sizeof(T) <= 8, BitsOf<T>,
                                    Bytes<sizeof(T), alignof(T)>>;

template <class T>
OpaqueOf<T>* opaque(Contiguous<T> const& items) {
  return reinterpret_cast<OpaqueOf<T>*>(items.data);
}

/// Runs `call(scratch, bytes, stream)`, a device-wide call of CUB.
template <class CubCall>
void run_cub(char const* label, Context<Kokkos::Cuda>& context, CubCall const& call) {
  cudaStream_t const stream = stream_of(context.exec());
  std::size_t bytes = 0;
  check_cuda(call(nullptr, bytes, stream), label);
  Scratch<std::byte, Kokkos::Cuda> const scratch(context, bytes + 1);  // null would mean "ask"
  if (context.is_dry()) return;
  run_labelled(label, context.exec(), [&] { return call(scratch.data(), bytes, stream); });
}

}  // namespace Upsweep::Impl
