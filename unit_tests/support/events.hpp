// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <support/views.hpp>

namespace Testing {

/// What Kokkos Tools hears while a call runs.
struct Events {
  std::vector<std::string> regions, kernels, fences, allocations;
  std::vector<std::uint32_t> instances;  // of the kernels and fences
  int open_regions = 0;
  int live_allocations = 0;
  std::uint64_t allocated_bytes = 0;
};

inline Events* heard = nullptr;

template <class Call>
Events events_of(Call const& call) {
  namespace Tools = Kokkos::Tools::Experimental;
  Events events;
  heard = &events;
  Tools::set_push_region_callback([](char const* name) {
    heard->regions.emplace_back(name);
    ++heard->open_regions;
  });
  Tools::set_pop_region_callback([] { --heard->open_regions; });
  auto const hear_kernel = [](char const* name, std::uint32_t id, std::uint64_t*) {
    heard->kernels.emplace_back(name);
    heard->instances.push_back(id);
  };
  Tools::set_begin_parallel_for_callback(hear_kernel);
  Tools::set_begin_parallel_reduce_callback(hear_kernel);
  Tools::set_begin_parallel_scan_callback(hear_kernel);
  Tools::set_begin_fence_callback([](char const* name, std::uint32_t id, std::uint64_t*) {
    if (std::string_view(name).starts_with("Kokkos::Tools")) return;  // caused by listening
    heard->fences.emplace_back(name);
    heard->instances.push_back(id);
  });
  Tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, char const* name, void const*, std::uint64_t bytes) {
        if (bytes == 0) return;  // Kokkos reports one at each launch of teams on CUDA
        heard->allocations.emplace_back(name);
        heard->allocated_bytes += bytes;
        ++heard->live_allocations;
      });
  Tools::set_deallocate_data_callback([](Kokkos::Tools::SpaceHandle, char const*, void const*,
                                         std::uint64_t) { --heard->live_allocations; });
  call();
  Tools::set_callbacks({});
  heard = nullptr;
  return events;
}

inline void expect_only_on(Events const& events, Exec const& exec) {
  std::uint32_t const own = Kokkos::Tools::Experimental::device_id(exec);
#ifdef KOKKOS_ENABLE_SYCL
  // Kokkos 4.7 forgets the device's number when any instance is destroyed.
  auto const instance = Kokkos::Tools::Experimental::identifier_from_devid;
  for (auto id : events.instances) EXPECT_EQ(instance(id).instance_id, instance(own).instance_id);
#else
  for (auto id : events.instances) EXPECT_EQ(id, own);
#endif
}

/// Everything is labelled, and on `exec`; nothing is left open.
inline void expect_tidy(Events const& events, Exec const& exec) {
  for (auto const* names :
       {&events.regions, &events.kernels, &events.fences, &events.allocations}) {
    for (auto const& name : *names) EXPECT_TRUE(name.starts_with("Upsweep::")) << name;
  }
  expect_only_on(events, exec);
  EXPECT_EQ(events.regions.size(), 1U);
  EXPECT_EQ(events.open_regions, 0);
  EXPECT_EQ(events.live_allocations, 0);
}

struct IdleTeam {
  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<Exec>::member_type const&) const {}
};

struct LargeKernel {
  char bytes[4096];
  KOKKOS_FUNCTION void operator()(int) const {}
};

inline Exec new_instance() {
  Exec exec = Kokkos::Experimental::partition_space(Exec(), std::vector<int>{1})[0];
  // On the host, Kokkos grows an instance's team scratch on demand, under a label of its own.
  if constexpr (Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible) {
    Kokkos::parallel_for(
        Kokkos::TeamPolicy<Exec>(exec, 1, 1).set_scratch_size(1, Kokkos::PerTeam(1 << 17)),
        IdleTeam{});
  }
#ifdef KOKKOS_ENABLE_SYCL
  // Likewise the four buffers through which it passes large functors in turn.
  for (int k = 0; k < 4; ++k)
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(exec, 0, 1), LargeKernel{});
#endif
  return exec;
}

}  // namespace Testing
