// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Lines over `Ranks`, which divide axis 0. The ranks exchange one fold for each line along it.

#include <optional>
#include <upsweep/algorithm/along.hpp>
#include <upsweep/backend/map.hpp>
#include <upsweep/mpi/collective.hpp>

namespace Upsweep::Impl {

/// The sink of lines that go on from those of other ranks. Kernels have one seed for all lines, so
/// they scan from nothing, and this puts each line's start before their results.
template <class Out, class Row, class Op>
struct Continued {
  using value_type = void;
  using T = ValueOf<Row>;
  Out out;
  Op op;
  /// Absent starts still hold the fold of no items.
  Maybe<Row> starts;
  Row own_ends, next_starts;
  /// The item that gets just the start; -1 if the scan is inclusive.
  int64_t opening;
  Divisor length;
  int64_t inner_extent;

  KOKKOS_FORCEINLINE_FUNCTION T result(T const& own, int64_t line, int64_t k) const {
    Maybe<T> const start{starts.value(line), starts.present};
    if (k == opening) return start.value;
    Ceiling<T, Op> ceiling;
    if constexpr (RealSum<Op, T>) ceiling = {own_ends(line), next_starts(line)};
    return ceiling(combine(op, start, own));
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, T const& own) const {
    auto const [line, k] = length.divide(i);
    out(i, result(own, line, k));
  }
};

template <class Line, class All>
struct ContinuedLine {
  Line out;
  All const& all;
  int64_t line;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t k, typename All::T const& own) const {
    out(k, all.result(own, line, k));
  }
};

template <class... Types>
KOKKOS_FORCEINLINE_FUNCTION auto line_of(Continued<Types...> const& x, int64_t inner,
                                         int64_t outer) {
  return ContinuedLine<decltype(line_of(x.out, 0, 0)), Continued<Types...>>{
      line_of(x.out, inner, outer), x, outer * x.inner_extent + inner};
}

/// A sink that keeps nothing. Unlike `Discard`, it makes a kernel scan, which rounds differently.
struct Ignore {
  using value_type = void;
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t, T const&) const {}
};

template <class Source>
inline constexpr bool is_columns = false;
template <class T>
inline constexpr bool is_columns<Lines<T>> = true;

/// A value for each line along axis 0. The order of lines follows a rank's strides, so this row has
/// an order of its own, which all ranks share.
template <class T, class In>
auto row_of([[maybe_unused]] Axes const& axes, [[maybe_unused]] In const& in, T* data) {
  if constexpr (In::rank() == 2) {
    return Contiguous<T>{data};
  } else {
    using Row =
        Kokkos::View<T**, Kokkos::LayoutRight, typename In::memory_space, Kokkos::MemoryUnmanaged>;
    return axes.sink_for_lines(Row(data, in.extent(1), in.extent(2)));
  }
}

template <class... Options, class Exec, class In, class Out, class MakeJob>
void Distributed::scan_lines(Ranks<Exec> const& ranks, Axes const& axes, In const& in,
                             Out const& out, MakeJob const& make_job) {
  constexpr bool reverse = has<Backward, Options...>;
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  using Device = typename Exec::memory_space;
  Context<Exec>& context = context_of(ranks);
  Communicator& comm = Access::communicator(ranks);
  auto const forms = axes.forms_of<ValueOf<In> const>(in, reverse);

  auto const job = make_job(forms.flat, out.flat);
  using Job = std::remove_const_t<decltype(job)>;
  using T = ValueOf<Job>;
  using Op = decltype(job.op);
  int64_t const lines = axes.lines();
  int64_t const bytes = lines * int64_t(sizeof(T));
  if (lines == 0) return;

  // A row of values for each of these.
  enum { totals, starts, own_ends, next_starts };
  constexpr bool is_real = RealSum<Op, T> && Job::writes;
  constexpr int rows = is_real ? 4 : 2;
  std::optional<Scratch<T, Exec>> scratch;
  std::vector<std::byte> values;
  auto const row = [&](int which) { return row_of(axes, in, scratch->data() + which * lines); };

  auto const scan_own_rows = [&]([[maybe_unused]] bool has_start) {
    if constexpr (Job::writes) {
      if (axes.length() == 0) return;
      // Columns are already reversed, and rows will be.
      int64_t const first = reverse && !axes.side_by_side() ? axes.length() - 1 : 0;
      run_along<Options...>(context, axes, forms, out, [&](auto const& source, auto const& sink) {
        auto const own = make_job(source, sink);
        Continued<decltype(own.out), decltype(row(0)), Op> const continued{
            own.out,
            job.op,
            {row(starts), has_start},
            row(is_real ? own_ends : starts),
            row(is_real ? next_starts : starts),
            job.inclusive ? -1 : first,
            Divisor(axes.length()),
            axes.columns(false).inner};
        return segmented_job(job.n, own.in, continued, Discard{}, job.op, Maybe<T>{},
                             job.inclusive);
      });
    }
  };
  auto const fold_own_rows = [&](std::byte* to) {
    scratch.emplace(context, rows * lines);
    values.resize(rows * bytes);
    context.reserve_for([&] { scan_own_rows(false); });
    if (axes.length() == 0) return int64_t(0);
    run_along<Options...>(
        context, axes, forms, NoForms{}, [&]<class Form>(Form const& source, Discard) {
          // Kernels round the fold of a row otherwise than its scan, whose end is needed here.
          using Results = std::conditional_t<is_real && !is_columns<Form>, Ignore, Discard>;
          return segmented_job(job.n, make_job(source, out.flat).in, Results{}, row(totals), job.op,
                               Maybe<T>{}, true);
        });
    copy_bytes<Kokkos::HostSpace, Device>(context.exec(), to, scratch->data(), bytes);
    context.wait("Upsweep::wait for a row of folds");
    return axes.length();
  };
  Butterfly exchange(comm, {}, bytes, join_of<T>(in_input_order<Options...>(job.op), lines),
                     fold_own_rows, direction_of<Options...>);
  exchange.wait();

  for (int64_t line = 0; line < lines; ++line) {
    auto const followed_by = [&](Maybe<T> fold, Butterfly::Side side) {
      if (exchange.items(side) > 0) {
        append(job.op, fold, load_bytes<T>(exchange.fold(side) + line * sizeof(T)));
      }
      return fold;
    };
    auto const put = [&](int which, Maybe<T> const& fold) {
      std::memcpy(values.data() + which * bytes + line * sizeof(T),
                  static_cast<void const*>(&fold.value), sizeof(T));
    };
    Maybe<T> const start = followed_by(job.seed, Butterfly::before);
    put(totals, followed_by(job.seed, Butterfly::all));
    put(starts, start);
    if constexpr (is_real) {
      put(own_ends, followed_by(start, Butterfly::own));
      put(next_starts, followed_by(job.seed, Butterfly::through));
    }
  }
  copy_bytes<Device, Kokkos::HostSpace>(context.exec(), scratch->data(), values.data(),
                                        rows * bytes);
  context.wait("Upsweep::wait for the rows to reach the device");
  if constexpr (Job::reduces) transform(backend, context, lines, row(totals), job.sums);
  scan_own_rows(job.seed.present || exchange.items(Butterfly::before) > 0);
}

}  // namespace Upsweep::Impl
