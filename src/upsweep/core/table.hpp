// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How kernels see the items that move by index: a source or a sink, the rows of a View, or fields.
// Each is a table, which has a row for each item. Its columns are sources and sinks, so a kernel
// says only what to do with one pair of columns.

#include <upsweep/core/fields.hpp>

namespace Upsweep::Impl {

/// A source and a sink whose items are so many `bytes` apart.
template <class T>
struct Spaced {
  using value_type = std::remove_const_t<T>;
  using Byte = std::conditional_t<std::is_const_v<T>, char const, char>;
  T* data;
  int64_t bytes;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const { return *address(i); }
  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, U const& value) const {
    *address(i) = static_cast<T>(value);
  }
  KOKKOS_FORCEINLINE_FUNCTION T* address(int64_t i) const {
    return reinterpret_cast<T*>(reinterpret_cast<Byte*>(data) + i * bytes);
  }
};

/// The rows of a View with so many `Axes` after the first. `Last` is the extent of the last axis,
/// or 0 if only the run knows it.
template <class T, int Axes, int Last>
struct Grid {
  T* data;
  int64_t row_bytes;
  Kokkos::Array<int64_t, Axes> extents, strides;

  int64_t columns() const {
    int64_t items = 1;
    for (int k = 0; k < Axes; ++k) items *= extents[k];
    return items;
  }

  bool keeps_rows_together() const { return strides[Axes - 1] * int64_t(sizeof(T)) < row_bytes; }
};

/// The tables of `fields`, side by side. The last has `Discard` as its `rest`.
template <class First, class Rest>
struct SideBySide {
  First first;
  Rest rest;
};

/// One View of a `Fields`. An item is cut into words, which lie along a further axis. Axes of
/// extent 1 are left out.
struct WordGrid {
  char* data;
  int64_t row_bytes;
  int word_bytes;
  int axes;
  int extents[8];
  int64_t strides[8];  // in bytes

  KOKKOS_FUNCTION int64_t columns() const {
    int64_t words = 1;
    for (int k = 0; k < axes; ++k) words *= extents[k];
    return words;
  }

  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION Spaced<Word> column(int64_t c) const {
    int64_t offset = 0;
    for (int k = axes - 1; k > 0; c /= extents[k--]) offset += c % extents[k] * strides[k];
    return {reinterpret_cast<Word*>(data + offset + c * strides[0]), row_bytes};
  }
};

/// As many of those as fit in a kernel's parameters twice.
struct WordGrids {
  static constexpr int capacity = 12;
  int count;
  WordGrid grids[capacity];
};

inline WordGrid word_grid_of(FieldShape const& shape) {
  int const word = std::min(shape.alignment, 8);
  WordGrid grid{
      static_cast<char*>(shape.data), shape.strides[0] * shape.item_bytes, word, 0, {}, {}};
  auto const add_axis = [&](int64_t extent, int64_t bytes) {
    if (extent > INT32_MAX) fail(current_call(), "a row of Fields has too many items: ", extent);
    if (extent == 1) return;
    grid.extents[grid.axes] = int(extent);
    grid.strides[grid.axes++] = bytes;
  };
  for (int k = 1; k < shape.rank; ++k)
    add_axis(shape.extents[k], shape.strides[k] * shape.item_bytes);
  add_axis(shape.item_bytes / word, word);
  return grid;
}

/// The table of an input or, if `Writes`, of an output.
template <bool Writes, class Items>
auto table_of(Items const& items);

template <bool Writes, class View, class... Others>
auto side_by_side(View const& view, Others const&... others) {
  auto first = table_of<Writes>(view);
  if constexpr (sizeof...(Others) == 0) {
    return SideBySide<decltype(first), Discard>{first, {}};
  } else {
    auto rest = side_by_side<Writes>(others...);
    return SideBySide<decltype(first), decltype(rest)>{first, rest};
  }
}

template <bool Writes, class Items>
auto table_of([[maybe_unused]] Items const& items) {
  if constexpr (is_field_list<Items>) {
    return std::apply([](auto const&... x) { return side_by_side<Writes>(x...); }, items.views);
  } else if constexpr (is_run_time_fields<Items>) {
    std::vector<WordGrid> grids;
    for (FieldShape const& shape : items.shapes()) grids.push_back(word_grid_of(shape));
    return grids;
  } else if constexpr (HasRows<Items>) {
    using T = std::conditional_t<Writes, ValueOf<Items>, ValueOf<Items> const>;
    constexpr int axes = int(Items::rank()) - 1;
    constexpr int last = axes >= int(Items::rank_dynamic()) ? int(Items::static_extent(axes)) : 0;
    Grid<T, axes, last> grid{items.data(), int64_t(items.stride(0) * sizeof(T)), {}, {}};
    for (int k = 0; k < axes; ++k) {
      grid.extents[k] = int64_t(items.extent(k + 1));
      grid.strides[k] = int64_t(items.stride(k + 1));
    }
    return grid;
  } else if constexpr (std::is_same_v<Items, Absent>) {
    return Discard{};
  } else if constexpr (Writes) {
    return sink_of(items);
  } else {
    return source_of(items);
  }
}

/// A table of one column, which is a source or a sink itself.
template <class Table>
concept OneColumn = !std::is_same_v<Table, std::vector<WordGrid>> && requires {
  typename Table::value_type;
};

/// Which of the threads that share a row this is. They take turns along its last axis.
struct RowShare {
  int lane = 0;
  int lanes = 1;
};

/// Calls `visit(column of in, column of out)` for this thread's columns of two tables of one shape.
template <OneColumn In, OneColumn Out, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_column(In const& in, Out const& out, RowShare share,
                                                 Visit const& visit) {
  if (share.lane == 0) visit(in, out);
}

template <int Axis = 0, class A, class B, int Axes, int LastA, int LastB, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_column(Grid<A, Axes, LastA> const& in,
                                                 Grid<B, Axes, LastB> const& out, RowShare share,
                                                 Visit const& visit, int64_t a = 0, int64_t b = 0) {
  if constexpr (Axis + 1 < Axes) {
    for (int64_t c = 0; c < in.extents[Axis]; ++c) {
      for_each_column<Axis + 1>(in, out, share, visit, a + c * in.strides[Axis],
                                b + c * out.strides[Axis]);
    }
  } else {
    int64_t const last = LastA > 0 ? LastA : LastB > 0 ? LastB : in.extents[Axis];
    for (int64_t c = share.lane; c < last; c += share.lanes) {
      visit(Spaced<A>{in.data + a + c * in.strides[Axis], in.row_bytes},
            Spaced<B>{out.data + b + c * out.strides[Axis], out.row_bytes});
    }
  }
}

template <class... As, class... Bs, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_column(SideBySide<As...> const& in,
                                                 SideBySide<Bs...> const& out, RowShare share,
                                                 Visit const& visit) {
  for_each_column(in.first, out.first, share, visit);
  if constexpr (is_wanted<decltype(in.rest)>) for_each_column(in.rest, out.rest, share, visit);
}

template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_column(WordGrids const& in, WordGrids const& out,
                                                 RowShare share, Visit const& visit) {
  for (int k = 0; k < in.count; ++k) {
    WordGrid const& a = in.grids[k];
    WordGrid const& b = out.grids[k];
    int64_t const columns = a.columns();
    auto const visit_words = [&]<class Word>(Word) {
      for (int64_t c = share.lane; c < columns; c += share.lanes) {
        visit(a.column<Word>(c), b.column<Word>(c));
      }
    };
    a.word_bytes == 8   ? visit_words(std::uint64_t())
    : a.word_bytes == 4 ? visit_words(std::uint32_t())
    : a.word_bytes == 2 ? visit_words(std::uint16_t())
                        : visit_words(std::uint8_t());
  }
}

/// Counts the Views of a table, and the columns that lie side by side in memory.
struct TableWidth {
  int64_t views = 0;
  int64_t columns = 0;

  void add(int64_t neighbours) {
    ++views;
    columns += neighbours;
  }
  template <OneColumn Items>
  void add(Items const&) {
    add(1);
  }
  template <class T, int Axes, int Last>
  void add(Grid<T, Axes, Last> const& grid) {
    add(grid.keeps_rows_together() ? grid.extents[Axes - 1] : 1);
  }
  template <class First, class Rest>
  void add(SideBySide<First, Rest> const& tables) {
    add(tables.first);
    if constexpr (is_wanted<Rest>) add(tables.rest);
  }
  void add(WordGrids const& all) {
    for (int k = 0; k < all.count; ++k) {
      WordGrid const& grid = all.grids[k];
      add(grid.strides[0] < grid.row_bytes ? grid.columns() : 1);
    }
  }
};

}  // namespace Upsweep::Impl
