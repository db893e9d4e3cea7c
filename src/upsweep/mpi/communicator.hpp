// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <mpi.h>

#include <numeric>
#include <upsweep/core/basics.hpp>
#include <upsweep/core/error.hpp>
#include <vector>

namespace Upsweep::Impl {

inline void check_mpi(int status, char const* what) {
  if (status == MPI_SUCCESS) return;
  char reason[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(status, reason, &length);
  fail("Ranks", what, " failed: ", reason);
}

inline bool mpi_is_running() {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

/// An exchange of several steps, each of which a rank has to take itself.
class Progress {
 public:
  virtual ~Progress() = default;

  /// Takes the steps that need no waiting. Returns whether none is left.
  virtual bool test() = 0;
};

/// A private duplicate of a communicator, so that Upsweep's messages never match the user's.
class Communicator {
 public:
  explicit Communicator(MPI_Comm comm) {
    if (!mpi_is_running()) fail("Ranks", "build it between MPI_Init and MPI_Finalize");
    if (comm == MPI_COMM_NULL) fail("Ranks", "the communicator is MPI_COMM_NULL");
    int inter = 0;
    check_mpi(MPI_Comm_test_inter(comm, &inter), "MPI_Comm_test_inter");
    if (inter != 0) fail("Ranks", "an inter-communicator has no rank order: merge it first");
    check_mpi(MPI_Comm_dup(comm, &comm_), "MPI_Comm_dup");
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }

  ~Communicator() {
    if (!kept_fault_.empty()) {
      Kokkos::abort(text(kept_fault_, " (its Ranks was destroyed without a check())").c_str());
    }
    if (mpi_is_running()) MPI_Comm_free(&comm_);
  }

  Communicator(Communicator const&) = delete;
  Communicator& operator=(Communicator const&) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }

  MPI_Comm get() const {
    if (!mpi_is_running()) fail("Ranks", "used after MPI_Finalize");
    return comm_;
  }

  /// Numbers something that all ranks make in the same order.
  int64_t next_serial() { return serials_++; }

  /// The tag of the next round or other exchange. They may overlap, so each has its own. Tag 0 is
  /// for messages whose receives all ranks post in the order of their calls, and every MPI has the
  /// tags up to 32767.
  int next_tag() { return 1 + int(rounds_++ % 32767); }

  /// Runs a `deferred` call. The first fault of such calls waits for a round of another call.
  template <class Work>
  void keep_fault_of(Work const& work) {
    // The call's own rounds must not find the earlier fault, or it would not run.
    std::string const earlier = take_kept_fault();
    try {
      work();
    } catch (Error const& error) {
      kept_fault_ = error.what();
    } catch (...) {
      kept_fault_ = earlier;
      throw;
    }
    if (!earlier.empty()) kept_fault_ = earlier;
  }

  /// Empty if there is none.
  std::string take_kept_fault() { return std::exchange(kept_fault_, {}); }

  /// Exchanges that have been left to go on while their ranks do other things.
  std::vector<Progress*> pending;

  /// Comes before a wait for `awaited`. Another rank may need a step of a pending exchange from
  /// this one, before it can take its own part in the awaited one.
  void keep_pending_going(Progress& awaited) const {
    auto const moves_on = [&](bool any, Progress* other) {
      return (other != &awaited && !other->test()) || any;
    };
    while (!awaited.test() && std::accumulate(pending.begin(), pending.end(), false, moves_on)) {
    }
  }

  /// A hash of the signatures of the `deferred` calls that had no round, for `check()` to compare.
  std::uint32_t uncompared = 0;

  void broadcast(std::string& text, int root) const {
    int length = static_cast<int>(text.size());
    check_mpi(MPI_Bcast(&length, 1, MPI_INT, root, comm_), "MPI_Bcast");
    text.resize(length);
    check_mpi(MPI_Bcast(text.data(), length, MPI_CHAR, root, comm_), "MPI_Bcast");
  }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  int64_t serials_ = 0;
  int64_t rounds_ = 0;
  std::string kept_fault_;
};

}  // namespace Upsweep::Impl
