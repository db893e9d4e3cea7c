// SPDX-License-Identifier: BSD-3-Clause
// A sort's search for splitters, alone. It reads few of its keys, so they need not be stored, and
// each rank can have as many as in a real run.

#include <mpi/simulated/simulation.hpp>

namespace Simulated {
namespace {

/// One rank's sorted keys: a random one in each range of 2^32.
struct SpreadKeys {
  using value_type = int64_t;
  int64_t rank;

  int64_t operator()(int64_t i) const { return i << 32 | scramble(rank << 32 | i); }
};

/// What the ranks have on either side of one splitter.
struct Sides {
  int64_t keys_before = 0;
  int64_t keys_wanted = 0;
  int64_t last_before = INT64_MIN;
  int64_t first_after = INT64_MAX;
};

}  // namespace

void run_splitters(Ranks const& ranks) {
  // Equal counts would put every splitter at the edge of a range.
  int64_t const n = 10'000'000 + ranks.rank() % 3;
  SpreadKeys const keys{ranks.rank()};
  Upsweep::Impl::Splitters<Exec, int64_t> splitters(ranks);
  std::vector<int64_t> counts;
  measure(
      "splitters of 10^7 keys", [&] { counts = splitters.counts(n, keys, std::less()); },
      [&] {
        static std::vector<Sides> all(ranks.size());
        int64_t cut = 0;
        for (int r = 0; r < ranks.size(); ++r) {
          cut += counts[r];
          all[r].keys_before += cut;
          if (r >= ranks.rank()) all[r].keys_wanted += n;
          if (cut > 0) all[r].last_before = std::max(all[r].last_before, keys(cut - 1));
          if (cut < n) all[r].first_after = std::min(all[r].first_after, keys(cut));
        }
        wait_for_all();
        Sides const& own = all[ranks.rank()];
        return own.keys_before == own.keys_wanted && own.last_before <= own.first_after;
      });
}

}  // namespace Simulated
