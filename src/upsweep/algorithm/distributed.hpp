// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The seam between `algorithm/` and `mpi/`. A call whose first argument is a `Ranks` builds its
// checks and its job as on one device, and then hands them to a member of `Distributed`. `mpi/`
// defines those members, and overloads or specialises no function of this folder.

#include <upsweep/algorithm/call_signature.hpp>
#include <upsweep/algorithm/function.hpp>
#include <upsweep/algorithm/rank_options.hpp>
#include <upsweep/core/count.hpp>

namespace Upsweep {

template <class ExecutionSpace>
class Ranks;

namespace Impl {

class Axes;

/// Where one rank's items lie among those of all.
struct GlobalRange {
  int64_t first;  // the global index of this rank's item 0
  int64_t all;    // how many items all ranks have
};

/// Every member is collective. If a `check` or a `work` throws on one rank, all ranks throw.
struct Distributed {
  /// Runs `check()` on each rank, which has `n` items, and compares the ranks' signatures.
  template <class Exec, class Check>
  static GlobalRange agree(Ranks<Exec> const& ranks, Call const& call, CallSignature signature,
                           int64_t n, Check const& check);

  /// Makes the call `form(ranks, arguments...)` without its `deferred`, and keeps what it throws.
  template <class Exec, class Form, class... Arguments>
  static void defer(Ranks<Exec> const& ranks, Form const& form, Arguments const&... arguments);

  /// Runs `work(context, store)`, which stores a count, and returns this rank's. A `total` gets the
  /// count of all ranks, and a `rank_offset` that of the lower ones.
  template <class Exec, class Work, class... Options>
  static int64_t count(Ranks<Exec> const& ranks, Room const& room, Work const& work,
                       Options const&... options);

  /// The item before the first of this rank's `n`, or else after the last. Absent at an end of the
  /// whole array.
  template <bool Before, class Exec, class Source>
  static Maybe<ValueOf<Source>> item_past_edge(Ranks<Exec> const& ranks, int64_t n,
                                               Source const& source);

  /// Whether that item is absent, or in another run than its neighbour on this rank.
  template <bool Before, class Exec, class Keys, class IsHead>
  static bool run_ends_at_edge(Ranks<Exec> const& ranks, int64_t n, Keys const& keys,
                               IsHead const& is_head);

  /// A scan or a reduction. A `nonblocking` one keeps the `arguments` alive.
  template <class Exec, class Arguments, class Check, class Job, class... Options>
  static auto scan(Ranks<Exec> const& ranks, Call const& call, CallSignature signature,
                   Arguments const& arguments, Check const& check, Job const& job,
                   Options const&... options);

  /// A scan or a reduction of the lines along axis 0, which the ranks divide.
  template <class... Options, class Exec, class In, class Out, class MakeJob>
  static void scan_lines(Ranks<Exec> const& ranks, Axes const& axes, In const& in, Out const& out,
                         MakeJob const& make_job);

  /// A scan of each run of `keys`, which may span ranks.
  template <class... Options, class Exec, class Job, class Keys, class IsHead>
  static void scan_by_runs(Ranks<Exec> const& ranks, Job const& job, Keys const& keys,
                           IsHead const& is_head);

  /// A reduction of each such run. Returns how many begin on this rank.
  template <class Exec, class Job, class Keys, class Names, class... Options>
  static int64_t reduce_by_runs(Ranks<Exec> const& ranks, Room const& room, Job const& job,
                                Keys const& keys, Names const& names, Options const&... options);

  /// Runs a `Selection`, and returns how many items this rank keeps.
  template <class Exec, class AnySelection, class... Options>
  static int64_t select(Ranks<Exec> const& ranks, Call const& call, AnySelection const& selection,
                        Options const&... options);

  /// Sorts `keys` in place, and `values` with them, unless those are `Absent`.
  template <class Exec, class Keys, class Values, class... Options>
  static void sort(Ranks<Exec> const& ranks, Call const& call, Argument<Keys> const& keys,
                   Argument<Values> const& values, Options const&... options);
};

template <class Where, class... Options>
inline constexpr bool defers_over_ranks = is_ranks<Where>&& has<Deferred, Options...>;

/// Runs `check()`, which throws if the arguments of a call on `n` items are bad.
template <class Where, class Check>
GlobalRange check_arguments([[maybe_unused]] Where const& where, [[maybe_unused]] Call const& call,
                            [[maybe_unused]] CallSignature signature, int64_t n,
                            Check const& check) {
  if constexpr (is_ranks<Where>) {
    return Distributed::agree(where, call, signature, n, check);
  } else {
    check();
    return {0, n};
  }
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

/// The same for the `work` of `Distributed::count`.
template <class Where, class Work>
void reserve_for_count(Where const& where, Work const& work) {
  reserve_on_ranks(where, [&](auto& context) {
    await_count(context, Room::of(0), [&](auto store) { work(context, store); });
  });
}

}  // namespace Impl
}  // namespace Upsweep
