#pragma once

#include <upsweep/algorithm/grouping.hpp>
#include <upsweep/container/storage.hpp>
#include <upsweep/mpi/collective.hpp>

namespace Upsweep {

/// Which items go to which rank. It is made by `plan_migration` or `plan_rebalance`, and serves any
/// number of calls of `migrate` on the same `Ranks`. Copies are shallow.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class MigrationPlan {
  static_assert(Kokkos::is_memory_space_v<MemorySpace>,
                "Upsweep: a MigrationPlan takes the memory space of its Ranks");

 public:
  /// How many items arrive at this rank, those that stay included.
  std::int64_t size() const { return state_ ? state_->routes.received.items : 0; }

 private:
  friend Impl::Access;

  struct State {
    std::weak_ptr<void const> owner;
    std::int64_t serial;
    /// How long an input must be.
    std::int64_t items;
    /// The indices of the items to send, by rank.
    Kokkos::View<std::int64_t*, MemorySpace> order;
    Impl::Routes routes;
  };

  std::shared_ptr<State> state_;
};

namespace Impl {

struct ItemsKind {};

template <class In>
struct OfItems : ItemsKind {
  In indices;
};

template <class Exec>
using PlanFor = MigrationPlan<typename Exec::memory_space>;

template <class Where>
struct NeedsRanks : std::bool_constant<is_ranks<Where>> {
  static_assert(is_ranks<Where>,
                "Upsweep: this call moves items between ranks: its first argument must be a Ranks");
};

/// The indices in `of_items`, if there are any.
template <class Exec, class Option, class... Options>
struct NeedsPickedItems : std::bool_constant<!(Input<Options> || ...)> {
  static_assert(NeedsPickedItems::value,
                "Upsweep: the indices of the items to send go in of_items(indices)");
};
template <class Exec, class In, class... Options>
struct NeedsPickedItems<Exec, OfItems<In>, Options...> : NeedsIntegers<Role::indices, Exec, In> {};

/// Plans to send item `indices(k)` to the rank that `destinations` names at `k`. `check()` throws
/// if the other arguments are bad, and else returns the length that an input needs.
template <class... Options, class Exec, class Destinations, class Indices, class Check>
PlanFor<Exec> make_plan(Ranks<Exec> const& ranks, Call const& call,
                        Argument<Destinations> const& destinations, Indices const& indices,
                        Check const& check) {
  Context<Exec>& context = context_of(ranks);
  Communicator& comm = Access::communicator(ranks);
  int64_t const n = destinations.used;
  int64_t const size = comm.size();
  PlanFor<Exec> plan;
  auto& state = Access::state(plan);
  state = std::make_shared<typename std::remove_reference_t<decltype(state)>::element_type>();
  std::vector<int64_t> counts(size + 1);
  Distributed::agree(ranks, call, signature_of<int64_t>(call), n, [&] {
    call.require_size(destinations, 0);
    state->order = with_room(call, context.exec(), state->order, n, "Upsweep::plan");
    state->items = check();
    Finding const found =
        require_valid<Options...>(call, context, destinations, keys_below<Options...>(size));
    Scratch<int64_t, Exec> const offsets(context, size + 1);
    run_grouping<Options...>(context,
                             group_job(n, source_of(destinations.value), indices, size,
                                       Contiguous<int64_t>{offsets.data()}, sink_of(state->order)),
                             found);
    copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(
        context.exec(), counts.data(), offsets.data(), counts.size() * sizeof(int64_t));
    context.wait("Upsweep::wait for the counts of a plan");
  });
  for (int64_t r = 0; r < size; ++r) counts[r] = counts[r + 1] - counts[r];
  counts.pop_back();
  state->routes = routes_of(comm, counts);
  state->owner = Access::state(ranks);
  state->serial = comm.next_serial();
  return plan;
}

struct PlanMigration {
  template <FromHost Where, class Destinations, class... Options>
  auto operator()(Where const& ranks, Destinations const& destinations,
                  Options const&... options) const {
    if constexpr (is_taken<Destinations>) {
      return call_on_counts("plan_migration", *this, ranks, destinations, options...);
    } else if constexpr (
        passes<NeedsRanks<Where>, NeedsIntegers<Role::destinations, ExecOf<Where>, Destinations>,
               NeedsPickedItems<ExecOf<Where>, OptionOf<ItemsKind, Options...>, Options...>,
               Accepts<ItemsKind, DropNegative, UsePortable, Label>::Given<Options...>>) {
      Call const call("plan_migration", options...);
      auto const targets = argument("destinations", destinations);
      if constexpr (has<ItemsKind, Options...>) {
        auto const& indices = Impl::get<ItemsKind>(options...).indices;

        auto const items = operands_of<int64_t>(source_of(indices));
        return make_plan<Options...>(ranks, call, targets, items, [&] {
          auto const picks = argument("items", indices);
          call.require_same_size(targets, picks);
          require_valid<Options...>(call, context_of(ranks), picks,
                                    Constraint{.highest = INT64_MAX - 1});
          return picks.used > 0
                     ? await_fold<Options...>(context_of(ranks), picks.used, items, Max{}) + 1
                     : 0;
        });
      } else {
        return make_plan<Options...>(ranks, call, targets, Multiples<int64_t>{},
                                     [&] { return targets.used; });
      }
    } else {
      return Misused{};
    }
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
/// `destinations[i]`. A negative one is an error, unless `drop_negative`.
///
/// Items arrive in the order of the ranks that they come from, and then in their order there.
UPSWEEP_IMPL_FUNCTION<Impl::PlanMigration> plan_migration{};

}  // namespace Upsweep
