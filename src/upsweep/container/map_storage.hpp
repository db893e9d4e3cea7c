// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The two sets of arrays of a `SparseMap`. An update builds the new map in the spare set and then
// swaps, so one that throws changes nothing, and a warm one allocates nothing. One that moves only
// the last entries copies those back instead. So does a `deferred` update, so that a graph finds
// the map where it left it.

#include <upsweep/backend/jobs/entries.hpp>
#include <upsweep/container/map_keys.hpp>

namespace Upsweep::Impl {

template <class Key, class Value, class MemorySpace>
struct MapArrays {
  Kokkos::View<Key*, MemorySpace> keys;
  Kokkos::View<Value*, MemorySpace> values;

  EntryArrays<Key, Value> entries() const { return {{keys.data()}, {values.data()}}; }
  EntryArrays<Key, Value> entries_from(int64_t first) const {
    return {{keys.data() + first}, {values.data() + first}};
  }
  /// Whether the user holds them too, in a View or in a copy of the map.
  bool are_shared() const { return keys.use_count() > 1 || values.use_count() > 1; }
};

/// Copies as many entries as a count on the device says, and that count.
template <class Key, class Value>
struct CopyEntries {
  EntryArrays<Key, Value> from, to;
  int64_t const* count;
  int64_t* copy_of_count;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    if (i == 0 && copy_of_count != count) *copy_of_count = *count;
    if (i < *count) to(i, from(i));
  }
};

template <class Key, class Value, class MemorySpace>
struct MapStorage {
  using Count = Kokkos::View<int64_t*, MemorySpace>;

  MapArrays<Key, Value, MemorySpace> now, spare;
  /// While the size `is_on_device`, the `count` has it, and this is the `room`.
  int64_t size = 0;
  /// The most entries that a `deferred` update may leave.
  int64_t room = 0;
  Count count;
  bool is_on_device = false;
  /// Whether a graph has an update of it.
  bool is_captured = false;

  KOKKOS_FUNCTION SortedKeys<Key> sorted() const {
    return {now.keys.data(), size, is_on_device ? count.data() : nullptr};
  }

  /// The host may have to wait for every instance, since it cannot tell which one has the update.
  KOKKOS_FUNCTION int64_t true_size() const {
    if constexpr (!std::is_same_v<MemorySpace, Kokkos::HostSpace>) {
      KOKKOS_IF_ON_HOST((return is_on_device ? copy_of_count() : size;))
    }
    return sorted().size();
  }

  int64_t copy_of_count() const {
    int64_t copy = 0;
    Kokkos::deep_copy(copy, Kokkos::subview(count, 0));
    return copy;
  }

  /// Keeps the size on the host during an update that is not `deferred`. If a graph may update the
  /// same arrays later, it then goes back to the device.
  class SizeOnHost {
   public:
    template <class Exec>
    SizeOnHost(MapStorage& map, Context<Exec>& context) : map_(map), keys_(map.now.keys.data()) {
      if (!map.is_on_device) return;
      context.throw_kept_fault();
      map.size = await_copy(context, map.count.data());
      map.is_on_device = false;
      size_ = map.size;
      goes_back_ = map.is_captured;
    }
    SizeOnHost(SizeOnHost const&) = delete;
    SizeOnHost& operator=(SizeOnHost const&) = delete;

    ~SizeOnHost() {
      if (!goes_back_ || map_.now.keys.data() != keys_ || map_.size != size_) return;
      map_.size = map_.room;
      map_.is_on_device = true;
    }

   private:
    MapStorage& map_;
    Key const* keys_;
    int64_t size_ = 0;
    bool goes_back_ = false;
  };

  /// Comes before a `deferred` update. Both sets then have the `room`, and nothing else holds them.
  template <class Exec>
  void leave_size_on_device(Call const& call, Context<Exec>& context) {
    if (!is_on_device && is_capturing(context.exec())) {
      call.fail(
          "a call in a graph cannot start from a size that the host holds, since each replay would "
          "go back to it: make a deferred update, or clear(where), before the capture");
    }
    is_captured = is_captured || is_capturing(context.exec());
    // A copy of the map must keep its own count.
    auto const own_count = with_room(call, context.exec(), count.use_count() > 1 ? Count() : count,
                                     1, "Upsweep::SparseMap::count");
    if (!is_on_device) {
      if (room > size_of(now.keys) || now.are_shared()) move_to_spare(call, context, room);
      deliver(context.exec(), Store<int64_t>{own_count.data()}, size);
    } else if (room > size_of(now.keys) || now.are_shared() || own_count.data() != count.data()) {
      make_spare(call, context.exec(), room);
      for_each_index(
          "Upsweep::copy entries", context.exec(), size + 1,
          CopyEntries<Key, Value>{now.entries(), spare.entries(), count.data(), own_count.data()});
      std::swap(now, spare);
    }
    count = own_count;
    size = room;
    is_on_device = true;
    make_spare(call, context.exec(), room);
  }

  template <class Out>
  void require_apart(Call const& call, Argument<Out> const& out) const {
    call.require_apart(out, argument("the map's keys", now.keys),
                       argument("the map's values", now.values));
  }

  template <class Exec>
  void make_spare(Call const& call, Exec const& exec, int64_t n) {
    // Letting go first keeps the peak at the old map and the new.
    bool const grows = n > size_of(spare.keys);
    if (grows || spare.are_shared()) spare = {};
    // The spare set was just let go, so the headroom follows the map's own size.
    if (grows && n > size) n = std::max(n, with_headroom(size));
    spare = {with_room(call, exec, spare.keys, n, "Upsweep::SparseMap::keys"),
             with_room(call, exec, spare.values, n, "Upsweep::SparseMap::values")};
  }

  /// Whether an update that moves the entries from `first` on should leave the others where they
  /// are. Those that move are then copied twice.
  bool can_change_in_place(int64_t first, int64_t new_size) const {
    bool const has_room = new_size <= std::min(size_of(now.keys), size_of(now.values));
    return has_room && !now.are_shared() && 3 * (size - first) <= size;
  }

  void adopt_spare(int64_t new_size) {
    std::swap(now, spare);
    set_size(new_size);
  }

  /// Takes only the entries from `first` on.
  template <class... Options, class Exec>
  void adopt_tail(Context<Exec>& context, int64_t first, int64_t new_size) {
    transform(pick_backend<Exec, 0, Options...>(), context, new_size - first,
              spare.entries_from(first), now.entries_from(first));
    set_size(new_size);
  }

  void set_size(int64_t new_size) {
    size = new_size;
    is_on_device = false;
    if (size > room) room = std::min(with_headroom(size), size_of(now.keys));
  }

  template <class Exec>
  void move_to_spare(Call const& call, Context<Exec>& context, int64_t n) {
    make_spare(call, context.exec(), n);
    transform(pick_backend<Exec, 0>(), context, size, now.entries(), spare.entries());
    std::swap(now, spare);
  }

  template <class Exec>
  void reserve(Call const& call, Context<Exec>& context, int64_t n) {
    n = std::max(n, size);
    if (!is_on_device && n > size_of(now.keys)) move_to_spare(call, context, n);
    make_spare(call, context.exec(), n);
    room = std::max(room, n);
    if (is_on_device) leave_size_on_device(call, context);
  }

  template <class Exec, class OtherSpace>
  void assign(Call const& call, Context<Exec>& context,
              MapStorage<Key, Value, OtherSpace> const& other) {
    if (other.is_on_device) context.require_direct_to_wait();
    int64_t const n = other.true_size();
    constexpr bool reachable = Reachable<decltype(now.keys), Exec>;
    if constexpr (reachable) {
      make_spare(call, context.exec(), n);
    } else {
      make_spare(call, typename MemorySpace::execution_space(), n);
    }
    auto const copy_array = [&]<class T>(T* to, T const* from) {
      // On the host, deep_copy launches a kernel under a label of its own.
      if constexpr (reachable && HostThreads<Exec> && std::is_same_v<MemorySpace, OtherSpace>) {
        transform(pick_backend<Exec, 0>(), context, n, Contiguous<T const>{from},
                  Contiguous<T>{to});
      } else {
        Kokkos::deep_copy(
            context.exec(),
            Kokkos::View<char*, MemorySpace>(reinterpret_cast<char*>(to), n * sizeof(T)),
            Kokkos::View<char const*, OtherSpace>(reinterpret_cast<char const*>(from),
                                                  n * sizeof(T)));
      }
    };
    copy_array(spare.keys.data(), other.now.keys.data());
    copy_array(spare.values.data(), other.now.values.data());
    adopt_spare(n);
  }
};

}  // namespace Upsweep::Impl
