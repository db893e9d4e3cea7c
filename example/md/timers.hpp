#pragma once

#include <functional>
#include <string>
#include <vector>

#include "process.hpp"

namespace Md {

/// The time spent in each phase. All ranks must run the same phases.
class Timers {
 public:
  /// Runs `work` as a Kokkos Tools region, and waits for it.
  void time(std::string const& name, std::function<void()> const& work);

  /// Without the waits, the host runs ahead of the device, and nothing is timed.
  void turn_off() { is_on_ = false; }

  /// Rank 0 prints the slowest rank's time for each.
  void print(Process const& process) const;

 private:
  struct Phase {
    std::string name;
    int64_t calls = 0;
    double seconds = 0;
  };

  std::vector<Phase> phases_;
  bool is_on_ = true;
};

}  // namespace Md
