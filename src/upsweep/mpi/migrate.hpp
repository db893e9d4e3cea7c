#pragma once

#include <upsweep/algorithm/gather.hpp>
#include <upsweep/mpi/plan.hpp>

namespace Upsweep {
namespace Impl {

template <class Exec, class Plan>
struct NeedsPlan : std::is_same<Plan, PlanFor<Exec>> {
  static_assert(NeedsPlan::value,
                "Upsweep: the plan, which is the second argument, must be a MigrationPlan with the "
                "memory space of these Ranks");
};

/// Ranks must agree on the shape of a row.
template <class In>
CallSignature with_row_shape(CallSignature signature, [[maybe_unused]] In const& in) {
  if constexpr (HasRows<In> || AnyFields<In>) {
    for (FieldShape const& shape : shapes_of(in)) {
      signature = signature.with(shape.item_bytes, shape.rank);
      for (int k = 1; k < shape.rank; ++k) signature = signature.with(shape.extents[k]);
    }
  }
  return signature;
}

/// The type of an input's items, as far as it has one.
template <class In>
using ItemOf = ValueOf<std::conditional_t<AnyFields<In>, Contiguous<std::byte>, In>>;

/// The bytes in which one item of an input travels.
template <class In>
int64_t bytes_to_send(In const& in) {
  return packed_bytes(table_of<false>(in));
}

/// Sends the items of `in` in this `order`, and writes those that arrive to `out`. The buffers have
/// room for them.
template <class... Options, class Exec, class In, class Order, class Out>
void send_items(Ranks<Exec> const& ranks, Routes const& routes, In const& in, Order const& order,
                Out const& out) {
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  Context<Exec>& context = context_of(ranks);
  auto& buffers = *Access::state(ranks);
  auto const table = table_of<false>(in);
  int64_t const bytes = packed_bytes(table);
  auto const records = [&](void* buffer) { return Packer::of_records(buffer, bytes).pack(table); };
  move_rows(backend, context, routes.sent.items, table, order,
            records(buffers.template send_buffer<std::byte>()), InOrder{});
  buffers.exchange(Access::communicator(ranks), routes, bytes);
  move_rows(backend, context, routes.received.items,
            records(buffers.template receive_buffer<std::byte>()), InOrder{}, table_of<true>(out),
            InOrder{});
}

struct Migrate {
  template <FromHost Where, class Plan, class In, class Out, class... Options>
  void operator()(Where const& ranks, Plan const& plan, In const& in, Out const& out,
                  Options const&... options) const {
    if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(ranks, *this, plan, in, out, options...);
    } else if constexpr (is_taken<In>) {
      call_on_counts("migrate", *this, ranks, plan, in, out, options...);
    } else if constexpr (passes<NeedsRanks<Where>, NeedsPlan<ExecOf<Where>, Plan>,
                                NeedsMovable<ExecOf<Where>, In, Out>,
                                Accepts<Unchecked, UsePortable, Label>::Given<Options...>>) {
      Call const call("migrate", options...);
      auto const& state = Access::state(plan);
      auto& buffers = *Access::state(ranks);
      auto const prepare = [&] {
        if (!state) call.fail("the plan is empty: make it with plan_migration or plan_rebalance");
        if (state->owner.lock().get() != &buffers) call.fail("the plan was made with other Ranks");
        auto const input = items_argument("input", in, state->items);
        auto const output = items_argument("output", out, plan.size());
        require_length(call, input, state->items);
        require_length(call, output, plan.size());
        require_same_rows(call, input, output);
        require_items_apart(call, output);
        buffers.reserve(state->routes.sent.items * bytes_to_send(in),
                        plan.size() * bytes_to_send(in));
      };
      if constexpr (has<Unchecked, Options...>) {
        prepare();
      } else {
        CallSignature const signature =
            signature_of<ItemOf<In>>(call).with(state ? state->serial : 0);
        Distributed::agree(ranks, call, with_row_shape(signature, in), 0, prepare);
      }
      send_items<Options...>(ranks, state->routes, in,
                             Contiguous<int64_t const>{state->order.data()}, out);
    }
  }
};

}  // namespace Impl

/// `migrate(ranks, plan, in, out, options...)`: sends the items of `in`, or the rows of a View of
/// any rank or fields, as planned, and writes the `plan.size()` that arrive to `out`.
///
/// All are read before any is written, so `out` may overlap `in` in any way. With `unchecked`, a
/// rank talks only to those that it trades with, and the others do not learn of its bad arguments.
UPSWEEP_IMPL_FUNCTION<Impl::Migrate> migrate{};

}  // namespace Upsweep
