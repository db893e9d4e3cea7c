// SPDX-License-Identifier: BSD-3-Clause
// The option `native`, and Kokkos's own path with `portable`, beside the default.

#include <Upsweep_Scan.hpp>
#include <Upsweep_Select.hpp>
#include <support/by_hand.hpp>

namespace Bench {

struct IsPositive {
  KOKKOS_FUNCTION bool operator()(int x) const { return x > 0; }
};

/// `call(ws, in, out, options...)` reads and writes so many `bytes` for each item.
template <class Call>
void add_native(std::string const& name, int64_t n, int bytes, Call const& call) {
  add_case(name + ' ' + power_name(n), [=](Race& race) {
    auto const in = small_items<int>(n);
    Vector<int> const out("out", n);
    Upsweep::Workspace const ws{Exec()};
    race.enter("Upsweep", [&] { call(ws, in, out); });
    race.enter("native", [&] { call(ws, in, out, Upsweep::native); });
    if (on_gpu) {
      race.enter("native, portable",
                 [&] { call(ws, in, out, Upsweep::native, Upsweep::portable); });
    }
    race.enter_copy(bytes * n);
    run_agreeing(race, out);
  });
}

void add_cases() {
  for (int64_t n : {1 << 15, 1 << 22, on_gpu ? 1 << 28 : 1 << 26}) {
    add_native("scan", n, 8, [](auto const& ws, auto const& in, auto const& out, auto... options) {
      Upsweep::exclusive_scan(ws, in, out, options...);
    });
    add_native("reduce", n, 4,
               [](auto const& ws, auto const& in, auto const& out, auto... options) {
                 Upsweep::reduce(ws, in, Upsweep::total(Kokkos::subview(out, 0)), options...);
               });
    add_native("select", n, 6,
               [](auto const& ws, auto const& in, auto const& out, auto... options) {
                 auto const last = int64_t(out.size()) - 1;
                 Upsweep::select(ws, in, Kokkos::subview(out, std::pair(int64_t(0), last)),
                                 IsPositive{}, Upsweep::total(Kokkos::subview(out, last)),
                                 Upsweep::what_fits, options...);
               });
  }
}

}  // namespace Bench
