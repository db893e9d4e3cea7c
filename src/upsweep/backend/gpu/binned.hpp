// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The scan of `reproducible` sums, by binned summation (Demmel and Nguyen, "Parallel Reproducible
// Summation", 2015). It follows the plain scan, but the tile holds plain items, and only warps
// exchange the wide `Binned` sums. Within a warp, items are split into `Digits`, which doubles add
// exactly. A warp whose window of bins moves, or does not fit doubles, adds `Binned` sums
// throughout.

#include <upsweep/backend/gpu/scan.hpp>
#include <upsweep/backend/jobs/digits.hpp>

namespace Upsweep::Impl {

/// Blocks for each multiprocessor. It keeps the rare paths from setting the count of registers.
inline constexpr int binned_blocks = 4;

__device__ inline double widened(double x) { return x; }
__device__ inline double widened(float x) { return float_to_double(x); }
__device__ inline void narrow(double x, double& to) { to = x; }
__device__ inline void narrow(double x, float& to) { to = double_to_float(x); }

/// A warp's digits add exactly only up to `max_digit_run` items.
template <class Real>
using BinnedTile =
    Tile<Real, items_per_thread<Real>(GpuTuning::bytes_per_thread, max_digit_run / warp_size)>;

/// A warp's part of a tile of `count` items. All lanes make each call.
template <class Real>
class BinnedWarp {
  using T = Binned<Real>;
  using Items = BinnedTile<Real>;
  static_assert(Items::warp_items <= max_digit_run);

 public:
  __device__ BinnedWarp(Items& tile, int count) : tile_(tile), count_(count) {
    int largest = 0;
    int conjunction = -1;
    tile.template for_own_items<false>(count, [&](int, Real item) {
      int const word = int(from_bytes<int64_t>(widened(item)) >> 32);
      largest = max(largest, word & exponent_mask);
      conjunction &= word;
    });
    window_ = warp_max(window_of_run(largest, conjunction));
  }

  /// The fold of the warp's items, up to the lane's last item.
  __device__ T fold() {
    if (!fits_doubles(window_)) return fold_binned();
    DigitWindow const bins(window_);
    Digits<double> own{};
    tile_.template for_own_items<false>(
        count_, [&](int, Real item) { own = own + bins.split(widened(item)); });
    Digits<double> const scanned = warp_scan(own, Sum{}, warp_size);
    before_ = scanned - own;
    return bins.binned<Real>(scanned);
  }

  /// After `fold`, replaces the items by their results.
  __device__ void scan(Maybe<T> const& carry, bool inclusive) {
    int const window = carry.value.window();
    if (!carry.present || window < window_ || !fits_doubles(window_) || !fits_doubles(window)) {
      return scan_binned(carry, inclusive);
    }
    for (int dropped = min(window - window_, 3); dropped > 0; --dropped) {
      before_ = {0, before_.high, before_.middle};
    }
    DigitWindow const bins(window);
    auto const start = bins.carry(carry.value.limbs());
    start.far != 0 ? scan_digits<true>(bins, start, inclusive)
                   : scan_digits<false>(bins, start, inclusive);
  }

 private:
  __device__ int begin() const { return int(thread_index()) * Items::items; }
  __device__ int own_count() const { return min(count_ - begin(), Items::items); }
  __device__ Converted<T, void, Contiguous<Real>> operands() const { return {{&tile_[0]}}; }

  template <bool Far>
  __device__ void scan_digits(DigitWindow const& bins, DigitWindow::Carry const& start,
                              bool inclusive) {
    Digits<double> sum = start.near + before_;
    double before = round_digits<Real, Far, uint64_t>(start.far, sum);
    tile_.template for_own_items<true>(count_, [&](int, Real& item) {
      sum = sum + bins.split(widened(item));
      double const after = round_digits<Real, Far, uint64_t>(start.far, sum);
      narrow(inclusive ? after : before, item);
      before = after;
    });
  }

  __device__ T fold_binned() const {
    T sum(negative_zero_window, 0, 0, 0);
#pragma unroll 1
    for (int k = 0; k < own_count(); ++k) sum = sum + operands()(begin() + k);
    return warp_scan(sum, Sum{}, warp_size);
  }

  __device__ void scan_binned(Maybe<T> carry, bool inclusive) {
    T const earlier = shuffle_up(fold_binned(), 1);
    if (lane_index() > 0) append(Sum{}, carry, earlier);
#pragma unroll 1
    for (int k = 0; k < own_count(); ++k) {
      T const before = carry.value;
      append(Sum{}, carry, operands()(begin() + k));
      tile_[begin() + k] = (inclusive ? carry.value : before).rounded();
    }
  }

  Items& tile_;
  int count_;
  int window_;
  Digits<double> before_{};  // the items of earlier lanes
};

template <class Job, class Reals>
__global__ void UPSWEEP_IMPL_LAUNCH_BOUNDS(GpuTuning::threads, binned_blocks)
    scan_binned_tiles(Job const job, Reals const in, LookBack<ValueOf<Job>> const look_back) {
  using Real = ValueOf<Reals>;
  UPSWEEP_IMPL_SHARED(tile, BinnedTile<Real>);
  GridScan<Binned<Real>> grid(look_back);
  auto const [first, count, active] = load_tile<Job::writes>(tile, grid.tile(), in, job.n);

  BinnedWarp<Real> warp(tile, count);
  auto const sum = warp.fold();
  auto const carry =
      grid.prefix_of_warps(sum, active, job.op, job.seed, Job::writes || grid.in_last_tile());
  if (grid.in_last_tile() && int(thread_index()) == active - 1)
    job.total(combine(job.op, carry, sum));
  if constexpr (Job::writes) {
    warp.scan(carry, job.inclusive);
    tile.store(job.out, first, count);
  }
}

template <class Job>
requires GivesReals<decltype(Job::in)> && takes_reals<decltype(Job::out)>
void scan_kernel(GpuBackend, Context<GpuSpace>& context, Job const& job) {
  using T = ValueOf<Job>;
  int64_t const tiles = ceil_div(job.n, BinnedTile<ResultOf<T>>::size);
  LookBack<T> const look_back(context, tiles);
  if (context.is_dry()) return;
  launch(Job::writes ? "Upsweep::gpu::reproducible scan" : "Upsweep::gpu::reproducible reduce",
         context.exec(), scan_binned_tiles<Job, decltype(reals_of(job.in))>, tiles, job,
         reals_of(job.in), look_back);
}

}  // namespace Upsweep::Impl
