// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The sums of a `reproducible` insert. Each `float` or `double` of a value that the rule adds is
// summed by itself: the stored one and all of the batch's go into one accumulator, and round once.

#include <upsweep/algorithm/segments.hpp>
#include <upsweep/container/map_storage.hpp>
#include <upsweep/container/rules.hpp>
#include <upsweep/core/indexed.hpp>

namespace Upsweep::Impl {

/// Where a source keeps its item `i`, so that a part can be read without the rest.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* address_in(Contiguous<T> const& items, int64_t i) {
  return items.data + i;
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* address_in(Strided<T> const& items, int64_t i) {
  return items.data + i * items.stride;
}

template <class Source>
concept InMemory = requires(Source const& items) {
  address_in(items, 0);
};

template <class Real, class Value>
KOKKOS_FORCEINLINE_FUNCTION Real part_at(Value const& value, int offset) {
  Real part = 0;
  memcpy(&part, reinterpret_cast<char const*>(&value) + offset, sizeof(Real));
  return part;
}

template <class Real, class Values>
struct PartsOfValues {
  using value_type = Binned<Real>;
  Values values;
  int offset;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const {
    if constexpr (InMemory<Values>) {
      return value_type(part_at<Real>(*address_in(values, i), offset));
    } else {
      return value_type(part_at<Real>(values(i), offset));
    }
  }
};

/// The groups of a batch, which may be followed by empty segments, and the map that they go into.
template <class Key, class Value, class Offsets>
struct GroupsToSum {
  Bounds<Offsets> bounds;
  Key const* batch;
  SortedKeys<Key> stored;
  Value const* stored_values;
  Value* folds;
};

template <class Real, class Groups>
struct StorePart {
  using value_type = void;
  Groups groups;
  int offset;

  KOKKOS_FUNCTION void operator()(int64_t g, Binned<Real> sum) const {
    if (groups.bounds(g) == groups.bounds(g + 1)) return;
    int64_t const at = groups.stored.locate(groups.batch[groups.bounds(g)]);
    if (at >= 0) sum = sum + Binned<Real>(part_at<Real>(groups.stored_values[at], offset));
    Real const part = sum.rounded();
    memcpy(reinterpret_cast<char*>(groups.folds + g) + offset, &part, sizeof(Real));
  }
};

/// The offsets of the parts of a value that a rule sums as `Real`s.
template <class Real, class Value>
struct SummedParts {
  static constexpr int most = int(ceil_div(sizeof(Value), sizeof(Real)));
  int count = 0;
  int offsets[most] = {};

  template <class Rule>
  KOKKOS_FUNCTION explicit SummedParts(Rule const& rule) {
    Value value = blank<Value>();
    for_parts(rule, value, value, [&]<class Op, class Part>(Op const&, Part& part, Part const&) {
      if constexpr (std::is_same_v<Op, Sum> && std::is_same_v<Part, Real>) {
        int const offset = int(reinterpret_cast<char*>(&part) - reinterpret_cast<char*>(&value));
        if (count < most) offsets[count++] = offset;
      }
    });
  }
};

/// False if the type alone shows that no part is a `Real`, which spares a kernel's compilation.
template <class Real, class T>
constexpr bool may_have_part() {
  if constexpr (Elements<T>::value > 0) {
    return may_have_part<Real, typename Elements<T>::type>();
  } else {
    return std::is_same_v<T, Real> || (std::is_class_v<T> && sizeof(T) >= sizeof(Real));
  }
}

/// Overwrites the summed parts of each group's fold with what the map is to hold.
template <class... Options, class Exec, class Values, class Origins, class Groups, class Rule>
void sum_parts(Context<Exec>& context, int64_t n, Values const& values, Origins const& origins,
               Groups const& groups, Rule const& rule) {
  using Value = ValueOf<Values>;
  auto const sum_all = [&]<class Real>(Real) {
    if constexpr (may_have_part<Real, Value>()) {
      SummedParts<Real, Value> const parts(rule);
      for (int k = 0; k < parts.count; ++k) {
        run_bounded<Options...>(
            context,
            segmented_job(n,
                          indexed(PartsOfValues<Real, Values>{values, parts.offsets[k]}, origins),
                          Discard{}, StorePart<Real, Groups>{groups, parts.offsets[k]}, Sum{},
                          Maybe<Binned<Real>>{}, true),
            groups.bounds);
      }
    }
  };
  sum_all(float());
  sum_all(double());
}

}  // namespace Upsweep::Impl
