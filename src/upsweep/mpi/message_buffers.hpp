#pragma once

// Moving items between the devices of ranks.

#include <cstring>
#include <memory>
#include <upsweep/backend/host/threads.hpp>
#include <upsweep/core/scratch.hpp>
#include <upsweep/mpi/routes.hpp>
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

/// Memory for messages, which only grows. Scratch will not do: a GPU-aware MPI cannot share
/// stream-ordered allocations among processes.
template <class Space>
class MessageBuffer {
 public:
  /// The instance names the device, where there are several.
  template <class Exec>
  void reserve(Exec const& exec, int64_t bytes) {
    if (bytes <= bytes_) return;
    bytes = grown_size(bytes_, bytes);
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

/// Whether messages go through pinned host memory. That depends on where kernels run, and not on
/// whether the host can reach their memory: where a GPU's memory is unified, an MPI that does not
/// know of GPUs may still be unable to send from it.
template <class Exec>
constexpr bool must_stage(bool is_gpu_aware) {
  return !is_gpu_aware && !RunsOnHost<Exec>;
}

/// A send buffer and a receive buffer on the device, and their pinned copies if MPI cannot read it.
template <class Exec>
class MessageBuffers {
  using Device = typename Exec::memory_space;
  using Pinned = Kokkos::SharedHostPinnedSpace;

 public:
  MessageBuffers(Exec const& exec, bool is_gpu_aware)
      : exec_(exec), stages_(must_stage<Exec>(is_gpu_aware)) {}

  /// Makes room, which may throw, and so belongs in a call's check.
  void reserve(int64_t sent_bytes, int64_t received_bytes) {
    send_.reserve(exec_, sent_bytes);
    receive_.reserve(exec_, received_bytes);
    if (!stages_) return;
    staged_send_.reserve(exec_, sent_bytes);
    staged_receive_.reserve(exec_, received_bytes);
  }

  /// A little memory that kernels, the host and MPI can all reach.
  std::byte* pinned(int64_t bytes) {
    pinned_.reserve(exec_, bytes);
    return pinned_.data();
  }

  template <class T>
  T* send_buffer() const {
    return reinterpret_cast<T*>(send_.data());
  }

  template <class T>
  T* receive_buffer() const {
    return reinterpret_cast<T*>(receive_.data());
  }

  /// Waits for the kernels that fill the send buffer, and sends it. Kernels that are queued after
  /// this find the arrivals in the receive buffer.
  void exchange(Communicator const& comm, Routes const& routes, int64_t item_bytes) {
    auto const kept = routes.sent.of(comm.rank());
    auto const place = routes.received.of(comm.rank());
    stage<Pinned, Device>(staged_send_.data(), send_.data(), routes.sent, kept, item_bytes);
    fence(exec_, "Upsweep::wait for the items to send");

    Transfers transfers(comm);
    std::byte* const in = stages_ ? staged_receive_.data() : receive_.data();
    std::byte* const out = stages_ ? staged_send_.data() : send_.data();
    for (auto const& [rank, first, count] : routes.received.list) {
      if (rank != comm.rank()) transfers.receive(in + first * item_bytes, count * item_bytes, rank);
    }
    for (auto const& [rank, first, count] : routes.sent.list) {
      if (rank != comm.rank()) transfers.send(out + first * item_bytes, count * item_bytes, rank);
    }
    copy_bytes<Device, Device>(exec_, receive_.data() + place.first * item_bytes,
                               send_.data() + kept.first * item_bytes, kept.count * item_bytes);
    transfers.wait();
    stage<Device, Pinned>(receive_.data(), staged_receive_.data(), routes.received, place,
                          item_bytes);
  }

 private:
  // The rank's `own` message never leaves the device.
  template <class To, class From>
  void stage(std::byte* to, std::byte const* from, MessageLayout const& messages,
             MessageLayout::Message const& own, int64_t item_bytes) const {
    if (!stages_) return;
    int64_t const resume = (own.first + own.count) * item_bytes;
    copy_bytes<To, From>(exec_, to, from, own.first * item_bytes);
    copy_bytes<To, From>(exec_, to + resume, from + resume, messages.items * item_bytes - resume);
  }

  Exec exec_;
  bool stages_;
  MessageBuffer<Device> send_, receive_;
  MessageBuffer<Pinned> staged_send_, staged_receive_, pinned_;
};

}  // namespace Upsweep::Impl
