#pragma once

// The steps of a call that concern other ranks, as one device takes them. `mpi/` overloads these,
// and the other functions that are constrained to `OneDevice`, for `Ranks`.

#include <upsweep/algorithm/function.hpp>
#include <upsweep/core/call.hpp>
#include <upsweep/core/segments.hpp>
#include <upsweep/core/total.hpp>

namespace Upsweep {
namespace Impl {

struct RankOffsetKind {};
struct Nonblocking {};

template <class Total>
struct RankOffset : RankOffsetKind {
  Total target;
};

/// The `rank_offset` option as an output.
template <class... Options>
auto offset_argument([[maybe_unused]] Options const&... options) {
  if constexpr (requires(OptionOf<RankOffsetKind, Options...> offset) { offset.target.view; }) {
    return argument("rank_offset", Impl::get<RankOffsetKind>(options...).target.view);
  } else {
    return total_argument();
  }
}

/// What all ranks of a call must have in common.
struct Terms {
  std::uint32_t function = 0;
  std::uint32_t item_bytes = 0;
  std::uint32_t details = 0;

  bool operator==(Terms const&) const = default;

  static constexpr std::uint32_t hash(std::uint32_t seed, int64_t x) {
    return std::uint32_t(((seed + std::uint64_t(x) + 1) * 0x9e3779b97f4a7c15U) >> 32);
  }

  template <class... Numbers>
  Terms with(Numbers... numbers) const {
    Terms more = *this;
    ((more.details = hash(more.details, int64_t(numbers))), ...);
    return more;
  }

  template <class... Types>
  Terms with_types() const {
    return with(4 * sizeof(Types) + 2 * std::is_floating_point_v<Types> +
                std::is_signed_v<Types>...);
  }
};

/// The terms of a call whose input has `Item`s.
template <class Item, class... Options>
Terms terms_of(std::string_view function) {
  Terms terms{0, sizeof(Item), 0};
  for (char const letter : function) terms.function = Terms::hash(terms.function, letter);
  return terms.with_types<Item>().with(has<Backward, Options...>, has<SegmentsKind, Options...>,
                                       SegmentedByKeys<Options...>);
}

/// Where one rank's items lie among those of all.
struct Place {
  int64_t first;
  int64_t all;
};

/// Runs `check()`, which throws if the arguments of a call on `n` items are bad.
template <OneDevice Where, class Check>
Place agree(Where const&, Call const&, Terms, int64_t n, Check const& check) {
  check();
  return {0, n};
}

/// Runs `work(context, store)`, which stores a count, and returns that or serves the `total`.
template <OneDevice Where, class Work, class... Options>
auto count_results(Where const& where, Work const& work, Options const&... options) {
  static_assert(!has<RankOffsetKind, Options...>, "Upsweep: rank_offset(x) needs Ranks");
  auto&& context = context_of(where);
  return with_count(
      context, [&](auto store) { work(context, store); }, options...);
}

/// Whether the item before the first, or else after the last, of `n` keys is in another run.
template <bool Before, OneDevice Where, class Keys, class IsHead>
bool run_ends_at_edge(Where const&, int64_t, Keys const&, IsHead const&) {
  return true;
}

/// The item before the first, or else after the last, of `n`.
template <bool Before, OneDevice Where, class Source>
Maybe<ValueOf<Source>> item_past_edge(Where const&, int64_t, Source const&) {
  return {};
}

}  // namespace Impl

/// Over `Ranks`, where the global position of this rank's first result goes: a variable or a rank-0
/// View.
template <class T>
auto rank_offset(T&& target) {
  return Impl::RankOffset<decltype(total(std::forward<T>(target)))>{{},
                                                                    total(std::forward<T>(target))};
}

/// Over `Ranks`, a scan only starts, and returns a `Pending` that finishes it.
inline constexpr Impl::Nonblocking nonblocking{};

}  // namespace Upsweep
