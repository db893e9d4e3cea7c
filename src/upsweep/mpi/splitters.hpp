// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The splitters of a distributed sort: where to divide each rank's sorted keys, so that every rank
// ends with as many as it began with. Equal keys are ordered by rank and then by index, so the
// splitters are exact and the sort is stable.
//
// The method is histogram sort with sampling (Harsh, Kale and Solomonik, 2019), run until it is
// exact. In a step, all ranks gather a sample of the keys that may still fall on either side of a
// splitter. Each counts its keys before every sample, and the sums of those counts bound the
// splitters anew. Only kernels compare keys, since `compare(f)` may not run on the host.

#include <cmath>
#include <numeric>
#include <random>
#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/mpi/bruck.hpp>
#include <upsweep/mpi/ranks.hpp>
#include <upsweep/mpi/splitter_bounds.hpp>

namespace Upsweep::Impl {

template <class Key>
struct Sample {
  Key key;
  int owner;
  int window;
};

template <class Keys>
struct ReadSample {
  Keys keys;
  int64_t const* positions;
  Sample<ValueOf<Keys>>* samples;

  KOKKOS_FUNCTION void operator()(int64_t s) const { samples[s].key = keys(positions[s]); }
};

/// Finds the place of another rank's sample among this rank's keys.
template <class Keys, class Order>
struct LocateSample {
  Keys keys;
  Order order;
  int rank;
  SplitterBounds::Window const* windows;
  Sample<ValueOf<Keys>> const* samples;
  int64_t* positions;

  KOKKOS_FUNCTION void operator()(int64_t s) const {
    auto const sample = samples[s];
    SplitterBounds::Window const& window = windows[sample.window];
    positions[s] = partition_point(window.low.local, window.high.local, [&](int64_t i) {
      return rank < sample.owner ? !order(sample.key, keys(i)) : order(keys(i), sample.key);
    });
  }
};

[[noreturn]] inline void fail_for_bad_order() {
  fail(current_call(), "compare(f) is not a strict weak order");
}

template <class Exec, class Key>
class Splitters {
  using Window = SplitterBounds::Window;

  /// A step leaves two gaps between samples for each splitter, so this keeps an eighth of the keys.
  /// More would cost more in bytes than they save in steps.
  static constexpr int64_t samples_per_rank = 16;
  /// Few ranks take more samples, up to this size, since each step waits twice for the device.
  static constexpr int64_t cheap_sample_bytes = 256 << 10;
  /// Three times what 2^63 keys need. Only an order that contradicts itself gets this far.
  static constexpr int max_steps = 64;

 public:
  /// Takes the memory for the samples. Kernels and MPI can both reach it.
  explicit Splitters(Ranks<Exec> const& ranks)
      : exec_(context_of(ranks).exec()),
        comm_(Access::communicator(ranks)),
        max_samples_(std::max<int64_t>(samples_per_rank * comm_.size(),
                                       cheap_sample_bytes / sizeof(Sample<Key>))),
        // Each rank may round its share up, and add its first and last key.
        capacity_(max_samples_ + 3 * int64_t(comm_.size()) + 1) {
    int64_t const sample_bytes = capacity_ * int64_t(sizeof(Sample<Key>));
    if (sample_bytes > INT32_MAX) {
      fail(current_call(), "keys of ", sizeof(Key), " bytes are too large for ", comm_.size(),
           " ranks");
    }
    std::byte* const memory = Access::state(ranks)->pinned(
        2 * sample_bytes + 3 * capacity_ * sizeof(int64_t) + comm_.size() * sizeof(Window));
    samples_ = reinterpret_cast<Sample<Key>*>(memory);
    positions_ = reinterpret_cast<int64_t*>(memory + 2 * sample_bytes);
    sums_ = positions_ + capacity_;
    spare_ = sums_ + capacity_;
    windows_ = reinterpret_cast<Window*>(spare_ + capacity_);
  }

  /// How many of this rank's `n` sorted keys go to each rank. Collective. If the order contradicts
  /// itself, either all ranks throw, or the counts are wrong and may be negative.
  template <class Keys, class Order>
  std::vector<int64_t> counts(int64_t n, Keys const& keys, Order const& order) {
    Bruck bruck(comm_);
    SplitterBounds bounds(ends_of_ranks(bruck, n), n);
    // With this many, the second step can take every key that the first has left.
    double const for_two_steps = 2 * std::sqrt(double(bounds.open_keys()) * comm_.size());
    int64_t const wanted =
        std::clamp(int64_t(for_two_steps), samples_per_rank * comm_.size(), max_samples_);
    std::mt19937_64 random(comm_.rank());

    for (int step = 0; !bounds.windows().empty(); ++step) {
      std::ranges::copy(bounds.windows(), windows_);
      // A random start keeps ranks with like keys from drawing like samples.
      int64_t const stride = ceil_div(bounds.open_keys(), wanted);
      int64_t own = draw(bounds.windows(), int64_t(random() % stride), stride);
      if (step == 0 && n > 0) {
        // Where keys are nearly in place, these two enclose all that cross to a neighbour.
        for (int64_t const position : {int64_t(0), n - 1}) pick(own++, 0, position);
      }
      run("Upsweep::read samples", own, ReadSample<Keys>{keys, positions_, samples_});
      int64_t const all = bruck.all_gather(samples_, own, capacity_);
      if (all == capacity_ || step == max_steps) fail_for_bad_order();
      run("Upsweep::locate samples", all - own,
          LocateSample<Keys, Order>{keys, order, comm_.rank(), windows_, samples_ + own,
                                    positions_ + own});
      narrow(bounds, bruck, own, all);
    }
    return bounds.counts();
  }

 private:
  /// How many keys each rank and those before it have.
  std::vector<int64_t> ends_of_ranks(Bruck& bruck, int64_t n) const {
    struct RankLength {
      int64_t keys, owner;
    };
    int const size = comm_.size();
    std::vector<RankLength> lengths(2 * size, {n, comm_.rank()});
    bruck.all_gather(lengths.data(), 1, size);
    std::vector<int64_t> ends(size);
    for (int k = 0; k < size; ++k) ends[lengths[k].owner] = lengths[k].keys;
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    return ends;
  }

  /// Makes the key at `position` sample `s`.
  void pick(int64_t s, int window, int64_t position) {
    samples_[s].owner = comm_.rank();
    samples_[s].window = window;
    positions_[s] = position;
  }

  /// Picks every `stride`th of this rank's keys in the windows, after `skipped` keys. Returns how
  /// many that is.
  int64_t draw(std::vector<Window> const& windows, int64_t skipped, int64_t stride) {
    int64_t own = 0;
    for (int w = 0; w < int(windows.size()); ++w) {
      int64_t const end = windows[w].high.local;
      int64_t position = windows[w].low.local + skipped;
      for (; position < end; position += stride) {
        if (own < capacity_) pick(own++, w, position);
      }
      skipped = position - end;
    }
    return own;
  }

  /// Turns the samples' positions on each rank into global ones, which bound the splitters.
  void narrow(SplitterBounds& bounds, Bruck const& bruck, int64_t own, int64_t all) {
    std::copy_n(positions_, all, sums_);
    bruck.all_reduce(sums_, spare_);
    for (int64_t s = 0; s < all; ++s) {
      bounds.add(windows_[samples_[s].window], {sums_[s], positions_[s]}, s < own);
    }
    bounds.narrow();
  }

  template <class Body>
  void run(char const* label, int64_t samples, Body const& body) const {
    if (samples == 0) return;
    for_each_index(label, exec_, samples, body);
    fence(exec_, "Upsweep::wait for a step of the search for splitters");
  }

  Exec exec_;
  Communicator& comm_;
  int64_t max_samples_;
  int64_t capacity_;
  Sample<Key>* samples_;
  int64_t* positions_;  // how many of this rank's keys go before each sample
  int64_t* sums_;
  int64_t* spare_;
  Window* windows_;
};

}  // namespace Upsweep::Impl
