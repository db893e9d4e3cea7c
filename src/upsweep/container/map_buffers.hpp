// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Where kernels collect the updates of a `SparseMap`, until it is flushed.

#include <upsweep/algorithm/expand.hpp>
#include <upsweep/algorithm/sorting.hpp>
#include <upsweep/container/map_deferred.hpp>

namespace Upsweep {
namespace Impl {

struct BufferUse {
  int64_t longest, items;

  KOKKOS_FUNCTION BufferUse operator+(BufferUse const& b) const {
    return {Kokkos::max(longest, b.longest), items + b.items};
  }
};

struct UseOfList {
  using value_type = BufferUse;
  int64_t const* counts;

  KOKKOS_FUNCTION BufferUse operator()(int64_t list) const {
    // The counts of a stale copy are negative, and their sum would overflow.
    int64_t const count = Kokkos::max<int64_t>(counts[list], 0);
    return {count, count};
  }
};

struct SameCount {
  using value_type = int64_t;
  int64_t count;

  KOKKOS_FUNCTION int64_t operator()(int64_t) const { return count; }
};

struct ListSlots {
  int64_t capacity;
  int64_t* slots;

  KOKKOS_FUNCTION void operator()(int64_t list, int64_t k, int64_t position) const {
    slots[position] = list * capacity + k;
  }
};

/// The entries of a buffer's array of counts that follow those of its lists.
enum BufferFlag : int { lists_asked, has_tags, has_bad_key, buffer_flags };

inline constexpr char const* stale_buffer_text = "this copy of the buffer is from before a reset()";
inline constexpr char const* bad_append_text = "a key was appended that the map's Key cannot hold";

/// Decides on the device whether a `deferred` flush may go ahead.
struct JudgeBuffer {
  int64_t const* flags;
  int64_t lists, capacity;
  int* is_refused;
  FaultNote note;
  // The host prints these texts, so they must be its own copies.
  char const* stale = stale_buffer_text;
  char const* bad_key = bad_append_text;
  char const* lists_role = "lists";

  KOKKOS_FUNCTION void operator()(BufferUse const& use) const {
    int64_t const asked = flags[lists_asked];
    *is_refused = asked != 0 || flags[has_bad_key] != 0 || use.longest > capacity;
    FaultNote named = note;
    if (asked < 0 || flags[has_bad_key] != 0) {
      named.role = asked < 0 ? stale : bad_key;
      named(Fault::stated, 0, 0);
    } else if (asked > 0) {
      named.role = lists_role;
      named(Fault::no_room_in_buffer, 0, asked, lists);
    } else if (use.longest > capacity) {
      named(Fault::no_room_in_buffer, 0, use.longest, capacity);
    }
  }
};

/// Whether an entry has been appended at the slot `slots(i)`.
template <class Slots>
struct IsFilled {
  int64_t const* counts;
  int64_t capacity;
  Slots slots;

  KOKKOS_FUNCTION bool operator()(int64_t i) const {
    return slots(i) % capacity < counts[slots(i) / capacity];
  }
};

struct EmptyUnlessRefused {
  int64_t* counts;
  int const* is_refused;

  KOKKOS_FUNCTION void operator()(int64_t k) const {
    if (*is_refused == 0) counts[k] = 0;
  }
};

/// Lists of one capacity. Each has its own counter, so teams do not contend.
template <class Key, class MemorySpace>
class KeyLists {
 public:
  KOKKOS_FUNCTION int64_t num_lists() const { return lists_; }
  /// Of each list.
  KOKKOS_FUNCTION int64_t capacity() const { return capacity_; }

 protected:
  template <class T>
  using Array = Kokkos::View<T*, MemorySpace>;

  template <class Exec>
  KeyLists resized(Call const& call, Context<Exec>& context, int64_t lists,
                   int64_t capacity) const {
    if (lists < 0 || capacity < 0 || lists > INT64_MAX - buffer_flags ||
        (lists > 0 && capacity > INT64_MAX / lists)) {
      call.fail("there cannot be ", lists, " lists of ", capacity, " entries");
    }
    KeyLists result;
    result.lists_ = lists;
    result.capacity_ = capacity;
    result.keys_ =
        with_room(call, context.exec(), keys_, lists * capacity, "Upsweep::buffer::keys");
    // A copy that is left with the old shape must not count in the new one.
    bool const strands_a_copy =
        counts_.use_count() > 1 && (lists != lists_ || capacity != capacity_);
    result.counts_ = with_room(call, context.exec(), strands_a_copy ? Array<int64_t>() : counts_,
                               lists + buffer_flags, "Upsweep::buffer::counts");
    return result;
  }

  /// Replaces these lists by `next`. If a copy still holds the old counts, they are marked as
  /// stale, so that appending through that copy aborts.
  template <class Exec>
  void become(Context<Exec>& context, KeyLists const& next) {
    if (counts_.use_count() > 1 && counts_.data() != next.counts_.data())
      set_counts(context, stale);
    *this = next;
    set_counts(context, 0);
  }

  template <class Exec>
  void set_counts(Context<Exec>& context, int64_t count) const {
    transform(pick_backend<Exec, 0>(), context, lists_ + buffer_flags, SameCount{count},
              sink_of(counts_));
  }

  /// The slot that the key went to, or -1.
  template <class List, class Given>
  KOKKOS_FUNCTION int64_t push(List const& where, Given const& key) const {
    int64_t list = 0;
    if constexpr (TeamHandle<List>) {
      list = where.league_rank();
    } else {
      static_assert(std::is_integral_v<List>,
                    "Upsweep: append to a team's list, or to one by its number");
      list = int64_t(where);
    }
    if (!holds_or_abort(list >= 0 && counts_.size() > 0,
                        "Upsweep: a buffer has no such list: reset() it")) {
      return -1;
    }
    if constexpr (MayBeBadKey<Key, Given> && !std::is_same_v<Key, Given>) {
      if (!survives_as<Key>(key)) {
        Kokkos::atomic_store(&counts_(lists_ + has_bad_key), int64_t(1));
        return -1;
      }
    }
    int64_t const k = list < lists_
                          ? Kokkos::atomic_fetch_add(&counts_(list), int64_t(1))
                          : Kokkos::atomic_fetch_max(&counts_(lists_ + lists_asked), list + 1);
    if (!holds_or_abort(k >= 0, "Upsweep: capture a buffer again after reset()")) return -1;
    if (list >= lists_ || k >= capacity_) return -1;
    keys_(list * capacity_ + k) = static_cast<Key>(key);
    return list * capacity_ + k;
  }

  /// Waits. If everything fitted, calls `apply(n, slots, tagged)` with the slots in use, list by
  /// list, and empties the lists.
  template <class... Options, class Exec, class Apply>
  Needed drain(Call const& call, Context<Exec>& context, Apply const& apply) const {
    if (counts_.size() == 0) return {0, 0, true};
    auto const flags = await_item(
        context,
        Contiguous<Kokkos::Array<int64_t, buffer_flags> const>{
            reinterpret_cast<Kokkos::Array<int64_t, buffer_flags> const*>(counts_.data() + lists_)},
        0);
    if (flags[lists_asked] < 0) call.fail(stale_buffer_text);
    if (flags[has_bad_key] != 0) call.fail(bad_append_text);
    BufferUse const use =
        lists_ > 0 ? await_fold(context, lists_, UseOfList{counts_.data()}, Sum{}) : BufferUse{};
    Needed const needed{std::max(lists_, flags[lists_asked]), use.longest,
                        flags[lists_asked] == 0 && use.longest <= capacity_};
    if (!needed.fits && !has<WhatFits, Options...>) {
      call.fail("the buffer has ", lists_, " lists of ", capacity_, " entries, but ", needed.rows,
                " lists of ", needed.items, " are needed: reset() it, or pass what_fits to retry");
    }
    if (!needed.fits) return needed;
    Scratch<int64_t, Exec> const slots(context, use.items);
    run_expand<false>(context, lists_, source_of(counts_), ListSlots{capacity_, slots.data()},
                      NoTotal{}, nullptr);
    apply(use.items, Contiguous<int64_t>{slots.data()}, flags[has_tags] != 0);
    set_counts(context, 0);
    return needed;
  }

  /// The same without a wait: `apply(n, admitted)` gets all slots, and the test of those in use.
  template <class... Options, class Exec, class Apply>
  void drain_on_device(Context<Exec>& context, Apply const& apply) const {
    if (counts_.size() == 0) return;
    Scratch<int, Exec> const is_refused(context, 1);
    JudgeBuffer const judge{counts_.data() + lists_, lists_, capacity_, is_refused.data(),
                            context.deferred_note("entries in each list")};
    run_job<Options...>(context, scan_job(lists_, UseOfList{counts_.data()}, Discard{}, Sum{},
                                          Maybe<BufferUse>{{}}, true, judge));
    if (lists_ * capacity_ > 0) {
      apply(lists_ * capacity_,
            Admitted<IsFilled<InOrder>>{{counts_.data(), capacity_, {}}, is_refused.data()});
    }
    for_each_index("Upsweep::empty the buffer", context.exec(), lists_ + buffer_flags,
                   EmptyUnlessRefused{counts_.data(), is_refused.data()});
  }

  static constexpr int64_t stale = INT64_MIN;

  Array<Key> keys_;
  Array<int64_t> counts_;
  int64_t lists_ = 0;
  int64_t capacity_ = 0;
};

}  // namespace Impl

/// The base of both buffers, for a function that takes either. It has `num_lists()` and
/// `capacity()`.
template <class Key, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
using KeyLists = Impl::KeyLists<Key, MemorySpace>;

template <class Key, class Value, class MemorySpace>
class SparseMap;

/// Keys that kernels want erased, in a list for each team. Copies are shallow.
template <class Key, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class EraseBuffer : public Impl::KeyLists<Key, MemorySpace> {
 public:
  EraseBuffer() = default;

  template <Impl::LocalOnly Where>
  EraseBuffer(Where const& where, std::int64_t lists, std::int64_t capacity) {
    reset(where, lists, capacity);
  }

  /// Makes `lists` empty lists, with room for `capacity` keys in each.
  template <Impl::LocalOnly Where>
  void reset(Where const& where, std::int64_t lists, std::int64_t capacity) {
    Impl::Call const call("EraseBuffer::reset");
    auto&& context = Impl::context_of(where);
    this->become(context, this->resized(call, context, lists, capacity));
  }

  /// `list` is a team, or a list's number. Any thread may call this. Returns whether there was
  /// room.
  template <class List, class Given = Key>
  KOKKOS_FUNCTION bool append(List const& list, Given const& key) const {
    return this->push(list, key) >= 0;
  }

 private:
  template <class, class, class>
  friend class SparseMap;

  template <class... Options, class Exec, class Map>
  Impl::BuildResult<Options...> apply_to(Impl::Call const& call, Impl::Context<Exec>& context,
                                         Map& map) const {
    auto const keys = Impl::source_of(this->keys_);
    if constexpr (Impl::has<Impl::Deferred, Options...>) {
      this->template drain_on_device<Options...>(
          context, [&](std::int64_t n, auto const& admitted) {
            Impl::erase_admitted<Options...>(call, context, map, n, keys, admitted);
          });
    } else {
      return this->template drain<Options...>(call, context, [&](std::int64_t n, auto slots, bool) {
        Impl::erase_batch<Options...>(
            call, context, map,
            Impl::argument("the buffer", generate(n, Impl::indexed(keys, slots))));
      });
    }
  }
};

/// Entries that kernels want inserted, in a list for each team. Copies are shallow.
template <class Key, class Value, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class InsertBuffer : public Impl::KeyLists<Key, MemorySpace> {
  using Base = Impl::KeyLists<Key, MemorySpace>;

 public:
  InsertBuffer() = default;

  template <Impl::LocalOnly Where>
  InsertBuffer(Where const& where, std::int64_t lists, std::int64_t capacity) {
    reset(where, lists, capacity);
  }

  /// Makes `lists` empty lists, with room for `capacity` entries in each.
  template <Impl::LocalOnly Where>
  void reset(Where const& where, std::int64_t lists, std::int64_t capacity) {
    Impl::Call const call("InsertBuffer::reset");
    auto&& context = Impl::context_of(where);
    Base const resized = this->resized(call, context, lists, capacity);
    auto const values =
        Impl::with_room(call, context.exec(), values_, lists * capacity, "Upsweep::buffer::values");
    tags_ = Impl::with_room(call, context.exec(), tags_, lists * capacity, "Upsweep::buffer::tags");
    values_ = values;
    this->become(context, resized);
  }

  /// `list` is a team, or a list's number. Any thread may call this. Returns whether there was
  /// room.
  ///
  /// The batch is in the order of the tags, then of the lists, then of arrival. So it repeats if
  /// the entries of a key have different tags, or if only one thread appends to each list.
  template <class List, class Given = Key>
  KOKKOS_FUNCTION bool append(List const& list, Given const& key, Value const& value,
                              std::int64_t tag = 0) const {
    std::int64_t const slot = this->push(list, key);
    if (slot < 0) return false;
    values_(slot) = value;
    tags_(slot) = tag;
    std::int64_t* const noted = &this->counts_(this->lists_ + Impl::has_tags);
    // The plain read keeps threads from queueing for the note.
    if (tag != 0 && *static_cast<std::int64_t volatile*>(noted) == 0)
      Kokkos::atomic_store(noted, std::int64_t(1));
    return true;
  }

 private:
  template <class, class, class>
  friend class SparseMap;

  using Slots = Impl::Contiguous<std::int64_t>;

  /// Puts `n` slots in the order of their `tags`.
  template <class... Options, class Exec, class Tags>
  static void sort_by_tag(Impl::Context<Exec>& context, std::int64_t n, Tags const& tags,
                          Slots slots) {
    Impl::Scratch<std::int64_t, Exec> const copy(context, n);
    Impl::transform(Impl::pick_backend<Exec, 0, Options...>(), context, n, tags,
                    Slots{copy.data()});
    Impl::sort_arrays<Options...>(context, n, Slots{copy.data()}, slots,
                                  Impl::Ascending<std::int64_t>{});
  }

  template <class Exec, class Map, class... Options>
  Impl::BuildResult<Options...> apply_to(Impl::Call const& call, Impl::Context<Exec>& context,
                                         Map& map, Options const&... options) const {
    auto const at = [](auto const& view, Slots slots) {
      return Impl::indexed(Impl::source_of(view), slots);
    };
    if constexpr (Impl::has<Impl::Deferred, Options...>) {
      this->template drain_on_device<Options...>(context, [&](std::int64_t n,
                                                              auto const& admitted) {
        Impl::Scratch<std::int64_t, Exec> const scratch(context, n);
        Slots const slots{scratch.data()};
        Impl::transform(Impl::pick_backend<Exec, 0, Options...>(), context, n, Impl::InOrder{},
                        slots);
        sort_by_tag<Options...>(context, n, Impl::masked(Impl::source_of(tags_), admitted), slots);
        Impl::Admitted<Impl::IsFilled<Slots>> const in_order{
            {this->counts_.data(), this->capacity_, slots}, admitted.is_refused};
        Impl::insert_admitted(call, context, map, n, at(this->keys_, slots), at(values_, slots),
                              in_order, Impl::Discard{}, options...);
      });
    } else {
      return this->template drain<Options...>(
          call, context, [&](std::int64_t n, Slots slots, bool tagged) {
            if (tagged) sort_by_tag<Options...>(context, n, at(tags_, slots), slots);
            Impl::insert_batch(call, context, map,
                               Impl::argument("the buffer", generate(n, at(this->keys_, slots))),
                               Impl::argument("the buffer", generate(n, at(values_, slots))),
                               options...);
          });
    }
  }

  Kokkos::View<Value*, MemorySpace> values_;
  Kokkos::View<std::int64_t*, MemorySpace> tags_;
};

}  // namespace Upsweep
