// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/gather.hpp>
#include <upsweep/mpi/images.hpp>

namespace Upsweep {
namespace Impl {

template <class Exec, class Plan>
struct NeedsPlan : std::is_same<Plan, PlanFor<Exec>> {
  static_assert(NeedsPlan::value,
                "Upsweep: the plan, which is the second argument, must be a MigrationPlan with the "
                "memory space of these Ranks");
};

/// Sends the items of `in` in this `order`, and writes those that arrive to `out`. The buffers have
/// room for them.
template <class... Options, class Exec, class In, class Order, class Out>
void send_items(Ranks<Exec> const& ranks, Routes const& routes, In const& in, Order const& order,
                Out const& out) {
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  Context<Exec>& context = context_of(ranks);
  auto& buffers = *Access::state(ranks);
  auto const table = table_of<false>(in);
  move_rows(backend, context, routes.sent.items, table, order,
            records_of(table, buffers.template send_buffer<std::byte>()), InOrder{});
  buffers.exchange(Access::communicator(ranks), routes, packed_bytes(table));
  move_rows(backend, context, routes.received.items,
            records_of(table, buffers.template receive_buffer<std::byte>()), InOrder{},
            table_of<true>(out), InOrder{});
}

/// `Shift` is the option `shifted`, or `Absent`.
template <class Exec, class Backend, class In, class Out, class Shift>
class Migration final : public Delivery<Exec> {
 public:
  Migration(Ranks<Exec> const& ranks, PlanFor<Exec> const& by, In const& in, Out const& out,
            Shift const& shift)
      : Delivery<Exec>(ranks, Access::state(by), Way::forth), in_(in), out_(out), shift_(shift) {}

 private:
  auto input() const { return table_of<false>(without_count(in_)); }

  int64_t item_bytes() const override { return packed_bytes(input()); }

  bool check(Call const& call) override {
    auto const& facts = this->plan();
    if constexpr (has<ShiftedKind, Shift>)
      require_shiftable(call, facts, without_count(in_), shift_);
    return may_overlap_ = check_move(call, this->context(), in_, facts.items, out_, facts.size);
  }

  void pack() override {
    pack_part(this->other_entries(), this->send_buffer());
    if (may_overlap_) pack_part(this->own_entries(), own_records());
  }

  void move_own() override {
    if (may_overlap_) return unpack_part(own_records(), this->own_places());
    move_entries(this->own_entries(), table_of<true>(out_), this->own_places());
  }

  void unpack() override { unpack_part(this->receive_buffer(), this->other_places()); }

  std::byte* own_records() const {
    return this->send_buffer() + this->other_entries().part.count * item_bytes();
  }

  template <class Table>
  void move_entries(ItemsOfEntries const& from, Table const& out,
                    PlacesOfArrivals const& to) const {
    if (from.part.count == 0) return;
    with_row_move<Backend>(shift_, this->plan(), [&](auto const& row) {
      move_part(Backend{}, this->context(), row, input(), from, out, to);
    });
  }

  void pack_part(ItemsOfEntries const& from, std::byte* records) const {
    move_entries(from, records_of(input(), records), PlacesOfArrivals::in_order(from.part.count));
  }

  void unpack_part(std::byte* records, PlacesOfArrivals const& to) const {
    move_part(Backend{}, this->context(), CopyRow{}, records_of(input(), records),
              PlacesOfArrivals::in_order(to.part.count), table_of<true>(out_), to);
  }

  In in_;
  Out out_;
  Shift shift_;
  bool may_overlap_ = false;
};

struct Migrate {
  template <FromHost Where, class Plan, class In, class Out, class... Options>
  DeliveryResult<Options...> operator()(Where const& ranks, Plan const& plan, In const& in,
                                        Out const& out, Options const&... options) const {
    using Exec = ExecOf<Where>;
    using Items = WithoutCount<In>;
    using Shift = OptionOf<ShiftedKind, Options...>;
    if constexpr (passes<NeedsRanks<Where>, NeedsPlan<Exec, Plan>, NeedsMovable<Exec, Items, Out>,
                         Accepts<ShiftedKind, Nonblocking, Deferred, Unchecked, UsePortable,
                                 Label>::Given<Options...>,
                         NeedsShiftable<Items, Shift>>) {
      using Backend = decltype(pick_backend<Exec, 0, Options...>());
      Call const call("migrate", options...);
      CallSignature const signature =
          signature_of<ItemOf<Items>>(call).with(has<ShiftedKind, Options...>);
      return run_delivery<Migration<Exec, Backend, In, Out, Shift>, Options...>(
          call, with_row_shape(signature, without_count(in)), ranks, plan, in, out,
          Impl::get<Shift>(options..., Absent{}));
    } else {
      return DeliveryResult<Options...>();
    }
  }
};

}  // namespace Impl

/// `migrate(ranks, plan, in, out, options...)`: sends the items of `in`, or the rows of a View of
/// any rank or fields, as planned, and writes the `plan.size()` that arrive to `out`.
///
/// `out` may overlap `in` in any way. With `deferred` or `unchecked`, a rank talks only to those
/// that it trades with. With `nonblocking`, the call returns a `Pending`, whose `wait` writes
/// `out`.
UPSWEEP_IMPL_FUNCTION<Impl::Migrate> migrate{};

}  // namespace Upsweep
