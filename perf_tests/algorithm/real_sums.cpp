// SPDX-License-Identifier: BSD-3-Clause
// Floating-point sums in each kind of scan. They do extra work so that they never step down, which
// the scan of integers of the same size does not.

#include <Upsweep_Segmented.hpp>
#include <support/data.hpp>

namespace Bench {

template <class T>
using Matrix = Kokkos::View<T**, Kokkos::LayoutRight, Exec::memory_space>;

template <class T, class Whole>
bool agree(Vector<T> const& reals, Vector<Whole> const& integers) {
  return all_of(
      reals.size(), KOKKOS_LAMBDA(int64_t i) { return reals(i) == T(integers(i)); });
}

/// Races `scan(ws, in, out)` on reals and on integers, and compares the two results.
template <class T, class Scan>
void race_integers(Race& race, int64_t n, Scan const& scan) {
  using Whole = std::conditional_t<sizeof(T) == 4, int, int64_t>;
  auto const in = small_items<T>(n);
  auto const whole_in = small_items<Whole>(n);
  Vector<T> const out("out", n);
  Vector<Whole> const whole_out("out", n);
  Upsweep::Workspace const ws{Exec()};
  scan(ws, whole_in, whole_out);
  race.enter("Upsweep", [&] { scan(ws, in, out); });
  race.enter_unverified("integers", [&] { scan(ws, whole_in, whole_out); });
  race.enter_copy(2 * n * sizeof(T));
  race.run([&] { return spoil(agree(out, whole_out), out); });
}

template <class T, class... Options>
void add_whole(std::string const& name, int64_t n, Options... options) {
  add_case(name + ' ' + power_name(n), [=](Race& race) {
    race_integers<T>(race, n, [&](auto const& ws, auto const& in, auto const& out) {
      Upsweep::exclusive_scan(ws, in, out, options...);
    });
  });
}

template <bool ByKeys>
void add_segments(int64_t n, int length) {
  add_case(std::string(ByKeys ? "float by keys" : "float by offsets") + ", length " +
               std::to_string(length),
           [=](Race& race) {
             auto const segments = segments_between(n, length / 2, length + length / 2);
             race_integers<float>(race, n, [&](auto const& ws, auto const& in, auto const& out) {
               if constexpr (ByKeys) {
                 Upsweep::exclusive_scan(ws, in, out, Upsweep::by_keys(segments.keys));
               } else {
                 Upsweep::exclusive_scan(ws, in, out, Upsweep::by_offsets(segments.offsets));
               }
             });
           });
}

void add_columns(int64_t n, int64_t columns) {
  add_case("float along 0, " + std::to_string(columns) + " columns", [=](Race& race) {
    race_integers<float>(race, n, [&]<class View>(auto const& ws, View const& in, View const& out) {
      using Shaped = Matrix<typename View::value_type>;
      Upsweep::exclusive_scan(ws, Shaped(in.data(), n / columns, columns),
                              Shaped(out.data(), n / columns, columns), Upsweep::along(0));
    });
  });
}

void add_cases() {
  int64_t const largest = on_gpu ? 1 << 28 : 1 << 26;
  for (int64_t n : {int64_t(1) << 12, int64_t(1) << 15, int64_t(1) << 18, largest / 16, largest}) {
    add_whole<float>("float", n);
    add_whole<double>("double", n);
  }
  add_whole<float>("float, portable", largest / 4, Upsweep::portable);
  for (int length : {37, 100000}) {
    add_segments<false>(largest, length);
    add_segments<true>(largest, length);
  }
  for (int64_t columns : {4, 8192}) add_columns(largest, columns);
}

}  // namespace Bench
