#include <support/race.hpp>

namespace Bench {
void add_scan_cases();
}  // namespace Bench

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Bench::add_scan_cases();
  return Bench::run_cases(argc, argv);
}
