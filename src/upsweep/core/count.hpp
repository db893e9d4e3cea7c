// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The count of a call's results, where the data decides it. It may be more than the outputs have
// room for, or than the type of the `total` holds.

#include <upsweep/core/total.hpp>

namespace Upsweep::Impl {

/// How many results the shortest of a call's outputs takes.
class Room {
 public:
  /// There will be no more results than `most`. With `what_fits`, any number may be lost.
  template <class... Options, class... Outs>
  static Room of(int64_t most, Argument<Outs> const&... outputs) {
    Room room(most);
    if constexpr (!has<WhatFits, Options...>) (room.limit_to(outputs), ...);
    return room;
  }

  int64_t most() const { return most_; }
  int64_t items() const { return items_; }
  char const* role() const { return role_; }
  bool may_be_short() const { return items_ < most_; }

  void require(int64_t count) const {
    if (count > items_) fail(current_call(), name_(role_, output_), too_short_text(items_, count));
  }

 private:
  explicit Room(int64_t most) : most_(most) {}

  template <class Out>
  void limit_to(Argument<Out> const& output) {
    if (size_of(output.value) >= items_) return;
    items_ = size_of(output.value);
    role_ = output.role;
    output_ = &output.value;
    name_ = [](char const* role, void const* out) {
      return argument(role, *static_cast<Out const*>(out)).name();
    };
  }

  int64_t most_;
  int64_t items_ = INT64_MAX;
  char const* role_ = "";
  void const* output_ = nullptr;
  std::string (*name_)(char const*, void const*) = nullptr;
};

/// What a kernel calls, once, with its count. It checks the count if the host will not see it.
template <class Count>
struct StoreCount {
  Store<Count> store;
  FaultNote note = {};
  int64_t room = INT64_MAX;

  KOKKOS_FUNCTION void operator()(int64_t count) const {
    store(count);
    if (note.record == nullptr) return;
    if (count > room) {
      note(Fault::too_short, 0, count, room);
    } else if (!holds_up_to<Count>(count)) {
      note(Fault::total_too_narrow, 0, count);
    }
  }
};

/// Takes a kernel's count to the `total` option or, without that or `deferred`, to the result of
/// `finish`, and sees that it fits the `room`. Give the kernel `store()`, and call `finish` once it
/// is queued.
template <class Exec, class... Options>
class CountTarget {
  static constexpr bool has_total = has<TotalKind, Options...>;
  static constexpr bool on_device = TotalOnDevice<Exec, Options...> || has<Deferred, Options...>;
  using Count = std::conditional_t<has_total, TotalOf<Options...>, int64_t>;
  using Stored = std::conditional_t<on_device, Count, int64_t>;

 public:
  CountTarget(Context<Exec>& context, Room const& room, [[maybe_unused]] Options const&... options)
      : context_(context), room_(room), awaited_(context) {
    static_assert(Integer<Count> && sizeof(Count) >= 4,
                  "Upsweep: the total(x) of a count needs an integer of 32 or 64 bits");
    if constexpr (has_total) total_ = total_address<Exec>(options...);
    if constexpr (on_device) {
      store_.store = {total_};
      bool const may_fail = room.may_be_short() || !holds_up_to<Count>(room.most());
      if (may_fail && !has<Unchecked, Options...>) {
        store_.note = context.fault_note(room.role());
        store_.room = room.items();
      }
    } else {
      store_.store = awaited_.store();
    }
  }

  StoreCount<Stored> store() const { return store_; }

  auto finish() {
    if constexpr (on_device) {
      if (store_.note.record != nullptr) context_.expect_fault();
    } else {
      int64_t const count = awaited_.wait();
      room_.require(count);
      if constexpr (has_total) {
        if (!holds_up_to<Count>(count)) {
          fail(current_call(), "the type of total(x) is too narrow for ", count);
        }
        *total_ = static_cast<Count>(count);
      } else {
        return count;
      }
    }
  }

 private:
  Context<Exec>& context_;
  Room room_;
  Count* total_ = nullptr;
  StoreCount<Stored> store_ = {};
  MemberIf<!on_device, AwaitedValue<int64_t, Exec>> awaited_;
};

/// Runs `work(store)`, which stores a count, and returns that or serves the `total`.
template <class Exec, class Work, class... Options>
auto with_count(Context<Exec>& context, Room const& room, Work const& work,
                Options const&... options) {
  CountTarget<Exec, Options...> count(context, room, options...);
  work(count.store());
  return count.finish();
}

/// The same without options, so it waits and returns the count.
template <class Exec, class Work>
int64_t await_count(Context<Exec>& context, Room const& room, Work const& work) {
  return with_count(context, room, work);
}

}  // namespace Upsweep::Impl
