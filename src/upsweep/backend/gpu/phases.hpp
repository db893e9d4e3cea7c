#pragma once

// Several dependent steps in one launch, since at small sizes a launch costs more than a step. The
// grid has blocks for all steps. A block draws a ticket, which names its step and its part of it,
// and waits until all blocks of the earlier steps are done. Those drew their tickets before it, so
// they are running, and unlike a barrier across the grid this needs no promise that all blocks
// run at once.

#include <upsweep/backend/gpu/block.hpp>

namespace Upsweep::Impl {

/// A block's work.
struct PhasePart {
  int phase;
  int part;
};

template <int Count>
class Phases {
  using Word = unsigned long long;

 public:
  /// Phase `p` has `parts[p]` blocks.
  Phases(Context<GpuSpace>& context, Kokkos::Array<int64_t, Count> const& parts)
      : words_(static_cast<Word*>(context.tile_status(status_header_words * sizeof(Word)))) {
    for (int p = 0; p < Count; ++p) firsts_[p + 1] = firsts_[p] + int(parts[p]);
  }

  __host__ __device__ int blocks() const { return firsts_[Count]; }

  /// Waits for the block's turn. What earlier phases wrote can then be read.
  __device__ PhasePart begin() const {
    UPSWEEP_IMPL_SHARED(drawn, PhasePart);
    if (thread_index() == 0) {
      int const ticket = int(fetch_add_relaxed(tickets(), Word(1)));
      int phase = 0;
      int first = 0;
#pragma unroll
      for (int p = 1; p < Count; ++p) {
        if (ticket < firsts_[p]) break;
        phase = p;
        first = firsts_[p];
      }
      if (first > 0) await_at_least(done(), first);
      Kokkos::memory_fence();
      drawn = {phase, ticket - first};
    }
    sync_block();
    return drawn;
  }

  /// The last block leaves the counters as zeros, so that a graph can be replayed.
  __device__ void end() const {
    sync_block();
    if (thread_index() > 0) return;
    Kokkos::memory_fence();
    if (fetch_add_relaxed(done(), Word(1)) + 1 < Word(blocks())) return;
    Word const zero = 0;
    store_relaxed<1>(tickets(), &zero);
    store_relaxed<1>(done(), &zero);
  }

  /// Polls a word that only grows, and returns it.
  __device__ static Word await_at_least(Word const* word, Word least) {
    for (Word seen = 0;; pause_lane<GpuTuning::phase_poll_ns>()) {
      load_relaxed<1>(word, &seen);
      if (seen >= least) return seen;
    }
  }

 private:
  // The look-back has the header's first word.
  __device__ Word* tickets() const { return words_ + 4; }
  __device__ Word* done() const { return words_ + 8; }

  Word* words_;
  int firsts_[Count + 1] = {};
};

}  // namespace Upsweep::Impl
