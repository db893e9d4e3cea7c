#include "timers.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <algorithm>
#include <cstdio>

namespace Md {

void Timers::time(std::string const& name, std::function<void()> const& work) {
  Kokkos::Profiling::ScopedRegion const region(name);
  Kokkos::Timer const timer;
  work();
  if (!is_on_) return;
  Exec().fence("end of a phase");
  auto phase = std::ranges::find(phases_, name, &Phase::name);
  if (phase == phases_.end()) phase = phases_.insert(phase, {name});
  phase->calls += 1;
  phase->seconds += timer.seconds();
}

void Timers::print(Process const& process) const {
  std::vector<Phase> slowest = phases_;
  double all = 0;
  for (Phase& phase : slowest) {
    MPI_Allreduce(MPI_IN_PLACE, &phase.seconds, 1, MPI_DOUBLE, MPI_MAX, process.comm);
    all += phase.seconds;
  }
  if (process.rank != 0) return;
  std::printf("\n%-18s %8s %10s %10s %7s\n", "Phase", "Calls", "Seconds", "ms a call", "Share");
  for (auto const& [name, calls, seconds] : slowest) {
    std::printf("%-18s %8lld %10.4f %10.3f %6.1f%%\n", name.c_str(), static_cast<long long>(calls),
                seconds, 1e3 * seconds / double(calls), 100 * seconds / all);
  }
}

}  // namespace Md
