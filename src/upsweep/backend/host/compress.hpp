// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Stream compaction on one thread. It gathers the flagged items without a branch for each, since on
// real data such a branch is often mispredicted. With AVX2 or NEON, the flags of a vector of items
// select a permutation that moves the flagged ones to its front.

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

/// Sets `flags[j]` to 1 if `predicate(j)`, and else to 0. The predicate is a copy: the compiler
/// must assume that a store of a byte changes anything behind a reference, and would not vectorise.
template <class Predicate>
void set_flags(unsigned char* __restrict flags, int begin, int end, Predicate const predicate) {
  for (int j = begin; j < end; ++j) flags[j] = predicate(j) ? 1 : 0;
}

// A vector is permuted by a row of `permutations`, which has one for each mask of its 32-bit words.
#if defined(__AVX2__)
/// The size of the vectors that `compress` permutes, or 0 if it takes items one by one.
inline constexpr int permuted_bytes = 32;
using PermutationIndex = std::uint32_t;  // AVX2 picks words

template <class V>
V permute(V v, V order) {
  asm("vpermd %2, %1, %0" : "=x"(v) : "x"(order), "x"(v));
  return v;
}
#elif defined(__ARM_NEON) && defined(__AARCH64EL__)
inline constexpr int permuted_bytes = 16;
using PermutationIndex = std::uint8_t;  // NEON picks bytes

// Not the intrinsic, because nvcc cannot read every compiler's <arm_neon.h>.
template <class V>
V permute(V v, V order) {
  asm("tbl %0.16b, {%2.16b}, %1.16b" : "=w"(v) : "w"(order), "w"(v));
  return v;
}
#else
inline constexpr int permuted_bytes = 0;
using PermutationIndex = std::uint8_t;
#endif

/// For each mask, the indices that move the words that it names to the front, in order.
alignas(32) inline constexpr auto permutations = [] {
  constexpr int words = permuted_bytes / 4;
  constexpr int per_word = 4 / sizeof(PermutationIndex);
  std::array<std::array<PermutationIndex, words * per_word>, 1 << words> table{};
  for (int mask = 0; mask < 1 << words; ++mask) {
    for (int k = 0, found = 0; k < words * per_word; ++k) {
      if ((mask >> k / per_word & 1) != 0) table[mask][found++] = PermutationIndex(k);
    }
  }
  return table;
}();

/// Copies to `to` those of `count` items, from `first` on, whose flag is `Wanted`, and returns
/// how many. It may write a vector past them, so `to` must lie in a `Buffer`.
template <bool Wanted, class In, class T>
int compress(In const in, int64_t first, unsigned char const* flags, int count, T* __restrict to) {
  int found = 0;
  int j = 0;
  if constexpr (permuted_bytes > 0 && (sizeof(T) == 4 || sizeof(T) == 8)) {
    using Lane = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    using V = typename VectorOf<Lane, permuted_bytes>::type;
    constexpr int width = permuted_bytes / sizeof(T);
    constexpr unsigned all_words = (1U << permuted_bytes / 4) - 1;
    // Multiplying the flags by this puts a bit for each word of their items into the top byte.
    constexpr std::uint64_t gather = sizeof(T) == 4 ? 0x0102040810204080U : 0x030c30c000000000U;
    for (; j + width <= count; j += width) {
      std::uint64_t some = 0;
      std::memcpy(&some, flags + j, width);
      unsigned const mask = unsigned(some * gather >> 56) ^ (Wanted ? 0U : all_words);
      V v;
      if constexpr (std::is_same_v<In, Contiguous<T const>>) {
        std::memcpy(&v, static_cast<void const*>(in.data + first + j), sizeof(V));
      } else if constexpr (std::is_same_v<In, Multiples<T>>) {
        v = [&]<int... K>(std::integer_sequence<int, K...>) { return V{Lane(in(K))...}; }
        (std::make_integer_sequence<int, width>()) + Lane(in(first + j));
      } else {
        v = [&]<int... K>(std::integer_sequence<int, K...>) {
          return V{from_bytes<Lane>(in(first + j + K))...};
        }
        (std::make_integer_sequence<int, width>());
      }
      V order;
      std::memcpy(&order, &permutations[mask], sizeof(V));
      v = permute(v, order);
      std::memcpy(static_cast<void*>(to + found), &v, sizeof(V));
      found += std::popcount(mask) / int(sizeof(T) / 4);
    }
  }
  for (; j < count; ++j) {
    to[found] = in(first + j);
    found += flags[j] ^ (Wanted ? 0 : 1);
  }
  return found;
}

/// Writes `count` items to `out`, from `first` on.
template <class Out, class T>
void copy_out(Out const out, int64_t first, T const* __restrict items, int count) {
  if constexpr (std::is_same_v<Out, Contiguous<T>>) {
    if (count <= 0) return;
    std::memcpy(static_cast<void*>(out.data + first), static_cast<void const*>(items),
                count * sizeof(T));
  } else if constexpr (requires { out.capacity; }) {
    copy_out(out.sequence, first, items,
             int(Kokkos::clamp<int64_t>(out.capacity - first, 0, count)));
  } else {
    for (int j = 0; j < count; ++j) out(first + j, items[j]);
  }
}

}  // namespace Upsweep::Impl
