// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A case is a race: Upsweep and its peers take turns on the same data, so that a noisy machine
// disturbs all alike. Each call is timed with its fence, and each entrant's median is reported.

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <functional>
#include <string>
#include <vector>

namespace Bench {

using std::int64_t;
using Exec = Kokkos::DefaultExecutionSpace;
template <class T>
using Vector = Kokkos::View<T*, Exec::memory_space>;

inline constexpr bool on_gpu = !std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>;

inline constexpr int64_t rank_items[] = {32000, 256000, 4000000};

/// The largest ratio of Upsweep's time to a peer's that meets the target; 0 if there is none.
struct Target {
  double ratio = 0;
  /// A case must meet only one of its targets that have this.
  bool is_choice = false;
  /// Being so many microseconds behind meets it too.
  double slack = 0;
};
constexpr Target either(Target target) { return {target.ratio, true}; }
constexpr Target within(double ratio) { return {ratio}; }
constexpr Target faster_by(double factor) { return {1 / factor}; }
/// At every size, against CUB on a GPU and against the serial `std` algorithm on a CPU.
inline constexpr Target never_slower = on_gpu ? within(1.03) : Target{1.1, false, 0.2};

class Race {
 public:
  explicit Race(benchmark::State& state) : state_(state) {}

  /// The first entrant is Upsweep. Of entrants that share a name, the fastest counts.
  void enter(std::string name, std::function<void()> call, Target target = {});

  /// For a yardstick that does other work than the case.
  void enter_unverified(std::string name, std::function<void()> call, Target target = {});

  /// Enters a copy that moves `bytes` in all: half read, half written.
  void enter_copy(int64_t bytes, Target target = {});

  /// Calls `verify` after one call of each entrant, and then times them. `verify` also spoils the
  /// output, so that the next entrant has to write it.
  void run(std::function<bool()> const& verify);

  /// How many items a case from `add_sizes` has.
  int64_t size = 0;

  /// Targets are set for one size of a case, and do not hold for the others.
  bool has_targets = true;

  /// Runs before each call, and is not timed: for calls that use up their input.
  std::function<void()> prepare = [] {};

  /// Over MPI, the largest of all ranks' values, which is also a barrier.
  std::function<double(double)> largest = [](double x) { return x; };

 private:
  struct Entrant {
    std::string name;
    std::function<void()> call;
    Target target;
    bool verified = true;
    int repeats = 1;
    std::vector<double> seconds = {};
  };

  double time(Entrant const& entrant) const;

  benchmark::State& state_;
  std::vector<Entrant> entrants_;
};

void add_case(std::string const& name, std::function<void(Race&)> const& body);

/// Adds cases of 2^15, 2^18 and 2^22 items, which are about the sizes of an application's ranks.
void add_small_sizes(std::string const& name, std::function<void(Race&)> const& body);

/// The same, and the case that has targets, which is `large` and gets the plain name.
void add_sizes(std::string const& name, int64_t large, std::function<void(Race&)> const& body);

/// Adds a case for each power of two in the range where a call should be `never_slower`.
void add_sweep(std::string const& name, std::function<void(Race&, int64_t)> const& body);

/// Each program defines this.
void add_cases();

/// "2^k" for `n = 2^k`.
std::string power_name(int64_t n);

/// Runs the cases that the flags select, and prints the table of ratios unless `quiet`. Returns the
/// exit status: 1 if a result was wrong.
int run_cases(int argc, char** argv, bool quiet = false);

}  // namespace Bench
