// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Scans and reductions of segments with gaps. A gap is a segment like any other, whose items are
// stand-ins and whose results are dropped.

#include <upsweep/algorithm/item_mask.hpp>
#include <upsweep/algorithm/segments.hpp>

namespace Upsweep::Impl {

/// Whether no code of the user's takes part in an operation, so that zeros can fill the gaps.
template <class T, class Op>
inline constexpr bool is_built_in_fold =
    (Number<T> ||
     AnyBinned<T>)&&OneOf<Op, Sum, Prod, Min, Max, BitAnd, BitOr, BitXor, All, Any, First, Last>;
template <class T, class Op>
inline constexpr bool is_built_in_fold<T, Swapped<Op>> = is_built_in_fold<T, Op>;

/// Any other operator works on items that are absent in the gaps.
template <class Op>
struct IfPresent {
  Op op;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Maybe<T> operator()(Maybe<T> const& a, Maybe<T> const& b) const {
    return a.present && b.present ? Maybe<T>{op(a.value, b.value), true} : Maybe<T>{};
  }
};

template <class T, class Op>
inline constexpr bool may_add<Maybe<T>, IfPresent<Op>> = may_add<T, Op>;

/// How the items of a job travel through the kernel.
template <bool AsMaybe, class T>
struct GapItems {
  using type = std::conditional_t<AsMaybe, Maybe<T>, T>;

  KOKKOS_FORCEINLINE_FUNCTION static type wrap(T const& item) {
    if constexpr (AsMaybe) {
      return {item, true};
    } else {
      return item;
    }
  }

  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION static auto const& unwrap(U const& result) {
    if constexpr (AsMaybe) {
      return result.value;
    } else {
      return result;
    }
  }
};

template <class Items, class In>
struct ReadOutsideGaps {
  using value_type = typename Items::type;
  In in;
  ItemMask is_real;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const {
    return is_real(i) ? Items::wrap(in(i)) : blank<value_type>();
  }
  KOKKOS_FORCEINLINE_FUNCTION In const& base() const { return in; }
};

struct IsRealSegment {
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int64_t s) const { return !is_gap(s); }
};

/// Writes result `i` at `i >> Shift`, if it is real.
template <class Items, class Out, class IsReal, int Shift>
struct WriteOutsideGaps {
  using value_type = void;
  Out out;
  IsReal is_real;

  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, U const& result) const {
    if (is_real(i)) out(i >> Shift, Items::unwrap(result));
  }
};

template <class Items, int Shift, class Out, class IsReal>
auto write_outside_gaps(Out const& out, [[maybe_unused]] IsReal is_real) {
  if constexpr (is_wanted<Out>) {
    return WriteOutsideGaps<Items, Out, IsReal, Shift>{out, is_real};
  } else {
    return out;
  }
}

/// Runs a job on the even segments of valid `bounds`.
template <class... Options, class Exec, class Job, class Offsets>
void run_around_gaps(Context<Exec>& context, Job const& job, Bounds<Offsets> const& bounds) {
  using Op = decltype(job.op);
  constexpr bool as_maybe = !is_built_in_fold<ValueOf<Job>, Op>;
  using Items = GapItems<as_maybe, ValueOf<Job>>;
  if (bounds.count == 0) return;
  MaskRule const rule{.has_gaps = true, .has_heads = true};
  with_item_mask(context, job.n, bounds, rule, [&](ItemMask mask) {
    run_bounded<Options...>(
        context,
        segmented_job(job.n, ReadOutsideGaps<Items, decltype(job.in)>{job.in, mask},
                      write_outside_gaps<Items, 0>(job.out, mask),
                      write_outside_gaps<Items, 1>(job.sums, IsRealSegment{}),
                      std::conditional_t<as_maybe, IfPresent<Op>, Op>{job.op},
                      Maybe<typename Items::type>{Items::wrap(job.seed.value), job.seed.present},
                      job.inclusive),
        bounds);
  });
}

/// Checks ranges, and runs a job on them.
template <class... Options, class Exec, class Job, class Ranges>
void run_by_ranges(Call const& call, Context<Exec>& context, Job const& job, Ranges const& ranges) {
  with_gaps<Options...>(call, context, ranges, job.n, [&](auto const& bounds) {
    run_around_gaps<Options...>(context, job, bounds);
  });
}

}  // namespace Upsweep::Impl
