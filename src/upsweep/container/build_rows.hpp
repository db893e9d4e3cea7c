// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/container/padded_rows.hpp>
#include <upsweep/container/rebuild.hpp>

namespace Upsweep {
namespace Impl {
template <class Index, class F>
struct WriteRows;

/// The row that a `RowWriter` adds to. It has `room` for items that are `stride` apart.
template <class Index>
struct OpenRow {
  Index* items;
  int64_t room;
  int64_t stride;
  int64_t size = 0;
  bool too_large = false;
};

struct Padding {
  int64_t length = 0;
};
}  // namespace Impl

/// For `build_rows`: rows of up to `length` items are made in one pass, in scratch that has so much
/// room for every row.
inline Impl::Padding padded_to(std::int64_t length) { return {length}; }

/// What the functor of `build_rows` calls with each item of its row. Copies add to the same row.
template <class Index>
class RowWriter {
 public:
  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Item item) const {
    if (!Impl::survives_as<Index>(item)) row_->too_large = true;
    if (row_->size < row_->room) row_->items[row_->size * row_->stride] = static_cast<Index>(item);
    ++row_->size;
  }

  /// The same as `if (is_kept) add(item)`, but a CPU has no branch to mispredict.
  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Item item, bool is_kept) const {
    KOKKOS_IF_ON_DEVICE((if (is_kept)(*this)(item);))
    KOKKOS_IF_ON_HOST((write_anyway(item, is_kept);))
  }

 private:
  template <class, class>
  friend struct Impl::WriteRows;

  KOKKOS_FUNCTION explicit RowWriter(Impl::OpenRow<Index>& row) : row_(&row) {}

  /// An item that is not kept lies past the row's end, or the next one overwrites it.
  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION void write_anyway(Item item, bool is_kept) const {
    if (!Impl::survives_as<Index>(item) && is_kept) row_->too_large = true;
    if (row_->size < row_->room) row_->items[row_->size * row_->stride] = static_cast<Index>(item);
    row_->size += int(is_kept);
  }

  Impl::OpenRow<Index>* row_;
};

namespace Impl {

template <class Index, class F>
struct WriteRows {
  static_assert(is_closure<F>());
  F f;

  /// The length of row `r`, of which `room` items are written; -1 if one is no `Index`.
  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t r, Index* items, int64_t room,
                                                 int64_t stride) const {
    OpenRow<Index> row{items, room, stride};
    RowWriter<Index> writer(row);
    f(r, writer);
    return row.too_large ? -1 : row.size;
  }
};

/// Rows of one length. On a GPU a few are interleaved, so that neighbouring threads write close
/// together, and a few threads share the copying of each.
template <class Index, class Exec>
struct Drafts {
  static constexpr int interleaved = HostThreads<Exec> ? 1 : 32;
  static constexpr int copiers = HostThreads<Exec> ? 1 : 8;
  Index* items;
  int64_t length;

  KOKKOS_FUNCTION Index* row(int64_t r) const {
    int64_t const lane = length > 0 ? r & (interleaved - 1) : 0;
    return items + (r - lane) * length + lane;
  }
};

template <class Write, class Padded>
struct DraftRow {
  Write write;
  Padded padded;
  int64_t* sizes;
  int64_t* first_changed;
  /// If anyone listens, a row with a bad item is noted and left empty.
  FaultNote note;

  KOKKOS_FUNCTION void operator()(int64_t r) const {
    if (r == 0) *first_changed = INT64_MAX;
    int64_t size = write(r, padded.row(r), padded.length, Padded::interleaved);
    if (size < 0 && note.record != nullptr) {
      note(Fault::no_index, r, 0);
      size = 0;
    }
    sizes[r] = size;
  }
};

/// Where each row goes. The content may be too short for all.
template <class Index>
struct RowPlaces {
  int64_t const* starts;
  Capped<Contiguous<Index>> content;

  KOKKOS_FUNCTION int64_t length(int64_t r) const { return starts[r + 1] - starts[r]; }

  KOKKOS_FUNCTION RowView<Index> operator()(int64_t r) const {
    return {content.sequence.data + Kokkos::min(starts[r], content.capacity),
            content.sequence.data + Kokkos::min(starts[r + 1], content.capacity)};
  }
};

template <class Padded, class Index>
struct CopyShortRow {
  Padded padded;
  RowPlaces<Index> places;

  KOKKOS_FUNCTION void operator()(int64_t thread) const {
    int64_t const r = thread / Padded::copiers;
    if (places.length(r) > padded.length) return;
    Index const* __restrict const from = padded.row(r);
    Index* __restrict const to = places(r).begin();
    int64_t const size = places(r).size();
    for (int64_t k = thread % Padded::copiers; k < size; k += Padded::copiers) {
      to[k] = from[k * Padded::interleaved];
    }
  }
};

template <class Write, class Index>
struct RedoLongRow {
  Write write;
  int64_t padding;
  RowPlaces<Index> places;
  /// The first row whose length is not the one that was counted.
  int64_t* first_changed;
  FaultNote note;

  KOKKOS_FUNCTION void operator()(int64_t r) const {
    if (places.length(r) <= padding) return;
    if (write(r, places(r).begin(), places(r).size(), 1) == places.length(r)) return;
    Kokkos::atomic_min(first_changed, r);
    note(Fault::impure, r, 0);
    // After a `deferred` build, later work may read the row, and must find no stale item.
    for (Index& item : places(r)) item = 0;
  }
};

template <class Write, class Table>
struct WritePaddedRow {
  Write write;
  Table table;
  FaultNote note;

  KOKKOS_FUNCTION void operator()(int64_t r) const {
    int64_t const size = write(r, table.start_of(r), table.width, table.stride);
    if (size < 0) note(Fault::no_index, r, 0);
    table.finish(r, Kokkos::max<int64_t>(size, 0));
  }
};

template <class Rows>
struct IndexOfRows : std::type_identity<typename Rows::index_type> {};
template <class Counts, class Table>
struct IndexOfRows<PaddedRows<Counts, Table>> : std::type_identity<ValueOf<Table>> {};

/// The type of the items of a `OneToMany` or of `padded_rows`.
template <class Rows>
using IndexOf = typename IndexOfRows<std::remove_const_t<Rows>>::type;

template <class F, class Rows>
struct NeedsRowFunction : std::is_invocable<F const&, int64_t, RowWriter<IndexOf<Rows>>&> {
  static_assert(
      NeedsRowFunction::value,
      "Upsweep: build_rows needs an f(row, RowWriter<Index>& add) const, after the number "
      "of rows");
};

struct BuildRows {
  template <FromHost Where, class Count, class F, class Result, class... Options>
  BuildResult<Options...> operator()(Where const& where, Count const& count, F const& f,
                                     Result&& rows, Options const&... options) const {
    using Exec = ExecOf<Where>;
    using Rows = std::remove_reference_t<Result>;
    if constexpr (is_padded<std::remove_const_t<Rows>>) {
      return into_table(where, count, f, rows, options...);
    } else if constexpr (passes<NeedsOneDevice<Where>, NeedsNumberOfRows<Count>,
                                NeedsResult<Exec, Rows>, NeedsRowFunction<F, Rows>,
                                Accepts<Padding, WhatFits, Unchecked, Deferred, UsePortable,
                                        Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      using Index = typename Rows::index_type;
      using Write = WriteRows<Index, F>;
      using Padded = Drafts<Index, Exec>;
      Call const call("build_rows", options...);
      auto const num_rows = int64_t(count);
      require_groups(call, num_rows);
      int64_t const padding = Impl::get<Padding>(options..., Padding{}).length;
      int64_t const padded_rows = num_rows + Padded::interleaved - 1;
      if (padding < 0 || padding > INT64_MAX / 16 / (padded_rows + 1)) {
        call.fail(num_rows, " rows cannot be padded to ", padding, " items");
      }

      auto&& context = context_of(where);
      Scratch<int64_t, Exec> const scratch(context, num_rows + 2);
      Scratch<Index, Exec> const drafts(context, padded_rows * padding);
      int64_t* const starts = scratch.data();
      int64_t* const first_changed = starts + num_rows + 1;
      Rows result = Rebuild::resized(call, context, rows, num_rows,
                                     has<Deferred, Options...> ? Rebuild::usual_room(rows) : 0);
      FaultNote const note = has<Deferred, Options...> ? context.deferred_note("f") : FaultNote{};
      Padded const padded{drafts.data(), padding};
      for_each_index("Upsweep::draft rows", context.exec(), num_rows,
                     DraftRow<Write, Padded>{{f}, padded, starts, first_changed, note});
      auto const scan = [&](Store<int64_t> store) {
        counts_to_starts<Options...>(context, num_rows, starts, store);
      };

      auto const write = [&](int64_t fitting, auto const& offsets, auto const& content) {
        transform(pick_backend<Exec, 0, Options...>(), context, fitting + 1,
                  Contiguous<int64_t>{starts}, offsets);
        RowPlaces<Index> const places{starts, content};
        if constexpr (has<Padding, Options...>) {
          for_each_index("Upsweep::copy rows", context.exec(), fitting * Padded::copiers,
                         CopyShortRow<Padded, Index>{padded, places});
        }
        for_each_index("Upsweep::write rows", context.exec(), fitting,
                       RedoLongRow<Write, Index>{{f}, padding, places, first_changed, note});
        return int64_t(-1);
      };
      if constexpr (has<Deferred, Options...>) {
        scan({});
        Rebuild::run_deferred<Options...>(context, rows, result, num_rows, write);
      } else {
        auto const items = await_value<int64_t>(context, scan);
        if (items < 0) call.fail("an item does not fit the Index type");
        Needed const needed =
            Rebuild::run<Options...>(call, context, rows, result, num_rows, items, true, write);
        if (has<Unchecked, Options...> || items == 0) return needed;
        int64_t const changed = await_copy(context, first_changed);
        if (changed == INT64_MAX) return needed;
        Rebuild::empty(context, rows);
        call.fail("f gave row ", changed,
                  " other items when it wrote them than when it counted them: ", "it must be pure");
      }
    } else {
      return BuildResult<Options...>();
    }
  }

 private:
  template <class Where, class Count, class F, class Rows, class... Options>
  static BuildResult<Options...> into_table(Where const& where, Count const& count, F const& f,
                                            Rows const& rows, Options const&... options) {
    if constexpr (passes<
                      NeedsOneDevice<Where>, NeedsNumberOfRows<Count>,
                      NeedsPadded<ExecOf<Where>, Rows>, NeedsRowFunction<F, Rows>,
                      Accepts<WhatFits, Unchecked, Deferred, UsePortable, Label>::Given<Options...>,
                      NeedsDeferrable<Where, Options...>>) {
      Call const call("build_rows", options...);
      auto const num_rows = int64_t(count);
      require_groups(call, num_rows);
      require_padded(call, rows, num_rows);
      auto&& context = context_of(where);
      if constexpr (!has<Deferred, Options...>) context.throw_kept_fault();
      return build_padded<Options...>(
          call, context, rows, num_rows, [&]<class Table>(Table const& table) {
            context.with_fault_note("f", [&](FaultNote const& note) {
              for_each_index("Upsweep::write rows", context.exec(), num_rows,
                             WritePaddedRow<WriteRows<IndexOf<Rows>, F>, Table>{{f}, table, note});
            });
          });
    } else {
      return BuildResult<Options...>();
    }
  }
};

}  // namespace Impl

/// `build_rows(where, num_rows, f, rows, options...)`: row `r` holds the items that `f(r, add)`
/// passes to `add`, a `RowWriter<Index>&`, in that order. Waits, and returns what is `Needed`.
///
/// `f` runs twice for each row, to count and to write, so it must be pure: the call waits again to
/// see that no row's length has changed, unless `unchecked`. With `padded_to`, it
/// runs again only for the rows that are longer than that. With `deferred` it does not wait, and
/// the content does not grow. Into `padded_rows`, `f` runs once.
UPSWEEP_IMPL_FUNCTION<Impl::BuildRows> build_rows{};

}  // namespace Upsweep
