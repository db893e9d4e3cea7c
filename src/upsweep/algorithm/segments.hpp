// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Turns the options that describe segments into what a kernel takes.

#include <upsweep/algorithm/deferred.hpp>
#include <upsweep/algorithm/distributed.hpp>
#include <upsweep/algorithm/gaps.hpp>
#include <upsweep/algorithm/heads.hpp>
#include <upsweep/algorithm/reducers.hpp>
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

/// Checks offsets, and runs a job on their segments.
template <class... Options, class Exec, class Job, class In>
void run_by_offsets(Call const& call, Context<Exec>& context, Job const& job,
                    Argument<In> const& offsets) {
  with_valid<Options...>(
      call, context, offsets, Constraint{.highest = job.n, .sorted = true},
      [&]<class Offsets>(Offsets const& valid) {
        run_bounded<Options...>(context, job, Bounds<Offsets>{offsets.used - 1, valid});
      });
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

/// Runs a job that folds the runs of `keys`, and returns their count or serves the `total`.
template <class Where, class Job, class Keys, class Names, class... Options>
auto reduce_by_runs(Where const& where, Room const& room, Job const& job, Keys const& keys,
                    Names const& names, Options const&... options) {
  if constexpr (is_ranks<Where>) {
    return Distributed::reduce_by_runs(where, room, job, keys, names, options...);
  } else {
    require_no_rank_offset<Options...>();
    auto&& context = context_of(where);
    CountTarget<ExecOf<Where>, Options...> count(context, room, options...);
    noting_faults(context, job, [&](Job const& noting) {
      run_by_runs<Options...>(context, noting, keys, is_head_of(options...), names, count.store());
    });
    return count.finish();
  }
}

template <class Exec, class By>
struct NeedsSegmentsOf : std::true_type {};
template <class Exec, class In>
struct NeedsSegmentsOf<Exec, ByOffsets<In>> : NeedsIntegers<Role::offsets, Exec, In> {};
template <class Exec, class Begins, class Ends>
struct NeedsSegmentsOf<Exec, ByRanges<Begins, Ends>> : NeedsRanges<Exec, Begins, Ends> {};
template <class Exec, class In>
struct NeedsSegmentsOf<Exec, ByParents<In>> : NeedsIntegers<Role::parents, Exec, In> {};
template <class Exec, class In>
struct NeedsSegmentsOf<Exec, ByFlags<In>> : NeedsItems<Exec, In> {};
template <class Exec, class In>
struct NeedsSegmentsOf<Exec, ByKeys<In>> : NeedsItems<Exec, In> {};

/// The static checks of a `by_...` option and of the input that it names.
template <class Where, class... Options>
struct NeedsSegmentsInput {
  static constexpr bool has_keys = SegmentedByKeys<Options...> || !has<EqualKind, Options...>;
  static constexpr bool runs_here =
      SegmentedByKeys<Options...> || SegmentedByFlags<Options...> || OneDevice<Where>;
  static_assert(has_keys, "Upsweep: equal(f) compares keys: it needs by_keys(v)");
  static_assert(runs_here,
                "Upsweep: by_offsets and by_parents are local to one rank, as is by_ranges: over "
                "Ranks, use by_flags or by_keys");
  static constexpr bool value =
      has_keys && runs_here &&
      NeedsSegmentsOf<ExecOf<Where>, OptionOf<SegmentsKind, Options...>>::value;
};

/// The offsets, begins, flags, keys or parents of a call on `n` items, with their name for
/// messages.
template <class... Options>
auto named_segments([[maybe_unused]] int64_t n, Options const&... options) {
  auto const& by = Impl::get<SegmentsKind>(options...);
  if constexpr (SegmentedByOffsets<Options...>) {
    return argument("offsets", by.offsets);
  } else if constexpr (SegmentedByRanges<Options...>) {
    return argument("begins", by.begins);
  } else if constexpr (SegmentedByFlags<Options...>) {
    return argument("flags", by.flags, n);
  } else if constexpr (SegmentedByKeys<Options...>) {
    return argument("keys", by.keys, n);
  } else {
    return argument("parents", by.parents);
  }
}

/// Checks their length, which is all that the host can see.
template <class... Options, class In>
void require_segments(Call const& call, Argument<In> const& segments, int64_t n) {
  call.require_size(segments, SegmentedByOffsets<Options...>  ? 1
                              : SegmentedByRanges<Options...> ? 0
                                                              : n);
}

template <class... Options>
auto segments_argument(Call const& call, int64_t n, Options const&... options) {
  auto const segments = named_segments(n, options...);
  require_segments<Options...>(call, segments, n);
  return segments;
}

/// The signature of a call that runs `job` on `segments` of `Item`s.
template <class Item, class Job, class In, class... Options>
CallSignature segmented_signature(Call const& call, Job const&, Argument<In> const&,
                                  Options const&... options) {
  return signature_of<Item>(call, options...).template with_types<ValueOf<Job>, ValueOf<In>>();
}

}  // namespace Upsweep::Impl
