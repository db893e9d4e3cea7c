// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Scans and reductions in one pass over memory, by decoupled look-back (Merrill and Garland 2016).
// A thread reads each of its tiles twice: from memory to sum it, and then from cache to scan it,
// from the prefix that `HostLookBack` gives. A reduction only sums the tiles, and the caller folds
// the sums.

#include <upsweep/backend/host/look_back.hpp>
#include <upsweep/backend/host/run.hpp>

namespace Upsweep::Impl {

template <class Exec, class Job>
void scan_kernel(HostBackend, Context<Exec>& context, Job const& given) {
  Job const job = uncounted(given);
  using T = typename Job::value_type;
  using Op = decltype(job.op);
  static constexpr int64_t tile_items = HostTuning::tile_items<ResultOf<T>>;
  int64_t const tiles = ceil_div(job.n, tile_items);
  int const workers = workers_for(context.exec(), tiles);
  // Without rounding, a lone thread gets the same result from one long tile, which it reads once.
  bool const one_run = tiles == 1 || (workers == 1 && !rounds<T, Op>);

  auto const size = [&](int64_t tile) {
    return one_run ? job.n : Kokkos::min(tile_items, job.n - tile * tile_items);
  };
  if (one_run && context.is_dry()) return;
  if constexpr (Job::writes) {
    auto const finish = [&](int64_t tile, TileFolds<T> folds, bool non_negative, int64_t next) {
      int64_t const ahead = distance_to(next, tile, tile_items);
      if (tile > 0) folds.before.value = job.ceiling(folds.before.value);
      Cap<T, Op> const cap(job.ceiling(folds.through.value), folds.through.present && non_negative);
      with_fastest_stores<Op, T>(job.in, job.out, job.n, [&](auto const& out) {
        T const last = scan_run(job.in, out, job.op, tile * tile_items, size(tile), folds.before,
                                job.inclusive, ahead, cap);
        if (one_run || tile == tiles - 1) job.total(last);
      });
    };
    bool const is_continued = RealSum<Op, T> && job.is_continued;
    if (one_run) {
      TileFolds<T> folds{job.seed, {}};
      bool non_negative = false;
      if (is_continued) {
        folds.through = {combine(job.op, job.seed, fold_tile(job, 0, job.n, non_negative)), true};
      }
      return finish(0, folds, non_negative, no_tile);
    }
    HostLookBack<T, Exec> look_back(context, tiles);
    if (context.is_dry()) return;
    run_workers("Upsweep::host::scan", context.exec(), workers, [&] {
      bool non_negative = false;
      look_back.scan(
          job.op, job.seed,
          [&](int64_t tile) { return fold_tile(job, tile * tile_items, size(tile), non_negative); },
          [&](int64_t tile, auto const& folds, int64_t next) {
            finish(tile, folds, non_negative, next);
          },
          is_continued);
    });
  } else {
    auto const sum = [&](int64_t tile) {
      return fold_run(job.in, tile * tile_items, size(tile), job.op);
    };
    if (one_run) return job.total(combine(job.op, job.seed, sum(0)));
    HostLookBack<T, Exec> look_back(context, tiles);
    if (context.is_dry()) return;
    run_workers("Upsweep::host::reduce", context.exec(), workers,
                [&] { look_back.publish_all(sum); });
    job.total(look_back.total(job.op, job.seed));
  }
}

}  // namespace Upsweep::Impl
