// SPDX-License-Identifier: BSD-3-Clause
// Scans, reductions, and the faults that all calls report in the same way.

#include <mpi/simulated/simulation.hpp>
#include <numeric>

namespace Simulated {
namespace {

/// `x -> a x + b`, with `a` in the high half. Composition does not commute, so it shows the order.
struct Compose {
  KOKKOS_FUNCTION std::uint64_t operator()(std::uint64_t f, std::uint64_t g) const {
    return (f >> 32) * (g >> 32) << 32 | std::uint32_t((g >> 32) * f + g);
  }
};

void run_sums(Ranks const& ranks, Share const& share) {
  static auto const items = tabulate(share.all, [](int64_t i) { return int64_t(scramble(i) % 9); });
  static auto const offsets = [] {
    std::vector<int64_t> sums(items.size() + 1);
    std::partial_sum(items.begin(), items.end(), sums.begin() + 1);
    return sums;
  }();
  auto const in = share.of(items);
  Vector<int64_t> const out("out", share.n + 1);
  int64_t sum = 0;
  auto const is_scanned = [&] {
    bool const is_right = share.is(out, offsets) && sum == offsets.back();
    std::fill_n(out.data(), out.size(), sum = -1);
    return is_right;
  };
  measure(
      "exclusive_scan", [&] { Upsweep::exclusive_scan(ranks, in, out, Upsweep::total(sum)); },
      is_scanned);
  measure(
      "nonblocking scan",
      [&] {
        Upsweep::exclusive_scan(ranks, in, out, Upsweep::total(sum), Upsweep::nonblocking).wait();
      },
      is_scanned);
  measure(
      "reduce", [&] { sum = Upsweep::reduce(ranks, in); }, [&] { return sum == offsets.back(); });
  measure(
      "counts_to_offsets", [&] { Upsweep::counts_to_offsets(ranks, in, out); },
      [&] { return holds(out, offsets, share.first, share.n + 1); });

  static auto const reals = tabulate(share.all, [](int64_t i) { return 1.0 / (1 + scramble(i)); });
  static double const on_one_device =
      Upsweep::reduce(Exec(), Upsweep::generate(share.all, [](int64_t i) { return reals[i]; }),
                      Upsweep::reproducible);
  double real_sum = 0;
  measure(
      "reproducible reduce",
      [&] { real_sum = Upsweep::reduce(ranks, share.of(reals), Upsweep::reproducible); },
      [&] { return real_sum == on_one_device; });
}

void run_compositions(Ranks const& ranks, Share const& share) {
  static auto const maps = tabulate(
      share.all, [](int64_t i) { return std::uint64_t(scramble(i) | 1) << 32 | scramble(-i); });
  static auto const prefixes = [] {
    auto result = maps;
    std::partial_sum(maps.begin(), maps.end(), result.begin(), Compose{});
    return result;
  }();
  auto const items = share.of(maps);
  measure(
      "inclusive_scan",
      [&] { Upsweep::inclusive_scan(ranks, items, items, Upsweep::op(Compose{})); },
      [&] { return share.is(items, prefixes); });
}

void run_columns(Ranks const& ranks) {
  int const columns = 1000;
  Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace> const row("row", 1, columns);
  std::iota(row.data(), row.data() + columns, 0.0);
  measure(
      "along(0) of 1000 lines",
      [&] { Upsweep::inclusive_scan(ranks, row, row, Upsweep::along(0)); },
      [&] {
        auto const sums =
            tabulate(columns, [&](int64_t c) { return double(c) * (ranks.rank() + 1); });
        return std::equal(sums.begin(), sums.end(), row.data());
      });
}

void run_faults(Ranks const& ranks) {
  int const culprit = ranks.size() / 2;
  Vector<int64_t> const in("in", 4);
  Vector<int64_t> const out("out", ranks.rank() == culprit ? 3 : 4);
  std::string message;
  auto const expect_fault = [&](char const* name, std::function<void()> const& call) {
    measure(
        name,
        [&] {
          try {
            call();
          } catch (Upsweep::Error const& error) {
            message = error.what();
          }
        },
        [&] {
          return std::exchange(message, {}).ends_with("(on rank " + std::to_string(culprit) + ")");
        });
  };
  expect_fault("one rank's fault", [&] { Upsweep::exclusive_scan(ranks, in, out); });
  expect_fault("a deferred fault and check", [&] {
    Upsweep::exclusive_scan(ranks, in, out, Upsweep::deferred);
    ranks.check();
  });
}

}  // namespace

void run_scans(Ranks const& ranks) {
  Share const share(ranks);
  run_sums(ranks, share);
  run_compositions(ranks, share);
  run_columns(ranks);
  run_faults(ranks);
}

}  // namespace Simulated
