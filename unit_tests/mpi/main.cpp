// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_MPI.hpp>
#include <optional>
#include <support/views.hpp>

#if defined(MPICH) && defined(__linux__)
#include <dlfcn.h>
#include <unistd.h>

// MPICH polls UCX without ever yielding. With more ranks than cores, each message would then take a
// time slice, and the tests many minutes.
extern "C" [[gnu::weak]] unsigned ucp_worker_progress(void* worker) {
  static auto const poll =
      reinterpret_cast<unsigned (*)(void*)>(dlsym(RTLD_NEXT, "ucp_worker_progress"));
  unsigned const events = poll(worker);
  if (events == 0) usleep(1);
  return events;
}
#endif

// Also tests a Ranks on either side of MPI's lifetime, which no test case can.
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  Kokkos::ScopeGuard const kokkos(argc, argv);
  std::optional<Upsweep::Ranks<Testing::Exec>> ranks;
  auto const build = [&] { ranks.emplace(Testing::Exec(), MPI_COMM_WORLD); };
  auto const too_early = Testing::throws(build, {"Upsweep::Ranks", "MPI_Init"});
  std::fputs(too_early.message(), stderr);

  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  build();
  int const status = RUN_ALL_TESTS();
  auto const ones = Testing::filled(1, 1);
  auto pending = Upsweep::inclusive_scan(*ranks, ones, ones, Upsweep::nonblocking);
  while (!pending.test()) {
  }
  MPI_Finalize();
  auto const wait_too_late = Testing::throws([&] { pending.wait(); }, {"after MPI_Finalize"});
  std::fputs(wait_too_late.message(), stderr);
  auto const too_late = Testing::throws([&] { Upsweep::reduce(*ranks, Testing::filled(1, 1)); },
                                        {"after MPI_Finalize"});
  std::fputs(too_late.message(), stderr);
  ranks.reset();
  return too_early && wait_too_late && too_late ? status : 1;
}
