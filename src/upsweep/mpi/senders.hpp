// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How a rank that knows what it sends learns what it will receive. Time and memory follow the
// number of its peers, and the logarithm of the number of ranks.

#include <optional>
#include <upsweep/mpi/prefix.hpp>
#include <upsweep/mpi/routes.hpp>

namespace Upsweep {
namespace Impl {

struct Among {
  std::vector<int> peers;
};

inline std::byte* bytes_of_count(int64_t& count) { return reinterpret_cast<std::byte*>(&count); }

/// Hoefler, Siebert and Lumsdaine's non-blocking consensus. A rank sends its counts synchronously,
/// enters a barrier once all have been received, and takes in any count until that barrier ends.
/// The barrier is a round, since some MPIs have a linear `MPI_Ibarrier`.
inline Routes routes_by_consensus(Communicator& comm, MessageLayout sent) {
  int const tag = comm.next_tag();
  Transfers offers(comm, tag);
  std::vector<std::pair<int, int64_t>> arrivals;
  for (auto& [rank, first, count] : sent.list) {
    if (rank == comm.rank()) {
      arrivals.emplace_back(rank, count);
    } else {
      offers.send_synchronously(bytes_of_count(count), sizeof(count), rank);
    }
  }
  std::optional<Butterfly> barrier;
  for (bool is_over = comm.size() == 1; !is_over;) {
    int found = 0;
    MPI_Status status{};
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, tag, comm.get(), &found, &status), "MPI_Iprobe");
    if (found != 0) {
      auto& [rank, count] = arrivals.emplace_back(status.MPI_SOURCE, 0);
      check_mpi(MPI_Recv(&count, sizeof(count), MPI_BYTE, rank, tag, comm.get(), &status),
                "MPI_Recv");
    } else if (barrier) {
      is_over = barrier->test();
    } else if (offers.test()) {
      barrier.emplace(comm, CallSignature{}, 0, Butterfly::Join{}, [](std::byte*) { return 0; });
    }
  }
  std::ranges::sort(arrivals);
  Routes routes{std::move(sent), MessageLayout()};
  for (auto const& [rank, count] : arrivals) routes.received.add(rank, count);
  return routes;
}

/// The ranks in `among`, in order, each once, and this one among them.
inline std::vector<int> peers_of(Call const& call, Communicator const& comm, Among const& among) {
  std::vector<int> peers = among.peers;
  for (int const peer : peers) {
    if (peer >= 0 && peer < comm.size()) continue;
    call.fail("among(peers) has ", peer, ", but the ranks go from 0 to ", comm.size() - 1);
  }
  peers.push_back(comm.rank());
  std::ranges::sort(peers);
  peers.erase(std::unique(peers.begin(), peers.end()), peers.end());
  return peers;
}

/// Every two peers tell each other their counts, even of 0.
inline Routes routes_among(Communicator const& comm, std::vector<int> const& peers,
                           MessageLayout sent) {
  std::vector<int64_t> out(peers.size()), in(peers.size());
  for (auto const& message : sent.list) {
    out[std::ranges::lower_bound(peers, message.rank) - peers.begin()] = message.count;
  }
  Transfers transfers(comm);
  for (std::size_t k = 0; k < peers.size(); ++k) {
    if (peers[k] == comm.rank()) {
      in[k] = out[k];
    } else {
      transfers.receive(bytes_of_count(in[k]), sizeof(int64_t), peers[k]);
      transfers.send(bytes_of_count(out[k]), sizeof(int64_t), peers[k]);
    }
  }
  transfers.wait();
  Routes routes{std::move(sent), MessageLayout()};
  for (std::size_t k = 0; k < peers.size(); ++k) routes.received.add(peers[k], in[k]);
  return routes;
}

/// The same for both orders of the two ranks, so that it cancels if each names the other.
inline std::uint64_t hash_of_pair(int a, int b) {
  return mixed_bits(std::uint64_t(std::min(a, b)) << 32 | std::uint64_t(std::max(a, b)));
}

/// Runs `lay_out()` on each rank, which returns what it sends or throws, and finds the senders.
/// `among` may be null. Collective.
inline Routes agree_on_routes(Call const& call, Communicator& comm, CallSignature signature,
                              Among const* among, std::function<MessageLayout()> const& lay_out) {
  MessageLayout sent;
  std::vector<int> peers;
  auto const unmatched_pairs = [&] {
    if (among != nullptr) peers = peers_of(call, comm, *among);
    sent = lay_out();
    for (auto const& message : sent.list) {
      if (among == nullptr || std::ranges::binary_search(peers, message.rank)) continue;
      call.fail("the plan trades with rank ", message.rank, ", which is not in among(peers)");
    }
    Maybe<std::uint64_t> pairs{0, true};
    for (int const peer : peers) {
      if (peer != comm.rank()) pairs.value ^= hash_of_pair(comm.rank(), peer);
    }
    return pairs;
  };
  RankFold<std::uint64_t> round(comm, signature.with(among != nullptr), BitXor{}, unmatched_pairs,
                                Butterfly::up);
  round.wait(call);
  if (round.of(Butterfly::all).value != 0) {
    call.fail("among(peers) is not symmetric: a rank names another that does not name it");
  }
  return among != nullptr ? routes_among(comm, peers, std::move(sent))
                          : routes_by_consensus(comm, std::move(sent));
}

}  // namespace Impl

/// For the calls that make a plan: this rank trades only with these `peers` and itself. Each of
/// them must name this rank too.
inline Impl::Among among(std::vector<int> peers) { return {std::move(peers)}; }

}  // namespace Upsweep
