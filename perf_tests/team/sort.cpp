// SPDX-License-Identifier: BSD-3-Clause
// A team sorts each row of a matrix.

#include <Kokkos_NestedSort.hpp>
#include <Upsweep_Sort.hpp>
#include <support/by_hand.hpp>
#include <team/cases.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_store.cuh>
#endif

namespace Bench {

using Row = Kokkos::View<int*, Exec::memory_space, Kokkos::MemoryUnmanaged>;

/// Rows of `length` keys, and of as many values if `Pairs`.
template <bool Pairs>
struct SortedRows {
  int *keys, *values;
  int length;

  KOKKOS_FUNCTION Row of(int* items, int64_t row) const {
    return Row(items + row * length, length);
  }

  template <class Where>
  KOKKOS_FUNCTION void with_upsweep(Where const& where, int row) const {
    if constexpr (Pairs) {
      Upsweep::sort_by_key(where, of(keys, row), of(values, row));
    } else {
      Upsweep::sort(where, of(keys, row));
    }
  }
};

template <bool Pairs>
struct ByTeam : SortedRows<Pairs> {
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    this->with_upsweep(team, team.league_rank());
  }
};

template <bool Pairs>
struct ByLanes : SortedRows<Pairs> {
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    this->with_upsweep(Upsweep::lanes(team),
                       team.league_rank() * team.team_size() + team.team_rank());
  }
};

template <bool Pairs>
struct ByKokkos : SortedRows<Pairs> {
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Row const row = this->of(this->keys, team.league_rank());
    if constexpr (Pairs) {
      Kokkos::Experimental::sort_by_key_team(team, row, this->of(this->values, team.league_rank()));
    } else {
      Kokkos::Experimental::sort_team(team, row);
    }
  }
};

#ifdef KOKKOS_ENABLE_CUDA
template <bool Pairs, int Threads, int Items>
__global__ void __launch_bounds__(Threads) sort_with_cub(SortedRows<Pairs> const rows) {
  using Load = cub::BlockLoad<int, Threads, Items, cub::BLOCK_LOAD_VECTORIZE>;
  using Store = cub::BlockStore<int, Threads, Items, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  using Sort =
      cub::BlockMergeSort<int, Threads, Items, std::conditional_t<Pairs, int, cub::NullType>>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Sort::TempStorage sort;
    typename Store::TempStorage store;
  } shared;
  int64_t const first = int64_t(blockIdx.x) * Threads * Items;
  int keys[Items];
  Load(shared.load).Load(rows.keys + first, keys);
  if constexpr (Pairs) {
    int values[Items];
    Load(shared.load).Load(rows.values + first, values);
    Sort(shared.sort).StableSort(keys, values, cuda::std::less<int>());
    __syncthreads();
    Store(shared.store).Store(rows.values + first, values);
  } else {
    Sort(shared.sort).StableSort(keys, cuda::std::less<int>());
  }
  __syncthreads();
  Store(shared.store).Store(rows.keys + first, keys);
}

template <int Length, int Items, bool Pairs>
void enter_block_sort(Race& race, SortedRows<Pairs> const& data, int rows) {
  if constexpr (Length / Items >= 32) {
    race.enter(
        "BlockMergeSort",
        [=] {
          sort_with_cub<Pairs, Length / Items, Items>
              <<<rows, Length / Items, 0, Exec().cuda_stream()>>>(data);
        },
        within(1.3));
  }
}
#endif

/// Each entrant runs in several shapes, and its fastest counts.
template <int Length, bool Pairs>
void sort_rows(Race& race) {
  constexpr int64_t n = on_gpu ? 1 << 24 : 1 << 20;
  constexpr int rows = n / Length;
  // No two keys of a row tie, since Kokkos's sort is not stable.
  auto const unsorted = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return scramble(i) / Length * Length + i % Length; });
  Vector<int> const keys("keys", n), values("values", Pairs ? n : 0);
  SortedRows<Pairs> const data{keys.data(), values.data(), Length};
  race.prepare = [&] {
    Kokkos::deep_copy(keys, unsorted);
    if (Pairs) Kokkos::deep_copy(values, unsorted);
  };
  for (int size : on_gpu ? std::vector{32, 64, 128, 256, 512} : std::vector{1}) {
    if (size > Length) break;
    Policy const policy(rows, size);
    race.enter("Upsweep", [=] { Kokkos::parallel_for(policy, ByTeam<Pairs>{data}); });
    race.enter(
        "sort_team", [=] { Kokkos::parallel_for(policy, ByKokkos<Pairs>{data}); }, faster_by(2));
  }
  if constexpr (on_gpu) {
    race.enter("AUTO",
               [=] { Kokkos::parallel_for(Policy(rows, Kokkos::AUTO), ByTeam<Pairs>{data}); });
    race.enter("lanes",
               [=] { Kokkos::parallel_for(Policy(rows / 4, 4, 32), ByLanes<Pairs>{data}); });
  } else {
    race.enter_unverified("std::stable_sort of keys", [=] {
      Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, rows),
                           [=](int64_t r) {
                             std::stable_sort(data.keys + r * Length, data.keys + (r + 1) * Length);
                           });
    });
  }
#ifdef KOKKOS_ENABLE_CUDA
  enter_block_sort<Length, 4>(race, data, rows);
  enter_block_sort<Length, 8>(race, data, rows);
  enter_block_sort<Length, 16>(race, data, rows);
#endif
  run_agreeing(race, keys, values);
}

template <int... Lengths>
void add_lengths() {
  (add_case("team sort " + std::to_string(Lengths), sort_rows<Lengths, false>), ...);
  (add_case("team sort_by_key " + std::to_string(Lengths), sort_rows<Lengths, true>), ...);
}

void add_cases() { add_lengths<256, 1024, 2048, 4096>(); }

}  // namespace Bench
