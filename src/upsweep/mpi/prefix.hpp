#pragma once

// One butterfly of point-to-point messages gives each rank its prefix, the total, and word of any
// fault. MPI's own collectives would take two rounds, choose their own grouping, and need static
// state to reach the user's operator.

#include <bit>
#include <climits>
#include <upsweep/core/basics.hpp>
#include <upsweep/mpi/communicator.hpp>
#include <utility>

namespace Upsweep::Impl {

template <class T>
struct RankPrefix {
  Maybe<T> before;  // the fold of all lower ranks
  Maybe<T> total;   // the same bits on every rank
  int first_faulty_rank = INT_MAX;
};

/// `own` holds this rank's aggregate as its `total`.
template <class T, class Op>
RankPrefix<T> butterfly(Communicator const& comm, RankPrefix<T> own, Op const& op) {
  RankPrefix<T> other;
  auto const join = [&](bool other_is_lower) {
    own.first_faulty_rank = Kokkos::min(own.first_faulty_rank, other.first_faulty_rank);
    if (other_is_lower) {
      Maybe<T> const nearer = std::exchange(own.before, other.total);
      append(op, own.before, nearer);
      std::swap(own.total, other.total);
    }
    append(op, own.total, other.total);
  };

  // The butterfly takes a power of two of ranks, so the first few pair up, and the even one of each
  // pair stands for both.
  int const rank = comm.rank();
  int const players = int(std::bit_floor(unsigned(comm.size())));
  int const pairs = comm.size() - players;
  bool const paired = rank < 2 * pairs;
  if (paired && rank % 2 == 1) {
    comm.exchange(own, rank - 1, other, rank - 1);
    return other;
  }
  Maybe<T> const own_items = own.total;
  if (paired) {
    comm.exchange(own, MPI_PROC_NULL, other, rank + 1);
    join(false);
  }
  int const player = paired ? rank / 2 : rank - pairs;
  for (int bit = 1; bit < players; bit *= 2) {
    int const opposite = player ^ bit;
    int const partner = opposite < pairs ? 2 * opposite : opposite + pairs;
    comm.exchange(own, partner, other, partner);
    join(partner < rank);
  }
  if (paired) {
    RankPrefix<T> reply = own;
    append(op, reply.before, own_items);
    comm.exchange(reply, rank + 1, other, MPI_PROC_NULL);
  }
  return own;
}

/// Folds each rank's `aggregate()` over the ranks. If that throws anywhere, every rank throws.
template <class T, class Op, class Aggregate>
RankPrefix<T> prefix_over_ranks(Communicator const& comm, Op const& op,
                                Aggregate const& aggregate) {
  if (!mpi_is_running()) fail("Ranks", "used after MPI_Finalize");
  RankPrefix<T> own;
  std::string fault;
  try {
    own.total = aggregate();
  } catch (std::exception const& error) {
    fault = error.what();
    own.first_faulty_rank = comm.rank();
  }
  RankPrefix<T> const result = butterfly(comm, own, op);
  if (result.first_faulty_rank < comm.size()) {
    comm.broadcast(fault, result.first_faulty_rank);
    throw Error(fault + " (on rank " + text(result.first_faulty_rank) + ')');
  }
  return result;
}

}  // namespace Upsweep::Impl
