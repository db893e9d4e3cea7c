// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What every plan holds, and the steps by which each is made.

#include <optional>
#include <upsweep/container/storage.hpp>
#include <upsweep/mpi/by_rank.hpp>
#include <upsweep/mpi/collective.hpp>
#include <upsweep/mpi/senders.hpp>

namespace Upsweep {
namespace Impl {

/// An entry of a halo has its item in so many low bits, and its periodic image above them.
inline constexpr int halo_item_bits = 31;

template <class Space>
struct HaloLinks;

/// What a plan says, apart from its storage.
struct PlanFacts {
  std::weak_ptr<void const> owner;
  /// Negative until the plan is complete.
  int64_t serial = -1;
  /// How long an input must be, and an output.
  int64_t items = 0;
  int64_t size = 0;
  Routes routes;
  /// Those of a halo's box, or else 0.
  int dimensions = 0;
  /// Whether its images are all from -1 to 1.
  bool has_near_images = false;
  /// Whether `places` says where each arrival goes. Otherwise they go in order.
  bool has_places = false;
  /// How many items an exchange takes away. `places` lists them.
  int64_t leaving = 0;
  /// Whether the entries of an item are neighbours in `order`, and if not, whether `by_item` has
  /// been made.
  bool has_repeats_together = false;
  bool has_by_item = false;

  /// The bits of an entry that name its item.
  int64_t item_mask() const { return dimensions > 0 ? (int64_t(1) << halo_item_bits) - 1 : -1; }
};

/// The Views may be longer than their content, since a rebuild keeps them.
template <class Space>
struct PlanState : PlanFacts {
  /// An entry for each item to send, by rank.
  Kokkos::View<int64_t*, Space> order;
  Kokkos::View<int64_t*, Space> places;
  /// The entries' numbers, by item.
  Kokkos::View<int64_t*, Space> by_item;
  std::shared_ptr<HaloLinks<Space>> links;
};

}  // namespace Impl

/// Which items go to which rank. It serves any number of calls of `migrate` and `migrate_back` on
/// the `Ranks` that made it. Copies are shallow, and keep their plan when the original is rebuilt.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class MigrationPlan {
  static_assert(Kokkos::is_memory_space_v<MemorySpace>,
                "Upsweep: a MigrationPlan takes the memory space of its Ranks");

 public:
  /// How many items arrive at this rank, those that stay included.
  std::int64_t size() const { return state_ ? state_->size : 0; }

 private:
  friend Impl::Access;

  std::shared_ptr<Impl::PlanState<MemorySpace>> state_;
};

namespace Impl {

template <class Exec>
using PlanFor = MigrationPlan<typename Exec::memory_space>;

template <class Exec>
using PlanStateFor = PlanState<typename Exec::memory_space>;

template <class Where>
struct NeedsRanks : std::bool_constant<is_ranks<Where>> {
  static_assert(is_ranks<Where>,
                "Upsweep: this call moves items between ranks: its first argument must be a Ranks");
};

template <class Exec, class Space>
struct NeedsPlanIn : std::is_same<Space, typename Exec::memory_space> {
  static_assert(NeedsPlanIn::value,
                "Upsweep: a plan to rebuild must have the memory space of these Ranks");
};

/// Makes room for `n` items in one of a plan's Views.
template <class Exec, class View>
int64_t* room_in_plan(Call const& call, Context<Exec>& context, View& view, int64_t n) {
  view = with_room(call, context.exec(), view, n, "Upsweep::plan");
  return view.data();
}

/// An input cut to its count, if it is taken. A bad count throws on this rank alone, so this
/// belongs in a check.
template <class Exec, class In>
auto cut_on_this_rank(Call const& call, Context<Exec>& context, In const& in) {
  return cut_to_count(call.name(), context.exec(), in);
}

/// The type of that result.
template <class In>
struct PlainInput : std::type_identity<In> {};
template <class In, class Count>
struct PlainInput<Taken<In, Count>>
    : std::type_identity<decltype(first_of(std::declval<In>(), 0))> {};

template <class In>
using PlainOf = typename PlainInput<In>::type;

/// Empties a plan, and returns its state. Storage that no copy shares is kept.
template <class Plan>
auto& begin_plan(Plan& plan) {
  auto& state = Access::state(plan);
  using State = std::remove_reference_t<decltype(*state)>;
  if (state.use_count() != 1) state = std::make_shared<State>();
  static_cast<PlanFacts&>(*state) = {};
  return *state;
}

/// `agree_on_routes`, with the `among` of a call's options.
template <class Exec, class... Options>
Routes find_routes(Ranks<Exec> const& ranks, Call const& call, CallSignature signature,
                   std::function<MessageLayout()> const& lay_out,
                   [[maybe_unused]] Options const&... options) {
  Among const* among = nullptr;
  if constexpr (has<Among, Options...>) among = &Impl::get<Among>(options...);
  return agree_on_routes(call, Access::communicator(ranks), signature, among, lay_out);
}

/// Completes a plan on whose routes all ranks have agreed. That of an exchange also has items that
/// are `staying`.
template <class Exec>
void end_plan(Ranks<Exec> const& ranks, PlanFacts& plan, Routes routes,
              std::optional<int64_t> staying = {}) {
  Access::state(ranks)->latest_routes[staying.has_value()] = routes;
  plan.size = routes.received.items + staying.value_or(0);
  plan.routes = std::move(routes);
  plan.owner = Access::state(ranks);
  plan.serial = Access::communicator(ranks).next_serial();
}

/// Checks the `indices` of a plan's entries, and copies them to `to`.
template <class... Options, class Exec, class In>
void copy_indices(Call const& call, Context<Exec>& context, Argument<In> const& indices,
                  int64_t* to) {
  require_valid<Options...>(call, context, indices, Constraint{.highest = INT64_MAX - 1});
  transform(pick_backend<Exec, 0, Options...>(), context, indices.used,
            operands_of<int64_t>(source_of(indices.value)), Contiguous<int64_t>{to});
}

/// Waits, and returns how long an input must be to have the items of `n` such indices.
template <class... Options, class Exec>
int64_t length_for_indices(Context<Exec>& context, int64_t const* indices, int64_t n) {
  if (n == 0) return 0;
  return await_fold<Options...>(context, n, Contiguous<int64_t const>{indices}, Max{}) + 1;
}

}  // namespace Impl
}  // namespace Upsweep
