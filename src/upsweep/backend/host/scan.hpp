#pragma once

#include <upsweep/backend/host/relay.hpp>
#include <upsweep/backend/host/run.hpp>

namespace Upsweep::Impl {

template <class Exec, class Job>
void scan_kernel(HostBackend, Context<Exec>& context, Job const& job) {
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
  auto const sum = [&](int64_t tile) {
    return fold_run(job.in, tile * tile_items, size(tile), job.op);
  };

  if constexpr (Job::writes) {
    auto const finish = [&](int64_t tile, Maybe<T> const& prefix, int64_t next) {
      int64_t const ahead = distance_to(next, tile, tile_items);
      with_fastest_stores<Op, T>(job.in, job.out, job.n, [&](auto const& out) {
        T const last = scan_run(job.in, out, job.op, tile * tile_items, size(tile), prefix,
                                job.inclusive, ahead);
        if (one_run || tile == tiles - 1) job.total(last);
      });
    };
    if (one_run) return finish(0, job.seed, no_tile);
    Relay<T, Exec> relay(context, tiles);
    run_workers("Upsweep::host::scan", context.exec(), workers,
                [&] { relay.scan(job.op, job.seed, sum, finish); });
  } else {
    if (one_run) return job.total(combine(job.op, job.seed, sum(0)));
    Relay<T, Exec> relay(context, tiles);
    run_workers("Upsweep::host::reduce", context.exec(), workers, [&] { relay.post_all(sum); });
    job.total(relay.total(job.op, job.seed));
  }
}

}  // namespace Upsweep::Impl
