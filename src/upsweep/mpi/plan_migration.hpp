// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/mpi/plan.hpp>

namespace Upsweep {
namespace Impl {

struct ItemsKind {};

template <class In>
struct OfItems : ItemsKind {
  In indices;
};

/// The indices in `of_items`, if there are any.
template <class Exec, class Option, class... Options>
struct NeedsPickedItems : std::bool_constant<!(Input<Options> || ...)> {
  static_assert(NeedsPickedItems::value,
                "Upsweep: the indices of the items to send go in of_items(indices)");
};
template <class Exec, class In, class... Options>
struct NeedsPickedItems<Exec, OfItems<In>, Options...> : NeedsIntegers<Role::indices, Exec, In> {};

/// Plans to send each item, or each that `of_items` names, to the rank in `destinations`.
template <class Exec, class Destinations, class... Options>
void plan_by_destinations(Ranks<Exec> const& ranks, Call const& call,
                          Destinations const& destinations, PlanFor<Exec>& plan,
                          Options const&... options) {
  Context<Exec>& context = context_of(ranks);
  auto& state = begin_plan(plan);
  auto const lay_out = [&] {
    auto const plain = cut_on_this_rank(call, context, destinations);
    auto const targets = argument("destinations", plain);
    call.require_size(targets, 0);
    int64_t const n = state.items = targets.used;
    state.has_repeats_together = !has<ItemsKind, Options...>;
    Scratch<int64_t, Exec> const items(context, has<ItemsKind, Options...> ? n : 0);
    ListOrAll entries;
    if constexpr (has<ItemsKind, Options...>) {
      auto const picks = argument("items", Impl::get<ItemsKind>(options...).indices);
      call.require_same_size(targets, picks);
      copy_indices<Options...>(call, context, picks, items.data());
      state.items = length_for_indices<Options...>(context, items.data(), n);
      entries = {items.data()};
    }
    return group_by_given_rank<Options...>(call, context, ranks.size(), targets, n, {}, entries,
                                           room_in_plan(call, context, state.order, n));
  };
  end_plan(ranks, state,
           find_routes(ranks, call, signature_of<int64_t>(call), lay_out, options...));
}

struct PlanMigration {
  template <FromHost Where, class Destinations, class Space, class... Options>
  void operator()(Where const& ranks, Destinations const& destinations, MigrationPlan<Space>& plan,
                  Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (passes<NeedsRanks<Where>,
                         NeedsIntegers<Role::destinations, Exec, PlainOf<Destinations>>,
                         NeedsPlanIn<Exec, Space>,
                         NeedsPickedItems<Exec, OptionOf<ItemsKind, Options...>, Options...>,
                         Accepts<ItemsKind, Among, DropNegative, UsePortable,
                                 Label>::Given<Options...>>) {
      plan_by_destinations(ranks, Call("plan_migration", options...), destinations, plan,
                           options...);
    }
  }

  template <FromHost Where, class Destinations, class... Options>
  PlanFor<ExecOf<Where>> operator()(Where const& ranks, Destinations const& destinations,
                                    Options const&... options) const {
    PlanFor<ExecOf<Where>> plan;
    (*this)(ranks, destinations, plan, options...);
    return plan;
  }
};

}  // namespace Impl

/// For `plan_migration`: destination `k` is that of item `indices[k]`. So an item may go to several
/// ranks, as a ghost does.
template <class In>
Impl::OfItems<In> of_items(In const& indices) {
  return {{}, indices};
}

/// `plan_migration(ranks, destinations, options...)`: a `MigrationPlan` that sends item `i` to rank
/// `destinations[i]`. A negative one is an error, unless `drop_negative`. With a plan after the
/// destinations, it rebuilds that one.
///
/// Items arrive in the order of the ranks that they come from, and then in their order there.
UPSWEEP_IMPL_FUNCTION<Impl::PlanMigration> plan_migration{};

}  // namespace Upsweep
