#pragma once

// The splitters of a distributed sort: where to divide each rank's sorted keys, so that every rank
// ends with as many as it began with. Equal keys are ordered by rank and then by index, so the
// splitters are exact and the sort is stable.
//
// The method is a distributed quickselect, for all splitters at once. For each splitter, a rank
// keeps a window of its keys that may still fall on either side. A step draws one rank's window,
// with a chance in proportion to its size, and takes its median as the pivot. On average that
// removes a fixed fraction of the keys in all windows.

#include <numeric>
#include <random>
#include <upsweep/mpi/prefix.hpp>

namespace Upsweep::Impl {

/// Its bytes are zero on all ranks but its owner, so that a bitwise or hands it to all.
template <class Key>
struct Pivot {
  Key key;
  int64_t index;
  int owner;
};

/// One rank's state of the search for one splitter.
struct SplitterWindow {
  int64_t begin, end;
  int64_t below;  // how many of the rank's keys go before the pivot
  bool is_drawn;  // whether this rank supplies the pivot
};

template <class Keys>
struct OfferPivot {
  using Key = ValueOf<Keys>;
  Keys keys;
  SplitterWindow const* windows;
  Pivot<Key>* pivots;
  int rank;

  KOKKOS_FUNCTION void operator()(int64_t s) const {
    if (!windows[s].is_drawn) return;
    pivots[s].index = (windows[s].begin + windows[s].end) / 2;
    pivots[s].key = keys(pivots[s].index);
    pivots[s].owner = rank;
  }
};

template <class Keys, class Order>
struct LocatePivot {
  using Key = ValueOf<Keys>;
  Keys keys;
  Order order;
  SplitterWindow* windows;
  Pivot<Key> const* pivots;
  int rank;

  KOKKOS_FUNCTION void operator()(int64_t s) const {
    Pivot<Key> const& pivot = pivots[s];
    SplitterWindow& window = windows[s];
    window.below =
        window.is_drawn ? pivot.index : partition_point(window.begin, window.end, [&](int64_t i) {
          return rank < pivot.owner ? !order(pivot.key, keys(i)) : order(keys(i), pivot.key);
        });
  }
};

template <class Exec, class Key>
class Splitters {
 public:
  /// Takes all the memory that the search needs. Kernels and MPI can both reach it.
  explicit Splitters(Ranks<Exec> const& ranks)
      : exec_(context_of(ranks).exec()), comm_(Access::communicator(ranks)), size_(comm_.size()) {
    auto& buffers = *Access::state(ranks);
    int64_t const pivot_bytes = size_ * int64_t(sizeof(Pivot<Key>));
    std::byte* const memory = buffers.pinned(pivot_bytes + size_ * int64_t(sizeof(SplitterWindow)));
    pivots_ = reinterpret_cast<Pivot<Key>*>(memory);
    windows_ = reinterpret_cast<SplitterWindow*>(memory + pivot_bytes);
  }

  /// How many of this rank's `n` sorted keys go to each rank. Collective.
  template <class Keys, class Order>
  std::vector<int64_t> counts(int64_t n, Keys const& keys, Order const& order) {
    // Splitter `r` is where rank `r` ends. Its windows on all ranks hold `open[r]` keys, of which
    // `wanted[r]` go before it.
    std::vector<int64_t> wanted(size_);
    wanted[comm_.rank()] = n;
    wanted = sum_over_ranks(wanted);
    std::inclusive_scan(wanted.begin(), wanted.end(), wanted.begin());
    std::vector<int64_t> open(size_, wanted.back());
    std::fill_n(windows_, size_, SplitterWindow{0, n, 0, false});

    std::mt19937_64 random;  // the same on all ranks
    while (close_settled(wanted, open)) {
      draw_pivots(random, open, keys);
      run("Upsweep::locate pivots",
          LocatePivot<Keys, Order>{keys, order, windows_, pivots_, comm_.rank()});
      auto const below =
          sum_over_ranks(of_windows([](auto const& w) { return w.below - w.begin; }));
      for (int r = 0; r < size_; ++r) {
        if (open[r] == 0) continue;
        SplitterWindow& window = windows_[r];
        if (below[r] < wanted[r]) {
          window.begin = window.below + int(window.is_drawn);
          wanted[r] -= below[r] + 1;
          open[r] -= below[r] + 1;
        } else {
          window.end = window.below;
          open[r] = below[r];
        }
      }
    }
    auto result = of_windows([](auto const& w) { return w.begin; });
    std::adjacent_difference(result.begin(), result.end(), result.begin());
    return result;
  }

 private:
  template <class F>
  std::vector<int64_t> of_windows(F const& f) const {
    std::vector<int64_t> values(size_);
    std::transform(windows_, windows_ + size_, values.begin(), f);
    return values;
  }

  std::vector<int64_t> sum_over_ranks(std::vector<int64_t> values) const {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), size_, MPI_INT64_T, MPI_SUM, comm_.get()),
              "MPI_Allreduce");
    return values;
  }

  template <class Body>
  void run(char const* label, Body const& body) const {
    for_each_index(label, exec_, size_, body);
    fence(exec_, "Upsweep::wait for a step of the search for splitters");
  }

  /// Ends the search for each splitter at an edge of its windows. Returns whether any is left.
  bool close_settled(std::vector<int64_t> const& wanted, std::vector<int64_t>& open) {
    for (int r = 0; r < size_; ++r) {
      if (open[r] == 0 || (wanted[r] > 0 && wanted[r] < open[r])) continue;
      windows_[r].begin = windows_[r].end = wanted[r] == 0 ? windows_[r].begin : windows_[r].end;
      open[r] = 0;
    }
    return std::ranges::any_of(open, [](int64_t keys) { return keys > 0; });
  }

  template <class Keys>
  void draw_pivots(std::mt19937_64& random, std::vector<int64_t> const& open, Keys const& keys) {
    auto const own = of_windows([](auto const& w) { return w.end - w.begin; });
    std::vector<int64_t> through(size_);
    check_mpi(MPI_Scan(own.data(), through.data(), size_, MPI_INT64_T, MPI_SUM, comm_.get()),
              "MPI_Scan");
    for (int r = 0; r < size_; ++r) {
      int64_t const drawn = open[r] > 0 ? int64_t(random() % open[r]) : -1;
      windows_[r].is_drawn = drawn >= through[r] - own[r] && drawn < through[r];
    }
    std::size_t const bytes = size_ * sizeof(Pivot<Key>);
    std::memset(static_cast<void*>(pivots_), 0, bytes);
    run("Upsweep::offer pivots", OfferPivot<Keys>{keys, windows_, pivots_, comm_.rank()});
    check_mpi(
        MPI_Allreduce(MPI_IN_PLACE, pivots_, int(bytes / 8), MPI_UINT64_T, MPI_BOR, comm_.get()),
        "MPI_Allreduce");
  }

  Exec exec_;
  Communicator const& comm_;
  int size_;
  Pivot<Key>* pivots_;
  SplitterWindow* windows_;
};

}  // namespace Upsweep::Impl
