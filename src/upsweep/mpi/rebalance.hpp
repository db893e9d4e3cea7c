#pragma once

#include <optional>
#include <upsweep/algorithm/scan.hpp>
#include <upsweep/mpi/plan.hpp>
#include <upsweep/mpi/scan.hpp>

namespace Upsweep {
namespace Impl {

/// The rank of each item, when the first ranks get one more than the rest or all get the same.
struct EvenOwners {
  Place place;
  int ranks;

  KOKKOS_FUNCTION int operator()(int64_t i) const {
    int64_t const each = place.all / ranks;
    int64_t const larger = place.all % ranks;
    int64_t const global = place.first + i;
    return int(global < larger * (each + 1) ? global / (each + 1) : (global - larger) / each);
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

/// Item `i` is `i` if that weight is bad.
template <class Weights>
struct BadWeights {
  using value_type = int64_t;
  Weights weights;

  KOKKOS_FUNCTION int64_t operator()(int64_t i) const {
    return weights(i) >= 0 && Kokkos::isfinite(weights(i)) ? INT64_MAX : i;
  }
};

struct PlanRebalance {
  template <FromHost Where, class Load, class... Options>
  auto operator()(Where const& ranks, Load const& load, Options const&... options) const {
    require_ranks<Where>();
    Accepts<UsePortable, Label>::check<Options...>();
    Call const call(name, options...);
    if constexpr (Integer<Load>) {
      auto const n = int64_t(load);
      Place const place = agree(ranks, call, terms_of<int64_t>(name), n, [&] {
        if (n < 0) call.fail("the number of items is negative: ", n);
      });
      return plan<Options...>(ranks, call, generate(n, EvenOwners{place, size(ranks)}));
    } else {
      require_input<ExecOf<Where>, Load>();
      static_assert(std::is_arithmetic_v<ValueOf<Load>>, "Upsweep: weights must be numbers");
      return by_weight(ranks, call, argument("weights", load), options...);
    }
  }

 private:
  static constexpr char const* name = "plan_rebalance";

  template <class Exec>
  static int size(Ranks<Exec> const& ranks) {
    return Access::communicator(ranks).size();
  }

  template <class... Options, class Exec, class Owners>
  static auto plan(Ranks<Exec> const& ranks, Call const& call, Owners const& owners) {
    return make_plan<Options...>(ranks, call, name, argument("owners", owners),
                                 Multiples<int64_t>{}, [&] { return size_of(owners); });
  }

  template <class Exec, class In, class... Options>
  static auto by_weight(Ranks<Exec> const& ranks, Call const& call, Argument<In> const& input,
                        Options const&... options) {
    Context<Exec>& context = context_of(ranks);
    int64_t const n = input.used;
    auto weights = operands_of<double>(source_of(input.value));
    using Weights = decltype(weights);
    std::optional<Scratch<double, Exec>> before;
    std::optional<Scratch<int, Exec>> owners;
    Place const place = agree(ranks, call, terms_of<int64_t>(name).with(true), n, [&] {
      call.require_size(input, 0);
      before.emplace(context, n);
      owners.emplace(context, n);
      if (n == 0) return;
      int64_t const bad = await_fold<Options...>(context, n, BadWeights<Weights>{weights}, Min{});
      if (bad == INT64_MAX) return;
      call.fail(input.name(), " has ", await_item(context, weights, bad), " at index ", bad,
                ": a weight must be finite and not negative");
    });

    double all = 0;
    Scan<false>{}(ranks, generate(n, weights), sink(Contiguous<double>{before->data()}), total(all),
                  options...);
    if (!Kokkos::isfinite(all)) call.fail("the sum of the weights overflows");
    // A rounded prefix can step down, and the order of the items must hold.
    WeightedOwners<Weights> const guess{weights, before->data(), all, {place, size(ranks)}};
    Scan<true>{}(ranks, generate(n, guess), sink(Contiguous<int>{owners->data()}), Max{},
                 options...);
    return plan<Options...>(ranks, call, generate(n, Contiguous<int const>{owners->data()}));
  }
};

}  // namespace Impl

/// `plan_rebalance(ranks, n, options...)`: a `MigrationPlan` that keeps the order of all items, of
/// which this rank has `n`, and leaves the ranks' counts at most one apart.
///
/// `plan_rebalance(ranks, weights, options...)` evens out the sums of the weights instead: no rank
/// gets more than the mean and the largest weight.
UPSWEEP_IMPL_FUNCTION<Impl::PlanRebalance> plan_rebalance{};

}  // namespace Upsweep
