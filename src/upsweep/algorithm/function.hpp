#pragma once

#include <upsweep/core/sequences.hpp>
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

/// For the calls that do not work over `Ranks`.
template <class Where>
constexpr void require_one_device() {
  static_assert(OneDevice<Where>,
                "Upsweep: this call is local to one rank: pass an execution space instance or a "
                "Workspace, not Ranks");
}

/// The same check, for the members of containers.
template <class Where>
concept LocalOnly = FromHost<Where> &&(require_one_device<Where>(), true);

template <class... Inputs>
constexpr void require_integers() {
  static_assert((std::is_integral_v<ValueOf<Inputs>> && ...),
                "Upsweep: offsets, parents, counts and indices must be integers");
}

/// For an output that may get -1.
template <class Out>
constexpr void require_signed() {
  static_assert(!std::is_unsigned_v<ValueOf<Out>>,
                "Upsweep: this output marks what is missing with -1: give it a signed type");
}

/// For inputs whose items a kernel holds, but does not combine.
template <class Exec, class In>
constexpr void require_items() {
  require_input<Exec, In>();
  static_assert(std::is_trivially_copyable_v<ValueOf<In>> && sizeof(ValueOf<In>) <= 1024,
                "Upsweep: items must be trivially copyable, and take 1 KiB at most");
}

/// A public function: the calls of all `Forms`, and a clear error for any other.
template <class... Forms>
struct Function : Forms... {
  using Forms::operator()...;

  template <class Where, class... Arguments>
  KOKKOS_FUNCTION void operator()(Where const&, Arguments const&...) const
      requires(!(std::is_invocable_v<Forms const&, Where const&, Arguments const&...> || ...)) {
    constexpr bool is_a_place = FromHost<Where> || InKernel<Where>;
    static_assert(is_a_place,
                  "Upsweep: the first argument says where the call runs: an execution space "
                  "instance, a Workspace, Ranks, a team or lanes(team)");
    static_assert(!is_a_place,
                  "Upsweep: an argument is missing, or this call does not run there: some are only "
                  "for the host, and some only for teams");
  }
};

}  // namespace Upsweep::Impl
