// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/container/build_rows.hpp>
#include <upsweep/spatial/binning.hpp>
#include <upsweep/spatial/pair_options.hpp>

namespace Upsweep {
namespace Impl {

template <class Table>
struct PairsToTable : Table {
  KOKKOS_FUNCTION bool has_contiguous_rows() const { return this->stride == 1; }

  KOKKOS_FORCEINLINE_FUNCTION RowSpan<typename Table::index_type> row(int64_t i) const {
    return {this->start_of(i), this->stride, this->width, 0};
  }
};

/// Rows in CSR form, whose lengths an earlier search has counted.
template <class Index>
struct PairsToRows {
  using index_type = Index;
  RowPlaces<Index> places;
  FaultNote note;

  KOKKOS_FUNCTION bool has_contiguous_rows() const { return true; }

  KOKKOS_FORCEINLINE_FUNCTION RowSpan<Index> row(int64_t i) const {
    return {places(i).begin(), 1, places(i).size(), places.starts[i]};
  }

  /// If the user's `keep` has changed its mind, the row must not show stale items.
  KOKKOS_FORCEINLINE_FUNCTION void finish(int64_t i, int64_t count) const {
    if (count == places.length(i)) return;
    note(Fault::impure, i, 0);
    for (int64_t k = count; k < places(i).size(); ++k) places(i).begin()[k] = 0;
  }
};

struct NoteShortShifts {
  int64_t room;
  FaultNote note;

  KOKKOS_FUNCTION void operator()(int64_t const* items) const {
    if (*items > room) note(Fault::too_short, 0, *items, room);
  }
};

/// The steps of one `find_pairs` after the binning.
template <class Exec, class Search, class Stored, class Shifts, class... Options>
struct PairBuild {
  static constexpr bool has_shifts = has<ShiftsKind, Options...>;
  /// Whether the kernel that writes can find a fault.
  static constexpr bool may_fail =
      has_shifts || has<KeepKind, Options...> || has<StoredKind, Options...>;
  Call const& call;
  Context<Exec>& context;
  int64_t num_rows;
  Search search;
  Stored stored;
  Shifts shifts;

  template <class Job>
  void run(Job const& job) const {
    pairs_kernel(pick_backend<Exec, 0, Options...>(), context.exec(), job);
  }

  template <class AnySearch, class Out>
  void write(int64_t fitting, AnySearch const& from, Out const& out) {
    if constexpr (has_shifts) shifts.note = context.fault_note("shifts");
    run(PairJob<AnySearch, Out, Stored, Shifts>{fitting, from, out, stored, shifts,
                                                context.fault_note("store")});
  }

  template <class Counts, class Table>
  BuildResult<Options...> into(PaddedRows<Counts, Table> const& rows) {
    auto const fill = [&]<class Out>(Out const& table) {
      write(num_rows, search, PairsToTable<Out>{table});
      context.expect_fault();
    };
    if constexpr (has_shifts && !has<Deferred, Options...>) {
      Needed needed = build_padded<Options...>(call, context, rows, num_rows, fill);
      needed.fits = needed.fits && needed.items <= shifts.entries;
      return needed;
    } else {
      return build_padded<Options...>(call, context, rows, num_rows, fill);
    }
  }

  template <class... Types>
  BuildResult<Options...> into(OneToMany<Types...>& rows) {
    using Rows = OneToMany<Types...>;
    Scratch<int64_t, Exec> const scratch(context, num_rows + 1);
    int64_t* const starts = scratch.data();
    int const words = has_shifts ? 0 : search.usual_words();
    Scratch<unsigned char, Exec> const sizes(context, num_rows);
    Scratch<int, Exec> const firsts(context, num_rows * words);
    Scratch<typename Search::Bits, Exec> const bits(context, num_rows * words);
    // A GPU's neighbouring threads write side by side.
    KeptWords<typename Search::Bits> const kept{words,
                                                HostThreads<Exec> ? words : 1,
                                                HostThreads<Exec> ? 1 : num_rows,
                                                sizes.data(),
                                                firsts.data(),
                                                bits.data()};
    Rows result = Rebuild::resized(call, context, rows, num_rows,
                                   has<Deferred, Options...> ? Rebuild::usual_room(rows) : 0);
    run(PairCountJob<Search>{num_rows, search, starts, kept});
    context.expect_fault();
    auto const scan = [&](Store<int64_t> store) {
      counts_to_starts<Options...>(context, num_rows, starts, store);
    };
    auto const fill = [&](int64_t fitting, auto const& offsets, auto const& content) {
      transform(pick_backend<Exec, 0, Options...>(), context, fitting + 1,
                Contiguous<int64_t>{starts}, offsets);
      write(fitting, RepeatedSearch<Search>{search, kept},
            PairsToRows<typename Rows::index_type>{{starts, content}, context.fault_note("keep")});
      return int64_t(-1);
    };

    if constexpr (has<Deferred, Options...>) {
      scan({});
      Rebuild::run_deferred<Options...>(context, rows, result, num_rows, fill);
      if constexpr (has_shifts && !has<WhatFits, Options...>) {
        deliver(context.exec(), NoteShortShifts{shifts.entries, context.deferred_note("shifts")},
                starts + num_rows);
      }
    } else {
      auto const items = await_value<int64_t>(context, scan);
      bool shifts_fit = true;
      if constexpr (has_shifts) {
        shifts_fit = items <= shifts.entries;
        if (!shifts_fit && !has<WhatFits, Options...>)
          call.fail("shifts", too_short_text(shifts.entries, items));
      }
      Needed needed =
          Rebuild::run<Options...>(call, context, rows, result, num_rows, items, true, fill);
      if constexpr (may_fail) {
        try {
          context.check();
        } catch (Error const&) {
          Rebuild::empty(context, rows);
          throw;
        }
      }
      needed.fits = needed.fits && shifts_fit;
      return needed;
    }
  }
};

template <class Exec, class Rows>
using NeedsPairRows =
    std::conditional_t<is_padded<std::remove_const_t<Rows>>,
                       NeedsPadded<Exec, std::remove_const_t<Rows>>, NeedsResult<Exec, Rows>>;

struct FindPairs {
  template <FromHost Where, class In, class AnyBox, class Cutoff, class Result, class... Options>
  BuildResult<Options...> operator()(Where const& where, In const& in, AnyBox const& box,
                                     Cutoff const& cutoff, Result&& rows,
                                     Options const&... options) const {
    using Exec = ExecOf<Where>;
    using Rows = std::remove_reference_t<Result>;
    constexpr bool is_table = is_padded<std::remove_const_t<Rows>>;
    if constexpr (is_taken<In>) {
      // The host must know the number of rows.
      CallCounts<has<Deferred, Options...> && has<Owned, Options...>, Where, Options...> const
          counts("find_pairs", where, in);
      return (*this)(where, counts.items(in), box, cutoff, rows, options..., counts.option());
    } else if constexpr (
        passes<NeedsOneDevice<Where>, NeedsPositionsInBox<Exec, In, AnyBox, Cutoff>,
               NeedsPairRows<Exec, Rows>,
               Accepts<CountKind, HalfList, Newton, Owned, KeepKind, StoredKind, ShiftsKind,
                       WhatFits, Unchecked, Deferred, UsePortable, Label>::Given<Options...>,
               NeedsPairOptions<Exec, is_table, Options...>, NeedsDeferrable<Where, Options...>>) {
      Call const call("find_pairs", options...);
      auto const positions = positions_argument(call, in, AnyBox::dimensions);
      int64_t const n = positions.used;
      int64_t const num_rows = Impl::get<Owned>(options..., Owned{n}).count;
      if (num_rows < 0 || num_rows > n)
        call.fail("owned is ", num_rows, ", but there are ", n, " points");
      if (!has<StoredKind, Options...> && !holds_up_to<IndexOf<Rows>>(n - 1)) {
        call.fail("the rows' items are too narrow for ", n - 1);
      }
      CellGrid const grid =
          grid_of(call, box, double(cutoff), n, std::is_same_v<CoordinateOf<In>, float>);
      auto const shifts = checked_outputs<has<WhatFits, Options...>>(
          call, positions, AnyBox::dimensions, num_rows, rows, value_of<ShiftsKind>(options...));

      auto&& context = context_of(where);
      if constexpr (!has<Deferred, Options...>) context.throw_kept_fault();
      auto const build = [&]<class Cells>(Cells const& cells) {
        using Search = PairSearch<sides_of<Options...>, Cells, ValueOfOption<KeepKind, Options...>>;
        return PairBuild<Exec, Search, ValueOfOption<StoredKind, Options...>,
                         std::remove_const_t<decltype(shifts)>, Options...>{
            call,
            context,
            num_rows,
            {cells, int(num_rows), value_of<KeepKind>(options...)},
            value_of<StoredKind>(options...),
            shifts}
            .into(rows);
      };
      return with_cell_list(pick_backend<Exec, 0, Options...>(), context, grid, points_of(in), n,
                            build, options...);
    } else {
      return BuildResult<Options...>();
    }
  }

 private:
  /// Checks the rows and the shifts, and returns the table of those or `Absent`.
  template <bool CutsOff, class In, class Rows, class Shifts>
  static auto checked_outputs(Call const& call, Argument<In> const& positions,
                              [[maybe_unused]] int dimensions, [[maybe_unused]] int64_t num_rows,
                              Rows const& rows, Shifts const& out) {
    auto const shifts = argument("shifts", out);
    call.require_apart(shifts, positions);
    if constexpr (is_padded<Rows>) {
      require_padded(call, rows, num_rows, positions, shifts);
    } else {
      Rebuild::require_apart(call, rows, positions, shifts);
    }
    if constexpr (std::is_same_v<Shifts, Absent>) {
      return out;
    } else {
      auto const table = shift_table_of<is_padded<Rows>>(call, out, dimensions, num_rows);
      if constexpr (is_padded<Rows> && !CutsOff) {
        if (table.entries < int64_t(rows.table.extent(1))) {
          call.fail(shifts.name(), " has ", table.entries, " columns, but the table has ",
                    rows.table.extent(1));
        }
      }
      return table;
    }
  }
};

}  // namespace Impl

/// `find_pairs(where, positions, box, cutoff, rows, options...)`: row `i` gets each `j` whose
/// squared distance from `i` is below `cutoff * cutoff`, once for each periodic image, and never
/// `i` itself unshifted. `rows` is a `OneToMany` or `padded_rows(counts, table)`.
///
/// The order within a row depends only on the input. The call waits, and returns what is `Needed`,
/// unless `deferred`.
UPSWEEP_IMPL_FUNCTION<Impl::FindPairs> find_pairs{};

}  // namespace Upsweep
