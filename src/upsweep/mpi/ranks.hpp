// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/workspace.hpp>
#include <upsweep/mpi/butterfly.hpp>
#include <upsweep/mpi/gpu_support.hpp>
#include <upsweep/mpi/message_buffers.hpp>

namespace Upsweep {
namespace Impl {
struct GpuAware {};
struct GpuAwareIfSupported {};
}  // namespace Impl

/// For `Ranks`: MPI can read and write device memory, so nothing is staged.
inline constexpr Impl::GpuAware gpu_aware{};

/// The same if MPI itself says so. One that cannot be asked gets staged messages.
inline constexpr Impl::GpuAwareIfSupported gpu_aware_if_supported{};

/// A first argument under which the inputs of a communicator's ranks, joined in rank order, are one
/// array. Building it, destroying it and every call on it are collective. Its copies share its
/// duplicates of the communicator, its scratch and its buffers for messages.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Ranks {
  static_assert(Kokkos::is_execution_space_v<ExecutionSpace>,
                "Upsweep: Ranks is built from an execution space instance and a communicator");

 public:
  using execution_space = ExecutionSpace;

  Ranks(ExecutionSpace const& exec, MPI_Comm comm) : Ranks(exec, comm, false) {}
  Ranks(ExecutionSpace const& exec, MPI_Comm comm, Impl::GpuAware) : Ranks(exec, comm, true) {}
  Ranks(ExecutionSpace const& exec, MPI_Comm comm, Impl::GpuAwareIfSupported)
      : Ranks(exec, comm,
              Impl::mpi_is_running() &&
                  Impl::mpi_reads_gpu_memory<Impl::vendor_of<ExecutionSpace>>()) {}

  // No moves, as for `Workspace`.
  Ranks(Ranks const&) = default;
  Ranks& operator=(Ranks const&) = default;

  /// Collective. Waits, and throws on every rank, once, the first fault of the `deferred` calls, or
  /// else one that the `workspace()` of any rank has kept.
  void check() const {
    Impl::Call const call("Ranks::check");
    communicator_->keep_fault_of([&] {
      try {
        workspace_.check();
      } catch (Error const& error) {
        throw Error(Impl::text(error.what(), " (on rank ", rank(), ")"));
      }
    });
    auto const signature =
        Impl::signature_of<int>(call).with(std::exchange(communicator_->uncompared, 0));
    Impl::Butterfly(*communicator_, signature, 0, {}, [](std::byte*) { return 0; }).wait(call);
  }

  /// This process's rank in the communicator, and the number of ranks.
  int rank() const { return communicator_->rank(); }
  int size() const { return communicator_->size(); }

  /// Whether this rank's messages go through pinned host memory.
  bool stages_messages() const { return state_->stages(); }

  /// A communicator of the same ranks, for the caller's own messages, which never match Upsweep's.
  /// It lives as long as any copy of this object: do not free it.
  MPI_Comm comm() const { return user_communicator_->get(); }

  /// For local calls, with the scratch of this object. It keeps its faults apart, since a
  /// collective call that threw one on this rank alone would leave the other ranks waiting.
  Workspace<ExecutionSpace> workspace() const { return workspace_; }

 private:
  friend Impl::Access;

  Ranks(ExecutionSpace const& exec, MPI_Comm comm, bool is_gpu_aware)
      : communicator_(std::make_shared<Impl::Communicator>(comm)),
        user_communicator_(std::make_shared<Impl::Communicator>(comm)),
        context_(std::make_shared<Impl::Context<ExecutionSpace>>(exec)),
        workspace_(Impl::Access::workspace_on(context_)),
        state_(std::make_shared<Impl::MessageBuffers<ExecutionSpace>>(
            exec, Impl::Staging::among_ranks(*communicator_,
                                             Impl::must_stage<ExecutionSpace>(is_gpu_aware)))) {}

  std::shared_ptr<Impl::Communicator> communicator_;
  // A second duplicate, since the caller may free the original.
  std::shared_ptr<Impl::Communicator> user_communicator_;
  std::shared_ptr<Impl::Context<ExecutionSpace>> context_;
  Workspace<ExecutionSpace> workspace_;
  std::shared_ptr<Impl::MessageBuffers<ExecutionSpace>> state_;
};

template <class Exec>
inline constexpr bool Impl::is_ranks<Ranks<Exec>> = true;

}  // namespace Upsweep
