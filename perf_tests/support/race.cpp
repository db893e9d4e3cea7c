// SPDX-License-Identifier: BSD-3-Clause
#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <support/race.hpp>

namespace Bench {

void Race::enter(std::string name, std::function<void()> call, Target target) {
  entrants_.push_back({std::move(name), std::move(call), target});
}

void Race::enter_unverified(std::string name, std::function<void()> call, Target target) {
  entrants_.push_back({std::move(name), std::move(call), target, false});
}

void Race::enter_copy(int64_t bytes, Target target) {
  int64_t const n = bytes / 2 / int64_t(sizeof(int));
  Vector<int> const from("from", n);
  Vector<int> const to("to", n);
  Kokkos::deep_copy(from, 0x12345678);
  auto const add = [&](std::function<void()> copy) {
    enter_unverified("copy", std::move(copy), target);
  };
  add([=] { Kokkos::deep_copy(Exec(), to, from); });
  if constexpr (!on_gpu) {
    // Which copy is fastest depends on the processor and the size.
    using Host = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
    int const threads = Exec().concurrency();
    add([=] {
      Kokkos::parallel_for(Host(0, threads), [&](int64_t t) {
        int64_t const first = n * t / threads;
        std::memcpy(to.data() + first, from.data() + first,
                    (n * (t + 1) / threads - first) * sizeof(int));
      });
    });
  }
}

double Race::time(Entrant const& entrant) const {
  Exec const exec;
  prepare();
  exec.fence();
  largest(0);
  auto const start = std::chrono::steady_clock::now();
  entrant.call();
  exec.fence();
  return largest(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

void Race::run(std::function<bool()> const& verify) {
  double ours = 0;
  for (Entrant& entrant : entrants_) {
    double const first = time(entrant);
    if (entrant.verified && largest(verify() ? 0 : 1) > 0) {
      std::fprintf(stderr, "wrong result from %s\n", entrant.name.c_str());
      return state_.SkipWithError("wrong result");
    }
    // Short calls run several times in a turn, so that most find the caches as they left them.
    bool const hopeless = ours > 0 && first > 5 && first > 100 * ours;
    double const seconds = hopeless ? first : time(entrant);
    entrant.repeats = std::clamp(int(3e-3 / seconds), 1, 100);
    if (ours == 0) ours = seconds;
    // A peer that is this far behind is timed once.
    if (seconds > 0.02 && seconds > 20 * ours) {
      entrant.repeats = 0;
      entrant.seconds.push_back(seconds);
    }
  }
  for ([[maybe_unused]] auto round : state_) {
    for (Entrant& entrant : entrants_) {
      for (int k = 0; k < entrant.repeats; ++k) entrant.seconds.push_back(time(entrant));
    }
    state_.SetIterationTime(entrants_[0].seconds.back());
  }
  for (Entrant& entrant : entrants_) {
    std::sort(entrant.seconds.begin(), entrant.seconds.end());
    double const median = 1e6 * entrant.seconds[entrant.seconds.size() / 2];
    double& best = state_.counters.try_emplace("us:" + entrant.name, median).first->second;
    best = std::min(best, median);
    auto const [ratio, is_choice, slack] = entrant.target;
    if (ratio == 0 || !has_targets) continue;
    state_.counters["target:" + entrant.name] =
        slack > 0 ? std::max(ratio, 1 + slack / best) : ratio;
    if (is_choice) state_.counters["either:" + entrant.name] = 1;
  }
}

void add_case(std::string const& name, std::function<void(Race&)> const& body) {
  // Every rank must run the same number of rounds.
  constexpr int rounds = 11;
  auto const run = [body](benchmark::State& state) {
    Race race(state);
    body(race);
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
  benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(rounds)->UseManualTime();
}

void add_small_sizes(std::string const& name, std::function<void(Race&)> const& body) {
  for (int64_t const size : {1 << 15, 1 << 18, 1 << 22}) {
    add_case(name + ", " + power_name(size), [=](Race& race) {
      race.size = size;
      race.has_targets = false;
      body(race);
    });
  }
}

void add_sizes(std::string const& name, int64_t large, std::function<void(Race&)> const& body) {
  add_case(name, [=](Race& race) {
    race.size = large;
    body(race);
  });
  add_small_sizes(name, body);
}

void add_sweep(std::string const& name, std::function<void(Race&, int64_t)> const& body) {
  for (int64_t n = on_gpu ? 1 << 10 : 1 << 6; n <= (on_gpu ? 1 << 30 : 1 << 28); n *= 2) {
    add_case("sweep: " + name + ' ' + power_name(n), [=](Race& race) { body(race, n); });
  }
}

std::string power_name(int64_t n) {
  return "2^" + std::to_string(std::countr_zero(std::uint64_t(n)));
}

}  // namespace Bench
