#pragma once

// Reduce each tile, scan the tiles' sums, then scan each tile from its prefix. Tiles and their
// chunks have fixed sizes, so the team size that Kokkos picks cannot change a result.
// `parallel_scan` would not do: it swaps operands on CUDA, and its chunks follow the thread count.

#include <upsweep/backend/jobs/scan.hpp>
#include <upsweep/core/scratch.hpp>
#include <upsweep/core/total.hpp>

namespace Upsweep::Impl {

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
  static constexpr std::size_t bytes = (size + chunks + fan_out) * sizeof(T) + alignof(T);
};

/// One pass over the tiles. It stores each tile's sum, if `tile_sums` is given, and does nothing
/// else; otherwise it finishes the job, from `prefixes`: the inclusive scan of those sums.
template <class Exec, class Job>
struct TilePass {
  using T = typename Job::value_type;
  using Shape = PortableTile<T>;
  using Policy = Kokkos::TeamPolicy<Exec, Kokkos::IndexType<int64_t>>;
  using Team = typename Policy::member_type;

  Job job;
  T* tile_sums;
  T const* prefixes;

  void run(char const* label, Exec const& exec, int tiles) const {
    auto const with_scratch = [](Policy policy) {
      return policy.set_scratch_size(0, Kokkos::PerTeam(Shape::bytes));
    };
    int team_size = 1;
    if constexpr (!Kokkos::SpaceAccessibility<Kokkos::HostSpace,
                                              typename Exec::memory_space>::accessible) {
      int const largest =
          with_scratch(Policy(exec, tiles, 1)).team_size_max(*this, Kokkos::ParallelForTag());
      team_size = Kokkos::min(largest, Kokkos::max(Shape::chunks, 32));
    }
    Kokkos::parallel_for(label, with_scratch(Policy(exec, tiles, team_size)), *this);
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    constexpr int fan_out = Shape::fan_out;
    constexpr int chunk_items = Shape::chunk_items;
    int const tile = team.league_rank();
    int64_t const first = int64_t(tile) * Shape::size;
    int const count = int(Kokkos::min<int64_t>(job.n - first, int64_t(Shape::size)));
    int const chunks = int(ceil_div(count, chunk_items));
    int const groups = int(ceil_div(chunks, fan_out));

    T* const items =
        static_cast<T*>(team.team_shmem().get_shmem_aligned(Shape::bytes - alignof(T), alignof(T)));
    T* const chunk_sums = items + Shape::size;
    T* const group_sums = chunk_sums + Shape::chunks;
    auto const each = [&](int n, auto const& body) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, n), body);
      team.team_barrier();
    };
    auto const scan_in_place = [&](T* data, int n, Maybe<T> const& carry, bool inclusive) {
      return serial_scan(0, n, Contiguous<T>{data}, Contiguous<T>{data}, job.op, carry, inclusive);
    };
    auto const chunk_size = [&](int c) {
      return Kokkos::min(count - c * chunk_items, +chunk_items);
    };

    each(count, [&](int i) { items[i] = job.in(first + i); });
    each(chunks, [&](int c) {
      chunk_sums[c] = serial_fold(c * chunk_items, chunk_size(c), Contiguous<T>{items}, job.op);
    });
    each(groups, [&](int g) {
      int const size = Kokkos::min(chunks - g * fan_out, +fan_out);
      group_sums[g] = scan_in_place(chunk_sums + g * fan_out, size, {}, true);
    });
    each(1, [&](int) {
      T const sum = scan_in_place(group_sums, groups, {}, true);
      if (tile_sums) {
        tile_sums[tile] = sum;
      } else if (!Job::writes) {
        job.total(combine(job.op, job.seed, sum));
      }
    });
    if (tile_sums || !Job::writes) return;

    each(chunks, [&](int c) {
      Maybe<T> carry = tile > 0 ? Maybe<T>{prefixes[tile - 1], true} : job.seed;
      if (c >= fan_out) append(job.op, carry, group_sums[c / fan_out - 1]);
      if (c % fan_out > 0) append(job.op, carry, chunk_sums[c - 1]);
      T const sum = scan_in_place(items + c * chunk_items, chunk_size(c), carry, job.inclusive);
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
  if (tiles > INT32_MAX) fail("portable", "the input is too long: ", job.n, " items");

  Scratch<T, Exec> const sums(context, tiles > 1 ? tiles : 0);
  if (tiles > 1) {
    Pass{job, sums.data(), nullptr}.run("Upsweep::portable::reduce tiles", context.exec(),
                                        int(tiles));
    Contiguous<T const> const in{sums.data()};
    if constexpr (Job::writes) {
      scan_kernel(
          backend, context,
          scan_job(tiles, in, Contiguous<T>{sums.data()}, job.op, job.seed, true, Store<T>{}));
    } else {
      scan_kernel(backend, context,
                  scan_job(tiles, in, job.out, job.op, job.seed, true, job.total));
      return;
    }
  }
  Pass{job, nullptr, sums.data()}.run("Upsweep::portable::finish tiles", context.exec(),
                                      int(tiles));
}

}  // namespace Upsweep::Impl
