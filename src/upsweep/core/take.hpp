// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// An input whose length is a count in the device's memory.

#include <upsweep/core/segments.hpp>

namespace Upsweep {

/// What `take` returns.
template <class In, class Count>
struct Taken {
  In items;
  Count count;
};

namespace Impl {

template <class T>
inline constexpr bool is_taken = false;
template <class In, class Count>
inline constexpr bool is_taken<Taken<In, Count>> = true;

}  // namespace Impl

/// The first `count()` items of an input, where `count` is a rank-0 View that earlier work on the
/// same instance may still have to write.
template <class In, class Count>
auto take(In const& in, Count const& count) {
  constexpr bool is_count = requires {
    requires Impl::AnyView<Count> && Count::rank()
    == 0 && Impl::Integer<Impl::ValueOf<Count>> && sizeof(Impl::ValueOf<Count>) <= 8;
  };
  static_assert(is_count,
                "Upsweep: take(in, count) needs a rank-0 View of an integer as its count");
  static_assert(!Impl::is_taken<In>, "Upsweep: take(in, count) needs a plain input");
  if constexpr (is_count && !Impl::is_taken<In>) {
    return Taken<In, Count>{in, count};
  } else {
    return in;
  }
}

namespace Impl {

/// Whether an argument is taken, or is an option whose input is.
template <class T>
inline constexpr bool takes = is_taken<T>;
template <template <class> class By, class In>
requires std::is_base_of_v<SegmentsKind, By<In>>
inline constexpr bool takes<By<In>> = is_taken<In>;
template <class Begins, class Ends>
inline constexpr bool takes<ByRanges<Begins, Ends>> = is_taken<Begins> || is_taken<Ends>;

template <class... Arguments>
inline constexpr bool any_takes = (takes<Arguments> || ...);

/// How many items a call has, and how many of its input the indices of a `gather` may name.
struct TakenCounts {
  int64_t items;
  int64_t range;
};

// A call with a taken input makes itself again, with a plain input and one of these options. If the
// count stays on the device, that input has the most items that there can be.
struct CountKind {};
struct CountOnHost : CountKind {};
struct CountOnDevice : CountKind {
  TakenCounts const* counts;
};

/// How many items a call has: `most`, unless the device holds a count.
struct Length {
  int64_t most;
  TakenCounts const* counts = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()() const { return counts ? counts->items : most; }
};

template <class... Options>
Length length_with(int64_t most, [[maybe_unused]] Options const&... options) {
  if constexpr (has<CountOnDevice, Options...>) {
    return {most, Impl::get<CountOnDevice>(options...).counts};
  } else {
    return {most};
  }
}

/// A source or a sink that ends at a count on the device. Past that, it gives `padding`, and takes
/// nothing.
template <class Sequence>
struct Head {
  using value_type = ValueOf<Sequence>;
  Sequence sequence;
  TakenCounts const* counts;
  std::conditional_t<std::is_void_v<value_type>, Absent, value_type> padding;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int64_t i) const {
    return i < counts->items ? value_type(sequence(i)) : padding;
  }
  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, U const& value) const {
    if (i < counts->items) sequence(i, value);
  }
};

/// The `Head` of a sequence, padded with blanks, if the call's count is on the device.
template <class Sequence, class... Options>
auto head_of(Sequence const& sequence, [[maybe_unused]] Options const&... options) {
  if constexpr (has<CountOnDevice, Options...>) {
    return Head<Sequence>{sequence, Impl::get<CountOnDevice>(options...).counts,
                          blank<decltype(Head<Sequence>::padding)>()};
  } else {
    return sequence;
  }
}

}  // namespace Impl

}  // namespace Upsweep
