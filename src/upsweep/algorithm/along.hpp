// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Scans and reductions of the lines of a View of rank 2 or 3. Lines that follow each other in
// memory are segments of one array; lines that lie side by side are columns.

#include <upsweep/algorithm/axes.hpp>
#include <upsweep/algorithm/segments.hpp>
#include <upsweep/backend/columns.hpp>

namespace Upsweep::Impl {

/// Runs a job on every line, with the kernel that suits the Views' strides. The types of the source
/// and the sink depend on that choice, so `make_job(source, sink)` builds the job once it is made.
template <class... Options, class Exec, class In, class Out, class MakeJob>
void run_along(Context<Exec>& context, Axes const& axes, In const& in, Out const& out,
               MakeJob const& make_job) {
  if (axes.lines() == 0) return;
  Bounds<Multiples<int64_t>> const rows{axes.lines(), {axes.length()}};
  if (axes.side_by_side()) {
    auto const job = make_job(in.lines, out.lines);
    segmented_kernel(pick_backend<Exec, sizeof(ValueOf<decltype(job)>), Options...>(), context, job,
                     axes.columns(in.is_matrix && out.is_matrix));
  } else if (in.is_flat && out.is_flat) {
    run_bounded<Options...>(context, make_job(in.flat, out.flat), rows);
  } else {
    run_bounded<Options...>(context, make_job(in.joined, out.joined), rows);
  }
}

/// Runs a job on the lines of the View `in`, whose items a scan writes to the forms `out`.
template <class... Options, class Where, class In, class Out, class MakeJob>
void run_lines(Where const& where, Axes const& axes, [[maybe_unused]] int axis, In const& in,
               Out const& out, MakeJob const& make_job) {
  if constexpr (is_ranks<Where>) {
    if (axis == 0 && where.size() > 1)
      return Distributed::scan_lines<Options...>(where, axes, in, out, make_job);
  }
  auto&& context = context_of(where);
  run_along<Options...>(context, axes,
                        axes.forms_of<ValueOf<In> const>(in, has<Backward, Options...>), out,
                        make_job);
}

/// Runs `check(axes)`, which throws if the other arguments do not suit the axes of `input`, and
/// then `run(axes)`.
template <class T, class Where, class In, class Check, class Run, class... Options>
void check_and_run(Where const& where, Call const& call, Argument<In> const& input,
                   Check const& check, Run const& run, Options const&... options) {
  int const axis = Impl::get<Along>(options...).axis;
  CallSignature signature =
      signature_of<ValueOf<In>>(call, options...).template with_types<T>().with(axis);
  for (int k = 1; k < int(In::rank()); ++k) signature = signature.with(input.value.extent(k));
  check_arguments(where, call, signature, input.used, [&] {
    Axes const axes(call, input, axis);
    check(axes);
    // Axis 0 has a round of its own, in which it takes its scratch.
    if (axis != 0) reserve_on_ranks(where, [&](auto&) { run(axes); });
  });
  run(Axes(call, input, axis));
}

template <class Exec, class In>
struct NeedsLines {
  static constexpr bool has_lines = AnyView<In> && requires {
    requires In::rank()
    / 2 == 1;
  };
  static_assert(has_lines, "Upsweep: along(axis) needs an input View of rank 2 or 3");
  static constexpr bool value = has_lines && NeedsReadable<Exec, In>::value;
};

/// An output with the rank of the input, less the axes that are `Folded`.
template <class Exec, class Out, class In, int Folded>
struct NeedsOutputOfRank {
  static constexpr std::size_t rank = In::rank() - Folded;
  static constexpr bool has_rank = (rank == 1 && is_sink<Out>) || requires {
    requires Out::rank()
    == rank && !std::is_const_v<typename Out::value_type>;
  };
  static_assert(
      has_rank,
      "Upsweep: with along(axis), a scan writes a non-const View of the input's rank, and "
      "a total or a reduction one of a rank less");
  static constexpr bool value = has_rank && NeedsWritable<Exec, Out>::value;
};

template <class Exec, class In, class Total>
struct NeedsTotalOfLines : std::is_same<Total, Absent> {
  static_assert(std::is_same_v<Total, Absent>,
                "Upsweep: with along(axis), total(x) needs a View of one rank less");
};
template <class Exec, class In, class View>
struct NeedsTotalOfLines<Exec, In, TotalInView<View>> : NeedsOutputOfRank<Exec, View, In, 1> {};

template <bool Inclusive, class Where, class In, class Out, class... Options>
void scan_along(char const* name, Where const& where, In const& in, Out const& out,
                Options const&... options) {
  using Exec = ExecOf<Where>;
  if constexpr (passes<NeedsLines<Exec, In>, NeedsOutputOfRank<Exec, Out, In, 0>,
                       NeedsTotalOfLines<Exec, In, OptionOf<TotalKind, Options...>>,
                       Accepts<Along, OperatorKind, InitKind, TotalKind, Backward, Unchecked,
                               Deferred, Reproducible, UsePortable, Label>::Given<Options...>,
                       NeedsDeferrable<Where, Options...>>) {
    using T = Accumulator<ValueOf<In>, ValueOf<Out>, Options...>;
    constexpr bool reverse = has<Backward, Options...>;
    constexpr bool has_total = has<TotalKind, Options...>;

    Call const call(name, options...);
    auto const input = argument("input", in);
    auto const output = argument("output", out);
    int const axis = Impl::get<Along>(options...).axis;

    auto const check = [&](Axes const& axes) {
      axes.require_extents<false>(call, output);
      call.require_apart_or_in_place(output, input);
      if constexpr (has_total) {
        auto const totals = argument("total", Impl::get<TotalKind>(options...).view, axes.lines());
        axes.require_extents<true>(call, totals);
        call.require_apart(totals, input, output);
      }
    };
    auto const run = [&](Axes const& axes) {
      auto const sums = [&] {
        if constexpr (has_total) {
          return axes.sink_for_lines(Impl::get<TotalKind>(options...).view);
        } else {
          return Discard{};
        }
      }();
      constexpr bool needs_identity = !Inclusive || has_total;
      auto const seed = axes.length() > 0
                            ? seed_of<T, ValueOf<Out>, needs_identity>(options...)
                            : seed_of<T, TotalOf<Options...>, needs_identity>(options...);
      run_lines<Options...>(where, axes, axis, in, axes.forms_of<ValueOf<Out>>(out, reverse),
                            [&](auto const& source, auto const& sink) {
                              return segmented_job(size_of(in), operands_of<T, Options...>(source),
                                                   sink, sums, operator_of<T>(options...), seed,
                                                   Inclusive);
                            });
    };
    check_and_run<T>(where, call, input, check, run, options...);
  }
}

template <class Where, class In, class Out, class... Options>
void reduce_along(Where const& where, In const& in, Out const& out, Options const&... options) {
  using Exec = ExecOf<Where>;
  if constexpr (passes<NeedsLines<Exec, In>, NeedsOutputOfRank<Exec, Out, In, 1>,
                       Accepts<Along, OperatorKind, InitKind, Backward, Reproducible, Unchecked,
                               Deferred, UsePortable, Label>::Given<Options...>,
                       NeedsDeferrable<Where, Options...>>) {
    using T = Accumulator<ValueOf<In>, ValueOf<Out>, Options...>;

    Call const call("segmented_reduce", options...);
    auto const input = argument("input", in);
    int const axis = Impl::get<Along>(options...).axis;
    auto const check = [&](Axes const& axes) {
      auto const output = argument("output", out, axes.lines());
      axes.require_extents<true>(call, output);
      call.require_apart(output, input);
    };
    auto const run = [&](Axes const& axes) {
      run_lines<Options...>(where, axes, axis, in, NoForms{}, [&](auto const& source, Discard) {
        return segmented_job(size_of(in), operands_of<T, Options...>(source), Discard{},
                             results_to<T>(axes.sink_for_lines(out)), operator_of<T>(options...),
                             seed_of<T, ValueOf<Out>, true>(options...), true);
      });
    };
    check_and_run<T>(where, call, input, check, run, options...);
  }
}

}  // namespace Upsweep::Impl
