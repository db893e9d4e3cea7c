// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How the threads of a single-pass host kernel learn the fold of all earlier tiles. It is a form of
// decoupled look-back (Merrill and Garland, "Single-pass parallel prefix scan with decoupled
// look-back", 2016).
//
// A thread sums a tile, publishes the sum, folds the sums of all earlier tiles, and finishes the
// tile while it is still in cache. Unlike in the paper, only sums are published, never prefixes. So
// a thread that sleeps while it waits holds up nobody, and every thread folds the same sums in the
// same way, which makes floating-point results repeat.
//
// Nothing here relies on x86's ordering of memory accesses:
// - A tile's flag is stored with release and loaded with acquire, so whoever sees it sees the sum.
// - That pair also puts the reads with which a thread sums a tile before all writes that finish
//   later tiles, since their threads have each acquired the flag of every earlier tile. A selection
//   in place needs that, because a tile's output lands on the input of earlier tiles.
// - The ticket counter is relaxed. It carries no data, and only gives each tile to one thread.
// - The flags are cleared before the threads start, and outputs are read after they have joined.
//   Kokkos orders both. Only x86's streaming stores need a fence of their own: `finish_streaming`.

#include <atomic>
#include <new>
#include <thread>
#include <upsweep/backend/host/threads.hpp>
#include <upsweep/core/scratch.hpp>
#include <upsweep/core/steady_sum.hpp>

namespace Upsweep::Impl {

/// A running fold that groups its items as a binary tree, so rounding errors grow as log n.
template <class T>
class PairwiseFold {
 public:
  int64_t size() const { return size_; }

  template <class Op>
  void push(T item, Op const& op) {
    for (int64_t carry = size_++; carry % 2 == 1; carry /= 2)
      item = op(stack_[--depth_].item, item);
    new (&stack_[depth_++].item) T(item);
  }

  /// The fold of `seed`, the items and `last`. It groups from the right, as `push` will once it
  /// has `last`. That keeps a sum of non-negative floats from decreasing from one tile to the next.
  template <class Op>
  Maybe<T> between(Maybe<T> seed, Maybe<T> last, Op const& op) const {
    for (int k = depth_ - 1; k >= 0; --k) {
      last = {last.present ? op(stack_[k].item, last.value) : stack_[k].item, true};
    }
    append(op, seed, last);
    return seed;
  }

 private:
  union Slot {
    Slot() {}   // NOLINT(modernize-use-equals-default): T may have a constructor, or none
    ~Slot() {}  // NOLINT(modernize-use-equals-default)
    T item;
  };

  int64_t size_ = 0;
  int depth_ = 0;
  Slot stack_[48];
};

inline constexpr int64_t no_tile = -1;

/// How many items ahead a thread should prefetch while it finishes `tile`; 0 for none.
inline int64_t distance_to(int64_t next, int64_t tile, int64_t tile_items) {
  return next == no_tile ? 0 : (next - tile) * tile_items;
}

/// What a tile learns from the look-back: the fold of all that comes `before` it and, only for a
/// floating-point sum, the fold `through` its end. The next tile starts from the latter.
template <class T>
struct TileFolds {
  Maybe<T> before, through;
};

template <class T, class Exec>
class HostLookBack {
  struct Status {
    T sum = blank<T>();
    std::atomic<bool> ready = false;
  };

 public:
  HostLookBack(Context<Exec>& context, int64_t tiles) : tiles_(tiles), statuses_(context, tiles) {
    for (int64_t t = 0; t < tiles; ++t) new (statuses_.data() + t) Status;
  }

  /// Calls `sum(tile)` and then `finish(tile, folds, next)` on each tile that this thread gets.
  /// `next` is the tile that it will sum next, or `no_tile`. No tile needs the sum of the last,
  /// so that is skipped, unless the scan `is_continued` on another rank.
  template <class Op, class SumTile, class FinishTile>
  void scan(Op const& op, Maybe<T> const& seed, SumTile const& sum, FinishTile const& finish,
            bool is_continued = false) {
    PairwiseFold<T> earlier;
    for (int64_t tile = take_ticket(); tile != no_tile;) {
      bool const is_summed = tile < tiles_ - 1 || is_continued;
      if (is_summed) publish(tile, sum(tile));
      fold_published(earlier, tile, op);
      // A ticket taken before the wait would leave its tile unsummed, and hold up all later ones.
      int64_t const next = take_ticket();
      TileFolds<T> folds{earlier.between(seed, {}, op), {}};
      if (RealSum<Op, T> && is_summed) {
        folds.through = earlier.between(seed, {statuses_.data()[tile].sum, true}, op);
      }
      finish(tile, folds, next);
      tile = next;
    }
  }

  /// Publishes `sum(tile)` for each tile that this thread gets, and never waits.
  template <class SumTile>
  void publish_all(SumTile const& sum) {
    for (int64_t tile = take_ticket(); tile != no_tile; tile = take_ticket())
      publish(tile, sum(tile));
  }

  /// The fold of everything, after `publish_all`.
  template <class Op>
  T total(Op const& op, Maybe<T> const& seed) const {
    PairwiseFold<T> all;
    fold_published(all, tiles_, op);
    return all.between(seed, {}, op).value;
  }

 private:
  // Tiles go out in order, so a thread only ever waits for threads that have started.
  int64_t take_ticket() {
    int64_t const tile = next_.fetch_add(1, std::memory_order_relaxed);
    return tile < tiles_ ? tile : no_tile;
  }

  void publish(int64_t tile, T const& sum) {
    statuses_.data()[tile].sum = sum;
    statuses_.data()[tile].ready.store(true, std::memory_order_release);
  }

  template <class Op>
  void fold_published(PairwiseFold<T>& fold, int64_t end, Op const& op) const {
    while (fold.size() < end) {
      Status const& status = statuses_.data()[fold.size()];
      for (int spins = HostTuning::spins_before_yield;
           !status.ready.load(std::memory_order_acquire);) {
        spins > 0 ? void(--spins) : std::this_thread::yield();
      }
      fold.push(status.sum, op);
    }
  }

  int64_t tiles_;
  Scratch<Status, Exec> statuses_;
  alignas(HostTuning::cache_line) std::atomic<int64_t> next_ = 0;
};

/// Runs a single-pass kernel. Each thread gets a worker from `make()`, and for each of its tiles
/// calls `start(tile)`, then `sum()` if a later tile needs it, and then `finish(folds, next)`.
template <class T, class Exec, class Op, class Make>
void run_tile_workers(char const* label, Context<Exec>& context, int64_t tiles, Op const& op,
                      Make const& make) {
  // The look-back's scratch and atomics would be much of a small call's time.
  if (tiles == 1) {
    if (context.is_dry()) return;
    auto worker = make();
    worker.start(0);
    return worker.finish({}, no_tile);
  }
  HostLookBack<T, Exec> look_back(context, tiles);
  if (context.is_dry()) return;
  run_workers(label, context.exec(), workers_for(context.exec(), tiles), [&] {
    auto worker = make();
    auto const sum = [&](int64_t tile) {
      worker.start(tile);
      return worker.sum();
    };
    look_back.scan(op, {}, sum, [&](int64_t tile, TileFolds<T> const& folds, int64_t next) {
      if (tile == tiles - 1) worker.start(tile);
      worker.finish(folds, next);
    });
  });
}

}  // namespace Upsweep::Impl
