// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Scan.hpp>
#include <Upsweep_Segmented.hpp>
#include <support/data.hpp>

namespace Bench {

/// Items with all bits random, whose magnitudes are spread evenly over the 30 binades from `least`.
template <class T>
Vector<T> spread_items(int64_t n, double least, bool both_signs) {
  return tabulate<T>(
      n, KOKKOS_LAMBDA(int64_t i) {
        double const fraction = (scramble(3 * i) + scramble(3 * i + 1) * 0x1p-32) * 0x1p-32;
        std::uint32_t const draw = scramble(3 * i + 2);
        double const magnitude = least * (1 + fraction) * (1 << draw % 30);
        return both_signs && draw >> 31 != 0 ? -magnitude : magnitude;
      });
}

template <class T>
bool are_within(T tolerance, Vector<T> const& a, Vector<T> const& b) {
  return all_of(
      a.size(), KOKKOS_LAMBDA(int64_t i) { return Kokkos::abs(a(i) - b(i)) <= tolerance; });
}

template <class T>
T largest_magnitude(Vector<T> const& v) {
  auto const magnitude = KOKKOS_LAMBDA(int64_t i) { return Kokkos::abs(v(i)); };
  return Upsweep::reduce(Exec(), Upsweep::generate(v.size(), magnitude), Upsweep::Max{});
}

/// Races `call(workspace, out, options...)` with and without `reproducible`. The portable
/// kernels, which have no fast path, give the `results`: the one must match them, and the other
/// come close.
template <class T, class Call>
void against_plain(Race& race, int64_t results, Target target, Call const& call) {
  Upsweep::Workspace const ws{Exec()};
  Vector<T> const out("out", results);
  Vector<T> const expected("expected", results);
  call(ws, expected, Upsweep::reproducible, Upsweep::portable);
  T const largest = largest_magnitude(expected);

  T tolerance = 0;
  race.enter("Upsweep", [&] {
    tolerance = 0;
    call(ws, out, Upsweep::reproducible);
  });
  race.enter(
      "plain call",
      [&] {
        tolerance = largest / 1000;
        call(ws, out);
      },
      target);
  race.run([&] { return spoil(are_within(tolerance, out, expected), out); });
}

template <class T>
void add_scan(std::string const& name, int64_t n, double least, bool both_signs, Target target) {
  add_case("reproducible scan " + name + ' ' + power_name(n), [=](Race& race) {
    auto const in = spread_items<T>(n, least, both_signs);
    against_plain<T>(race, n, target, [&](auto const& ws, auto const& out, auto... options) {
      Upsweep::exclusive_scan(ws, in, out, options...);
    });
  });
}

void reduce(Race& race, int64_t n) {
  auto const in = spread_items<double>(n, 1, false);
  against_plain<double>(race, 1, {}, [&](auto const& ws, auto const& out, auto... options) {
    Upsweep::reduce(ws, in, Upsweep::total(Kokkos::subview(out, 0)), options...);
  });
}

void scan_segments(Race& race, int64_t n, int64_t length) {
  auto const in = spread_items<double>(n, 1, true);
  auto const by = Upsweep::by_offsets(segments_between(n, length / 2, length * 3 / 2).offsets);
  against_plain<double>(race, n, {}, [&](auto const& ws, auto const& out, auto... options) {
    Upsweep::exclusive_scan(ws, in, out, by, options...);
  });
}

void add_cases() {
  int64_t const n = int64_t(1) << (on_gpu ? 28 : 26);
  Target const target = within(on_gpu ? 1.6 : 2.5);
  add_scan<double>("double", n, 1, true, target);
  add_scan<double>("double", n / 16, 1, true, target);
  add_scan<double>("double", 1 << 15, 1, true, {});
  // Sums that outgrow their window take the longest rounding.
  add_scan<double>("positive double", n, 0x1p-25, false, target);
  add_scan<float>("float", n, 1, true, {});
  add_case("reproducible reduce double " + power_name(n), [=](Race& race) { reduce(race, n); });
  add_scan<double>("double", 1 << 18, 1, true, {});
  add_small_sizes("reproducible reduce double", [](Race& race) { reduce(race, race.size); });
  for (int64_t length : {37, 100'000}) {
    add_case("reproducible scan by offsets, length " + std::to_string(length),
             [=](Race& race) { scan_segments(race, n / 4, length); });
  }
}

}  // namespace Bench
