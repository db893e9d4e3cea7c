// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The butterfly, for values of a type.

#include <upsweep/mpi/butterfly.hpp>
#include <upsweep/mpi/ranks.hpp>

namespace Upsweep::Impl {

template <class T>
T load_bytes(std::byte const* from) {
  T value = blank<T>();
  std::memcpy(static_cast<void*>(&value), from, sizeof(T));
  return value;
}

/// Joins aggregates that are `count` values each.
template <class T, class Op>
Butterfly::Join join_of(Op const& op, int64_t count = 1) {
  return [op, count](std::byte const* a, std::byte const* b, std::byte* result) {
    for (std::size_t at = 0; at < count * sizeof(T); at += sizeof(T)) {
      T const value = op(load_bytes<T>(a + at), load_bytes<T>(b + at));
      std::memcpy(result + at, static_cast<void const*>(&value), sizeof(T));
    }
  };
}

/// The operator on operands in the order of the input, given a job's.
template <class... Options, class Op>
auto in_input_order(Op const& op) {
  if constexpr (has<Backward, Options...>) {
    return Swapped<Op>{op};
  } else {
    return op;
  }
}

/// Folds each rank's `aggregate()`, a `Maybe<T>`, over the ranks.
template <class T>
class RankFold : public Butterfly {
  static_assert(sizeof(T) <= small_bytes);

 public:
  template <class Op, class Aggregate>
  RankFold(Communicator& comm, CallSignature signature, Op const& op, Aggregate const& aggregate,
           Direction direction)
      : Butterfly(
            comm, signature, sizeof(T), join_of<T>(op),
            [&](std::byte* to) {
              Maybe<T> const mine = aggregate();
              std::memcpy(to, static_cast<void const*>(&mine.value), sizeof(T));
              return int64_t(mine.present);
            },
            direction) {}

  Maybe<T> of(Side side) const {
    return items(side) > 0 ? Maybe<T>{load_bytes<T>(fold(side)), true} : Maybe<T>{};
  }
};

template <class... Options>
inline constexpr auto direction_of = has<Backward, Options...> ? Butterfly::down : Butterfly::up;

/// The fold of some `others`, and that of those and this rank.
template <class T>
struct RankFolds {
  Maybe<T> others, with_own;
};

/// Folds the ranks before this one, or else after it, once they have agreed on a call.
template <class T, bool Before, class Op, class Aggregate>
RankFolds<T> fold_of_others(Communicator& comm, Op const& op, Aggregate const& aggregate) {
  RankFold<T> exchange(comm, {}, op, aggregate, Before ? Butterfly::up : Butterfly::down);
  exchange.wait();
  return {exchange.of(Butterfly::before), exchange.of(Butterfly::through)};
}

}  // namespace Upsweep::Impl
