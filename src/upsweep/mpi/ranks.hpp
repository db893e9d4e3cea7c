#pragma once

#include <upsweep/core/workspace.hpp>
#include <upsweep/mpi/communicator.hpp>
#include <upsweep/mpi/mailbox.hpp>

namespace Upsweep {
namespace Impl {
struct GpuAware {};
}  // namespace Impl

/// For `Ranks`: MPI can read and write device memory, so nothing is staged.
inline constexpr Impl::GpuAware gpu_aware{};

/// A first argument under which the inputs of a communicator's ranks, joined in rank order, are one
/// array. Building it, destroying it and every call on it are collective. It owns a duplicate of
/// the communicator and a workspace, which its copies share.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Ranks {
  static_assert(Kokkos::is_execution_space_v<ExecutionSpace>,
                "Upsweep: Ranks is built from an execution space instance and a communicator");

 public:
  using execution_space = ExecutionSpace;

  Ranks(ExecutionSpace const& exec, MPI_Comm comm) : Ranks(exec, comm, false) {}
  Ranks(ExecutionSpace const& exec, MPI_Comm comm, Impl::GpuAware) : Ranks(exec, comm, true) {}

  // No moves, as for `Workspace`.
  Ranks(Ranks const&) = default;
  Ranks& operator=(Ranks const&) = default;

 private:
  friend Impl::Access;

  Ranks(ExecutionSpace const& exec, MPI_Comm comm, bool is_gpu_aware)
      : communicator_(std::make_shared<Impl::Communicator>(comm)),
        context_(std::make_shared<Impl::Context<ExecutionSpace>>(exec)),
        state_(std::make_shared<Impl::Mailbox<ExecutionSpace>>(exec, is_gpu_aware)) {}

  std::shared_ptr<Impl::Communicator> communicator_;
  std::shared_ptr<Impl::Context<ExecutionSpace>> context_;
  std::shared_ptr<Impl::Mailbox<ExecutionSpace>> state_;
};

template <class Exec>
inline constexpr bool Impl::is_ranks<Ranks<Exec>> = true;

}  // namespace Upsweep
