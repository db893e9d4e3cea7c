// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Calls with an input from `take`. Such a call makes itself again with plain inputs. A host reads
// the count at once, and cuts the input. On a GPU, the calls that can do so leave the count on the
// device, and the others wait for it.

#include <upsweep/algorithm/distributed.hpp>
#include <upsweep/backend/pick.hpp>
#include <upsweep/core/fields.hpp>
#include <upsweep/core/take.hpp>

namespace Upsweep::Impl {

template <class In>
concept HasDynamicLength = Vector<In> &&(In::rank_dynamic() == 1);

/// The first `n` items of an input that has as many or more.
template <class In>
auto first_of(In const& in, int64_t n) {
  if constexpr (is_taken<In>) {
    return first_of(in.items, n);
  } else if constexpr (HasDynamicLength<In>) {
    // A subview would have another type, and the call would be compiled once more.
    return In(in, Kokkos::pair<int64_t, int64_t>(0, n));
  } else if constexpr (AnyView<In>) {
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
      return Kokkos::subview(in, Kokkos::pair<int64_t, int64_t>(0, n),
                             ((void)Axis, Kokkos::ALL)...);
    }
    (std::make_index_sequence<In::rank() - 1>());
  } else {
    In first = in;
    if constexpr (AnyFields<In>) first.most_items = n;
    if constexpr (is_generated<In>) first.n = std::min(in.n, n);
    return first;
  }
}

/// The most items that an input can have.
template <class In>
int64_t most_of(In const& in) {
  if constexpr (is_taken<In>) {
    return most_of(in.items);
  } else {
    return std::max<int64_t>(length_of(in), 0);
  }
}

/// An input's own count: the one of `take`, or else its length.
template <class Count>
struct OwnCount {
  Count const* count;
  int64_t most;

  KOKKOS_FUNCTION int64_t operator()() const {
    if (count == nullptr) return most;
    return is_below(INT64_MAX, *count) ? INT64_MAX : int64_t(*count);
  }
};

template <class In>
auto own_count_of(In const& in) {
  if constexpr (is_taken<In>) {
    if (in.count.data() == nullptr && most_of(in) > 0) {
      fail(current_call(), "the count of take is not allocated");
    }
    return OwnCount<ValueOf<decltype(in.count)>>{in.count.data(), most_of(in)};
  } else {
    return OwnCount<int64_t>{nullptr, most_of(in)};
  }
}

/// Works out a call's counts, and gives `fault(count, limit)` the first that is out of range. The
/// `lead` says how many items there are, and may have `room` at most. The `follower` has an item
/// for each. The `range` is independent of both.
template <class Lead, class Follower, class Range>
struct CountRule {
  Lead lead;
  int64_t room;
  Follower follower;
  Range range;

  template <class OnFault>
  KOKKOS_FUNCTION TakenCounts operator()(OnFault const& fault) const {
    bool is_sound = true;
    auto const clamped = [&](int64_t count, int64_t limit) {
      if (is_sound && (count < 0 || count > limit)) fault(count, limit);
      is_sound = is_sound && count >= 0 && count <= limit;
      return Kokkos::clamp<int64_t>(count, 0, limit);
    };
    int64_t const limit = Kokkos::min({lead.most, room, clamped(follower(), follower.most)});
    int64_t const items = clamped(lead(), limit);
    return {items, clamped(range(), range.most)};
  }
};

template <class Rule>
struct StoreCounts {
  Rule rule;
  FaultNote note;

  KOKKOS_FUNCTION void operator()(TakenCounts* counts) const {
    *counts = rule([&](int64_t count, int64_t limit) { note(Fault::bad_count, 0, count, limit); });
  }
};

/// What the host has seen of a count that is out of range.
struct FirstBadCount {
  int64_t count = 0;
  int64_t limit = -1;  // while there is none

  struct Recorder {
    FirstBadCount* bad;

    KOKKOS_FUNCTION void operator()(int64_t found, int64_t most) const { *bad = {found, most}; }
  };

  void require_none() const {
    if (limit >= 0) fail(current_call(), bad_count_text(count, limit));
  }
};

template <class In, class Space>
concept CountsIn = !is_taken<In> || Reachable<decltype(In::count), Space>;

/// The counts of a call's taken inputs, in the roles of a `CountRule`. They stay on the device if
/// the call `CanLeave` them there, and nothing else speaks against it.
template <bool CanLeave, class Where, class... Options>
class CallCounts {
  using Exec = ExecOf<Where>;
  static constexpr bool is_checked = !has<Unchecked, Options...>;
  static constexpr bool on_device =
      CanLeave && (is_workspace<Where> || (OneDevice<Where> && !is_checked)) &&
      !std::is_same_v<decltype(pick_backend<Exec, 0, Options...>()), HostBackend>;

 public:
  template <class Lead, class Follower = Absent, class Range = Absent>
  CallCounts(char const* name, Where const& where, Lead const& lead, int64_t room = INT64_MAX,
             Follower const& follower = {}, Range const& range = {})
      : named_(name), context_(context_of(where)), scratch_(context_, 1) {
    static_assert(CountsIn<Lead, Exec> && CountsIn<Follower, Exec> && CountsIn<Range, Exec>,
                  "Upsweep: the count of take(in, count) must be in memory that the execution "
                  "space can read");
    CountRule<decltype(own_count_of(lead)), decltype(own_count_of(follower)),
              decltype(own_count_of(range))>
        rule{own_count_of(lead), room, own_count_of(follower), own_count_of(range)};
    if constexpr (on_device) {
      // The copy also lets a call overwrite the count that it takes.
      FaultNote const note = is_checked ? context_.deferred_note("count") : FaultNote{};
      deliver(context_.exec(), StoreCounts<decltype(rule)>{rule, note}, scratch_.data());
      known_ = {std::min({rule.lead.most, room, rule.follower.most}), rule.range.most};
    } else {
      read(where, rule);
    }
  }

  /// The lead or the follower, as a plain input.
  template <class In>
  auto items(In const& in) const {
    return first_of(in, known_.items);
  }

  template <class In>
  auto range(In const& in) const {
    return first_of(in, known_.range);
  }

  auto option() const {
    if constexpr (on_device) {
      return CountOnDevice{{}, scratch_.data()};
    } else {
      return CountOnHost{};
    }
  }

 private:
  template <class Rule>
  void read([[maybe_unused]] Where const& where, Rule rule) {
    std::remove_cvref_t<decltype(*rule.lead.count)> lead = 0;
    std::remove_cvref_t<decltype(*rule.follower.count)> follower = 0;
    std::remove_cvref_t<decltype(*rule.range.count)> range = 0;
    if constexpr (!HostThreads<Exec>) {
      auto const fetch = [&]<class Count>(OwnCount<Count>& own, Count& copy) {
        if (own.count == nullptr) return;
        context_.copy_to_host(&copy, std::exchange(own.count, &copy), sizeof(Count));
      };
      fetch(rule.lead, lead);
      fetch(rule.follower, follower);
      fetch(rule.range, range);
      fence(context_.exec(), "Upsweep::wait for the count of take");
    }
    (void)lead, (void)follower, (void)range;
    FirstBadCount bad;
    known_ = rule(FirstBadCount::Recorder{&bad});
    if constexpr (!is_checked) {
    } else if constexpr (is_workspace<Where>) {
      // The place for a fault is allocated even so, as it is where the count stays on the device.
      context_.reserve_fault();
      if (bad.limit < 0) return;
      deliver(context_.exec(),
              NoteFault{context_.deferred_note("count"), Fault::bad_count, bad.limit}, bad.count);
    } else if constexpr (is_ranks<Where>) {
      Call const call(current_call());
      check_arguments(where, call, signature_of<TakenCounts>(call), 0, [&] { bad.require_none(); });
    } else {
      bad.require_none();
    }
  }

  NamedCall named_;
  decltype(context_of(std::declval<Where>())) context_;
  MemberIf<on_device, Scratch<TakenCounts, Exec>> scratch_;
  TakenCounts known_{};
};

/// An argument of the call `name`, cut to its count if it has one. On a GPU that waits.
template <class... Options, class Where, class Argument>
auto cut_to_count([[maybe_unused]] char const* name, [[maybe_unused]] Where const& where,
                  Argument const& x) {
  auto const cut = [&](auto const& in) {
    return CallCounts<false, Where, Options...>(name, where, in).items(in);
  };
  if constexpr (!takes<Argument>) {
    return x;
  } else if constexpr (is_taken<Argument>) {
    return cut(x);
  } else if constexpr (SegmentedByOffsets<Argument>) {
    return by_offsets(cut(x.offsets));
  } else if constexpr (SegmentedByRanges<Argument>) {
    auto const begins = cut_to_count<Options...>(name, where, x.begins);
    return by_ranges(begins, cut_to_count<Options...>(name, where, x.ends));
  } else if constexpr (SegmentedByFlags<Argument>) {
    return by_flags(cut(x.flags));
  } else if constexpr (SegmentedByKeys<Argument>) {
    return by_keys(cut(x.keys));
  } else {
    return by_parents(cut(x.parents), x.groups);
  }
}

/// Makes a call with each of its arguments cut to its count.
template <class Form, class Where, class... Arguments>
auto call_on_counts(char const* name, Form const& form, Where const& where,
                    Arguments const&... arguments) {
  // The braces fix the order, which ranks must agree on.
  std::tuple const cut{cut_to_count<Arguments...>(name, where, arguments)...};
  return std::apply([&](auto const&... plain) { return form(where, plain...); }, cut);
}

}  // namespace Upsweep::Impl
