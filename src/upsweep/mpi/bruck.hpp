// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Collectives on arrays, in ceil(log2 P) steps for any number of ranks (Bruck, Ho, Kipnis, Upfal
// and Weathersby, "Efficient algorithms for all-to-all communications in multiport message-passing
// systems", 1997). MPI's own may run as a ring or a chain, whose time grows with P.
//
// They block without advancing pending exchanges. So they belong after a call's first round, which
// shows that every rank has entered the call.

#include <algorithm>
#include <upsweep/mpi/communicator.hpp>
#include <vector>

namespace Upsweep::Impl {

class Bruck {
 public:
  /// Collective. No array may have 2^31 bytes.
  explicit Bruck(Communicator& comm)
      : comm_(comm.get()), tag_(comm.next_tag()), rank_(comm.rank()), size_(comm.size()) {}

  /// Appends the `records` of all other ranks to this rank's `own`, those of the next rank first.
  /// Each names its rank as its `owner`. Returns how many there are in all, or `capacity` if that
  /// is less. The array has room for twice the capacity.
  template <class Record>
  int64_t all_gather(Record* records, int64_t own, int64_t capacity) {
    steps_.clear();
    int64_t held = own;
    for (int distance = 1; distance < size_; distance *= 2) {
      // In the last step, the receiver already has the records of the furthest ranks.
      auto const is_needed = [&](Record const& record) {
        return (record.owner - rank_ + size_) % size_ < size_ - distance;
      };
      int64_t const sent = std::partition_point(records, records + held, is_needed) - records;
      int64_t const received = shift(-distance, records, sent, records + held, capacity);
      steps_.push_back({distance, sent, held, received});
      held = std::min(held + received, capacity);
    }
    return held;
  }

  /// Sums a value for each record of the last `all_gather` over the ranks. The sums flow back to
  /// the owners along the paths of that gather, and then out again. `spare` is as long as `values`.
  void all_reduce(int64_t* values, int64_t* spare) const {
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      shift(step->distance, values + step->held, step->received, spare, step->sent);
      for (int64_t k = 0; k < step->sent; ++k) values[k] += spare[k];
    }
    for (Step const& step : steps_) {
      shift(-step.distance, values, step.sent, values + step.held, step.received);
    }
  }

  /// Takes a value for each rank, and returns the one that each rank has for this one.
  std::vector<int64_t> all_to_all(std::vector<int64_t> values) const {
    // Value `k` now has `k` ranks to go, and moves in the step of each bit of `k`.
    std::rotate(values.begin(), values.begin() + rank_, values.end());
    std::vector<int64_t> out(size_ / 2);
    std::vector<int64_t> in(size_ / 2);
    for (int distance = 1; distance < size_; distance *= 2) {
      int64_t moved = 0;
      for (int k = distance; k < size_; k = (k + 1) | distance) out[moved++] = values[k];
      shift(distance, out.data(), moved, in.data(), moved);
      moved = 0;
      for (int k = distance; k < size_; k = (k + 1) | distance) values[k] = in[moved++];
    }
    std::ranges::reverse(values);
    std::rotate(values.begin(), values.end() - rank_ - 1, values.end());
    return values;
  }

 private:
  /// A rank that `held` so many records sent the first few of them, and appended what it received.
  struct Step {
    int distance;
    int64_t sent, held, received;
  };

  /// Sends to the rank `distance` further on, and returns how many came from the one as far back.
  template <class T>
  int64_t shift(int distance, T const* out, int64_t count, T* in, int64_t room) const {
    MPI_Status status;
    check_mpi(MPI_Sendrecv(out, int(count * sizeof(T)), MPI_BYTE,
                           (rank_ + distance + size_) % size_, tag_, in, int(room * sizeof(T)),
                           MPI_BYTE, (rank_ - distance + size_) % size_, tag_, comm_, &status),
              "MPI_Sendrecv");
    int bytes = 0;
    check_mpi(MPI_Get_count(&status, MPI_BYTE, &bytes), "MPI_Get_count");
    return bytes / int64_t(sizeof(T));
  }

  MPI_Comm comm_;
  int tag_;
  int rank_;
  int size_;
  std::vector<Step> steps_;
};

}  // namespace Upsweep::Impl
