#pragma once

#include <upsweep/core/workspace.hpp>
#include <upsweep/team/where.hpp>

// Declares a public function object. A kernel cannot call through a host variable, so the device
// pass gets a copy of its own.
#ifdef __CUDA_ARCH__
#define UPSWEEP_IMPL_FUNCTION [[maybe_unused]] __device__ constexpr Impl::Function
#else
#define UPSWEEP_IMPL_FUNCTION inline constexpr Impl::Function
#endif

namespace Upsweep::Impl {

/// A public function: the calls of all `Forms`, and a clear error for any other first argument.
template <class... Forms>
struct Function : Forms... {
  using Forms::operator()...;

  template <class Where, class... Arguments>
  KOKKOS_FUNCTION void operator()(Where const&, Arguments const&...) const
      requires(!FromHost<Where> && !InKernel<Where>) {
    static_assert(FromHost<Where>,
                  "Upsweep: the first argument says where the call runs: an execution space "
                  "instance, a Workspace, Ranks, a team or lanes(team)");
  }
};

}  // namespace Upsweep::Impl
