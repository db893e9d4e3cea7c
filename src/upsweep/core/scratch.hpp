// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>
#include <upsweep/core/fault.hpp>
#include <upsweep/core/nesting.hpp>
#include <upsweep/core/pinned.hpp>
#include <upsweep/core/scratch_pool.hpp>
#include <utility>

namespace Upsweep::Impl {

/// The instance on which a call runs, its scratch, and the fault that it keeps.
template <class Exec>
class Context {
 public:
  /// Only a context that outlives its calls, and that the user can ask, `keeps_faults`.
  explicit Context(Exec const& exec, bool keeps_faults = false)
      : exec_(exec), own_pool_(exec_), fault_(exec_), keeps_faults_(keeps_faults) {}

  /// A context that keeps faults of its own, but uses the scratch of the `lender`.
  explicit Context(std::shared_ptr<Context> lender) : Context(lender->exec(), true) {
    lender_ = std::move(lender);
  }

  Context(Context const&) = delete;
  Context& operator=(Context const&) = delete;

  ~Context() {
    // A graph that is still being captured cannot have run.
    if (!keeps_faults_ || (!may_have_fault_ && !is_captured_) || is_capturing(exec_)) return;
    try {
      throw_kept_fault();
    } catch (std::exception const& error) {
      Kokkos::abort(text(error.what(), " (its Workspace was destroyed without a check())").c_str());
    }
  }

  Exec const& exec() const { return exec_; }
  bool keeps_faults() const { return keeps_faults_; }
  ScratchPool<Exec>& pool() { return lender_ ? lender_->own_pool_ : own_pool_; }

  /// Waits for the instance, and throws the fault that a kernel has noted, once.
  void wait(char const* reason) {
    require_direct_to_wait();
    bool const looks =
        std::exchange(may_have_fault_, false) || (is_captured_ && fault_.data() != nullptr);
    if (looks && is_raised() != nullptr) {
      fence(exec_, reason);
      if (std::exchange(*is_raised(), 0) == 0) return;
    }
    Fault fault{};
    if (looks) Memory<Exec>::copy_to_host(exec_, &fault, fault_.data(), sizeof(Fault));
    fence(exec_, reason);
    if (fault.serial == 0) return;
    fault_.zero();
    throw Error(describe(fault));
  }

  /// The same, but it looks for a fault even if none is expected.
  void check() {
    may_have_fault_ = fault_.data() != nullptr;
    wait("Upsweep::wait for the faults of earlier calls");
  }

  /// A call that waits does this first, so that it throws before it writes anything.
  void throw_kept_fault() {
    if (may_have_fault_ || is_captured_) check();
  }

  /// Each call does this first. Once one has been captured, a replay may use the scratch, and may
  /// note a fault, at any time.
  void watch_for_graphs() {
    if (is_captured_ || !is_capturing(exec_)) return;
    is_captured_ = true;
    pool().keep_for_graphs();
  }

  /// Comes before a wait, and before a copy to the host, which a replay would write to a stack that
  /// is gone.
  void require_direct_to_wait() const {
    if (!is_capturing(exec_)) return;
    fail(current_call(),
         "a call in a graph cannot wait: pass a Workspace and deferred, and take its results "
         "through total(view)");
  }

  /// Queues a copy, for which the caller must then `wait`.
  void copy_to_host(void* to, void const* from, std::size_t bytes) const {
    require_direct_to_wait();
    Memory<Exec>::copy_to_host(exec_, to, from, bytes);
  }

  /// Allocates the place where kernels note a fault, unless it is there.
  void reserve_fault() {
    if (fault_.data() != nullptr) return;
    if constexpr (CanPin<Exec>) {
      require_direct_to_allocate(exec_);
      if (is_raised() == nullptr) raised_.borrow(exec_);
      *is_raised() = 0;
    }
    fault_.reserve(sizeof(Fault));
    fault_.zero();
  }

  /// What a kernel calls with a fault of the argument `role`. After its launch, call
  /// `expect_fault`.
  FaultNote fault_note(char const* role) {
    reserve_fault();
    return {static_cast<Fault*>(fault_.data()), ++notes_, current_call(), role, is_raised()};
  }

  /// Has the next wait look for a fault. If this context cannot keep one, that wait is now.
  void expect_fault() {
    if (is_dry_) return;
    may_have_fault_ = true;
    if (!keeps_faults_) wait("Upsweep::wait for a fault that there is no Workspace to keep");
  }

  /// Both steps, around `work(note)`.
  template <class Work>
  void with_fault_note(char const* role, Work const& work) {
    work(fault_note(role));
    expect_fault();
  }

  /// Both steps at once, for a `deferred` call: its context keeps faults, and it does not wait.
  FaultNote deferred_note(char const* role) {
    FaultNote const note = fault_note(role);
    expect_fault();
    return note;
  }

  /// Runs `work()` with kernels that take their scratch and do nothing else. The same work on as
  /// many items or fewer then allocates nothing, and so cannot fail halfway.
  template <class Work>
  void reserve_for(Work const& work) {
    struct Dry {
      bool& is_dry;
      ~Dry() { is_dry = false; }
    } const dry{is_dry_ = true};
    work();
  }

  /// Whether a kernel should return once it has its scratch.
  bool is_dry() const { return is_dry_; }

  /// See `ScratchPool::tile_status`.
  void* tile_status(std::size_t bytes) { return pool().tile_status(bytes); }

 private:
  /// Where a kernel tells the host that the fault is worth copying. Null if it cannot.
  int* is_raised() { return RunsOnHost<Exec> ? &raised_here_ : static_cast<int*>(raised_.data()); }

  Exec exec_;
  ScratchPool<Exec> own_pool_;
  std::shared_ptr<Context> lender_;
  Block<Exec> fault_;
  PinnedSlot<Exec, Fault> raised_;
  int raised_here_ = 0;
  std::uint64_t notes_ = 0;
  bool keeps_faults_;
  bool may_have_fault_ = false;
  bool is_dry_ = false;
  bool is_captured_ = false;
};

/// An uninitialised array, valid for the work that is queued while it is in scope.
template <class T, class Exec>
class Scratch {
  static_assert(alignment_in_scratch<T>() > 0);

 public:
  Scratch(Context<Exec>& context, int64_t count)
      : pool_(context.pool()), entry_(pool_.push(bytes_for(count))) {}
  ~Scratch() { pool_.pop(entry_); }
  Scratch(Scratch const&) = delete;
  Scratch& operator=(Scratch const&) = delete;

  T* data() const { return static_cast<T*>(entry_.data); }

 private:
  static std::size_t bytes_for(int64_t count) {
    if (count > INT64_MAX / 2 / int64_t(sizeof(T))) {
      fail(current_call(), "cannot allocate scratch for ", count, " items");
    }
    return count * sizeof(T);
  }

  ScratchPool<Exec>& pool_;
  typename ScratchPool<Exec>::Entry entry_;
};

}  // namespace Upsweep::Impl
