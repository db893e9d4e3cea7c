// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How a batch leaves a `SparseMap`: its keys flag their entries, and a selection keeps the others.

#include <upsweep/algorithm/await.hpp>
#include <upsweep/algorithm/selection.hpp>
#include <upsweep/container/map_batch.hpp>
#include <upsweep/container/map_storage.hpp>

namespace Upsweep::Impl {

/// A flag for each entry of a map: the sink that sets one, and the test of a selection.
struct Erased {
  char* flags;

  KOKKOS_FUNCTION void operator()(int64_t, int64_t position) const {
    if (position < 0) return;
    // A key may repeat. A GPU allows equal stores to meet, and is slow at atomic bytes.
    KOKKOS_IF_ON_HOST((Kokkos::atomic_store(flags + position, char(1));))
    KOKKOS_IF_ON_DEVICE((flags[position] = 1;))
  }
  struct Keep {
    char const* flags;
    KOKKOS_FUNCTION bool operator()(int64_t, int64_t i) const { return flags[i] == 0; }
  };
};

template <class From, class To>
struct MoveEntry {
  From from;
  To to;

  KOKKOS_FUNCTION void operator()(int64_t position, int64_t i) const { to(position, from(i)); }
};

/// Writes the entries from `first` on that have no flag to the spare set, and stores how many they
/// are.
template <class... Options, class Exec, class Key, class Value, class Space>
void keep_unflagged(Context<Exec>& context, MapStorage<Key, Value, Space> const& map, int64_t first,
                    char const* flags, Store<int64_t> const& store) {
  MoveEntry<EntryArrays<Key, Value>, EntryArrays<Key, Value>> const move{
      map.now.entries_from(first), map.spare.entries_from(first)};
  run_selection<Options...>(
      context, select_job(map.size - first, Multiples<int64_t>{}, Erased::Keep{flags + first}, move,
                          Discard{}, Discard{}, store));
}

template <class... Options, class Exec, class Key, class Value, class Space, class Keys>
void erase_batch(Call const& call, Context<Exec>& context, MapStorage<Key, Value, Space>& map,
                 Argument<Keys> const& keys) {
  if (keys.used == 0) return;
  require_keys<Key, Options...>(call, context, keys);
  typename MapStorage<Key, Value, Space>::SizeOnHost const known(map, context);
  if (map.size == 0) return;
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  Scratch<int64_t, Exec> const positions(context, keys.used);
  transform_each(backend, context, keys.used, positions_of(map.sorted(), source_of(keys.value)),
                 Contiguous<int64_t>{positions.data()});
  // As an unsigned number, the -1 of an absent key is the highest.
  Contiguous<int64_t const> const found{positions.data()};
  auto const lowest =
      int64_t(await_fold<Options...>(context, keys.used, operands_of<std::uint64_t>(found), Min{}));
  if (lowest < 0) {
    // A workspace must be warm for keys that are there too.
    if (!context.keeps_faults()) return;
    Scratch<char, Exec> const flags(context, map.size);
    return context.reserve_for([&] {
      await_value<int64_t>(context, [&](auto store) {
        keep_unflagged<Options...>(context, map, 0, flags.data(), store);
      });
    });
  }

  bool const stays = map.can_change_in_place(lowest, map.size);
  int64_t const first = stays ? lowest : 0;
  map.make_spare(call, context.exec(), map.size);
  Scratch<char, Exec> const flags(context, map.size);
  transform(backend, context, map.size - first, Multiples<char>{0},
            Contiguous<char>{flags.data() + first});
  transform(backend, context, keys.used, found, Erased{flags.data()});
  int64_t const size = first + await_value<int64_t>(context, [&](auto store) {
                         keep_unflagged<Options...>(context, map, first, flags.data(), store);
                       });
  stays ? map.template adopt_tail<Options...>(context, first, size) : map.adopt_spare(size);
}

}  // namespace Upsweep::Impl
