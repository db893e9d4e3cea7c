// SPDX-License-Identifier: BSD-3-Clause
// Sums the momenta in each collision event and finds its leading particle, where some particles
// were not reconstructed. Entry i of an event is momentum[index[i]], or is missing if index[i] < 0.

#include <Upsweep.hpp>
#include <cstdio>
#include <vector>

using Exec = Kokkos::DefaultExecutionSpace;

template <class T>
Kokkos::View<T*> to_device(std::string const& name, std::vector<T> items) {
  Kokkos::View<T*> view(name, items.size());
  Kokkos::deep_copy(view, Kokkos::View<T*, Kokkos::HostSpace>(items.data(), items.size()));
  return view;
}

template <class T>
std::vector<T> to_host(Kokkos::View<T*> const& view) {
  std::vector<T> items(view.size());
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(items.data(), items.size()), view);
  return items;
}

bool run() {
  // [12, missing, 40], [], [missing, missing], [missing, 7.5, 31, 2]
  auto const offsets = to_device<int>("offsets", {0, 3, 3, 5, 9});
  auto const index = to_device<int>("index", {4, -1, 0, -1, -1, -1, 1, 3, 2});
  auto const momentum = to_device<float>("momentum", {40, 7.5, 2, 31, 12});
  int const events = offsets.extent_int(0) - 1;
  int const entries = index.extent_int(0);

  Upsweep::Workspace const ws{Exec()};
  Kokkos::View<int*> const event_of_entry("event of entry", entries);
  Upsweep::offsets_to_parents(ws, offsets, event_of_entry);

  // Drop what is missing.
  Kokkos::View<int*> const stored_at("stored at", entries);
  Kokkos::View<int*> const event("event", entries);
  Kokkos::View<int*> const position("position", entries);
  Kokkos::View<int*> const missing_before("missing before", entries);
  std::int64_t const found =
      Upsweep::compact_index(ws, index, event_of_entry, stored_at, event, position);
  Upsweep::count_missing_before(ws, index, missing_before);

  // The momenta are read through the index as they are reduced, and never copied.
  auto const present = Upsweep::generate(
      found, KOKKOS_LAMBDA(std::int64_t k) { return momentum(stored_at(k)); });
  auto const by_event =
      Upsweep::by_parents(Kokkos::subview(event, std::pair(0, int(found))), events);
  Kokkos::View<float*> const sum("sum", events);
  Kokkos::View<int*> const leading("leading", events);
  Upsweep::segmented_reduce(ws, present, sum, by_event);
  auto const place_in_event = KOKKOS_LAMBDA(std::int64_t e, std::int64_t k) {
    leading(e) = k < 0 ? -1 : int(k) + missing_before(k) - offsets(e);
  };
  Upsweep::segmented_reduce(ws, present, Upsweep::sink(place_in_event), by_event,
                            Upsweep::ArgMax{});

  auto const sums = to_host(sum);
  auto const leaders = to_host(leading);
  std::puts("event   sum  leading particle");
  for (int e = 0; e < events; ++e) std::printf("%5d %5.1f  %d\n", e, sums[e], leaders[e]);
  return sums == std::vector<float>{52, 0, 0, 40.5} && leaders == std::vector{2, -1, -1, 2};
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return run() ? 0 : 1;
}
