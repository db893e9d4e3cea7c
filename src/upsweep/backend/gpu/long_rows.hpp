#pragma once

// Ordering the few long rows among short ones. A block sorts a row that fits in shared memory with
// a bitonic network. A longer one is read off a bitmap of its indices, a window at a time.

#include <upsweep/backend/gpu/block.hpp>

namespace Upsweep::Impl {

class LongRows {
  static constexpr int threads = GpuTuning::threads;
  static constexpr int thread_words = 15;  // odd, to spread threads over the banks
  static constexpr int words = thread_words * threads;
  static constexpr int window = 32 * words;

 public:
  /// How many integers of scratch a list takes, for so many items.
  static int64_t room_for(int64_t items) { return 2 + items / GpuTuning::long_row; }

  LongRows(int* scratch, int64_t items)
      : counts_(scratch), last_(scratch + room_for(items) - 1), items_(int(items)) {}

  __device__ void clear() const { counts_[0] = counts_[1] = 0; }

  /// The rows to sort are listed from the front, and the others from the back.
  __device__ void add(int row, int length) const {
    if (length <= words) {
      counts_[2 + fetch_add_relaxed(counts_, 1)] = row;
    } else {
      last_[-fetch_add_relaxed(counts_ + 1, 1)] = row;
    }
  }

  /// Calls `put(place, item)` for this block's share of the listed rows of `unordered`.
  template <class Put>
  __device__ void order(int part, int parts, int const* starts, int const* unordered,
                        Put const& put) const {
    UPSWEEP_IMPL_SHARED(held, unsigned[words]);
    for (int task = part; task < counts_[0]; task += parts) {
      int const row = counts_[2 + task];
      sort(held, unordered, starts[row], starts[row + 1] - starts[row], put);
    }
    int const windows = int(ceil_div(items_, window));
    for (int task = part; task < counts_[1] * windows; task += parts) {
      int const row = last_[-(task / windows)];
      order_window(held, unordered, starts[row], starts[row + 1], task % windows * window, put);
    }
  }

 private:
  template <class Put>
  __device__ static void sort(unsigned* held, int const* unordered, int begin, int length,
                              Put const& put) {
    for (int j = int(thread_index()); j < length; j += threads) held[j] = unordered[begin + j];
    // Each merge starts by pairing mirror images, so the smaller item always goes down. The places
    // that would pad the row to a power of two then never take part.
    for (int half = 1; half < length; half *= 2) {
      for (int step = half; step > 0; step /= 2) {
        sync_block();
        for (int pair = int(thread_index());; pair += threads) {
          int const low = 2 * pair - (pair & (step - 1));
          if (low >= length) break;
          int const high = low ^ (step == half ? 2 * half - 1 : step);
          if (high >= length) continue;
          unsigned const a = held[low], b = held[high];
          if (b < a) held[low] = b, held[high] = a;
        }
      }
    }
    sync_block();
    for (int j = int(thread_index()); j < length; j += threads) put(begin + j, int(held[j]));
    sync_block();
  }

  /// Orders the items of a row whose indices lie in the window from `low` on.
  template <class Put>
  __device__ static void order_window(unsigned* bitmap, int const* unordered, int begin, int end,
                                      int low, Put const& put) {
    unsigned* const own = bitmap + thread_index() * thread_words;
    for (int w = 0; w < thread_words; ++w) own[w] = 0;
    sync_block();
    int earlier = 0;
#pragma unroll 4
    for (int j = begin + int(thread_index()); j < end; j += threads) {
      int const bit = unordered[j] - low;
      earlier += int(bit < 0);
      // No bit is set twice, so adding it sets it.
      if (bit >= 0 && bit < window) fetch_add_relaxed(bitmap + bit / 32, 1U << bit % 32);
    }
    int at = begin + block_sum(earlier).all;
    int found = 0;
    for (int w = 0; w < thread_words; ++w) found += count_bits(std::uint32_t(own[w]));
    at += block_sum(found).before;
    for (int w = 0; w < thread_words && found > 0; ++w) {
      int const first = low + 32 * (int(thread_index()) * thread_words + w);
      for (std::uint32_t bits = own[w]; bits != 0; bits &= bits - 1) {
        put(at++, first + count_bits(std::uint32_t(~bits & (bits - 1))));
      }
    }
  }

  int* counts_;
  int* last_;
  int items_;
};

}  // namespace Upsweep::Impl
