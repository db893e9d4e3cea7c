#pragma once

#include <upsweep/algorithm/grouping.hpp>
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
constexpr void require_ranks() {
  static_assert(is_ranks<Where>, "Upsweep: this call moves items between ranks: pass a Ranks");
}

/// Plans to send item `indices(k)` to the rank that `destinations` names at `k`. `check()` throws
/// if the other arguments are bad, and else returns the length that an input needs.
template <class... Options, class Exec, class Destinations, class Indices, class Check>
PlanFor<Exec> make_plan(Ranks<Exec> const& ranks, Call const& call, char const* name,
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
  agree(ranks, call, terms_of<int64_t>(name), n, [&] {
    call.require_size(destinations, 0);
    state->items = check();
    Finding const found = require_valid<Options...>(call, context, destinations,
                                                    {.highest = size - 1, .may_be_negative = true});
    state->order = decltype(state->order)(
        Kokkos::view_alloc(context.exec(), Kokkos::WithoutInitializing, "Upsweep::plan"), n);
    Scratch<int64_t, Exec> const offsets(context, size + 1);
    run_grouping<Options...>(context,
                             group_job(n, source_of(destinations.value), indices, size,
                                       Contiguous<int64_t>{offsets.data()}, sink_of(state->order)),
                             found);
    copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(
        context.exec(), counts.data(), offsets.data(), counts.size() * sizeof(int64_t));
    context.exec().fence("Upsweep::wait for the counts of a plan");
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
    require_ranks<Where>();
    require_input<ExecOf<Where>, Destinations>();
    require_integers<Destinations>();
    Accepts<ItemsKind, UsePortable, Label>::check<Options...>();

    char const* const name = "plan_migration";
    Call const call(name, options...);
    auto const targets = argument("destinations", destinations);
    if constexpr (has<ItemsKind, Options...>) {
      auto const& indices = Impl::get<ItemsKind>(options...).indices;
      using Indices = std::remove_cvref_t<decltype(indices)>;
      require_input<ExecOf<Where>, Indices>();
      require_integers<Indices>();
      auto const items = operands_of<int64_t>(source_of(indices));
      return make_plan<Options...>(ranks, call, name, targets, items, [&] {
        auto const picks = argument("items", indices);
        call.require_same_size(targets, picks);
        require_valid<Options...>(call, context_of(ranks), picks, {.highest = INT64_MAX - 1});
        return picks.used > 0
                   ? await_fold<Options...>(context_of(ranks), picks.used, items, Max{}) + 1
                   : 0;
      });
    } else {
      return make_plan<Options...>(ranks, call, name, targets, Multiples<int64_t>{},
                                   [&] { return targets.used; });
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
/// `destinations[i]`, or nowhere if that is negative.
///
/// Items arrive in the order of the ranks that they come from, and then in their order there.
UPSWEEP_IMPL_FUNCTION<Impl::PlanMigration> plan_migration{};

}  // namespace Upsweep
