#pragma once

// Turns the options that describe segments into what a kernel takes.

#include <upsweep/algorithm/faults.hpp>
#include <upsweep/algorithm/function.hpp>
#include <upsweep/backend/segmented.hpp>

namespace Upsweep::Impl {

/// The offsets of the reversed input.
template <class Offsets>
struct MirroredOffsets {
  using value_type = int64_t;
  Bounds<Offsets> bounds;
  int64_t n;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t s) const {
    return n - bounds(bounds.count - s);
  }
};

/// The heads of the reversed input, which are the tails of the input.
template <class IsHead>
struct MirroredHeads {
  IsHead is_head;
  int64_t n;

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Key const& a, Key const& b, int64_t i) const {
    return is_head(b, a, n - i);
  }
};

struct IsFlagged {
  template <class Flag>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Flag const&, Flag const& flag, int64_t) const {
    return static_cast<bool>(flag);
  }
};

template <class Equal>
struct Differs {
  static constexpr bool looks_back = true;
  Equal equal;

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Key const& a, Key const& b, int64_t i) const {
    return !equal(a, b, i);
  }
};

template <class... Options>
auto differs_of(Options const&... options) {
  return Differs<decltype(equal_of(options...))>{equal_of(options...)};
}

template <class Job>
auto reversed_job(Job const& job, int64_t segments) {
  return segmented_job(job.n, reversed_if<true>(job.in, job.n), reversed_if<true>(job.out, job.n),
                       reversed_if<true>(job.sums, segments), job.op, job.seed, job.inclusive);
}

/// Runs a job on segments given by valid offsets.
template <class... Options, class Exec, class Job, class Offsets>
void run_bounded(Context<Exec>& context, Job const& job, Bounds<Offsets> const& bounds) {
  constexpr auto backend = pick_backend<Exec, sizeof(ValueOf<Job>), Options...>();
  if (bounds.count == 0) return;
  if constexpr (has<Backward, Options...>) {
    segmented_kernel(backend, context, reversed_job(job, bounds.count),
                     Bounds<MirroredOffsets<Offsets>>{bounds.count, {bounds, job.n}});
  } else {
    segmented_kernel(backend, context, job, bounds);
  }
}

/// Checks offsets, which waits, and runs a job on their segments.
template <class... Options, class Exec, class Job, class In>
void run_by_offsets(Call const& call, Context<Exec>& context, Job const& job,
                    Argument<In> const& offsets) {
  require_valid<Options...>(call, context, offsets, {.highest = job.n, .sorted = true});
  auto const source = source_of(offsets.value);
  run_bounded<Options...>(context, job,
                          Bounds<std::remove_const_t<decltype(source)>>{offsets.used - 1, source});
}

/// A sink of folds that puts the seed on the side where `op` has its left operand.
template <class Sums, class Op, class T>
struct Seeded {
  Sums sums;
  Op op;
  Maybe<T> seed;

  KOKKOS_FUNCTION void operator()(int64_t s, T const& sum) const {
    sums(s, combine(op, seed, sum));
  }
};

/// Runs a job on the runs of `keys`. See `Runs`.
template <class... Options, class Exec, class Job, class Keys, class IsHead, class Names,
          class Total>
void run_by_runs(Context<Exec>& context, Job const& job, Keys const& keys, IsHead const& is_head,
                 Names const& names, Total const& total) {
  using T = ValueOf<Job>;
  constexpr auto backend = pick_backend<Exec, sizeof(T) + sizeof(ValueOf<Keys>), Options...>();
  using Forward = Runs<Keys, IsHead, Names, Total>;
  if (job.n == 0) {
    if constexpr (Job::reduces) deliver(context.exec(), total, int64_t(0));
  } else if constexpr (!has<Backward, Options...>) {
    segmented_kernel(backend, context, job, Forward{keys, is_head, names, total});
  } else if constexpr (Job::reduces) {
    // From the end, no run would know its number. So fold forwards, and add the seed last.
    using Op = decltype(job.op);
    Seeded<decltype(job.sums), Op, T> const sums{job.sums, job.op, job.seed};
    segmented_kernel(
        backend, context,
        segmented_job(job.n, job.in, job.out, sums, Swapped<Op>{job.op}, Maybe<T>{}, true),
        Forward{keys, is_head, names, total});
  } else {
    segmented_kernel(
        backend, context, reversed_job(job, 0),
        Runs<Reversed<Keys>, MirroredHeads<IsHead>>{{keys, job.n - 1}, {is_head, job.n}, {}, {}});
  }
}

/// The input that a `by_...` option names, checked as far as the host can for `n` items.
template <class Exec, class... Options>
auto segments_argument(Call const& call, [[maybe_unused]] int64_t n, Options const&... options) {
  static_assert(SegmentedByKeys<Options...> || !has<EqualKind, Options...>,
                "Upsweep: equal(f) compares keys: it needs by_keys(v)");
  auto const checked = [&]<class In>(Argument<In> const& x, int64_t needed) {
    require_items<Exec, In>();
    if constexpr (!SegmentedByKeys<Options...> && !SegmentedByFlags<Options...>) {
      require_integers<In>();
    }
    call.require_size(x, needed);
    return x;
  };
  auto const& by = Impl::get<SegmentsKind>(options...);
  if constexpr (SegmentedByOffsets<Options...>) {
    return checked(argument("offsets", by.offsets), 1);
  } else if constexpr (SegmentedByFlags<Options...>) {
    return checked(argument("flags", by.flags, n), n);
  } else if constexpr (SegmentedByKeys<Options...>) {
    return checked(argument("keys", by.keys, n), n);
  } else {
    return checked(argument("parents", by.parents), n);
  }
}

/// How `by_flags` or `by_keys` finds heads.
template <class... Options>
auto is_head_of([[maybe_unused]] Options const&... options) {
  if constexpr (SegmentedByFlags<Options...>) {
    return IsFlagged{};
  } else {
    return differs_of(options...);
  }
}

}  // namespace Upsweep::Impl
