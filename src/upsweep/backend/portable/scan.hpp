// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A scan by reduce-then-scan: one kernel reduces each tile, the tiles' sums are scanned in the same
// way, and a last kernel scans each tile from its prefix. It reads the input twice, but no team
// waits for another, which Kokkos could not promise to be safe. Tiles and their chunks have fixed
// sizes, so the team size cannot change a result.
//
// `parallel_scan` would not do: it swaps operands on CUDA, and its chunks follow the thread count.

#include <upsweep/backend/jobs/scan.hpp>
#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/core/scratch.hpp>
#include <upsweep/core/total.hpp>

namespace Upsweep::Impl {

/// What a team's loop is for a thread that works alone.
struct EachInTurn {
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n, Body const& body) const {
    for (int i = 0; i < n; ++i) body(i);
  }
};

/// A tile is `fan_out` groups of `fan_out` chunks of `chunk_items` items.
template <class T>
struct PortableTile {
  static constexpr int fan_out = sizeof(T) <= 16    ? 16
                                 : sizeof(T) <= 64  ? 8
                                 : sizeof(T) <= 256 ? 4
                                                    : 2;
  static constexpr int chunks = fan_out * fan_out;
  // Odd, to spread a GPU's threads over the banks.
  static constexpr int chunk_items = sizeof(T) <= 4 ? 15 : sizeof(T) <= 8 ? 9 : 5;
  static constexpr int size = chunks * chunk_items;
  /// The items, each chunk's own sum, and the scans of the chunks' and the groups' sums.
  static constexpr int slots = size + 2 * chunks + fan_out;
  static constexpr std::size_t bytes = slots * sizeof(T) + alignof(T);
};

/// One pass over the tiles. It stores each tile's sum, if `tile_sums` is given, and does nothing
/// else; otherwise it finishes the job, from `prefixes`: the inclusive scan of those sums.
template <class Exec, class Job>
struct TilePass {
  using T = typename Job::value_type;
  using Shape = PortableTile<T>;
  using Policy = Kokkos::TeamPolicy<Exec, Kokkos::IndexType<int64_t>, AsParameters>;
  using Team = typename Policy::member_type;
  using Op = decltype(Job::op);

  Job job;
  T* tile_sums;
  T const* prefixes;

  void run(char const* label, Context<Exec>& context, int tiles) const {
    Exec const& exec = context.exec();
    if constexpr (LocksWhileRunning<Exec>) {
      if (runs_on_caller<Exec>()) {
        Scratch<T, Exec> const slots(context, Shape::slots);
        if (context.is_dry()) return;
        return run_on_caller(label, exec, [&] {
          for (int tile = 0; tile < tiles; ++tile) work_on(tile, slots.data(), EachInTurn{});
        });
      }
    }
    if (context.is_dry()) return;
    auto const with_scratch = [](Policy policy) {
      return policy.set_scratch_size(0, Kokkos::PerTeam(Shape::bytes));
    };
    // A host thread works through a tile alone. What counts is where the kernel runs: on some
    // machines the host can reach a GPU's memory too.
    int team_size = 1;
    if constexpr (!RunsOnHost<Exec>) {
      int const largest =
          with_scratch(Policy(exec, tiles, 1)).team_size_max(*this, Kokkos::ParallelForTag());
      team_size = Kokkos::min(largest, Kokkos::max(Shape::chunks, 32));
    }
    Kokkos::parallel_for(label, with_scratch(Policy(exec, tiles, team_size)), *this);
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    auto const each = [&](int n, auto const& body) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, n), body);
      team.team_barrier();
    };
    void* const slots = team.team_shmem().get_shmem_aligned(Shape::slots * sizeof(T), alignof(T));
    work_on(team.league_rank(), static_cast<T*>(slots), each);
  }

  /// `each(n, body)` runs `body` on the indices below `n`, and ends with a barrier.
  template <class Each>
  KOKKOS_FORCEINLINE_FUNCTION void work_on(int tile, T* items, Each const& each) const {
    constexpr int fan_out = Shape::fan_out;
    constexpr int chunk_items = Shape::chunk_items;

    int64_t const first = int64_t(tile) * Shape::size;
    int const count = int(Kokkos::min<int64_t>(job.n - first, int64_t(Shape::size)));
    int const chunks = int(ceil_div(count, chunk_items));
    int const groups = int(ceil_div(chunks, fan_out));

    T* const own_sums = items + Shape::size;
    T* const chunk_sums = own_sums + Shape::chunks;
    T* const group_sums = chunk_sums + Shape::chunks;

    auto const chunk_size = [&](int c) {
      return Kokkos::min(count - c * chunk_items, +chunk_items);
    };

    each(count, [&](int i) { items[i] = job.in(first + i); });
    each(chunks, [&](int c) {
      own_sums[c] = serial_fold(c * chunk_items, chunk_size(c), Contiguous<T>{items}, job.op);
    });
    each(groups, [&](int g) {
      int const size = Kokkos::min(chunks - g * fan_out, +fan_out);
      group_sums[g] = serial_scan(g * fan_out, size, Contiguous<T>{own_sums},
                                  Contiguous<T>{chunk_sums}, job.op, Maybe<T>{}, true);
    });
    each(1, [&](int) {
      Contiguous<T> const sums{group_sums};
      T const sum = serial_scan(0, groups, sums, sums, job.op, Maybe<T>{}, true);
      if (tile_sums) {
        tile_sums[tile] = sum;
      } else if (!Job::writes) {
        job.total(combine(job.op, job.seed, sum));
      }
    });
    if (tile_sums || !Job::writes) return;

    each(chunks, [&](int c) {
      Maybe<T> const start = tile > 0 ? Maybe<T>{prefixes[tile - 1], true} : job.seed;
      Ceiling<T, Op> of_tile = job.ceiling;
      Ceiling<T, Op> of_chunk;
      auto const fold_through = [&](int chunk) -> T {
        T const in_tile = chunk < fan_out
                              ? chunk_sums[chunk]
                              : job.op(group_sums[chunk / fan_out - 1], chunk_sums[chunk]);
        return of_tile(combine(job.op, start, in_tile));
      };
      if constexpr (RealSum<Op, T>) {
        if (prefixes) of_tile = {combine(job.op, start, group_sums[groups - 1]), prefixes[tile]};
      }
      Maybe<T> const carry = c > 0 ? Maybe<T>{fold_through(c - 1), true} : start;
      if constexpr (RealSum<Op, T>)
        of_chunk = {combine(job.op, carry, own_sums[c]), fold_through(c)};
      Contiguous<T> const data{items};
      T const sum = serial_scan(c * chunk_items, chunk_size(c), data, data, job.op, carry,
                                job.inclusive, of_chunk);
      if (first + count == job.n && c == chunks - 1) job.total(sum);
    });
    each(count, [&](int i) { job.out(first + i, items[i]); });
  }
};

template <class Backend, class Exec, class Job>
// NOLINTNEXTLINE(misc-no-recursion): each level is shorter by a factor of the tile size
void scan_kernel(Backend backend, Context<Exec>& context, Job const& job) {
  using T = typename Job::value_type;
  using Pass = TilePass<Exec, Job>;
  int64_t const tiles = ceil_div(job.n, PortableTile<T>::size);
  if (tiles > INT32_MAX) fail(current_call(), "the input is too long: ", job.n, " items");

  Scratch<T, Exec> const sums(context, tiles > 1 ? tiles : 0);
  if (tiles > 1) {
    Pass{job, sums.data(), nullptr}.run("Upsweep::portable::reduce tiles", context, int(tiles));
    Contiguous<T const> const in{sums.data()};
    if constexpr (Job::writes) {
      auto of_sums =
          scan_job(tiles, in, Contiguous<T>{sums.data()}, job.op, job.seed, true, Store<T>{});
      of_sums.ceiling = job.ceiling;
      scan_kernel(backend, context, of_sums);
    } else {
      scan_kernel(backend, context,
                  scan_job(tiles, in, job.out, job.op, job.seed, true, job.total));
      return;
    }
  }
  Pass{job, nullptr, tiles > 1 ? sums.data() : nullptr}.run("Upsweep::portable::finish tiles",
                                                            context, int(tiles));
}

}  // namespace Upsweep::Impl
