// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Triplets are sorted by one key, with the row above the column, and each run of it is an entry.

#include <bit>
#include <upsweep/algorithm/parents.hpp>
#include <upsweep/algorithm/reducers.hpp>
#include <upsweep/algorithm/segments.hpp>
#include <upsweep/algorithm/selection.hpp>
#include <upsweep/algorithm/sorted_batch.hpp>
#include <upsweep/sparse/arrays.hpp>
#include <upsweep/sparse/pattern.hpp>

namespace Upsweep {
namespace Impl {
struct Assemble;
struct Reassemble;
}  // namespace Impl

/// Which triplets make each entry of a matrix. `assemble` fills it, and `reassemble` reads it.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class AssemblyPlan {
  friend Impl::Assemble;
  friend Impl::Reassemble;

  std::int64_t triplets_ = 0;
  std::int64_t entries_ = 0;
  std::uint64_t pattern_ = 0;
  Kokkos::View<std::uint32_t*, MemorySpace> origins_;
  Kokkos::View<std::int64_t*, MemorySpace> starts_;
};

namespace Impl {

template <class T>
inline constexpr bool is_assembly_plan = false;
template <class Space>
inline constexpr bool is_assembly_plan<AssemblyPlan<Space>> = true;

/// Each triplet's key. One that is dropped gets the first key past the last row.
template <class Rows, class Columns>
struct CellKeys {
  using value_type = std::uint64_t;
  Rows rows;
  Columns columns;
  int64_t num_rows, num_columns;
  int column_bits;

  KOKKOS_FUNCTION std::uint64_t past_end() const { return std::uint64_t(num_rows) << column_bits; }

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t operator()(int64_t i) const {
    auto const row = int64_t(rows(i));
    auto const column = int64_t(columns(i));
    return (row | column) < 0 ? past_end()
                              : std::uint64_t(row) << column_bits | std::uint64_t(column);
  }
};

/// 1 for a row and column that are outside the matrix and are not to be dropped, and otherwise 0.
template <bool DropsNegative>
struct IsOutside {
  int64_t num_rows, num_columns;

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION int operator()(Cell const& cell) const {
    auto const row = cell.first;
    auto const column = cell.second;
    // Integers, so that there is no branch.
    int const negative = int(is_negative(row)) | int(is_negative(column));
    int const past = int(!is_below(row, num_rows)) | int(!is_below(column, num_columns));
    return DropsNegative ? past & (negative ^ 1) : past | negative;
  }
};

/// Whether an entry starts, or the last one ends, at a place in the sorted keys.
struct IsCellEdge {
  std::uint64_t const* keys;
  int64_t n;
  std::uint64_t past_end;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int64_t, int64_t i) const {
    return i == 0 || keys[i - 1] != (i < n ? keys[i] : past_end);
  }
};

/// Some bits of each entry's key: its row, or its column.
struct CellPart {
  using value_type = int64_t;
  std::uint64_t const* keys;
  int64_t const* starts;
  int shift;
  std::uint64_t mask;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t entry) const {
    return int64_t(keys[starts[entry]] >> shift & mask);
  }
};

template <class... More>
using AssemblyOptions = Accepts<OperatorKind, Reproducible, Unchecked, UsePortable, Label, More...>;

/// Folds the values of each entry's triplets, in input order.
template <class Exec, class Values, class Out, class Sink, class... Options>
void fold_entries(Context<Exec>& context, Values const& values, Permutation const& origins,
                  int64_t const* starts, Out const& out, Sink const& to,
                  Options const&... options) {
  run_bounded<Options...>(context,
                          reduction_job<ValueOf<Out>, false>(
                              size_of(values), indexed(source_of(values), origins), to, options...),
                          Bounds<Contiguous<int64_t const>>{size_of(out), {starts}});
}

struct Assemble {
  // The sizes are deduced, so that these beat `Function`'s catch-all in every argument.
  template <FromHost Where, class Rows, class Columns, class Values, std::integral M,
            std::integral N, CrsMatrix Matrix, class Space, class... Options>
  void operator()(Where const& where, Rows const& rows, Columns const& columns,
                  Values const& values, M const& num_rows, N const& num_columns, Matrix& matrix,
                  AssemblyPlan<Space>& plan, Options const&... options) const {
    run(where, rows, columns, values, int64_t(num_rows), int64_t(num_columns), matrix, &plan,
        options...);
  }

  template <FromHost Where, class Rows, class Columns, class Values, std::integral M,
            std::integral N, CrsMatrix Matrix, class... Options>
  void operator()(Where const& where, Rows const& rows, Columns const& columns,
                  Values const& values, M const& num_rows, N const& num_columns, Matrix& matrix,
                  Options const&... options) const requires(!(is_assembly_plan<Options> || ...)) {
    AssemblyPlan<typename Matrix::memory_space>* const none = nullptr;
    run(where, rows, columns, values, int64_t(num_rows), int64_t(num_columns), matrix, none,
        options...);
  }

 private:
  template <class... Options, class Exec, class Keys>
  static void require_inside(Call const& call, Context<Exec>& context, int64_t n,
                             Keys const& keys) {
    if constexpr (!has<Unchecked, Options...>) {
      Zipped<decltype(keys.rows), decltype(keys.columns)> const cells{keys.rows, keys.columns};
      auto const bad = find_bad_item<Options...>(
          context, n, cells,
          IsOutside<has<DropNegative, Options...>>{keys.num_rows, keys.num_columns});
      if (!bad) return;
      auto const row = bad->value.first;
      auto const column = bad->value.second;
      call.fail("triplet ", bad->index, " is at (", row, ", ", column, "), outside the matrix of ",
                keys.num_rows, " by ", keys.num_columns,
                is_negative(row) || is_negative(column) ? how_to_drop : "");
    }
  }

  template <class Where, class Rows, class Columns, class Values, class Matrix, class Space,
            class... Options>
  static void run(Where const& where, Rows const& rows, Columns const& columns,
                  Values const& values, int64_t num_rows, int64_t num_columns, Matrix& matrix,
                  AssemblyPlan<Space>* plan, Options const&... options) {
    using Exec = ExecOf<Where>;
    using Ordinal = typename Matrix::non_const_ordinal_type;
    if constexpr (passes<NeedsOneDevice<Where>, NeedsIntegers<Role::triplets, Exec, Rows>,
                         NeedsIntegers<Role::triplets, Exec, Columns>, NeedsInput<Exec, Values>,
                         AssemblyOptions<DropNegative>::Given<Options...>>) {
      constexpr auto backend = pick_backend<Exec, 0, Options...>();

      Call const call("assemble", options...);
      int64_t const n = size_of(rows);
      call.require_same_size(argument("rows", rows), argument("columns", columns));
      call.require_same_size(argument("rows", rows), argument("values", values));
      int const column_bits =
          int(std::bit_width(std::uint64_t(std::max<int64_t>(num_columns, 1) - 1)));
      int const key_bits = column_bits + int(std::bit_width(std::uint64_t(num_rows)));
      if (num_rows < 0 || num_columns < 0 || key_bits > 64 ||
          !holds_up_to<Ordinal>(std::max(num_rows, num_columns))) {
        call.fail("a matrix of this type cannot be ", num_rows, " by ", num_columns);
      }
      CellKeys<decltype(source_of(rows)), decltype(source_of(columns))> const keys{
          source_of(rows), source_of(columns), num_rows, num_columns, column_bits};
      auto&& context = context_of(where);
      Scratch<std::uint64_t, Exec> const sorted(context, n);
      require_inside<Options...>(call, context, n, keys);
      Scratch<std::uint32_t, Exec> const words(context, plan ? 0 : Permutation::words_for(n));
      AssemblyPlan<Space> kept;
      if (plan)
        kept.origins_ = with_room(call, context.exec(), kept.origins_, Permutation::words_for(n),
                                  "Upsweep::AssemblyPlan::origins");
      auto const origins = Permutation::of(n, plan ? kept.origins_.data() : words.data());
      sort_batch<Options...>(context, n, keys, Contiguous<std::uint64_t>{sorted.data()}, origins,
                             order_of<std::uint64_t>(call, bits(0, key_bits)));

      Scratch<int64_t, Exec> const starts(context, n + 1);
      int64_t const entries =
          await_value<int64_t>(
              context,
              [&](auto store) {
                run_selection<Options...>(
                    context,
                    select_job(n + 1, Multiples<int64_t>{},
                               IsCellEdge{sorted.data(), n, keys.past_end()},
                               Contiguous<int64_t>{starts.data()}, Discard{}, Discard{}, store));
              }) -
          1;
      if (!holds_up_to<typename Matrix::non_const_size_type>(entries))
        call.fail("the matrix's size_type is too narrow for ", entries, " entries");

      auto const row_map = new_array<typename Matrix::row_map_type>(
          call, context.exec(), num_rows + 1, "Upsweep::matrix::row_map");
      auto const indices = new_array<typename Matrix::index_type>(call, context.exec(), entries,
                                                                  "Upsweep::matrix::entries");
      auto const sums = new_array<typename Matrix::values_type>(call, context.exec(), entries,
                                                                "Upsweep::matrix::values");
      offsets_kernel(backend, context, entries,
                     CellPart{sorted.data(), starts.data(), column_bits, UINT64_MAX}, num_rows,
                     sink_of(row_map));
      transform(backend, context, entries,
                CellPart{sorted.data(), starts.data(), 0, (std::uint64_t(1) << column_bits) - 1},
                sink_of(indices));
      fold_entries(context, values, origins, starts.data(), sums, sink_of(sums), options...);
      if (plan) {
        kept.starts_ = with_room(call, context.exec(), kept.starts_, entries + 1,
                                 "Upsweep::AssemblyPlan::starts");
        transform(backend, context, entries + 1, Contiguous<int64_t const>{starts.data()},
                  sink_of(kept.starts_));
        kept.triplets_ = n;
        kept.entries_ = entries;
        kept.pattern_ = pattern_of<Options...>(context, row_map, indices);
        *plan = kept;
      }
      matrix = Matrix("Upsweep::matrix", Ordinal(num_rows), Ordinal(num_columns), entries, sums,
                      row_map, indices);
    }
  }
};

struct Reassemble {
  template <FromHost Where, class Space, class Values, CrsMatrix Matrix, class... Options>
  void operator()(Where const& where, AssemblyPlan<Space> const& plan, Values const& values,
                  Matrix const& matrix, Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (passes<NeedsOneDevice<Where>, NeedsInput<Exec, Values>,
                         NeedsStorageIn<Exec, Space>,
                         NeedsOutput<Exec, typename Matrix::values_type>,
                         AssemblyOptions<Deferred>::Given<Options...>,
                         NeedsDeferrable<Where, Options...>>) {
      Call const call("reassemble", options...);
      auto const input = argument("values", values);
      auto const output = argument("the matrix's values", matrix.values);
      if (input.used != plan.triplets_)
        call.fail(input.name(), " has ", input.used, " items, but the plan has ", plan.triplets_,
                  " triplets");
      if (output.used != plan.entries_)
        call.fail("the matrix has ", output.used, " entries, but the plan has ", plan.entries_);
      call.require_apart(output, input);
      auto&& context = context_of(where);
      auto const& graph = matrix.graph;
      auto const fold = [&](auto const& to) {
        fold_entries(context, values, Permutation::of(plan.triplets_, plan.origins_.data()),
                     plan.starts_.data(), matrix.values, to, options...);
      };
      char const* const problem = "the matrix has another pattern of entries than the plan";
      if constexpr (defers<Options...>) {
        if (plan.entries_ == 0) return;
        Scratch<int, Exec> const differs(context, 1);
        ComparePattern const compare{plan.pattern_, context.deferred_note(problem), differs.data()};
        run_job<Options...>(context,
                            scan_job(size_of(graph.row_map) + size_of(graph.entries),
                                     pattern_terms(graph.row_map, graph.entries), Discard{}, Sum{},
                                     Maybe<std::uint64_t>{}, true, compare));
        fold(UnlessBad<decltype(sink_of(matrix.values))>{sink_of(matrix.values), differs.data()});
      } else {
        if (!has<Unchecked, Options...> && plan.entries_ > 0 &&
            pattern_of<Options...>(context, graph.row_map, graph.entries) != plan.pattern_) {
          call.fail(problem);
        }
        fold(sink_of(matrix.values));
      }
    }
  }
};

}  // namespace Impl

/// `assemble(where, rows, columns, values, num_rows, num_columns, matrix, options...)`: makes a new
/// `KokkosSparse::CrsMatrix` of triplets, with sorted rows. The values of a cell fold in input
/// order, by `Sum` or an operator. A negative row or column is an error, unless
/// `drop_negative`. The call waits.
///
/// An `AssemblyPlan` may follow `matrix`, and then gets what `reassemble` needs.
UPSWEEP_IMPL_FUNCTION<Impl::Assemble> assemble{};

/// `reassemble(where, plan, values, matrix, options...)`: overwrites the matrix's values as
/// `assemble` would for these values and the plan's rows and columns. It does not sort. It waits to
/// check that the matrix has the plan's pattern, unless `deferred` or `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::Reassemble> reassemble{};

}  // namespace Upsweep
