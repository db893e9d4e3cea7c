// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Items as CUB and rocPRIM see them. They get plain bytes where they can, so that fewer of their
// kernels are compiled, and so that an item needs no constructor.

#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/core/order.hpp>

namespace Upsweep::Impl {

template <class Backend>
concept SortsByVendor = OneOf<Backend, GpuBackend, VendorSortBackend>;

template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) Bytes {
  unsigned char bytes[Size];
};

template <class T>
using BytesOf = std::conditional_t<sizeof(T) == alignof(T) && sizeof(T) <= 8, BitsOf<T>,
                                   Bytes<sizeof(T), alignof(T)>>;

template <class T>
BytesOf<T>* as_bytes(Contiguous<T> const& items) {
  return reinterpret_cast<BytesOf<T>*>(items.data);
}

inline void* as_bytes(Discard) { return nullptr; }

}  // namespace Upsweep::Impl
