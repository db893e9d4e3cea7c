#pragma once

// How the threads of a single-pass host kernel learn the fold of all earlier tiles.
//
// A thread sums a tile, posts the sum, folds the sums of all earlier tiles, and finishes the tile
// while it is still in cache. Only sums are posted, never prefixes, so a thread that sleeps while
// it waits holds up nobody, and every thread folds the same sums in the same way.

#include <atomic>
#include <new>
#include <thread>
#include <upsweep/backend/host/threads.hpp>
#include <upsweep/core/scratch.hpp>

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

  /// The fold of `seed`, the items and `last`. It nests from the right, as `push` will, so that a
  /// `RealSum` never steps down.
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

/// The fold of all that comes `before` a tile. For a `RealSum` that goes on after the tile, also
/// the fold `through` it, from which the next tile starts.
template <class T>
struct TileFolds {
  Maybe<T> before, through;
};

template <class T, class Exec>
class Relay {
  struct Post {
    T sum = blank<T>();
    std::atomic<bool> ready = false;
  };

 public:
  Relay(Context<Exec>& context, int64_t tiles) : tiles_(tiles), posts_(context, tiles) {
    for (int64_t t = 0; t < tiles; ++t) new (posts_.data() + t) Post;
  }

  /// Calls `sum(tile)` and then `finish(tile, folds, next)` on each tile that this thread gets.
  /// `next` is the tile that it will sum next, or `no_tile`. Only if the scan `is_continued` is the
  /// last tile summed.
  template <class Op, class SumTile, class FinishTile>
  void scan(Op const& op, Maybe<T> const& seed, SumTile const& sum, FinishTile const& finish,
            bool is_continued = false) {
    PairwiseFold<T> earlier;
    for (int64_t tile = draw(); tile != no_tile;) {
      bool const is_summed = tile < tiles_ - 1 || is_continued;
      if (is_summed) post(tile, sum(tile));
      catch_up(earlier, tile, op);
      // Drawn before the wait, the next tile would hold up all later ones.
      int64_t const next = draw();
      TileFolds<T> folds{earlier.between(seed, {}, op), {}};
      if (RealSum<Op, T> && is_summed) {
        folds.through = earlier.between(seed, {posts_.data()[tile].sum, true}, op);
      }
      finish(tile, folds, next);
      tile = next;
    }
  }

  /// Posts `sum(tile)` for each tile that this thread gets, and never waits.
  template <class SumTile>
  void post_all(SumTile const& sum) {
    for (int64_t tile = draw(); tile != no_tile; tile = draw()) post(tile, sum(tile));
  }

  /// The fold of everything, after `post_all`.
  template <class Op>
  T total(Op const& op, Maybe<T> const& seed) const {
    PairwiseFold<T> all;
    catch_up(all, tiles_, op);
    return all.between(seed, {}, op).value;
  }

 private:
  // Tiles go out in order, so a thread only ever waits for threads that have started.
  int64_t draw() {
    int64_t const tile = next_.fetch_add(1, std::memory_order_relaxed);
    return tile < tiles_ ? tile : no_tile;
  }

  void post(int64_t tile, T const& sum) {
    posts_.data()[tile].sum = sum;
    posts_.data()[tile].ready.store(true, std::memory_order_release);
  }

  template <class Op>
  void catch_up(PairwiseFold<T>& fold, int64_t end, Op const& op) const {
    while (fold.size() < end) {
      Post const& post = posts_.data()[fold.size()];
      for (int spins = HostTuning::spins_before_yield;
           !post.ready.load(std::memory_order_acquire);) {
        spins > 0 ? void(--spins) : std::this_thread::yield();
      }
      fold.push(post.sum, op);
    }
  }

  int64_t tiles_;
  Scratch<Post, Exec> posts_;
  alignas(HostTuning::cache_line) std::atomic<int64_t> next_ = 0;
};

/// Gives each thread a worker from `make()`. For each of its tiles, that gets `start(tile)`, is
/// asked for the `sum()` if a later tile needs it, and gets `finish(folds, next)`.
template <class T, class Exec, class Op, class Make>
void relay_workers(char const* label, Context<Exec>& context, int64_t tiles, Op const& op,
                   Make const& make) {
  // The relay's scratch and atomics would be much of a small call's time.
  if (tiles == 1) {
    if (context.is_dry()) return;
    auto worker = make();
    worker.start(0);
    return worker.finish({}, no_tile);
  }
  Relay<T, Exec> relay(context, tiles);
  if (context.is_dry()) return;
  run_workers(label, context.exec(), workers_for(context.exec(), tiles), [&] {
    auto worker = make();
    auto const sum = [&](int64_t tile) {
      worker.start(tile);
      return worker.sum();
    };
    relay.scan(op, {}, sum, [&](int64_t tile, TileFolds<T> const& folds, int64_t next) {
      if (tile == tiles - 1) worker.start(tile);
      worker.finish(folds, next);
    });
  });
}

}  // namespace Upsweep::Impl
