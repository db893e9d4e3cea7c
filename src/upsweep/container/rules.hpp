// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How a `SparseMap` combines the values that meet at one key.

#include <array>
#include <upsweep/algorithm/reducers.hpp>

namespace Upsweep {
namespace Impl {
struct GroupKind {};
}  // namespace Impl

/// Rules that store where a key's entries start and stop in the sorted batch. `Count{}` stores how
/// many there are.
struct GroupStart : Impl::GroupKind {};
struct GroupStop : Impl::GroupKind {};

namespace Impl {

template <class Rule>
concept GroupRule = OneOf<Rule, GroupStart, GroupStop, Count>;

/// The elements of an array type; none for any other.
template <class T>
struct Elements : std::integral_constant<std::size_t, std::extent_v<T>> {
  using type = std::remove_extent_t<T>;
};
template <class T, std::size_t N>
struct Elements<Kokkos::Array<T, N>> : Elements<T[N]> {};
template <class T, std::size_t N>
struct Elements<std::array<T, N>> : Elements<T[N]> {};

// A kernel may not call the members of a `std::array`.
template <class Array>
KOKKOS_FORCEINLINE_FUNCTION auto* elements_of(Array& array) {
  if constexpr (std::is_array_v<Array>) {
    return &array[0];
  } else {
    using T = typename Elements<std::remove_const_t<Array>>::type;
    return reinterpret_cast<std::conditional_t<std::is_const_v<Array>, T const, T>*>(&array);
  }
}

template <auto Member, class Rule>
struct Field {
  static_assert(std::is_member_object_pointer_v<decltype(Member)>,
                "Upsweep: field<&Value::member>(rule) needs a pointer to a data member");
  Rule rule;
};

template <class... Fields>
struct PerField : OperatorKind {};

template <class First, class... Rest>
struct PerField<First, Rest...> : OperatorKind {
  First first;
  PerField<Rest...> rest;
};

template <class Rule>
inline constexpr bool is_per_field = false;
template <class... Fields>
inline constexpr bool is_per_field<PerField<Fields...>> = true;

/// A user's operator gets a whole array if it can.
template <class Rule, class T>
concept TakesWhole = !std::is_array_v<T> && (requires(Rule rule, T x) { rule.f(x, x); });

/// Walks a value by a rule, and calls `visit(plain_rule, part, same_part_of_other)`.
template <class Rule, class T, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_parts(Rule const& rule, T& value, T const& other,
                                           Visit const& visit) {
  if constexpr (HasUserIdentity<Rule>) {
    for_parts(rule.op, value, other, visit);
  } else if constexpr (Elements<T>::value > 0 && !TakesWhole<Rule, T>) {
    for (std::size_t k = 0; k < Elements<T>::value; ++k) {
      for_parts(rule, elements_of(value)[k], elements_of(other)[k], visit);
    }
  } else if constexpr (requires { rule.first; }) {
    for_field(rule.first, value, other, visit);
    for_parts(rule.rest, value, other, visit);
  } else if constexpr (!is_per_field<Rule>) {
    visit(rule, value, other);
  }
}

template <auto Member, class Rule, class T, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_field(Field<Member, Rule> const& field, T& value,
                                           T const& other, Visit const& visit) {
  for_parts(field.rule, value.*Member, other.*Member, visit);
}

/// A rule as an operator. What it does not name takes the later value. So do the sums of an `Exact`
/// rule, which are made apart.
template <class Rule, bool Exact>
struct Resolve {
  Rule rule;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T const& earlier, T const& later) const {
    T result = later;
    for_parts(rule, result, earlier,
              []<class Op, class Part>(Op const& op, Part& b, Part const& a) {
                if constexpr (!GroupRule<Op>) {
                  if constexpr (!AnyBinned<typename OrderFree<Exact, Op, Part>::type>) b = op(a, b);
                }
              });
    return result;
  }

  /// Fills in the parts that describe the group from `start` up to `stop`.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void describe(T& value, int64_t start, int64_t stop) const {
    for_parts(rule, value, value, [&]<class Op, class Part>(Op const&, Part& part, Part const&) {
      if constexpr (GroupRule<Op>) {
        static_assert(std::is_arithmetic_v<Part> && sizeof(Part) >= 4,
                      "Upsweep: GroupStart, GroupStop and Count need a number of 32 or 64 bits");
        part = Part(std::is_same_v<Op, GroupStart> ? start
                    : std::is_same_v<Op, Count>    ? stop - start
                                                   : stop);
      }
    });
  }

  /// The largest batch that the parts of a `T` can describe.
  template <class T>
  KOKKOS_FUNCTION int64_t largest_batch(T value) const {
    int64_t largest = INT64_MAX;
    for_parts(rule, value, value, [&]<class Op, class Part>(Op const&, Part&, Part const&) {
      if constexpr (GroupRule<Op>) largest = Kokkos::min(largest, highest_count<Part>());
    });
    return largest;
  }
};

template <class... Options>
auto rule_of(Options const&... options) {
  static_assert(count_of<OperatorKind, Options...> + count_of<GroupKind, Options...> +
                        count_of<Count, Options...> <=
                    1,
                "Upsweep: give one rule, or one for each field with per_field(...)");
  using Kind = std::conditional_t<has<GroupKind, Options...>, GroupKind,
                                  std::conditional_t<has<Count, Options...>, Count, OperatorKind>>;
  auto rule = Impl::get<Kind>(options..., Last{});
  return Resolve<decltype(rule), has<Reproducible, Options...>>{rule};
}

}  // namespace Impl

/// The rule for one member of a value, as in `field<&Cell::mass>(Sum{})`.
template <auto Member, class Rule>
Impl::Field<Member, Rule> field(Rule const& rule) {
  static_assert(std::is_base_of_v<Impl::OperatorKind, Rule> || Impl::GroupRule<Rule>,
                "Upsweep: a field's rule is an operator, op(f), per_field(...), GroupStart{}, "
                "GroupStop{} or Count{}");
  return {rule};
}

/// A rule made of `field`s. Members that it does not name take the new value.
template <auto Member, class Rule, class... Rest>
Impl::PerField<Impl::Field<Member, Rule>, Rest...> per_field(Impl::Field<Member, Rule> const& first,
                                                             Rest const&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return {{}, first, {}};
  } else {
    return {{}, first, per_field(rest...)};
  }
}

}  // namespace Upsweep
