// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How host kernels share work among threads. The counters here only hand out indices. What a thread
// writes is read after the launch has returned, and Kokkos's join orders that on any processor.

#include <atomic>
#include <upsweep/backend/host/tuning.hpp>
#include <upsweep/backend/portable/for_each.hpp>

namespace Upsweep::Impl {

struct HostBackend {};

/// Host spaces whose kernels are done when they return, so the caller may do small jobs itself.
template <class Exec>
concept HostThreads = OneOf<Exec
#ifdef KOKKOS_ENABLE_SERIAL
                            ,
                            Kokkos::Serial
#endif
#ifdef KOKKOS_ENABLE_OPENMP
                            ,
                            Kokkos::OpenMP
#endif
#ifdef KOKKOS_ENABLE_THREADS
                            ,
                            Kokkos::Threads
#endif
                            >;

/// How many threads should share this many tiles.
template <class Exec>
int workers_for(Exec const& exec, int64_t tiles) {
  if (tiles < HostTuning::min_parallel_tiles || runs_on_caller<Exec>()) return 1;
  return int(Kokkos::min<int64_t>(exec.concurrency(), tiles));
}

/// Writes a total that the host knows. Earlier kernels have finished, so this needs no launch.
template <HostThreads Exec, class Target, class T>
void deliver(Exec const&, Target const& target, T const& value) {
  target(value);
}

/// A copy whose Views count no references, as Kokkos makes of a kernel's functor. Inner loops copy
/// the user's functors, and all threads would fight over those counts.
template <class Job>
Job uncounted(Job const& job) {
  if constexpr (std::is_trivially_copyable_v<Job>) {
    return job;
  } else {
    return Kokkos::Impl::construct_with_shared_allocation_tracking_disabled<Job>(job);
  }
}

// With the type erased, Kokkos's dispatch is compiled once, not once for each kernel.
struct ErasedWork {
  void const* work;
  void (*run)(void const*);

  void operator()(int64_t) const { run(work); }
};

/// Runs `work()` once for each of `workers`, which must share the work out among themselves: they
/// need not run at the same time. A single worker is the calling thread.
template <class Exec, class Work>
// NOLINTNEXTLINE(misc-no-recursion): a sort recurses through it
void run_workers(char const* label, Exec const& exec, int workers, Work const& work) {
  if (workers == 1) return work();
  for_each_index(label, exec, workers,
                 ErasedWork{&work, [](void const* p) { (*static_cast<Work const*>(p))(); }});
}

/// Runs `work(part)` for each of `parts`, which may each get a thread.
template <class Exec, class Work>
void run_parts(char const* label, Exec const& exec, int parts, Work const& work) {
  std::atomic<int> next = 0;
  run_workers(label, exec, parts, [&] { work(next++); });
}

/// Runs `task(t)` for each `t` below `tasks`. A task should be about a tile's work.
template <class Exec, class Task>
void run_tasks(char const* label, Exec const& exec, int64_t tasks, Task const& task) {
  std::atomic<int64_t> next = 0;
  run_workers(label, exec, workers_for(exec, tasks), [&] {
    for (int64_t t = next++; t < tasks; t = next++) task(t);
  });
}

/// Runs `work(begin, end)` on ranges of `grain` that cover all below `n`.
template <class Exec, class Work>
void run_ranges(char const* label, Exec const& exec, int64_t n, int64_t grain, Work const& work) {
  run_tasks(label, exec, ceil_div(n, grain),
            [&](int64_t t) { work(t * grain, Kokkos::min((t + 1) * grain, n)); });
}

}  // namespace Upsweep::Impl
