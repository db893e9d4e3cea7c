// SPDX-License-Identifier: BSD-3-Clause
// The calls that look across the edge of a rank, and those that count their results.

#include <mpi/simulated/simulation.hpp>
#include <numeric>
#include <span>

namespace Simulated {
namespace {

/// Short runs, and in the middle one that spans a quarter of the ranks. Also their serial results.
struct SerialRuns {
  explicit SerialRuns(int64_t n) : tails(n, 1) {
    for (int64_t i = 0; i < n; ++i) {
      bool const is_head = i == 0 || (scramble(i) % 4 == 0 && (i < n / 4 || i > n / 2));
      if (is_head) {
        distinct.push_back(3 * i);
        lengths.push_back(0);
        sums.push_back(0);
      }
      keys.push_back(distinct.back());
      values.push_back(scramble(-i) % 5);
      heads.push_back(int64_t(is_head));
      if (i > 0) tails[i - 1] = heads[i];
      differences.push_back(keys[i] - (i > 0 ? keys[i - 1] : 0));
      ++lengths.back();
      scanned.push_back(sums.back() += values[i]);
    }
  }

  std::vector<int64_t> keys, values, heads, tails, differences, scanned;  // for each item
  std::vector<int64_t> distinct, lengths, sums;                           // for each run
};

struct IsOdd {
  KOKKOS_FUNCTION bool operator()(int64_t x) const { return x % 2 != 0; }
};

struct WriteParent {
  int64_t* parents;
  KOKKOS_FUNCTION void operator()(int64_t i, int64_t, int64_t position) const {
    parents[position] = i;
  }
};

void run_selections(Ranks const& ranks, Share const& share, SerialRuns const& serial) {
  auto const values = share.of(serial.values);
  std::vector<int64_t> odd, indices, parents;
  for (int64_t i = 0; i < share.n; ++i) {
    if (IsOdd{}(values(i))) odd.push_back(values(i));
    if (IsOdd{}(values(i))) indices.push_back(i);
    parents.insert(parents.end(), values(i), i);
  }
  auto const lower = std::span(serial.values).first(share.first);
  Vector<int64_t> const out("out", parents.size());
  int64_t count = 0;
  int64_t offset = 0;
  auto const placed = Upsweep::rank_offset(offset);
  auto const has_odd_value = [&](int64_t i) { return IsOdd{}(values(i)); };
  auto const wrote = [&](std::vector<int64_t> const& results, int64_t before) {
    return count == std::ssize(results) && holds(out, results, 0, count) &&
           std::exchange(offset, -1) == before;
  };
  measure(
      "select", [&] { count = Upsweep::select(ranks, values, out, IsOdd{}, placed); },
      [&] { return wrote(odd, std::ranges::count_if(lower, IsOdd{})); });
  measure(
      "select_indices",
      [&] { count = Upsweep::select_indices(ranks, share.n, out, has_odd_value, placed); },
      [&] { return wrote(indices, std::ranges::count_if(lower, IsOdd{})); });
  measure(
      "expand", [&] { count = Upsweep::expand(ranks, values, WriteParent{out.data()}, placed); },
      [&] { return wrote(parents, std::reduce(lower.begin(), lower.end())); });
}

}  // namespace

void run_runs(Ranks const& ranks) {
  Share const share(ranks);
  static SerialRuns const serial(share.all);
  auto const keys = share.of(serial.keys);
  auto const values = share.of(serial.values);
  auto const heads = share.of(serial.heads);
  Vector<int64_t> const out("out", share.n);
  Vector<int64_t> const more("more", share.n);
  auto const spoil = [&](bool is_right) {
    for (auto const& view : {out, more}) std::fill_n(view.data(), share.n, -1);
    return is_right;
  };

  auto const items_are = [&](std::vector<int64_t> const& items) {
    return [&] { return spoil(share.is(out, items)); };
  };
  measure(
      "flag_heads", [&] { Upsweep::flag_heads(ranks, keys, out); }, items_are(serial.heads));
  measure(
      "flag_tails", [&] { Upsweep::flag_tails(ranks, keys, out); }, items_are(serial.tails));
  measure(
      "adjacent_difference", [&] { Upsweep::adjacent_difference(ranks, keys, out); },
      items_are(serial.differences));
  measure(
      "scan by_keys", [&] { Upsweep::inclusive_scan(ranks, values, out, Upsweep::by_keys(keys)); },
      items_are(serial.scanned));
  measure(
      "scan by_flags",
      [&] { Upsweep::inclusive_scan(ranks, values, out, Upsweep::by_flags(heads)); },
      items_are(serial.scanned));

  int64_t const first_run = std::reduce(serial.heads.begin(), serial.heads.begin() + share.first);
  int64_t const own_runs = std::reduce(heads.data(), heads.data() + share.n);
  int64_t count = 0;
  auto const runs_are = [&](Vector<int64_t> const& view, std::vector<int64_t> const& runs) {
    return count == own_runs && holds(view, runs, first_run, count);
  };
  measure(
      "unique", [&] { count = Upsweep::unique(ranks, keys, out); },
      [&] { return spoil(runs_are(out, serial.distinct)); });
  measure(
      "segmented_reduce",
      [&] { count = Upsweep::segmented_reduce(ranks, values, out, Upsweep::by_keys(keys)); },
      [&] { return spoil(runs_are(out, serial.sums)); });
  measure(
      "run_length_encode", [&] { count = Upsweep::run_length_encode(ranks, keys, out, more); },
      [&] { return spoil(runs_are(out, serial.distinct) && runs_are(more, serial.lengths)); });
  measure(
      "reduce_by_key", [&] { count = Upsweep::reduce_by_key(ranks, keys, values, out, more); },
      [&] { return spoil(runs_are(out, serial.distinct) && runs_are(more, serial.sums)); });
  run_selections(ranks, share, serial);
}

}  // namespace Simulated
