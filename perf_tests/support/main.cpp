#include <support/race.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Bench::add_cases();
  return Bench::run_cases(argc, argv);
}
