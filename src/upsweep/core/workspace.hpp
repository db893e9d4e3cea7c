// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>
#include <upsweep/core/call.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep {
namespace Impl {
struct Access;
}

/// An execution space instance with scratch that calls reuse: once warm, they allocate nothing.
/// Copies share the scratch. Use a workspace from one host thread at a time, and destroy it before
/// `Kokkos::finalize`.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Workspace {
  static_assert(Kokkos::is_execution_space_v<ExecutionSpace>,
                "Upsweep: a Workspace is built from an execution space instance");

 public:
  using execution_space = ExecutionSpace;

  explicit Workspace(ExecutionSpace const& exec = ExecutionSpace())
      : context_(std::make_shared<Impl::Context<ExecutionSpace>>(exec, true)) {}

  // No moves: like a View, a workspace that was moved from still works.
  Workspace(Workspace const&) = default;
  Workspace& operator=(Workspace const&) = default;

  /// Waits, and throws the first fault of the calls that did not wait, once. Otherwise the next
  /// call that waits throws it, or else the last copy of the workspace aborts with it.
  void check() const {
    Impl::NamedCall const call("Workspace::check");
    context_->check();
  }

  /// The instance on which calls run.
  ExecutionSpace const& exec() const { return context_->exec(); }

  /// How many bytes of scratch the workspace holds.
  std::int64_t bytes() const { return std::int64_t(context_->pool().bytes()); }

  /// Makes room for any calls that have brought a workspace to so many `bytes()`, so that they
  /// allocate no scratch on this one, if it is fresh or has been released. It never shrinks the
  /// scratch.
  void reserve(std::int64_t size) const {
    Impl::Call const call("Workspace::reserve");
    if (size < 0) call.fail("the number of bytes is negative: ", size);
    context_->reserve_fault();
    context_->pool().reserve(size);
  }

  /// Frees the scratch, after the work that is queued. A kept fault stays, and so does the
  /// workspace: the next call allocates again. Scratch that a graph may use is freed only with the
  /// workspace.
  void release() const {
    Impl::Call const call("Workspace::release");
    context_->pool().release();
  }

 private:
  friend Impl::Access;

  explicit Workspace(std::shared_ptr<Impl::Context<ExecutionSpace>> context)
      : context_(std::move(context)) {}
  std::shared_ptr<Impl::Context<ExecutionSpace>> context_;
};

namespace Impl {

/// Lets the library reach what public classes keep private.
struct Access {
  template <class Where>
  static auto& context(Where const& where) {
    return *where.context_;
  }

  /// A workspace that uses the scratch of the `lender`, and keeps faults of its own.
  template <class Exec>
  static Workspace<Exec> workspace_on(std::shared_ptr<Context<Exec>> const& lender) {
    return Workspace<Exec>(std::make_shared<Context<Exec>>(lender));
  }

  template <class Where>
  static auto& communicator(Where const& where) {
    return *where.communicator_;
  }

  template <class Object>
  static auto& state(Object& object) {
    return object.state_;
  }
};

template <class T>
inline constexpr bool is_workspace = false;
template <class Exec>
inline constexpr bool is_workspace<Workspace<Exec>> = true;

template <class T>
inline constexpr bool is_ranks = false;

/// First arguments for which a call runs across one device.
template <class T>
concept OneDevice = Kokkos::is_execution_space_v<T> || is_workspace<T>;

/// First arguments for which a call is made from the host.
template <class T>
concept FromHost = OneDevice<T> || is_ranks<T>;

template <FromHost Where>
using ExecOf = typename Where::execution_space;

template <class Where, class... Options>
struct NeedsDeferrable {
  static constexpr bool keeps_faults = !has<Deferred, Options...> || is_workspace<Where>;
  static constexpr bool stays_on_device =
      !has<Deferred, Options...> || !has<TotalKind, Options...> || TotalIsView<Options...>;
  static_assert(
      keeps_faults,
      "Upsweep: deferred keeps its faults in a Workspace or Ranks: pass one as the first argument");
  static_assert(!keeps_faults || stays_on_device,
                "Upsweep: a deferred call does not wait for its total(x): give that a View");
  static constexpr bool value = keeps_faults && stays_on_device;
};

/// A workspace's context, or one that lives for the call. Bind it to `auto&&`.
template <FromHost Where>
decltype(auto) context_of(Where const& where) {
  if constexpr (Kokkos::is_execution_space_v<Where>) {
    return Context<Where>(where);
  } else {
    Access::context(where).watch_for_graphs();
    return Access::context(where);
  }
}

}  // namespace Impl
}  // namespace Upsweep
