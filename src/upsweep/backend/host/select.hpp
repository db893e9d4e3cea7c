#pragma once

// A thread gathers a tile's kept items in cache before it posts their count, so the call may work
// in place.

#include <upsweep/backend/host/compress.hpp>
#include <upsweep/backend/host/relay.hpp>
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
      judge(begin, begin + size);
      unsigned char const* const marks = marks_.data() + begin;
      if constexpr (Job::drops) {
        compress<false>(job_.in, first_ + begin, marks, size,
                        dropped_.data() + begin - kept_count_);
      }
      kept_count_ +=
          compress<true>(job_.in, first_ + begin, marks, size, kept_.data() + kept_count_);
    }
  }

  int64_t sum() const { return kept_count_; }

  void finish(TileFolds<int64_t> const& folds, int64_t /*next*/) {
    int64_t const rank = folds.before.value;
    if (first_ + count_ == job_.n) job_.total(rank + kept_count_);
    copy_out(job_.kept, rank, kept_.data(), kept_count_);
    if constexpr (Job::drops) {
      copy_out(job_.dropped, first_ - rank, dropped_.data(), count_ - kept_count_);
    }
    if constexpr (Job::locates) locate(job_.positions, first_, count_, rank);
  }

 private:
  void judge(int begin, int end) {
    auto const& in = job_.in;
    auto const& keep = job_.keep;
    int64_t const first = first_;
    if constexpr (Job::looks_back) {
      if (first + begin == 0) marks_.data()[begin++] = 1;
      mark(marks_.data(), begin, end,
           [=](int j) { return keep(in(first + j - 1), in(first + j), first + j); });
    } else {
      mark(marks_.data(), begin, end, [=](int j) { return keep(in(first + j), first + j); });
    }
  }

  template <class Positions>
  void locate(Positions const positions, int64_t first, int count, int64_t rank) {
    for (int j = 0; j < count; ++j) {
      int64_t const kept = marks_.data()[j];
      positions(first + j, rank | (kept - 1));
      rank += kept;
    }
  }

  Job const& job_;
  int64_t first_ = 0;
  int count_ = 0;
  int kept_count_ = 0;
  Buffer<unsigned char, tile_items> marks_;
  Buffer<T, tile_items> kept_;
  Buffer<T, Job::drops ? tile_items : 0> dropped_;
};

template <class Exec, class Job>
void select_kernel(HostBackend, Context<Exec>& context, Job const& job) {
  relay_workers<int64_t>("Upsweep::host::select", context,
                         ceil_div(job.n, SelectWorker<Job>::tile_items), Sum{},
                         [&] { return SelectWorker<Job>(job); });
}

}  // namespace Upsweep::Impl
