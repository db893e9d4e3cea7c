#pragma once

#include <upsweep/algorithm/gather.hpp>
#include <upsweep/mpi/plan.hpp>

namespace Upsweep {
namespace Impl {

struct Migrate {
  template <FromHost Where, class Space, class In, class Out, class... Options>
  void operator()(Where const& ranks, MigrationPlan<Space> const& plan, In const& in,
                  Out const& out, Options const&... options) const {
    using Exec = ExecOf<Where>;
    using T = ValueOf<In>;
    require_ranks<Where>();
    require_types<Exec, Space, In, Out>();
    Accepts<Unchecked, UsePortable, Label>::check<Options...>();

    char const* const name = "migrate";
    Call const call(name, options...);
    auto const& state = Access::state(plan);
    auto& mailbox = *Access::state(ranks);
    int64_t const columns = columns_of(in);
    int64_t const row_bytes = columns * int64_t(sizeof(T));
    auto const prepare = [&] {
      if (!state) call.fail("the plan is empty: make it with plan_migration or plan_rebalance");
      if (state->owner.lock().get() != &mailbox) call.fail("the plan was made with other Ranks");
      auto const input = argument("input", in, Matrix<In> ? INT64_MAX : state->items);
      auto const output = argument("output", out, Matrix<Out> ? INT64_MAX : plan.size());
      require_rows(call, input, state->items);
      require_rows(call, output, plan.size());
      if (columns_of(out) != columns) {
        call.fail(input.name(), " has ", columns, " columns, but ", output.name(), " has ",
                  columns_of(out));
      }
      call.require_apart(output);
      mailbox.reserve(state->routes.sent.items * row_bytes, plan.size() * row_bytes);
    };
    if constexpr (has<Unchecked, Options...>) {
      prepare();
    } else {
      agree(ranks, call, terms_of<T>(name).with(columns, state ? state->serial : 0), 0, prepare);
    }

    Context<Exec>& context = context_of(ranks);
    Contiguous<int64_t const> const order{state->order.data()};
    int64_t const sent = state->routes.sent.items;
    T* const outbox = mailbox.template outbox<T>();
    T const* const inbox = mailbox.template inbox<T>();
    auto const exchange = [&] {
      mailbox.exchange(Access::communicator(ranks), state->routes, row_bytes);
    };
    if constexpr (Matrix<In>) {
      Multiples<int64_t> const in_order;
      move_rows(context.exec(), sent, columns, grid_of<T const>(in), order,
                Grid<T>{outbox, columns, 1}, in_order);
      exchange();
      move_rows(context.exec(), plan.size(), columns, Grid<T const>{inbox, columns, 1}, in_order,
                grid_of<ValueOf<Out>>(out), in_order);
    } else {
      constexpr auto backend = pick_backend<Exec, 0, Options...>();
      copy(backend, context, sent, indexed(source_of(in), order), Contiguous<T>{outbox});
      exchange();
      copy(backend, context, plan.size(), Contiguous<T const>{inbox}, sink_of(out));
    }
  }

 private:
  template <class Exec, class Space, class In, class Out>
  static constexpr void require_types() {
    static_assert(std::is_same_v<Space, typename Exec::memory_space>,
                  "Upsweep: the plan must have the memory space of these Ranks");
    if constexpr (Matrix<In> || Matrix<Out>) {
      static_assert(Matrix<In> && Matrix<Out> && !std::is_const_v<typename Out::value_type> &&
                        Reachable<In, Exec> && Reachable<Out, Exec> &&
                        std::is_trivially_copyable_v<ValueOf<In>>,
                    "Upsweep: rows of trivially copyable items migrate from a rank-2 View to a "
                    "non-const one, both in memory that the execution space can reach");
    } else {
      require_items<Exec, In>();
      require_output<Exec, Out>();
    }
  }

  template <class T>
  static int64_t columns_of([[maybe_unused]] T const& x) {
    if constexpr (Matrix<T>) {
      return int64_t(x.extent(1));
    } else {
      return 1;
    }
  }

  template <class T>
  static void require_rows(Call const& call, Argument<T> const& x, int64_t needed) {
    if constexpr (Matrix<T>) {
      if (int64_t(x.value.extent(0)) >= needed) return;
      call.fail(x.name(), " has ", x.value.extent(0), " rows, but ", needed, " are needed");
    } else {
      call.require_size(x, needed);
    }
  }
};

}  // namespace Impl

/// `migrate(ranks, plan, in, out, options...)`: sends the items of `in`, or the rows of a rank-2
/// View, as planned, and writes the `plan.size()` that arrive to `out`.
///
/// All are read before any is written, so `out` may overlap `in` in any way. With `unchecked`, a
/// rank talks only to those that it trades with, and the others do not learn of its bad arguments.
UPSWEEP_IMPL_FUNCTION<Impl::Migrate> migrate{};

}  // namespace Upsweep
