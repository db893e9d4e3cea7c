#pragma once

// Segments by flags or keys. A thread marks a tile's heads, posts the fold of its last, open
// segment, and then works through the tile.

#include <upsweep/backend/host/marked.hpp>
#include <upsweep/backend/host/relay.hpp>

namespace Upsweep::Impl {

template <class Job, class Segments>
class RunWorker {
  using T = ValueOf<Job>;
  using Fold = RunFold<Job>;
  static constexpr int tile_items = marked_tile_items<T>;

 public:
  RunWorker(Job const& job, Segments const& runs) : job_(job), runs_(runs) {}

  void start(int64_t tile) {
    int64_t const first = first_ = tile * tile_items;
    count_ = int(Kokkos::min<int64_t>(job_.n - first, +tile_items));
    marks_.data()[0] = 1;
    for (int begin = 0; begin < count_; begin += window_items) {
      prefetch(runs_.keys, first + begin + HostTuning::stream_ahead, window_items);
      mark(marks_.data(), first + begin == 0 ? 1 : begin, Kokkos::min(begin + window_items, count_),
           [first, keys = runs_.keys, is_head = runs_.is_head](int j) {
             return is_head(keys(first + j - 1), keys(first + j), first + j);
           });
    }
    marks_.clear(count_, count_);
    last_head_ = marks_.last(count_);
  }

  Fold sum() {
    int const heads = Job::reduces ? marks_.sum(count_) : int(last_head_ >= 0);
    return {fold_open_segment(job_, first_ + Kokkos::max(last_head_, 0), first_ + count_, heads > 0,
                              rises_),
            heads};
  }

  void finish(TileFolds<Fold> const& folds, int64_t next) {
    Maybe<Fold> const& prefix = folds.before;
    int64_t const ahead = distance_to(next, first_ / tile_items, tile_items);
    if constexpr (Job::reduces) {
      reduce(prefix, ahead);
    } else {
      write_marked_tile(job_, first_, count_, marks_, prefix.value.value, ahead,
                        {last_head_, folds.through, rises_});
    }
  }

 private:
  void reduce(Maybe<Fold> const& prefix, int64_t ahead) {
    bool const is_last = first_ + count_ == job_.n;
    int64_t run = prefix.present ? prefix.value.heads : 0;
    [[maybe_unused]] Differencer<T> fold_of(job_.seed.value);
    // Each head ends the run before it, and names its own.
    auto const report = [&](int begin, int size, T const* folds) {
      unsigned char const* const marks = marks_.data() + begin;
      int const skipped = run == 0 ? 1 : 0;
      Buffer<T, window_items> sums;
      int const heads = compress<true>(Contiguous<T const>{folds}, 0, marks, size, sums.data());
      if constexpr (ByDifferences<Job>) fold_of.apply(sums.data(), heads);
      copy_out(job_.sums, run - 1 + skipped, sums.data() + skipped, heads - skipped);
      if constexpr (Segments::named) {
        Buffer<typename Segments::Key, window_items> names;
        compress<true>(runs_.keys, first_ + begin, marks, size, names.data());
        copy_out(runs_.names, run, names.data(), heads);
      }
      run += heads;
    };
    int const needed = Job::writes || is_last ? count_ : last_head_ + 1;
    T last = scan_marked_tile(job_, first_, needed, marks_, prefix.value.value, ahead, {}, report);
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
  bool rises_ = false;
  Marks<tile_items> marks_;
};

template <class Exec, class Job, AnyRuns Segments>
void segmented_kernel(HostBackend, Context<Exec>& context, Job const& job, Segments const& runs) {
  relay_workers<RunFold<Job>>("Upsweep::host::scan runs", context,
                              ceil_div(job.n, marked_tile_items<ValueOf<Job>>), segmented_op(job),
                              [&] { return RunWorker<Job, Segments>(job, runs); });
}

}  // namespace Upsweep::Impl
