#pragma once

#include <upsweep/core/workspace.hpp>
#include <upsweep/mpi/communicator.hpp>

namespace Upsweep {

/// A first argument under which the inputs of a communicator's ranks, joined in rank order, are one
/// array. Building it, destroying it and every call on it are collective. It owns a duplicate of
/// the communicator and a workspace, which its copies share.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Ranks {
  static_assert(Kokkos::is_execution_space_v<ExecutionSpace>,
                "Upsweep: Ranks is built from an execution space instance and a communicator");

 public:
  using execution_space = ExecutionSpace;

  Ranks(ExecutionSpace const& exec, MPI_Comm comm)
      : communicator_(std::make_shared<Impl::Communicator>(comm)),
        context_(std::make_shared<Impl::Context<ExecutionSpace>>(exec)) {}

  // No moves, as for `Workspace`.
  Ranks(Ranks const&) = default;
  Ranks& operator=(Ranks const&) = default;

 private:
  friend Impl::Access;
  std::shared_ptr<Impl::Communicator> communicator_;
  std::shared_ptr<Impl::Context<ExecutionSpace>> context_;
};

template <class Exec>
inline constexpr bool Impl::is_ranks<Ranks<Exec>> = true;

}  // namespace Upsweep
