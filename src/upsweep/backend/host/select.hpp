// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Selection in one pass over memory. A thread flags the items of a tile, gathers the kept ones into
// a buffer, and publishes their count. The look-back tells it how many were kept before the tile,
// and it copies the buffer there. By then all earlier tiles are in buffers too, so the output may
// be the input.

#include <upsweep/backend/host/compress.hpp>
#include <upsweep/backend/host/look_back.hpp>
#include <upsweep/backend/host/run.hpp>
#include <upsweep/backend/jobs/select.hpp>

namespace Upsweep::Impl {

template <class Job>
class SelectWorker {
  using T = ValueOf<Job>;

 public:
  static constexpr int tile_items = HostTuning::tile_items<T>;

  explicit SelectWorker(Job const& job) : job_(job) {}

  void start(int64_t tile) {
    first_ = tile * tile_items;
    count_ = int(Kokkos::min<int64_t>(job_.n - first_, +tile_items));
    kept_count_ = 0;
    // Blocks stay in L1 between the steps, and pace the prefetching.
    constexpr int block = std::max<int>(1024 / sizeof(T), 8);
    for (int begin = 0; begin < count_; begin += block) {
      int const size = Kokkos::min(count_ - begin, +block);
      prefetch(job_.in, first_ + begin + HostTuning::stream_ahead, size);
      flag_kept(begin, begin + size);
      unsigned char const* const flags = flags_.data() + begin;
      if constexpr (Job::drops) {
        compress<false>(job_.in, first_ + begin, flags, size,
                        dropped_.data() + begin - kept_count_);
      }
      kept_count_ +=
          compress<true>(job_.in, first_ + begin, flags, size, kept_.data() + kept_count_);
    }
  }

  int64_t sum() const { return kept_count_; }

  void finish(TileFolds<int64_t> const& folds, int64_t /*next*/) {
    int64_t const rank = folds.before.value;
    if (first_ + count_ == job_.n) job_.total(rank + kept_count_);
    int own = kept_count_;
    if constexpr (Job::looks_back) {
      // The next tile reads this tile's last item, perhaps right now. In place, a tile would write
      // over that item only if all up to it are kept, and then leaves the write to the next tile.
      if (job_.in_place && rank == first_) {
        if (first_ > 0) job_.kept(first_ - 1, previous_);
        if (kept_count_ == count_ && first_ + count_ < job_.n) --own;
      }
    }
    copy_out(job_.kept, rank, kept_.data(), own);
    if constexpr (Job::drops) {
      copy_out(job_.dropped, first_ - rank, dropped_.data(), count_ - kept_count_);
    }
    if constexpr (Job::locates) locate(job_.positions, first_, count_, rank);
  }

 private:
  void flag_kept(int begin, int end) {
    auto const& in = job_.in;
    auto const& keep = job_.keep;
    int64_t const first = first_;
    if constexpr (Job::looks_back) {
      if (begin == 0 && first > 0) previous_ = in(first - 1);
      if (first + begin == 0) flags_.data()[begin++] = 1;
      set_flags(flags_.data(), begin, end,
                [=](int j) { return keep(in(first + j - 1), in(first + j), first + j); });
    } else {
      set_flags(flags_.data(), begin, end, [=](int j) { return keep(in(first + j), first + j); });
    }
  }

  template <class Positions>
  void locate(Positions const positions, int64_t first, int count, int64_t rank) {
    for (int j = 0; j < count; ++j) {
      int64_t const kept = flags_.data()[j];
      positions(first + j, rank | (kept - 1));
      rank += kept;
    }
  }

  Job const& job_;
  int64_t first_ = 0;
  int count_ = 0;
  int kept_count_ = 0;
  T previous_ = blank<T>();  // the last item of the tile before
  Buffer<unsigned char, tile_items> flags_;
  Buffer<T, tile_items> kept_;
  Buffer<T, Job::drops ? tile_items : 0> dropped_;
};

template <class Exec, class Job>
void select_kernel(HostBackend, Context<Exec>& context, Job const& given) {
  Job const job = uncounted(given);
  run_tile_workers<int64_t>("Upsweep::host::select", context,
                            ceil_div(job.n, SelectWorker<Job>::tile_items), Sum{},
                            [&] { return SelectWorker<Job>(job); });
}

}  // namespace Upsweep::Impl
