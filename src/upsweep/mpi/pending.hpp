// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <exception>
#include <memory>
#include <upsweep/core/workspace.hpp>
#include <upsweep/mpi/butterfly.hpp>

namespace Upsweep {

/// A call that `nonblocking` has started. Its output and `total` are written by `wait`.
// Not nodiscard, because nvcc would then warn at each assignment.
class Pending {
 public:
  /// Nothing is pending.
  Pending() = default;
  Pending(Pending&& other) noexcept : state_(std::exchange(other.state_, {})) {}

  /// Waits first for the call that it replaces.
  Pending& operator=(Pending&& other) {  // NOLINT(performance-noexcept-move-constructor)
    wait();
    state_ = std::exchange(other.state_, {});
    return *this;
  }

  /// Waits, since other ranks depend on this one's messages.
  ~Pending() noexcept(false) {
    try {
      if (Impl::mpi_is_running()) wait();
    } catch (...) {
      if (std::uncaught_exceptions() == 0) throw;
    }
  }

  /// Moves the exchange on, and returns whether it is over. Not collective, and never waits.
  bool test() { return !state_.finish || state_.exchange->test(); }

  /// Ends the exchange and queues the rest of the call, or throws the fault of any rank.
  /// Collective. A second call does nothing.
  void wait() {
    if (state_.finish) std::exchange(state_, {}).finish();
  }

 private:
  friend Impl::Access;

  struct State {
    // In this order, because `finish` keeps the communicator of the exchange alive.
    std::function<void()> finish;
    std::shared_ptr<Impl::Progress> exchange;
  };

  State state_;
};

}  // namespace Upsweep
