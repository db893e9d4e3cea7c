// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What a kernel does with the pairs that a search finds: it counts them, or writes them to rows.

#include <upsweep/backend/jobs/pair_search.hpp>
#include <upsweep/core/fault.hpp>

namespace Upsweep::Impl {

/// Where a row's entries go. `first` is how many entries come before them in CSR form.
template <class Index>
struct RowSpan {
  Index* items;
  int64_t stride;
  int64_t room;
  int64_t first;
};

/// The words of bits that a count has found, up to `most` for each point.
template <class Bits>
struct KeptWords {
  static constexpr unsigned char too_many = 255;
  int most;
  int64_t point_stride, word_stride;
  unsigned char* sizes;
  int* firsts;
  Bits* bits;

  KOKKOS_FORCEINLINE_FUNCTION int64_t place(int64_t i, int w) const {
    return i * point_stride + w * word_stride;
  }
};

/// Writes the number of pairs of each of `rows` points.
template <class Search>
struct PairCountJob {
  using Bits = typename Search::Bits;
  int64_t rows;
  Search search;
  int64_t* counts;
  KeptWords<Bits> kept;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const {
    int64_t count = 0;
    int words = 0;
    search(int(i), [&](int first, Bits bits, Image const&) {
      count += bits_in(bits);
      if (words >= kept.most) {
        words = kept.too_many;
        return;
      }
      kept.firsts[kept.place(i, words)] = first;
      kept.bits[kept.place(i, words++)] = bits;
    });
    counts[i] = count;
    kept.sizes[i] = static_cast<unsigned char>(words);
  }
};

/// The search after a count. It runs again only for the points whose words were too many to keep.
/// The others get no images.
template <class Search>
struct RepeatedSearch : Search {
  KeptWords<typename Search::Bits> kept;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, Visit const& visit) const {
    int const words = kept.sizes[i];
    if (words == kept.too_many) return Search::operator()(i, visit);
    for (int w = 0; w < words; ++w) {
      visit(kept.firsts[kept.place(i, w)], kept.bits[kept.place(i, w)], Image{0, 0, 0});
    }
  }
};

/// Writes their pairs to `out.row(i)`, as far as that has room, and then calls
/// `out.finish(i, count)`. `Stored` and `Shifts` may be `Absent`.
template <class Search, class Out, class Stored, class Shifts>
struct PairJob {
  using Bits = typename Search::Bits;
  using Index = typename Out::index_type;
  static constexpr bool has_shifts = !std::is_same_v<Shifts, Absent>;
  int64_t rows;
  Search search;
  Out out;
  Stored stored;
  Shifts shifts;
  FaultNote note;

  KOKKOS_FORCEINLINE_FUNCTION Index entry([[maybe_unused]] int i, int j) const {
    if constexpr (std::is_same_v<Stored, Absent>) {
      return Index(j);
    } else {
      auto const item = stored(i, j);
      if (survives_as<Index>(item)) return static_cast<Index>(item);
      note(Fault::no_index, i, 0);
      return 0;
    }
  }

  /// Adds a word's pairs to a row that has `count`.
  KOKKOS_FORCEINLINE_FUNCTION void append(int i, RowSpan<Index> const& row, int64_t count,
                                          int first, Bits bits,
                                          [[maybe_unused]] Image const& image) const {
    int64_t const end = Kokkos::min(count + bits_in(bits), row.room);
    for (int64_t k = count; k < end; ++k, bits &= bits - 1) {
      int const j = search.cells.candidates.index(first + lowest_bit(bits));
      row.items[k * row.stride] = entry(i, j);
      if constexpr (has_shifts) shifts(i, row.first + k, search.cells.true_image(i, j, image));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const {
    RowSpan<Index> const row = out.row(i);
    int64_t count = 0;
    search(int(i), [&](int first, Bits bits, Image const& image) {
      append(int(i), row, count, first, bits, image);
      count += bits_in(bits);
    });
    out.finish(i, count);
  }
};

}  // namespace Upsweep::Impl
