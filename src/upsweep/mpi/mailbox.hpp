#pragma once

// Moving items between the devices of ranks.

#include <algorithm>
#include <cstring>
#include <memory>
#include <upsweep/backend/host/threads.hpp>
#include <upsweep/core/scratch.hpp>
#include <upsweep/mpi/transfers.hpp>

namespace Upsweep::Impl {

/// Queues a copy between two memory spaces.
template <class To, class From, class Exec>
void copy_bytes(Exec const& exec, void* to, void const* from, int64_t bytes) {
  auto* const target = static_cast<char*>(to);
  auto const* const source = static_cast<char const*>(from);
  if constexpr (HostThreads<Exec>) {
    run_ranges("Upsweep::host::copy", exec, bytes, 1 << 20, [&](int64_t begin, int64_t end) {
      std::memcpy(target + begin, source + begin, end - begin);
    });
  } else if (bytes > 0) {
    Kokkos::deep_copy(exec, Kokkos::View<char*, To, Kokkos::MemoryUnmanaged>(target, bytes),
                      Kokkos::View<char const*, From, Kokkos::MemoryUnmanaged>(source, bytes));
  }
}

/// Which items of an outbox go to which rank, or which of an inbox come from it.
struct Parcels {
  struct Parcel {
    int rank;
    int64_t first, count;
  };

  /// From a count for every rank.
  explicit Parcels(std::vector<int64_t> const& counts = {}) {
    for (int rank = 0; rank < int(counts.size()); ++rank) {
      if (counts[rank] > 0) list.push_back({rank, items, counts[rank]});
      items += counts[rank];
    }
  }

  /// Without one, an empty parcel at the end.
  Parcel of(int rank) const {
    auto const found = std::ranges::find(list, rank, &Parcel::rank);
    return found != list.end() ? *found : Parcel{rank, items, 0};
  }

  std::vector<Parcel> list;  // by rank
  int64_t items = 0;
};

struct Routes {
  Parcels sent, received;
};

/// Tells each rank how many items this one has for it. Collective.
inline Routes routes_of(Communicator const& comm, std::vector<int64_t> const& sent) {
  std::vector<int64_t> received(sent.size());
  check_mpi(MPI_Alltoall(sent.data(), 1, MPI_INT64_T, received.data(), 1, MPI_INT64_T, comm.get()),
            "MPI_Alltoall");
  return {Parcels(sent), Parcels(received)};
}

/// Memory for messages, which only grows. Scratch will not do: a GPU-aware MPI cannot share
/// stream-ordered allocations among processes.
template <class Space>
class MessageBuffer {
 public:
  /// The instance names the device, where there are several.
  template <class Exec>
  void reserve(Exec const& exec, int64_t bytes) {
    if (bytes <= bytes_) return;
    if (bytes_ > 0) bytes += bytes / 8;
    bytes_ = 0;
    memory_ = {};
    try {
      memory_ = Bytes(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "Upsweep::messages"),
                      bytes + scratch_alignment);
    } catch (std::exception const& error) {
      fail(current_call(), "cannot allocate ", bytes, " bytes for messages: ", error.what());
    }
    bytes_ = bytes;
  }

  /// Aligned for any item.
  std::byte* data() const {
    auto const address = reinterpret_cast<std::uintptr_t>(memory_.data());
    return reinterpret_cast<std::byte*>(memory_.data()) + -address % scratch_alignment;
  }

 private:
  using Bytes = Kokkos::View<char*, Space>;
  Bytes memory_;
  int64_t bytes_ = 0;
};

/// An outbox and an inbox on the device, and their pinned copies if MPI cannot read it.
template <class Exec>
class Mailbox {
  using Device = typename Exec::memory_space;
  using Pinned = Kokkos::SharedHostPinnedSpace;
  static constexpr bool on_host = Kokkos::SpaceAccessibility<Kokkos::HostSpace, Device>::accessible;

 public:
  Mailbox(Exec const& exec, bool is_gpu_aware) : exec_(exec), stages_(!on_host && !is_gpu_aware) {}

  /// Makes room, which may throw, and so belongs in a call's check.
  void reserve(int64_t sent_bytes, int64_t received_bytes) {
    outbox_.reserve(exec_, sent_bytes);
    inbox_.reserve(exec_, received_bytes);
    if (!stages_) return;
    staged_out_.reserve(exec_, sent_bytes);
    staged_in_.reserve(exec_, received_bytes);
  }

  /// A little memory that kernels, the host and MPI can all reach.
  std::byte* notes(int64_t bytes) {
    notes_.reserve(exec_, bytes);
    return notes_.data();
  }

  template <class T>
  T* outbox() const {
    return reinterpret_cast<T*>(outbox_.data());
  }

  template <class T>
  T* inbox() const {
    return reinterpret_cast<T*>(inbox_.data());
  }

  /// Waits for the outbox to be filled, and sends it. Work queued next finds the inbox full.
  void exchange(Communicator const& comm, Routes const& routes, int64_t item_bytes) {
    auto const kept = routes.sent.of(comm.rank());
    auto const place = routes.received.of(comm.rank());
    stage<Pinned, Device>(staged_out_.data(), outbox_.data(), routes.sent, kept, item_bytes);
    fence(exec_, "Upsweep::wait for the items to send");

    Transfers transfers(comm);
    std::byte* const in = stages_ ? staged_in_.data() : inbox_.data();
    std::byte* const out = stages_ ? staged_out_.data() : outbox_.data();
    for (auto const& [rank, first, count] : routes.received.list) {
      if (rank != comm.rank()) transfers.receive(in + first * item_bytes, count * item_bytes, rank);
    }
    for (auto const& [rank, first, count] : routes.sent.list) {
      if (rank != comm.rank()) transfers.send(out + first * item_bytes, count * item_bytes, rank);
    }
    copy_bytes<Device, Device>(exec_, inbox_.data() + place.first * item_bytes,
                               outbox_.data() + kept.first * item_bytes, kept.count * item_bytes);
    transfers.wait();
    stage<Device, Pinned>(inbox_.data(), staged_in_.data(), routes.received, place, item_bytes);
  }

 private:
  // The rank's `own` parcel never leaves the device.
  template <class To, class From>
  void stage(std::byte* to, std::byte const* from, Parcels const& parcels,
             Parcels::Parcel const& own, int64_t item_bytes) const {
    if (!stages_) return;
    int64_t const resume = (own.first + own.count) * item_bytes;
    copy_bytes<To, From>(exec_, to, from, own.first * item_bytes);
    copy_bytes<To, From>(exec_, to + resume, from + resume, parcels.items * item_bytes - resume);
  }

  Exec exec_;
  bool stages_;
  MessageBuffer<Device> outbox_, inbox_;
  MessageBuffer<Pinned> staged_out_, staged_in_, notes_;
};

}  // namespace Upsweep::Impl
