// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What a `Ranks` keeps for moving items between devices.

#include <memory>
#include <upsweep/mpi/channel.hpp>

namespace Upsweep::Impl {

/// A channel for the calls that block, and one more for each that is pending.
template <class Exec>
class MessageBuffers {
  using Device = typename Exec::memory_space;

 public:
  MessageBuffers(Exec const& exec, Staging staging)
      : exec_(exec), staging_(staging), blocking_(std::make_shared<Channel<Exec>>(exec, staging)) {}

  bool stages() const { return staging_.stages; }

  /// It is in use for as long as the caller holds it.
  std::shared_ptr<Channel<Exec>> channel(bool is_left_pending) {
    if (!is_left_pending) return blocking_;
    for (auto const& spare : spares_) {
      if (spare.use_count() == 1) return spare;
    }
    return spares_.emplace_back(std::make_shared<Channel<Exec>>(exec_, staging_));
  }

  /// A little memory that kernels, the host and MPI can all reach.
  std::byte* pinned(int64_t bytes) {
    pinned_.reserve(exec_, bytes);
    return pinned_.data();
  }

  /// Makes room for `exchange`, which may throw, and so belongs in a call's check.
  void reserve(int64_t sent_bytes, int64_t received_bytes) {
    blocking_->reserve(sent_bytes, received_bytes);
  }

  template <class T>
  T* send_buffer() const {
    return reinterpret_cast<T*>(blocking_->send_buffer());
  }

  template <class T>
  T* receive_buffer() const {
    return reinterpret_cast<T*>(blocking_->receive_buffer());
  }

  /// Waits for the kernels that fill the send buffer, and sends it. Kernels that are queued after
  /// this find the arrivals in the receive buffer, the rank's own among them.
  void exchange(Communicator const& comm, Routes const& routes, int64_t item_bytes) {
    auto const kept = routes.sent.of(comm.rank());
    auto const place = routes.received.of(comm.rank());
    blocking_->lay_out(comm, routes.sent, routes.received, item_bytes, OwnItems::in_buffers);
    blocking_->post(0);
    copy_bytes<Device, Device>(exec_, receive_buffer<std::byte>() + place.first * item_bytes,
                               send_buffer<std::byte>() + kept.first * item_bytes,
                               kept.count * item_bytes);
    blocking_->wait();
  }

  /// Those of the latest plan. They are the best guess at who waits for a rank that has no plan.
  /// The second are those of an `ExchangePlan`.
  Routes latest_routes[2];

 private:
  Exec exec_;
  Staging staging_;
  std::shared_ptr<Channel<Exec>> blocking_;
  std::vector<std::shared_ptr<Channel<Exec>>> spares_;
  MessageBuffer<Kokkos::SharedHostPinnedSpace> pinned_;
};

}  // namespace Upsweep::Impl
