#pragma once

// The two sets of arrays of a `SparseMap`. An update builds the new map in the spare set and then
// swaps, so one that throws changes nothing, and a warm one allocates nothing.

#include <upsweep/backend/jobs/entries.hpp>
#include <upsweep/container/map_keys.hpp>

namespace Upsweep::Impl {

template <class Key, class Value, class MemorySpace>
struct MapArrays {
  Kokkos::View<Key*, MemorySpace> keys;
  Kokkos::View<Value*, MemorySpace> values;

  EntryArrays<Key, Value> entries() const { return {{keys.data()}, {values.data()}}; }
  /// Whether the user holds them too, in a View or in a copy of the map.
  bool are_shared() const { return keys.use_count() > 1 || values.use_count() > 1; }
};

template <class Key, class Value, class MemorySpace>
struct MapStorage {
  MapArrays<Key, Value, MemorySpace> now, spare;
  int64_t size = 0;

  KOKKOS_FUNCTION SortedKeys<Key> sorted() const { return {now.keys.data(), size}; }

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

  void adopt_spare(int64_t new_size) {
    std::swap(now, spare);
    size = new_size;
  }

  template <class Exec>
  void reserve(Call const& call, Context<Exec>& context, int64_t n) {
    n = std::max(n, size);
    make_spare(call, context.exec(), n);
    if (n <= size_of(now.keys)) return;
    transform(pick_backend<Exec, 0>(), context, size, now.entries(), spare.entries());
    adopt_spare(size);
    make_spare(call, context.exec(), n);
  }

  template <class Exec, class OtherSpace>
  void assign(Call const& call, Context<Exec>& context,
              MapStorage<Key, Value, OtherSpace> const& other) {
    int64_t const n = other.size;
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
