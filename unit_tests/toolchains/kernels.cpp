// SPDX-License-Identifier: BSD-3-Clause
// Instantiates each GPU kernel and each use of the vendor's library once, so that trying a
// toolchain takes little time. It is compiled and linked for the device, and never run.

#include <Upsweep.hpp>
#include <cstdint>

namespace Probe {

using Ints = Kokkos::View<int*>;
using Doubles = Kokkos::View<double*>;
using Workspace = Upsweep::Workspace<Kokkos::DefaultExecutionSpace>;

/// A function that is not inlined and needs many registers. With relocatable device code, a kernel
/// that calls it fails to build if its launch bounds leave too few.
struct Costly {
  static constexpr int count = 48;
  double const* terms;

  __attribute__((noinline)) KOKKOS_FUNCTION double operator()(std::int64_t i) const {
    double held[count];
    for (int k = 0; k < count; ++k) held[k] = terms[i + k];
    for (std::int64_t round = 0; round < i; ++round) {
      for (int k = 0; k < count; ++k) held[k] *= held[(k + 1) % count];
    }
    return held[0];
  }
};

void scans(Workspace const& ws, Ints const& ints, Doubles const& reals,
           Kokkos::View<int**> const& table) {
  auto const costly = Upsweep::generate(reals.size(), Costly{reals.data()});
  Upsweep::inclusive_scan(ws, ints, ints);
  Upsweep::inclusive_scan(ws, ints, ints, Upsweep::native);
  Upsweep::reduce(ws, ints, Upsweep::native);
  Upsweep::reduce(ws, ints, Upsweep::native, Upsweep::portable);
  Upsweep::reduce(ws, ints, Upsweep::total(Kokkos::subview(ints, 0)));
  Upsweep::inclusive_scan(ws, costly, reals, Upsweep::reproducible);
  Upsweep::segmented_reduce(ws, costly, reals, Upsweep::by_keys(ints));
  Upsweep::inclusive_scan(ws, reals, reals, Upsweep::by_offsets(ints));
  Upsweep::segmented_reduce(ws, reals, reals, Upsweep::by_offsets(ints));
  Upsweep::inclusive_scan(ws, table, table, Upsweep::along(0));
}

void selections(Workspace const& ws, Ints const& in, Ints const& out) {
  Upsweep::select(
      ws, in, out, KOKKOS_LAMBDA(int item) { return item > 0; });
  Upsweep::unique(ws, in, out, Upsweep::native);
  Upsweep::expand(
      ws, in, KOKKOS_LAMBDA(std::int64_t i, std::int64_t, std::int64_t position) {
        out(position) = int(i);
      });
  Upsweep::adjacent_difference(ws, in, out);
}

void sorts(Workspace const& ws, Ints const& a, Ints const& b, Ints const& out,
           Doubles const& reals) {
  Costly const costly{reals.data()};
  auto const row_of = KOKKOS_LAMBDA(std::int64_t i) { return int(costly(i)); };
  Upsweep::sort(ws, a);
  Upsweep::sort_by_key(ws, a, b, Upsweep::descending);
  Upsweep::sort(ws, a, Upsweep::compare(KOKKOS_LAMBDA(int x, int y) { return x < y; }));
  Upsweep::top_k(ws, a, 10, out);
  Upsweep::merge(ws, a, b, out);
  Upsweep::group_by_key(ws, Upsweep::generate(a.size(), row_of), 1000);
  Upsweep::histogram(ws, Upsweep::generate(a.size(), row_of), 1000, out, Upsweep::deferred);
}

void map(Workspace const& ws, Upsweep::SparseMap<int, int>& entries, Ints const& keys) {
  entries.insert(ws, keys, keys);
}

void pairs(Workspace const& ws, Kokkos::View<double* [3]> const& x, Upsweep::OneToMany<int>& rows) {
  Upsweep::find_pairs(ws, x, Upsweep::Box<3>{}, 1, rows, Upsweep::half, Upsweep::owned(1));
}

/// A GPU compiler also has to parse the host's vector code.
void host_scan(Kokkos::View<float*, Kokkos::HostSpace> const& items,
               Kokkos::View<int*, Kokkos::HostSpace> const& offsets) {
  Upsweep::inclusive_scan(Kokkos::DefaultHostExecutionSpace(), items, items, Upsweep::Min{},
                          Upsweep::by_offsets(offsets));
}

void host_pairs(Kokkos::View<float* [2], Kokkos::HostSpace> const& x,
                Upsweep::OneToMany<int, Kokkos::HostSpace>& rows) {
  Upsweep::find_pairs(Kokkos::DefaultHostExecutionSpace(), x, Upsweep::Box<2>{}, 1, rows,
                      Upsweep::half, Upsweep::owned(1));
}

void team_scan(Ints const& items) {
  using Policy = Kokkos::TeamPolicy<>;
  Kokkos::parallel_for(
      Policy(1, Kokkos::AUTO), KOKKOS_LAMBDA(Policy::member_type const& team) {
        Upsweep::inclusive_scan(team, items, items);
        Upsweep::sort(team, items);
        Upsweep::sort(Upsweep::lanes(team), items, Upsweep::portable);
        items(0) = int(Upsweep::lower_bound(items, 0));
      });
}

}  // namespace Probe
