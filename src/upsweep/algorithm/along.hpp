#pragma once

// Scans and reductions of the lines of a View of rank 2 or 3. Lines that follow each other in
// memory are segments of one array; lines that lie side by side are columns.

#include <upsweep/algorithm/axes.hpp>
#include <upsweep/algorithm/segments.hpp>
#include <upsweep/backend/columns.hpp>

namespace Upsweep::Impl {

/// `make_job(in, out)` gives the job for one form of the input and the output.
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
template <class... Options, OneDevice Where, class In, class Out, class MakeJob>
void run_lines(Where const& where, Axes const& axes, int /*axis*/, In const& in, Out const& out,
               MakeJob const& make_job) {
  auto&& context = context_of(where);
  run_along<Options...>(context, axes,
                        axes.forms_of<ValueOf<In> const>(in, has<Backward, Options...>), out,
                        make_job);
}

/// Runs `check(axes)`, which throws if the other arguments do not suit the axes of `input`.
template <class T, class... Options, class Where, class In, class Check>
Axes agree_on_axes(Where const& where, Call const& call, char const* name,
                   Argument<In> const& input, int axis, Check const& check) {
  Terms terms = terms_of<ValueOf<In>, Options...>(name).template with_types<T>().with(axis);
  for (int k = 1; k < int(In::rank()); ++k) terms = terms.with(input.value.extent(k));
  agree(where, call, terms, input.used, [&] { check(Axes(call, input, axis)); });
  return {call, input, axis};
}

template <class Exec, class In>
constexpr void require_lines() {
  static_assert(
      AnyView<In> &&
          requires {
            requires In::rank()
            == 2 || In::rank() == 3;
          },
      "Upsweep: along(axis) needs an input View of rank 2 or 3");
  static_assert(Reachable<In, Exec>,
                "Upsweep: the execution space cannot read this input: deep_copy it there first");
}

template <class Exec, class Out, std::size_t Rank>
constexpr void require_output_of_rank() {
  static_assert(
      (Rank == 1 && is_sink<Out>) ||
          requires {
            requires Out::rank()
            == Rank && !std::is_const_v<typename Out::value_type>;
          },
      "Upsweep: with along(axis), a scan writes a non-const View of the input's rank, and a total "
      "or a reduction one of a rank less");
  static_assert(Reachable<Out, Exec>,
                "Upsweep: the execution space cannot write this output: use a View in its memory");
}

template <bool Inclusive, class Where, class In, class Out, class... Options>
void scan_along(char const* name, Where const& where, In const& in, Out const& out,
                Options const&... options) {
  using Exec = ExecOf<Where>;
  require_lines<Exec, In>();
  require_output_of_rank<Exec, Out, In::rank()>();
  Accepts<Along, OperatorKind, InitKind, TotalKind, Backward, Unchecked, Reproducible, UsePortable,
          Label>::check<Options...>();
  using T = Accumulator<ValueOf<In>, ValueOf<Out>, Options...>;
  constexpr bool reverse = has<Backward, Options...>;
  constexpr bool has_total = has<TotalKind, Options...>;

  Call const call(name, options...);
  auto const input = argument("input", in);
  auto const output = argument("output", out);
  int const axis = Impl::get<Along>(options...).axis;
  if constexpr (has_total) {
    using Total = OptionOf<TotalKind, Options...>;
    static_assert(
        requires(Total total) { total.view; },
        "Upsweep: with along(axis), total(x) needs a View of one rank less");
    require_output_of_rank<Exec, decltype(Total::view), In::rank() - 1>();
  }
  auto const check = [&](Axes const& axes) {
    axes.require_extents<false>(call, output);
    call.require_apart_or_in_place(output, input);
    if constexpr (has_total) {
      auto const totals = argument("total", Impl::get<TotalKind>(options...).view, axes.lines());
      axes.require_extents<true>(call, totals);
      call.require_apart(totals, input, output);
    }
  };
  Axes const axes = agree_on_axes<T, Options...>(where, call, name, input, axis, check);
  auto const sums = [&] {
    if constexpr (has_total) {
      return axes.sink_for_lines(Impl::get<TotalKind>(options...).view);
    } else {
      return Discard{};
    }
  }();

  constexpr bool needs_identity = !Inclusive || has_total;
  auto const seed = axes.length() > 0 ? seed_of<T, ValueOf<Out>, needs_identity>(options...)
                                      : seed_of<T, TotalOf<Options...>, needs_identity>(options...);
  run_lines<Options...>(where, axes, axis, in, axes.forms_of<ValueOf<Out>>(out, reverse),
                        [&](auto const& source, auto const& sink) {
                          return segmented_job(size_of(in), operands_of<T, Options...>(source),
                                               sink, sums, operator_of<T>(options...), seed,
                                               Inclusive);
                        });
}

template <class Where, class In, class Out, class... Options>
void reduce_along(Where const& where, In const& in, Out const& out, Options const&... options) {
  using Exec = ExecOf<Where>;
  require_lines<Exec, In>();
  require_output_of_rank<Exec, Out, In::rank() - 1>();
  Accepts<Along, OperatorKind, InitKind, Backward, Reproducible, Unchecked, UsePortable,
          Label>::check<Options...>();
  using T = Accumulator<ValueOf<In>, ValueOf<Out>, Options...>;

  char const* const name = "segmented_reduce";
  Call const call(name, options...);
  auto const input = argument("input", in);
  int const axis = Impl::get<Along>(options...).axis;
  auto const check = [&](Axes const& axes) {
    auto const output = argument("output", out, axes.lines());
    axes.require_extents<true>(call, output);
    call.require_apart(output, input);
  };
  Axes const axes = agree_on_axes<T, Options...>(where, call, name, input, axis, check);
  run_lines<Options...>(where, axes, axis, in, NoForms{}, [&](auto const& source, Discard) {
    return segmented_job(size_of(in), operands_of<T, Options...>(source), Discard{},
                         results_to<T>(axes.sink_for_lines(out)), operator_of<T>(options...),
                         seed_of<T, ValueOf<Out>, true>(options...), true);
  });
}

}  // namespace Upsweep::Impl
