// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Tables of the same shape as others, in scratch or in a message.

#include <upsweep/core/block.hpp>
#include <upsweep/core/table.hpp>

namespace Upsweep::Impl {

/// Lays tables out in memory, one after another.
class Packer {
 public:
  /// An array for each table, with room for so many `rows`.
  static Packer of_arrays(void* memory, int64_t rows) { return {memory, rows, 0}; }

  /// A record of so many bytes for each row. A message is a range of these.
  static Packer of_records(void* memory, int64_t bytes) { return {memory, 1, bytes}; }

  /// How many bytes the tables so far take; of records, how many each has.
  int64_t bytes() const { return ceil_div(used_, alignment_) * alignment_; }

  template <OneColumn Items>
  auto pack(Items const&) {
    if constexpr (is_wanted<Items>) {
      using T = ValueOf<Items>;
      return Contiguous<T>{static_cast<T*>(place(sizeof(T), alignment_in_scratch<T>()))};
    } else {
      return Discard{};
    }
  }

  template <class From, int Axes, int Last>
  auto pack(Grid<From, Axes, Last> const& grid) {
    using T = std::remove_const_t<From>;
    int64_t const bytes = grid.columns() * int64_t(sizeof(T));
    // Arrays keep the order of their View, so that both sides of a copy are coalesced.
    bool const together = rows_ == 1 || grid.keeps_rows_together();
    Grid<T, Axes, Last> packed{static_cast<T*>(place(bytes, alignment_in_scratch<T>())),
                               together ? row_bytes(bytes) : int64_t(sizeof(T)),
                               grid.extents,
                               {}};
    int64_t stride = together ? 1 : rows_;
    for (int k = Axes - 1; k >= 0; stride *= grid.extents[k--]) packed.strides[k] = stride;
    return packed;
  }

  template <class First, class Rest>
  auto pack(SideBySide<First, Rest> const& tables) {
    auto first = pack_field(tables.first);
    auto rest = pack(tables.rest);
    return SideBySide<decltype(first), decltype(rest)>{first, rest};
  }

  std::vector<WordGrid> pack(std::vector<WordGrid> grids) {
    for (WordGrid& grid : grids) {
      int64_t bytes = grid.word_bytes;
      for (int k = grid.axes - 1; k >= 0; bytes *= grid.extents[k--]) grid.strides[k] = bytes;
      grid.data = static_cast<char*>(place(bytes, grid.word_bytes));
      grid.row_bytes = row_bytes(bytes);
    }
    return grids;
  }

 private:
  Packer(void* memory, int64_t rows, int64_t record_bytes)
      : memory_(static_cast<char*>(memory)), rows_(rows), record_bytes_(record_bytes) {}

  /// In a record, even a field of one column is not contiguous.
  template <class Table>
  auto pack_field(Table const& table) {
    if constexpr (OneColumn<Table>) {
      return Spaced<ValueOf<Table>>{pack(table).data, row_bytes(sizeof(ValueOf<Table>))};
    } else {
      return pack(table);
    }
  }

  int64_t row_bytes(int64_t own) const { return record_bytes_ > 0 ? record_bytes_ : own; }

  void* place(int64_t own_bytes, int64_t alignment) {
    alignment_ = std::max(alignment_, alignment);
    int64_t const start = ceil_div(used_, alignment) * alignment;
    if (own_bytes > 0 && rows_ > (INT64_MAX / 2 - start) / own_bytes) {
      fail(current_call(), "cannot allocate scratch for ", rows_, " items");
    }
    used_ = start + rows_ * own_bytes;
    return memory_ == nullptr ? nullptr : memory_ + start;
  }

  char* memory_;
  int64_t rows_;
  int64_t record_bytes_;
  int64_t used_ = 0;
  int64_t alignment_ = 1;
};

/// The bytes of arrays for so many `rows` of a table. One row's are those of its record.
template <class Table>
int64_t packed_bytes(Table const& table, int64_t rows = 1) {
  Packer sizes = Packer::of_arrays(nullptr, rows);
  (void)sizes.pack(table);
  return sizes.bytes();
}

}  // namespace Upsweep::Impl
