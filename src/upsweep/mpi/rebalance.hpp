// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <upsweep/algorithm/scan.hpp>
#include <upsweep/mpi/plan_migration.hpp>
#include <upsweep/mpi/scan.hpp>

namespace Upsweep {
namespace Impl {

/// The rank of each item, when the first ranks get one more than the rest or all get the same.
struct EvenOwners {
  GlobalRange place;
  int ranks;

  KOKKOS_FUNCTION int operator()(int64_t i) const {
    int64_t const each = place.all / ranks;
    int64_t const larger = place.all % ranks;
    int64_t const global = place.first + i;
    return int(global < larger * (each + 1) ? global / (each + 1) : (global - larger) / each);
  }

  /// The messages of this rank's `n` items, which go to their ranks in runs.
  MessageLayout layout(int64_t n) const {
    MessageLayout runs;
    while (runs.items < n) {
      int const rank = (*this)(runs.items);
      int64_t const end =
          place.all / ranks * (rank + 1) + std::min<int64_t>(place.all % ranks, rank + 1);
      runs.add(rank, std::min(end - place.first, n) - runs.items);
    }
    return runs;
  }
};

/// The rank whose share of the `total` weight holds the middle of each item.
template <class Weights>
struct WeightedOwners {
  Weights weights;
  double const* before;
  double total;
  EvenOwners even;

  KOKKOS_FUNCTION int operator()(int64_t i) const {
    if (total == 0) return even(i);
    return Kokkos::min(int((before[i] + weights(i) / 2) / total * even.ranks), even.ranks - 1);
  }
};

struct IsBadWeight {
  KOKKOS_FUNCTION bool operator()(double weight) const { return !is_finite(weight) || weight < 0; }
};

template <class Weights>
struct NeedsNumbers : std::bool_constant<Scalar<ValueOf<Weights>>> {
  static_assert(NeedsNumbers::value, "Upsweep: weights must be numbers");
};

/// A number of items, or their weights.
template <class Exec, class Load>
using NeedsLoad = std::disjunction<std::bool_constant<Integer<Load>>,
                                   std::conjunction<NeedsInput<Exec, Load>, NeedsNumbers<Load>>>;

struct PlanRebalance {
  template <FromHost Where, class Load, class Space, class... Options>
  void operator()(Where const& ranks, Load const& load, MigrationPlan<Space>& plan,
                  Options const&... options) const {
    if constexpr (passes<NeedsRanks<Where>, NeedsLoad<ExecOf<Where>, Load>,
                         NeedsPlanIn<ExecOf<Where>, Space>,
                         Accepts<UsePortable, Label>::Given<Options...>>) {
      Call const call("plan_rebalance", options...);
      begin_plan(plan);
      if constexpr (Integer<Load>) {
        auto const n = int64_t(load);
        GlobalRange const place = Distributed::agree(ranks, call, signature_of<int64_t>(call), n,
                                                     [&] { call.require_count(n); });
        auto& state = begin_plan(plan);
        auto const lay_out = [&] {
          using Exec = ExecOf<Where>;
          Context<Exec>& context = context_of(ranks);
          state.items = n;
          state.has_repeats_together = true;
          transform(pick_backend<Exec, 0, Options...>(), context, n, Multiples<int64_t>{},
                    Contiguous<int64_t>{room_in_plan(call, context, state.order, n)});
          return EvenOwners{place, ranks.size()}.layout(n);
        };
        end_plan(ranks, state,
                 find_routes(ranks, call, signature_of<int64_t>(call), lay_out, options...));
      } else {
        by_weight(ranks, call, argument("weights", load), plan, options...);
      }
    }
  }

  template <FromHost Where, class Load, class... Options>
  PlanFor<ExecOf<Where>> operator()(Where const& ranks, Load const& load,
                                    Options const&... options) const {
    PlanFor<ExecOf<Where>> plan;
    (*this)(ranks, load, plan, options...);
    return plan;
  }

 private:
  template <class Exec, class In, class... Options>
  static void by_weight(Ranks<Exec> const& ranks, Call const& call, Argument<In> const& input,
                        PlanFor<Exec>& plan, Options const&... options) {
    Context<Exec>& context = context_of(ranks);
    int64_t const n = input.used;
    auto weights = operands_of<double>(source_of(input.value));
    using Weights = decltype(weights);
    std::optional<Scratch<double, Exec>> before;
    std::optional<Scratch<int, Exec>> owners;
    GlobalRange const place =
        Distributed::agree(ranks, call, signature_of<int64_t>(call).with(true), n, [&] {
          call.require_size(input, 0);
          before.emplace(context, n);
          owners.emplace(context, n);
          if (auto const bad = find_bad_item<Options...>(context, n, weights, IsBadWeight{})) {
            call.fail(bad->in(input.name()), ": a weight must be finite and not negative");
          }
        });

    double all = 0;
    Scan<false>{}(ranks, generate(n, weights), sink(Contiguous<double>{before->data()}), total(all),
                  options...);
    if (!is_finite(all)) call.fail("the sum of the weights overflows");
    // The rounded middles of two items can be out of order, and the order of the items must hold.
    WeightedOwners<Weights> const guess{weights, before->data(), all, {place, ranks.size()}};
    Scan<true>{}(ranks, generate(n, guess), sink(Contiguous<int>{owners->data()}), Max{},
                 options...);
    plan_by_destinations(ranks, call, generate(n, Contiguous<int const>{owners->data()}), plan,
                         options...);
  }
};

}  // namespace Impl

/// `plan_rebalance(ranks, n, options...)`: a `MigrationPlan` that keeps the order of all items, of
/// which this rank has `n`, and leaves the ranks' counts at most one apart.
///
/// `plan_rebalance(ranks, weights, options...)` evens out the sums of the weights instead: no rank
/// gets more than the mean and the largest weight. With a plan after the load, it rebuilds that
/// one.
UPSWEEP_IMPL_FUNCTION<Impl::PlanRebalance> plan_rebalance{};

}  // namespace Upsweep
