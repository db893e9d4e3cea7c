// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A thread takes a range of points, and tests a vector of candidates at a time.

#include <upsweep/backend/host/compress.hpp>
#include <upsweep/backend/host/threads.hpp>
#include <upsweep/backend/portable/pairs.hpp>

namespace Upsweep::Impl {

/// The sign bit of each lane. Tests are written as signs, since some compilers garble comparisons
/// of vectors.
template <class V>
[[gnu::always_inline]] inline unsigned sign_bits(V v) {
  unsigned bits = 0;
#if defined(__AVX__)
  asm("vmovmskps %1, %0" : "=r"(bits) : "x"(v));
#elif defined(__SSE2__)
  asm("movmskps %1, %0" : "=r"(bits) : "x"(v));
#else
  for (unsigned k = 0; k < sizeof(V) / 4; ++k) bits |= unsigned(v[k]) >> 31 << k;
#endif
  return bits;
}

/// An array for each member of the candidates. Tests and copies of a word read past the last, and
/// those places are set too.
struct CandidateArrays {
  using Bits = std::uint64_t;
#ifdef __AVX__
  static constexpr int lanes = 8;
#else
  static constexpr int lanes = 4;
#endif
  /// Fewer steps of a loop are easier to predict.
  static constexpr int step = 2 * lanes;
  float *x, *y, *z;
  int* indices;

  static int64_t room_for(int64_t n) { return n + 64 + 32; }

  static CandidateArrays in(Candidate* room, int64_t n) {
    auto* const first = reinterpret_cast<float*>(room);
    int64_t const each = room_for(n);
    return {first, first + each, first + 2 * each, reinterpret_cast<int*>(first + 3 * each)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Candidate get(int k) const { return {x[k], y[k], z[k], indices[k]}; }
  KOKKOS_FORCEINLINE_FUNCTION int index(int k) const { return indices[k]; }

  KOKKOS_FORCEINLINE_FUNCTION void set(int64_t k, Candidate const& c) const {
    x[k] = c.x;
    y[k] = c.y;
    z[k] = c.z;
    indices[k] = c.index;
  }

  template <Sides Which>
  KOKKOS_FORCEINLINE_FUNCTION NearBits<Bits> test([[maybe_unused]] PairQuery const& query,
                                                  [[maybe_unused]] int first,
                                                  [[maybe_unused]] int count) const {
    KOKKOS_IF_ON_HOST((return test_vectors<Which>(query, first, count);))
    KOKKOS_IF_ON_DEVICE((return {};))
  }

  template <Sides Which>
  [[gnu::always_inline]] NearBits<Bits> test_vectors(PairQuery const& query, int first,
                                                     int count) const {
    constexpr int bytes = 4 * lanes;
    using Floats = typename VectorOf<float, bytes>::type;
    using Ints = typename VectorOf<int, bytes>::type;
    Bits near = 0, sure = 0;
    for (int start = 0; start < count; start += step) {
      for (int k = start; k < start + step; k += lanes) {
        Floats dx, dy, dz;
        std::memcpy(&dx, x + first + k, bytes);
        std::memcpy(&dy, y + first + k, bytes);
        std::memcpy(&dz, z + first + k, bytes);
        dx -= query.x;
        dy -= query.y;
        dz -= query.z;
        Floats const r2 = dx * dx + dy * dy + dz * dz;
        auto is_near = Ints(r2 - (1 + query.band));
        auto is_sure = Ints(r2 - (1 - query.band));
        if constexpr (Which != Sides::both) {
          Ints is_ghost{};
          if constexpr (Which == Sides::upper_and_ghosts) {
            std::memcpy(&is_ghost, indices + first + k, bytes);
            is_ghost = query.first_ghost - 1 - is_ghost;
          }
          is_near &= ~Ints(dz + query.z_band) | is_ghost;
          is_sure &= ~Ints(dz - query.z_band) | is_ghost;
        }
        near |= Bits(sign_bits(is_near)) << k;
        sure |= Bits(sign_bits(is_sure)) << k;
      }
    }
    near &= ~Bits(0) >> (64 - count);
    return {near, near & ~sure};
  }
};

template <>
struct CandidateLayout<HostBackend> : std::type_identity<CandidateArrays> {};

// By value, so that a store cannot change the job.
template <class Job>
void search_points(Job const job, int64_t begin, int64_t end) {
  for (int64_t i = begin; i < end; ++i) job(i);
}

/// Copies the indices whose bits are set, and returns their end. It writes up to a vector more.
template <int Bytes = permuted_bytes>
[[gnu::always_inline]] inline int* compress_bits(int const* indices, std::uint64_t bits, int* to) {
  if constexpr (Bytes > 0) {
    // Whole vectors, since a loop over the bits would end in a mispredicted branch.
    constexpr int width = Bytes / 4;
    using V = typename VectorOf<int, Bytes>::type;
    int const skipped = std::countr_zero(bits);
    indices += skipped;
    bits >>= skipped;
    do {
      for (int k = 0; k < 32; k += width, indices += width, bits >>= width) {
        auto const mask = unsigned(bits % (1U << width));
        V v, order;
        std::memcpy(&v, indices, sizeof(V));
        std::memcpy(&order, &permutations[mask], sizeof(V));
        v = permute(v, order);
        std::memcpy(to, &v, sizeof(V));
        to += std::popcount(mask);
      }
    } while (bits != 0);
  } else {
    for (; bits != 0; bits &= bits - 1) *to++ = indices[std::countr_zero(bits)];
  }
  return to;
}

/// The search is compiled for a GPU too, where it may not call a lambda of the host.
template <class F>
struct VisitOnHost {
  F const& f;

  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] int first,
                                              [[maybe_unused]] std::uint64_t bits,
                                              Image const&) const {
    KOKKOS_IF_ON_HOST((f(first, bits);))
  }
};

/// Without shifts, a row is collected on the stack, where whole vectors may be written.
template <class Search, class Out, class Stored>
void search_points(PairJob<Search, Out, Stored, Absent> const job, int64_t begin, int64_t end) {
  constexpr int held = 512;
  Buffer<int, held + 64> buffer;
  int64_t last_count = 0;
  for (int i = int(begin); i < end; ++i) {
    auto const row = job.out.row(i);
    // A table's rows have gaps between them, which the processor's own prefetching does not cross.
    for (int64_t k = 0; row.stride == 1 && k < std::min(row.room, last_count);
         k += HostTuning::cache_line / sizeof(*row.items)) {
      __builtin_prefetch(row.items + k, 1);
    }
    int* next = buffer.data();
    int64_t count = 0;
    auto const write = [&] {
      int const* __restrict const found = buffer.data();
      int64_t const fitting = std::min<int64_t>(next - found, row.room - count);
      if (row.stride == 1) {
        for (int64_t k = 0; k < fitting; ++k) row.items[count + k] = job.entry(i, found[k]);
      } else {
        for (int64_t k = 0; k < fitting; ++k)
          row.items[(count + k) * row.stride] = job.entry(i, found[k]);
      }
      count += next - found;
      next = buffer.data();
    };
    auto const collect = [&](int first, std::uint64_t bits) {
      next = compress_bits(job.search.cells.candidates.indices + first, bits, next);
      if (next - buffer.data() > held) write();
    };
    job.search(i, VisitOnHost<decltype(collect)>{collect});
    write();
    job.out.finish(i, count);
    last_count = std::min<int64_t>(count + 8, held);
  }
}

template <class Exec, class Job>
void pairs_kernel(HostBackend, Exec const& exec, Job const& job) {
  Job const shared = uncounted(job);
  run_ranges("Upsweep::host pairs", exec, job.rows, HostTuning::pair_points,
             [&](int64_t begin, int64_t end) { search_points(shared, begin, end); });
}

}  // namespace Upsweep::Impl
