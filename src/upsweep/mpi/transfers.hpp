// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <upsweep/mpi/communicator.hpp>
#include <vector>

namespace Upsweep::Impl {

/// Point-to-point messages of any length that are under way.
class Transfers {
 public:
  /// Blocking calls, which follow each other in the same order on all ranks, share one tag.
  explicit Transfers(Communicator const& comm, int tag = 0) : comm_(comm.get()), tag_(tag) {}

  void send(std::byte const* data, int64_t bytes, int to) {
    post(MPI_Isend, "MPI_Isend", data, bytes, to);
  }

  void receive(std::byte* data, int64_t bytes, int from) {
    post(MPI_Irecv, "MPI_Irecv", data, bytes, from);
  }

  /// A send of a few bytes, which is complete only once the receiver has matched it.
  void send_synchronously(std::byte const* data, int64_t bytes, int to) {
    post(MPI_Issend, "MPI_Issend", data, bytes, to);
  }

  /// Whether all are complete.
  bool test() {
    int done = 0;
    check_mpi(MPI_Testall(int(requests_.size()), requests_.data(), &done, no_statuses()),
              "MPI_Testall");
    if (done != 0) requests_.clear();
    return done != 0;
  }

  void wait() {
    check_mpi(MPI_Waitall(int(requests_.size()), requests_.data(), no_statuses()), "MPI_Waitall");
    requests_.clear();
  }

  /// MPI counts in `int`, so a long message goes in pieces.
  static constexpr int64_t piece = int64_t(1) << 30;

  /// MPICH's is the address 1, which g++ would take for an array that is too short.
  static MPI_Status* no_statuses() {
    MPI_Status* const volatile ignore = MPI_STATUSES_IGNORE;
    return ignore;
  }

 private:
  template <class Start, class Byte>
  void post(Start start, char const* what, Byte* data, int64_t bytes, int peer) {
    for (int64_t at = 0; at < bytes; at += piece) {
      int const count = int(Kokkos::min(bytes - at, +piece));
      check_mpi(start(data + at, count, MPI_BYTE, peer, tag_, comm_, &requests_.emplace_back()),
                what);
    }
  }

  MPI_Comm comm_;
  int tag_;
  std::vector<MPI_Request> requests_;
};

}  // namespace Upsweep::Impl
