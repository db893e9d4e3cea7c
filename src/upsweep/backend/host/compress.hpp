#pragma once

// Gathering marked items without a branch for each: on real data, a branch is often mispredicted.

#include <array>
#include <bit>
#include <upsweep/backend/host/vector.hpp>

namespace Upsweep::Impl {

/// An uninitialised array on the stack, with room for the vector that `compress` may write last.
template <class T, int64_t N>
class Buffer {
 public:
  T* data() { return reinterpret_cast<T*>(bytes_); }

 private:
  alignas(alignof(T) > 64 ? alignof(T) : 64) unsigned char bytes_[(N + 1) * sizeof(T) + 32];
};

/// Sets `marks[j]` to 1 if `is_marked(j)`, and else to 0. By value, since a store of a byte could
/// change anything else, which would keep the loop from being vectorised.
template <class IsMarked>
void mark(unsigned char* __restrict marks, int begin, int end, IsMarked const is_marked) {
  for (int j = begin; j < end; ++j) marks[j] = is_marked(j) ? 1 : 0;
}

#ifdef __AVX2__
/// For each mask of 8 lanes, the lanes that it has.
alignas(32) inline constexpr auto lanes_in_mask = [] {
  std::array<std::array<int, 8>, 256> table{};
  for (int mask = 0; mask < 256; ++mask) {
    for (int lane = 0, found = 0; lane < 8; ++lane) {
      if ((mask >> lane & 1) != 0) table[mask][found++] = lane;
    }
  }
  return table;
}();
#endif

/// Copies to `to` those of `count` items, from `first` on, whose mark is `Wanted`. Returns how
/// many.
template <bool Wanted, class In, class T>
int compress(In const in, int64_t first, unsigned char const* marks, int count, T* __restrict to) {
  int found = 0;
  int j = 0;
#ifdef __AVX2__
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    using Lane = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    using V = typename VectorOf<Lane, 32>::type;
    constexpr int width = 32 / sizeof(T);
    // Gathers a bit for each 4 bytes of the items into the top byte.
    using Word = std::conditional_t<sizeof(T) == 4, std::uint64_t, std::uint32_t>;
    constexpr Word gather = sizeof(T) == 4 ? Word(0x0102040810204080U) : Word(0x030c30c0U);
    for (; j + width <= count; j += width) {
      Word word = 0;
      std::memcpy(&word, marks + j, width);
      unsigned const mask = unsigned(word * gather >> (8 * width - 8)) ^ (Wanted ? 0U : 255U);
      V v;
      if constexpr (std::is_same_v<In, Contiguous<T const>>) {
        std::memcpy(&v, static_cast<void const*>(in.data + first + j), sizeof(V));
      } else {
        v = [&]<int... K>(std::integer_sequence<int, K...>) {
          return V{from_bytes<Lane>(in(first + j + K))...};
        }
        (std::make_integer_sequence<int, width>());
      }
      V order;
      std::memcpy(&order, &lanes_in_mask[mask], sizeof(V));
      asm("vpermd %2, %1, %0" : "=x"(v) : "x"(order), "x"(v));
      std::memcpy(static_cast<void*>(to + found), &v, sizeof(V));
      found += std::popcount(mask) / (8 / width);
    }
  }
#endif
  for (; j < count; ++j) {
    to[found] = in(first + j);
    found += marks[j] ^ (Wanted ? 0 : 1);
  }
  return found;
}

/// Writes `count` items to `out`, from `first` on.
template <class Out, class T>
void copy_out(Out const out, int64_t first, T const* __restrict items, int count) {
  if constexpr (std::is_same_v<Out, Contiguous<T>>) {
    if (count > 0) std::memcpy(static_cast<void*>(out.data + first), items, count * sizeof(T));
  } else if constexpr (requires { out.capacity; }) {
    copy_out(out.sequence, first, items,
             int(Kokkos::clamp<int64_t>(out.capacity - first, 0, count)));
  } else {
    for (int j = 0; j < count; ++j) out(first + j, items[j]);
  }
}

}  // namespace Upsweep::Impl
