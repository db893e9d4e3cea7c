// SPDX-License-Identifier: BSD-3-Clause
// Prints each race as rows of a Markdown table.

#include <cstdio>
#include <support/race.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/version.cuh>
#endif

namespace Bench {
namespace {

class Table : public benchmark::BenchmarkReporter {
 public:
  explicit Table(bool quiet) : quiet_(quiet) {}

  bool ReportContext(Context const&) override {
    if (quiet_) return true;
    std::printf("%s, concurrency %d. Ratio: Upsweep's time over the peer's.\n\n", Exec::name(),
                Exec().concurrency());
    std::printf(
        "| Case | Upsweep, us | Peer | Peer, us | Ratio | Target |\n|---|--:|---|--:|--:|---|\n");
    return true;
  }

  void ReportRuns(std::vector<Run> const& runs) override {
    for (Run const& run : runs) {
      char const* const name = run.run_name.function_name.c_str();
      if (run.counters.empty()) {
        failed = true;
        std::printf("| %s | WRONG RESULT |\n", name);
      } else if (!quiet_) {
        print(name, run.counters);
      }
    }
    std::fflush(stdout);
  }

  bool failed = false;

 private:
  static void print(char const* name, benchmark::UserCounters const& counters) {
    double const ours = counters.at("us:Upsweep");
    bool excused = false;
    for (auto const& [key, ratio] : counters) {
      if (!key.starts_with("target:") || !counters.contains("either:" + key.substr(7))) continue;
      excused = excused || ours / counters.at("us:" + key.substr(7)) <= ratio;
    }
    for (auto const& [key, theirs] : counters) {
      if (!key.starts_with("us:") || key == "us:Upsweep") continue;
      std::string const peer = key.substr(3);
      std::printf("| %s | %.2f | %s | %.2f | %.3f |", name, ours, peer.c_str(), theirs.value,
                  ours / theirs);
      if (auto const target = counters.find("target:" + peer); target != counters.end()) {
        std::printf(" %.3g %s", target->second.value,
                    ours / theirs <= target->second                  ? "met"
                    : excused && counters.contains("either:" + peer) ? "(the other is met)"
                                                                     : "MISSED");
      }
      std::printf(" |\n");
    }
  }

  bool quiet_;
};

}  // namespace

int run_cases(int argc, char** argv, bool quiet) {
  // Over MPI, only one rank may write the file of results.
  std::vector<char*> arguments(argv, argv + argc);
  std::string no_file = "--benchmark_out=";
  if (quiet) arguments.push_back(no_file.data());
  auto count = int(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;
#ifdef KOKKOS_ENABLE_CUDA
  benchmark::AddCustomContext("CUB", std::to_string(CUB_VERSION));
#endif
  benchmark::AddCustomContext("Kokkos", std::to_string(KOKKOS_VERSION));
  Table table(quiet);
  benchmark::RunSpecifiedBenchmarks(&table);
  return table.failed ? 1 : 0;
}

}  // namespace Bench
