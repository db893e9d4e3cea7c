// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Scans and reductions of segments that flags or runs of equal keys define, in one pass. A thread
// flags the heads in a tile, and publishes their count and the fold of the last segment, which may
// go on in the next tile. The look-back gives it the same for all earlier tiles: the fold from
// which its first segment goes on, and that segment's place in the output.

#include <upsweep/backend/host/look_back.hpp>
#include <upsweep/backend/host/segmented_tile.hpp>

namespace Upsweep::Impl {

template <class Job, class Segments>
class RunWorker {
  using T = ValueOf<Job>;
  using Fold = RunFold<Job>;
  static constexpr int tile_items = host_segmented_tile_items<T>;

 public:
  RunWorker(Job const& job, Segments const& runs) : job_(job), runs_(runs) {}

  void start(int64_t tile) {
    int64_t const first = first_ = tile * tile_items;
    count_ = int(Kokkos::min<int64_t>(job_.n - first, +tile_items));
    flags_.data()[0] = 1;
    for (int begin = 0; begin < count_; begin += window_items) {
      prefetch(runs_.keys, first + begin + HostTuning::stream_ahead, window_items);
      set_flags(flags_.data(), first + begin == 0 ? 1 : begin,
                Kokkos::min(begin + window_items, count_),
                [first, keys = runs_.keys, is_head = runs_.is_head](int j) {
                  return is_head(keys(first + j - 1), keys(first + j), first + j);
                });
    }
    flags_.clear(count_, count_);
    last_head_ = flags_.last(count_);
  }

  Fold sum() {
    int const heads = Job::reduces ? flags_.sum(count_) : int(last_head_ >= 0);
    return {fold_open_segment(job_, first_ + Kokkos::max(last_head_, 0), first_ + count_, heads > 0,
                              non_negative_),
            heads};
  }

  void finish(TileFolds<Fold> const& folds, int64_t next) {
    Maybe<Fold> const& prefix = folds.before;
    int64_t const ahead = distance_to(next, first_ / tile_items, tile_items);
    if constexpr (Job::reduces) {
      reduce(prefix, ahead);
    } else {
      write_tile_by_heads(job_, first_, count_, flags_, prefix.value.value, ahead,
                          {last_head_, folds.through, non_negative_});
    }
  }

 private:
  void reduce(Maybe<Fold> const& prefix, int64_t ahead) {
    bool const is_last = first_ + count_ == job_.n;
    int64_t run = prefix.present ? prefix.value.heads : 0;
    [[maybe_unused]] Differencer<T> fold_of(job_.seed.value);
    // At each head, write the fold of the run that ends there, and the key of the one that starts.
    auto const report = [&](int begin, int size, T const* folds) {
      unsigned char const* const flags = flags_.data() + begin;
      int const skipped = run == 0 ? 1 : 0;
      Buffer<T, window_items> sums;
      int const heads = compress<true>(Contiguous<T const>{folds}, 0, flags, size, sums.data());
      if constexpr (ByDifferences<Job>) fold_of.apply(sums.data(), heads);
      copy_out(job_.sums, run - 1 + skipped, sums.data() + skipped, heads - skipped);
      if constexpr (Segments::named) {
        Buffer<typename Segments::Key, window_items> names;
        compress<true>(runs_.keys, first_ + begin, flags, size, names.data());
        copy_out(runs_.names, run, names.data(), heads);
      }
      run += heads;
    };
    int const needed = Job::writes || is_last ? count_ : last_head_ + 1;
    T last =
        scan_tile_by_heads(job_, first_, needed, flags_, prefix.value.value, ahead, {}, report);
    if (!is_last) return;
    if constexpr (ByDifferences<Job>) last = fold_of(last);
    job_.sums(run - 1, last);
    runs_.total(run);
  }

  Job const& job_;
  Segments const& runs_;
  int64_t first_ = 0;
  int count_ = 0;
  int last_head_ = 0;
  bool non_negative_ = false;
  TileHeadFlags<tile_items> flags_;
};

template <class Exec, class Job, AnyRuns Segments>
void segmented_kernel(HostBackend, Context<Exec>& context, Job const& given,
                      Segments const& given_runs) {
  Job const job = uncounted(given);
  Segments const runs = uncounted(given_runs);
  run_tile_workers<RunFold<Job>>(
      "Upsweep::host::scan runs", context, ceil_div(job.n, host_segmented_tile_items<ValueOf<Job>>),
      segmented_op(job), [&] { return RunWorker<Job, Segments>(job, runs); });
}

}  // namespace Upsweep::Impl
