#pragma once

// Lines over `Ranks`, which divide axis 0. The ranks exchange one fold for each line along it.

#include <optional>
#include <upsweep/algorithm/along.hpp>
#include <upsweep/backend/map.hpp>
#include <upsweep/mpi/collective.hpp>

namespace Upsweep::Impl {

/// Lines whose item `first` takes in the line's carry, if there are `carries`. Kernels have one
/// seed for all lines, and this gives each its own.
template <class Source, class Carries, class Op>
struct Carried {
  using value_type = ValueOf<Source>;
  Source source;
  Maybe<Carries> carries;
  Op op;
  int64_t first;
  Divisor length;
  int64_t inner_extent;

  KOKKOS_FORCEINLINE_FUNCTION value_type with_carry(value_type const& item, int64_t line,
                                                    int64_t k) const {
    return k == first && carries.present ? op(carries.value(line), item) : item;
  }

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const {
    auto const [line, k] = length.divide(i);
    return with_carry(source(i), line, k);
  }
};

template <class Line, class AnyCarried>
struct CarriedLine {
  using value_type = ValueOf<Line>;
  Line source;
  AnyCarried const& all;
  int64_t line;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t k) const {
    return all.with_carry(source(k), line, k);
  }
};

template <class... Types>
KOKKOS_FORCEINLINE_FUNCTION auto line_of(Carried<Types...> const& x, int64_t inner, int64_t outer) {
  return CarriedLine<decltype(line_of(x.source, 0, 0)), Carried<Types...>>{
      line_of(x.source, inner, outer), x, outer * x.inner_extent + inner};
}

/// For each line, the seed and then its fold, if there are `folds`.
template <class Folds, class Op>
struct AfterSeed {
  using value_type = ValueOf<Folds>;
  Maybe<Folds> folds;
  Op op;
  Maybe<value_type> seed;

  KOKKOS_FUNCTION value_type operator()(int64_t line) const {
    return folds.present ? combine(op, seed, folds.value(line)) : seed.value;
  }
};

/// The sink, by line, of one item of each line.
template <class T>
struct AcrossLines {
  Joined<T> items;
  int64_t k;

  template <class U>
  KOKKOS_FUNCTION void operator()(int64_t line, U const& value) const {
    items(line * items.length.value() + k, value);
  }
};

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
void run_lines(Ranks<Exec> const& ranks, Axes const& axes, int axis, In const& in, Out const& out,
               MakeJob const& make_job) {
  constexpr bool reverse = has<Backward, Options...>;
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  using Device = typename Exec::memory_space;
  Context<Exec>& context = context_of(ranks);
  Communicator const& comm = Access::communicator(ranks);
  auto const forms = axes.forms_of<ValueOf<In> const>(in, reverse);
  if (axis != 0 || comm.size() == 1)
    return run_along<Options...>(context, axes, forms, out, make_job);

  auto const job = make_job(forms.flat, out.flat);
  using Job = std::remove_const_t<decltype(job)>;
  using T = ValueOf<Job>;
  using Op = decltype(job.op);
  int64_t const lines = axes.lines();
  int64_t const bytes = lines * int64_t(sizeof(T));
  if (lines == 0) return;

  std::optional<Scratch<T, Exec>> scratch;
  auto const fold_own_rows = [&](std::byte* to) {
    auto const sums = row_of(axes, in, scratch.emplace(context, lines).data());
    if (axes.length() == 0) return int64_t(0);
    run_along<Options...>(context, axes, forms, NoForms{}, [&](auto const& source, Discard) {
      return segmented_job(job.n, make_job(source, out.flat).in, Discard{}, sums, job.op,
                           Maybe<T>{}, true);
    });
    copy_bytes<Kokkos::HostSpace, Device>(context.exec(), to, scratch->data(), bytes);
    context.exec().fence("Upsweep::wait for a row of folds");
    return axes.length();
  };
  Butterfly exchange(comm, {}, bytes, join_of<T>(in_input_order<Options...>(job.op), lines),
                     fold_own_rows);
  exchange.wait();

  using Row = decltype(row_of(axes, in, scratch->data()));
  auto const fetch = [&](Butterfly::Side side) {
    copy_bytes<Device, Kokkos::HostSpace>(context.exec(), scratch->data(), exchange.fold(side),
                                          bytes);
    context.exec().fence("Upsweep::wait for a row to reach the device");
    return AfterSeed<Row, Op>{
        {row_of(axes, in, scratch->data()), exchange.items(side) > 0}, job.op, job.seed};
  };
  if constexpr (Job::reduces) copy(backend, context, lines, fetch(Butterfly::all), job.sums);
  if constexpr (Job::writes) {
    if (axes.length() == 0) return;
    auto const starts = fetch(reverse ? Butterfly::after : Butterfly::before);
    int64_t const first = reverse ? axes.length() - 1 : 0;
    run_along<Options...>(context, axes, forms, out, [&](auto const& source, auto const& sink) {
      auto const own = make_job(source, sink);
      // Columns are already reversed, and rows will be.
      Carried<decltype(own.in), Row, Op> const carried{own.in,
                                                       starts.folds,
                                                       job.op,
                                                       axes.side_by_side() ? 0 : first,
                                                       Divisor(axes.length()),
                                                       axes.columns(false).inner};
      return segmented_job(job.n, carried, own.out, Discard{}, job.op, job.seed, job.inclusive);
    });
    if (!job.inclusive)
      copy(backend, context, lines, starts,
           AcrossLines<ValueOf<decltype(out.flat)>>{out.joined, first});
  }
}

}  // namespace Upsweep::Impl
