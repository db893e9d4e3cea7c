// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Moving only the items that change their rank. Survivors from the end fill the holes, as in
// `backfill`, and the arrivals follow them.

#include <upsweep/mpi/delivery.hpp>

namespace Upsweep {

/// Which items leave for which rank. It is made by `plan_exchange`, and serves any number of calls
/// of `exchange` on the same `Ranks`. Copies are shallow, and keep their plan when the original is
/// rebuilt.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class ExchangePlan {
  static_assert(Kokkos::is_memory_space_v<MemorySpace>,
                "Upsweep: an ExchangePlan takes the memory space of its Ranks");

 public:
  /// How many items this rank has after the exchange.
  std::int64_t size() const { return state_ ? state_->size : 0; }

  /// How many of those it had before. The arrivals come after them.
  std::int64_t staying() const { return state_ ? size() - state_->routes.received.items : 0; }

 private:
  friend Impl::Access;

  std::shared_ptr<Impl::PlanState<MemorySpace>> state_;
};

namespace Impl {

template <class Exec>
using ExchangePlanFor = ExchangePlan<typename Exec::memory_space>;

template <class Source>
struct IsLeaver {
  Source destinations;
  int rank;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int64_t, int64_t i) const {
    // In 64 bits, so that a bad destination cannot wrap to this rank.
    return int64_t(destinations(i)) != rank;
  }
};

struct PlanExchange {
  template <FromHost Where, class Destinations, class Space, class... Options>
  void operator()(Where const& ranks, Destinations const& destinations, ExchangePlan<Space>& plan,
                  Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (passes<NeedsRanks<Where>,
                         NeedsIntegers<Role::destinations, Exec, PlainOf<Destinations>>,
                         NeedsPlanIn<Exec, Space>,
                         Accepts<Among, DropNegative, UsePortable, Label>::Given<Options...>>) {
      Call const call("plan_exchange", options...);
      Context<Exec>& context = context_of(ranks);
      auto& state = begin_plan(plan);
      auto const lay_out = [&] {
        auto const plain = cut_on_this_rank(call, context, destinations);
        auto const targets = argument("destinations", plain);
        call.require_size(targets, 0);
        state.items = targets.used;
        auto source = source_of(plain);
        list_leavers<Options...>(ranks, call, IsLeaver<decltype(source)>{source, ranks.rank()},
                                 state);
        ListOrAll const leavers{state.places.data()};
        return group_by_given_rank<Options...>(
            call, context, ranks.size(), targets, state.leaving, leavers, leavers,
            room_in_plan(call, context, state.order, state.leaving));
      };
      Routes routes = find_routes(ranks, call, signature_of<int64_t>(call), lay_out, options...);
      end_plan(ranks, state, std::move(routes), state.items - state.leaving);
    }
  }

  template <FromHost Where, class Destinations, class... Options>
  ExchangePlanFor<ExecOf<Where>> operator()(Where const& ranks, Destinations const& destinations,
                                            Options const&... options) const {
    ExchangePlanFor<ExecOf<Where>> plan;
    (*this)(ranks, destinations, plan, options...);
    return plan;
  }

 private:
  /// The list has room for a few percent at first, and a second pass follows if more leave.
  template <class... Options, class Exec, class Leaves>
  static void list_leavers(Ranks<Exec> const& ranks, Call const& call, Leaves const& leaves,
                           PlanStateFor<Exec>& state) {
    Context<Exec>& context = context_of(ranks);
    auto* const count = reinterpret_cast<int64_t*>(Access::state(ranks)->pinned(sizeof(int64_t)));
    auto const select_into = [&](int64_t least_room) {
      int64_t* const list = room_in_plan(call, context, state.places, least_room);
      Capped<Contiguous<int64_t>> const capped{{list}, size_of(state.places)};
      run_selection<Options...>(
          context, counted_by(plain_selection(state.items, Multiples<int64_t>{}, leaves, capped),
                              Store<int64_t>{count}));
      context.wait("Upsweep::wait for the number of items that leave");
      state.leaving = *count;
    };
    select_into(state.items / 16);
    if (state.leaving > size_of(state.places)) select_into(state.leaving);
  }
};

/// The survivor that moves into the hole of leaver `k`, or -1 if that hole is past those that stay.
struct FillerOfHole {
  using value_type = int64_t;
  static constexpr bool skips = true;
  int64_t const* leavers;
  int64_t leaving, staying;

  KOKKOS_FUNCTION int64_t operator()(int64_t k) const {
    if (leavers[k] >= staying) return -1;
    // Leaver `j` has `leavers[j] - j` survivors before it.
    int64_t const survivor = staying - 1 - k;
    return survivor +
           partition_point(k, leaving, [&](int64_t j) { return leavers[j] - j <= survivor; });
  }
};

template <class Exec, class Backend, class Items>
class ExchangeInPlace final : public Delivery<Exec> {
 public:
  ExchangeInPlace(Ranks<Exec> const& ranks, ExchangePlanFor<Exec> const& by, Items const& items)
      : Delivery<Exec>(ranks, Access::state(by), Way::forth), items_(items) {}

 private:
  int64_t staying() const { return this->plan().items - this->plan().leaving; }

  int64_t item_bytes() const override { return bytes_to_send(items_); }
  bool is_exchange() const override { return true; }

  bool check(Call const& call) override {
    int64_t const needed = std::max(this->plan().items, this->plan().size);
    auto const all = items_argument("items", items_, needed);
    require_length(call, all, needed);
    require_same_rows(call, all, all);
    require_items_apart(call, all);
    return false;
  }

  void pack() override {
    ItemsOfEntries const from = this->other_entries();
    auto const table = table_of<false>(items_);
    move_part(Backend{}, this->context(), CopyRow{}, table, from,
              records_of(table, this->send_buffer()), PlacesOfArrivals::in_order(from.part.count));
  }

  void move_own() override {
    auto const& state = this->plan();
    move_rows(Backend{}, this->context(), state.leaving, table_of<false>(items_),
              FillerOfHole{state.places.data(), state.leaving, staying()}, table_of<true>(items_),
              Contiguous<int64_t const>{state.places.data()});
  }

  void unpack() override {
    int64_t const arrivals = this->plan().routes.received.items;
    move_part(Backend{}, this->context(), CopyRow{},
              records_of(table_of<false>(items_), this->receive_buffer()),
              PlacesOfArrivals::in_order(arrivals), table_of<true>(items_),
              PlacesOfArrivals::in_order(arrivals, staying()));
  }

  Items items_;
};

template <class Exec, class Plan, class Items>
struct NeedsExchangeable {
  static constexpr bool has_plan = std::is_same_v<Plan, ExchangePlanFor<Exec>>;
  static constexpr bool has_views = AnyView<Items> || AnyFields<Items>;
  static_assert(has_plan,
                "Upsweep: exchange needs an ExchangePlan with the memory space of these Ranks, as "
                "plan_exchange makes");
  static_assert(!has_plan || has_views,
                "Upsweep: exchange works in place, so its items must be a View or fields");
  static constexpr bool value = has_plan && has_views;
};

struct Exchange {
  template <FromHost Where, class Plan, class Items, class... Options>
  DeliveryResult<Options...> operator()(Where const& ranks, Plan const& plan, Items const& items,
                                        Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (passes<NeedsRanks<Where>, NeedsExchangeable<Exec, Plan, Items>,
                         NeedsMovable<Exec, Items, Items>,
                         Accepts<Nonblocking, Deferred, Unchecked, UsePortable,
                                 Label>::Given<Options...>>) {
      using Backend = decltype(pick_backend<Exec, 0, Options...>());
      Call const call("exchange", options...);
      return run_delivery<ExchangeInPlace<Exec, Backend, Items>, Options...>(
          call, with_row_shape(signature_of<ItemOf<Items>>(call), items), ranks, plan, items);
    } else {
      return DeliveryResult<Options...>();
    }
  }
};

}  // namespace Impl

/// `plan_exchange(ranks, destinations, options...)`: an `ExchangePlan` that sends item `i` to rank
/// `destinations[i]`, unless that is its own. A negative one is an error, unless `drop_negative`.
/// With a plan after the destinations, it rebuilds that one.
UPSWEEP_IMPL_FUNCTION<Impl::PlanExchange> plan_exchange{};

/// `exchange(ranks, plan, items, options...)`: moves the items of a View or of fields in place.
/// They need room for their old number and for `plan.size()`. Survivors from the end fill the
/// holes, and the arrivals follow, by rank and then in their order there.
UPSWEEP_IMPL_FUNCTION<Impl::Exchange> exchange{};

}  // namespace Upsweep
