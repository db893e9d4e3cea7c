// SPDX-License-Identifier: BSD-3-Clause
// Every case on many seeds.

#include <chrono>
#include <contract/trial.hpp>
#include <support/events.hpp>

namespace Testing {

inline int64_t setting(char const* variable, int64_t otherwise) {
  char const* const text = std::getenv(variable);
  return text != nullptr ? std::stoll(text) : otherwise;
}

TEST_P(EveryCall, MatchesTheOracle) {
  using Clock = std::chrono::steady_clock;
  auto const share = std::chrono::milliseconds(setting("UPSWEEP_TEST_SECONDS", 0) * 1000 /
                                               int64_t(all_cases().size()));
  auto const deadline = Clock::now() + share;
  int64_t const first = setting("UPSWEEP_TEST_SEED", 0);
  int64_t const rounds = setting("UPSWEEP_TEST_ROUNDS", 24);
  Site site(new_instance());
  int64_t seed = first;
  for (; !HasFailure() && (seed < first + rounds || Clock::now() < deadline); ++seed) {
    Trial trial(site, seed);
    SCOPED_TRACE(testing::Message() << "UPSWEEP_TEST_SEED=" << seed << ", " << trial.n << " items");
    GetParam().run(trial);
  }
  if (share.count() > 0) std::printf("%lld seeds\n", static_cast<long long>(seed - first));
}

}  // namespace Testing
