#pragma once

// The steps of a call that concern other ranks, as one device takes them. `mpi/` overloads these,
// and the other functions that are constrained to `OneDevice`, for `Ranks`.

#include <upsweep/algorithm/function.hpp>
#include <upsweep/core/accumulator.hpp>
#include <upsweep/core/count.hpp>
#include <upsweep/core/segments.hpp>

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
  std::uint32_t init = 0;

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
    return with(4 * sizeof(Types) + 2 * Floating<Types> + SignedInteger<Types>...);
  }

  /// Equal numbers agree, whatever their types. Another type counts by its bytes, if the compiler
  /// can tell those from its padding.
  template <class T>
  void add_init(T const& value) {
    init = hash(init, 1);
    if constexpr (is_complex<T>) {
      add_init(value.real());
      add_init(value.imag());
    } else if constexpr (Scalar<T>) {
      bool const is_count = survives_as<int64_t>(value);
      init = hash(init, is_count ? int64_t(value) : from_bytes<int64_t>(double(value)));
    } else {
      alignas(T) unsigned char bytes[sizeof(T)];
      std::memcpy(bytes, static_cast<void const*>(&value), sizeof(T));
      if constexpr (!std::has_unique_object_representations_v<T>) {
#if __has_builtin(__builtin_clear_padding)
        if constexpr (!std::is_trivially_copyable_v<T>)
          return;
        else
          __builtin_clear_padding(reinterpret_cast<T*>(bytes));
#else
        return;
#endif
      }
      for (unsigned char const byte : bytes) init = hash(init, byte);
    }
  }
};

/// Tells the built-in operators apart, but not those of users.
template <class Op, class... BuiltIn>
constexpr int number_of_operator() {
  int number = 0;
  (void)((++number, std::is_same_v<Op, BuiltIn>) || ...);
  return number;
}

/// The terms of a call whose input has `Item`s.
template <class Item, class... Options>
Terms terms_of(Call const& call, [[maybe_unused]] Options const&... options) {
  Terms terms{0, sizeof(Item)};
  for (char const letter : std::string_view(call.name())) {
    terms.function = Terms::hash(terms.function, letter);
  }
  if constexpr (has<InitKind, Options...> && !has<Unchecked, Options...>) {
    terms.add_init(Impl::get<InitKind>(options...).value);
  }
  constexpr int op = number_of_operator<OperatorOf<Options...>, Sum, Prod, Min, Max, BitAnd, BitOr,
                                        BitXor, All, Any, First, Last, void>();
  return terms.with_types<Item>().with(has<Backward, Options...>, has<SegmentsKind, Options...>,
                                       SegmentedByKeys<Options...>, op);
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

/// Part of a check: over `Ranks`, takes the scratch of `work(context)` ahead of time. A rank that
/// lacks it then stops all ranks before any has written.
template <class Where, class Work>
void reserve_on_ranks([[maybe_unused]] Where const& where, [[maybe_unused]] Work const& work) {
  if constexpr (is_ranks<Where>) {
    auto& context = context_of(where);
    context.reserve_for([&] { work(context); });
  }
}

/// The same for the `work` of `count_results`.
template <class Where, class Work>
void reserve_for_count(Where const& where, Work const& work) {
  reserve_on_ranks(where, [&](auto& context) {
    await_count(context, Room::of(0), [&](auto store) { work(context, store); });
  });
}

/// Runs `work(context, store)`, which stores a count, and returns that or serves the `total`.
template <OneDevice Where, class Work, class... Options>
auto count_results(Where const& where, Room const& room, Work const& work,
                   Options const&... options) {
  static_assert(!has<RankOffsetKind, Options...>, "Upsweep: rank_offset(x) needs Ranks");
  auto&& context = context_of(where);
  return with_count(
      context, room, [&](auto store) { work(context, store); }, options...);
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
