#pragma once

// Where to cut each rank's sorted keys, so that every rank ends with as many as it has. Equal keys
// go by rank and then by index, so the cuts are exact and the sort is stable.
//
// All cuts are sought at once. For each, a rank keeps a window of keys that may still be on either
// side. A round takes as pivot the median of one window, drawn by size, which removes a fixed part
// of all windows on average.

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

/// One rank's state of the search for one cut.
struct CutWindow {
  int64_t begin, end;
  int64_t below;  // how many of the rank's keys go before the pivot
  bool is_drawn;
};

template <class Keys>
struct OfferPivot {
  using Key = ValueOf<Keys>;
  Keys keys;
  CutWindow const* windows;
  Pivot<Key>* pivots;
  int rank;

  KOKKOS_FUNCTION void operator()(int64_t cut) const {
    if (!windows[cut].is_drawn) return;
    pivots[cut].index = (windows[cut].begin + windows[cut].end) / 2;
    pivots[cut].key = keys(pivots[cut].index);
    pivots[cut].owner = rank;
  }
};

template <class Keys, class Order>
struct LocatePivot {
  using Key = ValueOf<Keys>;
  Keys keys;
  Order order;
  CutWindow* windows;
  Pivot<Key> const* pivots;
  int rank;

  KOKKOS_FUNCTION void operator()(int64_t cut) const {
    Pivot<Key> const& pivot = pivots[cut];
    CutWindow& window = windows[cut];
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
    auto& mailbox = *Access::state(ranks);
    int64_t const pivot_bytes = size_ * int64_t(sizeof(Pivot<Key>));
    std::byte* const memory = mailbox.notes(pivot_bytes + size_ * int64_t(sizeof(CutWindow)));
    pivots_ = reinterpret_cast<Pivot<Key>*>(memory);
    windows_ = reinterpret_cast<CutWindow*>(memory + pivot_bytes);
  }

  /// How many of this rank's `n` sorted keys go to each rank. Collective.
  template <class Keys, class Order>
  std::vector<int64_t> counts(int64_t n, Keys const& keys, Order const& order) {
    // Cut `r` is where rank `r` ends. Of the keys in its windows, `wanted[r]` go before it.
    std::vector<int64_t> wanted(size_);
    wanted[comm_.rank()] = n;
    wanted = sum_over_ranks(wanted);
    std::inclusive_scan(wanted.begin(), wanted.end(), wanted.begin());
    std::vector<int64_t> open(size_, wanted.back());
    std::fill_n(windows_, size_, CutWindow{0, n, 0, false});

    std::mt19937_64 dice;  // the same on all ranks
    while (close_settled(wanted, open)) {
      draw_pivots(dice, open, keys);
      run("Upsweep::locate pivots",
          LocatePivot<Keys, Order>{keys, order, windows_, pivots_, comm_.rank()});
      auto const below =
          sum_over_ranks(of_windows([](auto const& w) { return w.below - w.begin; }));
      for (int r = 0; r < size_; ++r) {
        if (open[r] == 0) continue;
        CutWindow& window = windows_[r];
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

  /// Ends the search for each cut that lies at an edge of its windows. Returns whether any is left.
  bool close_settled(std::vector<int64_t> const& wanted, std::vector<int64_t>& open) {
    for (int r = 0; r < size_; ++r) {
      if (open[r] == 0 || (wanted[r] > 0 && wanted[r] < open[r])) continue;
      windows_[r].begin = windows_[r].end = wanted[r] == 0 ? windows_[r].begin : windows_[r].end;
      open[r] = 0;
    }
    return std::ranges::any_of(open, [](int64_t keys) { return keys > 0; });
  }

  template <class Keys>
  void draw_pivots(std::mt19937_64& dice, std::vector<int64_t> const& open, Keys const& keys) {
    auto const own = of_windows([](auto const& w) { return w.end - w.begin; });
    std::vector<int64_t> through(size_);
    check_mpi(MPI_Scan(own.data(), through.data(), size_, MPI_INT64_T, MPI_SUM, comm_.get()),
              "MPI_Scan");
    for (int r = 0; r < size_; ++r) {
      int64_t const drawn = open[r] > 0 ? int64_t(dice() % open[r]) : -1;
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
  CutWindow* windows_;
};

}  // namespace Upsweep::Impl
