// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Scans and reductions of segments that offsets define. Tiles are first chosen so that none has too
// many items or too many segments. A thread publishes the fold of its tile's last segment, which
// may go on in the next tile, and the look-back gives it the fold from which the first one goes on.
// It then turns the tile's offsets into head flags, and scans.

#include <upsweep/backend/host/look_back.hpp>
#include <upsweep/backend/host/segmented_tile.hpp>
#include <upsweep/backend/host/staged.hpp>
#include <upsweep/backend/jobs/tile_boundaries.hpp>

namespace Upsweep::Impl {

/// Takes a segment's fold, and leaves the seed for the empty segments that end in the same place.
template <class T>
struct TakeFold {
  T seed;

  T operator()(T& fold) const { return std::exchange(fold, seed); }
};

template <class Job, class Offsets>
class BoundsWorker {
  using T = ValueOf<Job>;
  using Fold = Segmented<T, int>;
  static constexpr int tile_items = host_segmented_tile_items<T>;

 public:
  BoundsWorker(Job const& job, Bounds<Offsets> const& bounds, TileBoundary const* boundaries)
      : job_(job), bounds_(bounds), boundaries_(boundaries), items_(job) {}

  void start(int64_t tile) {
    from_ = boundaries_[tile];
    to_ = boundaries_[tile + 1];
    count_ = int(to_.item - from_.item);
    open_ = int(Kokkos::max<int64_t>(bounds_(to_.segment) - from_.item, -1));
    items_.load(from_.item, count_);
  }

  Fold sum() {
    int64_t const first = items_.first();
    return {fold_open_segment(items_.job(), first + Kokkos::max(open_, 0), first + count_,
                              open_ >= 0, non_negative_),
            open_ >= 0};
  }

  void finish(TileFolds<Fold> const& folds, int64_t next) {
    if (!Job::writes && from_.segment == to_.segment) return;
    bool const at_head = bounds_(from_.segment) == from_.item;
    T const carry = at_head ? job_.seed.value : folds.before.value.value;
    if constexpr (ByDifferences<Job>) {
      subtract(carry);
    } else {
      scan(carry, next == no_tile ? 0 : boundaries_[next].item - from_.item,
           Open(open_, folds.through, non_negative_));
    }
  }

 private:
  using Open = OpenCap<T, decltype(Job::op)>;

  void scan(T const& carry, int64_t ahead, Open const& open) {
    flags_.clear(0, count_);
    flag_heads(bounds_, from_.segment, to_.segment, from_.item, flags_.data());
    flags_.data()[count_] = 0;
    if constexpr (!Job::reduces) {
      write_tile_by_heads(items_.job(), items_.first(), count_, flags_, carry, ahead, open);
    } else {
      reduce(carry, ahead, open);
    }
    items_.store(count_);
  }

  void reduce(T const& carry, int64_t ahead, Open const& open) {
    int64_t segment = from_.segment;
    TakeFold<T> take{job_.seed.value};
    auto const visit = [&](int begin, int size, T* folds) {
      segment = report(segment, begin, size, take, folds);
    };
    int const needed = Job::writes ? count_ : Kokkos::min(open_ + 1, count_);
    T last =
        scan_tile_by_heads(items_.job(), items_.first(), needed, flags_, carry, ahead, open, visit);
    visit(count_, 1, &last);
  }

  // Integer sums need no head flags: they are differences of a plain scan, read at the offsets.
  void subtract(T carry) {
    constexpr int block = 4 * window_items;
    T folds[block + 1];
    Differencer<T> fold_of(job_.seed.value);
    int64_t segment = from_.segment;
    for (int begin = 0; segment < to_.segment; begin += block) {
      int const size = Kokkos::min(open_ - begin, +block);
      folds[0] = carry;
      scan_past_heads(items_.job().in, items_.first() + begin, size, folds + 0);
      carry = folds[size];
      segment = report(segment, begin, size + 1, fold_of, folds + 0);
    }
  }

  // Gives `sums` the `fold_of(folds[k])` of each segment that ends at `begin + k`, for `k < size`.
  template <class FoldOf>
  int64_t report(int64_t segment, int begin, int size, FoldOf& fold_of, T* folds) const {
    int64_t const next = report_ends(job_.sums, bounds_, segment, to_.segment, from_.item + begin,
                                     size, fold_of, folds);
    prefetch(bounds_.offsets, segment + HostTuning::stream_ahead, next - segment);
    return next;
  }

  // The loops over segments are not inlined, and take copies, so that their state fits in
  // registers.
  template <class Sums, class FoldOf>
  [[gnu::noinline]] static int64_t report_ends(Sums const sums, Bounds<Offsets> const bounds,
                                               int64_t segment, int64_t last, int64_t first,
                                               int size, FoldOf& state, T* __restrict folds) {
    FoldOf fold_of = state;
    for (int64_t end = 0; segment < last && (end = bounds(segment + 1) - first) < size; ++segment) {
      sums(segment, fold_of(folds[end]));
    }
    state = fold_of;
    return segment;
  }

  [[gnu::noinline]] static void flag_heads(Bounds<Offsets> const bounds, int64_t segment,
                                           int64_t last, int64_t first,
                                           unsigned char* __restrict flags) {
    for (segment += bounds(segment) < first ? 1 : 0; segment <= last; ++segment) {
      flags[bounds(segment) - first] = 1;
    }
  }

  Job const& job_;
  Bounds<Offsets> const& bounds_;
  TileBoundary const* boundaries_;
  TileBoundary from_{};
  TileBoundary to_{};
  int count_ = 0;
  int open_ = 0;  // where the last segment starts in the tile, or -1
  bool non_negative_ = false;
  TileHeadFlags<tile_items> flags_;
  Staged<Job, tile_items> items_;
};

template <class Exec, class Job, class Offsets>
void segmented_kernel(HostBackend, Context<Exec>& context, Job const& given,
                      Bounds<Offsets> const& given_bounds) {
  Job const job = uncounted(given);
  Bounds<Offsets> const bounds = uncounted(given_bounds);
  using T = ValueOf<Job>;
  FindTileBoundaries find(bounds, job.n, host_segmented_tile_items<T>);
  Scratch<TileBoundary, Exec> const boundaries(context, find.size());
  find.boundaries = boundaries.data();
  run_ranges("Upsweep::host::find tiles", context.exec(), context.is_dry() ? 0 : find.size(), 32,
             [&](int64_t k, int64_t end) {
               for (; k < end; ++k) find(k);
             });
  run_tile_workers<Segmented<T, int>>(
      "Upsweep::host::scan segments", context, find.size() - 1, segmented_op(job),
      [&] { return BoundsWorker<Job, Offsets>(job, bounds, boundaries.data()); });
}

}  // namespace Upsweep::Impl
