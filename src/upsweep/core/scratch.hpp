#pragma once

#include <upsweep/core/fault.hpp>
#include <upsweep/core/nesting.hpp>
#include <utility>
#include <vector>

namespace Upsweep::Impl {

/// How scratch is obtained on a kind of device. Each backend supplies `allocate`, `deallocate`,
/// `zero` and `copy_to_host`, all ordered on the instance given.
template <class Exec>
struct Memory;

/// Enough for any item, and for whole cache lines.
inline constexpr std::size_t scratch_alignment = 256;
inline constexpr char const* scratch_label = "Upsweep::scratch";

/// Uninitialised memory that only grows.
template <class Exec>
class Block {
 public:
  explicit Block(Exec exec) : exec_(std::move(exec)) {}
  Block(Block&& other) noexcept
      : exec_(std::move(other.exec_)), data_(other.data_), bytes_(std::exchange(other.bytes_, 0)) {}
  Block& operator=(Block&&) = delete;
  ~Block() { release(); }

  void* data() const { return data_; }

  /// Returns whether the block was replaced, which loses its content.
  bool reserve(std::size_t bytes) {
    if (bytes <= bytes_) return false;
    // Inputs that creep upwards, as atom counts do, should not allocate on every call.
    if (bytes_ > 0) bytes += bytes / 8;
    release();
    data_ = Memory<Exec>::allocate(exec_, bytes);
    bytes_ = bytes;
    return true;
  }

  void zero() { Memory<Exec>::zero(exec_, data_, bytes_); }

 private:
  void release() {
    if (bytes_ > 0) Memory<Exec>::deallocate(exec_, data_, std::exchange(bytes_, 0));
  }

  Exec exec_;
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

/// The instance on which a call runs, its scratch, and the fault that it keeps.
template <class Exec>
class Context {
 public:
  /// Only a context that outlives its calls, and that the user can ask, `keeps_faults`.
  explicit Context(Exec const& exec, bool keeps_faults = false)
      : exec_(exec), board_(exec), fault_(exec), keeps_faults_(keeps_faults) {}
  Context(Context const&) = delete;
  Context& operator=(Context const&) = delete;

  ~Context() {
    if (!keeps_faults_) return;
    try {
      throw_kept_fault();
    } catch (std::exception const& error) {
      Kokkos::abort(text(error.what(), " (its Workspace was destroyed without a check())").c_str());
    }
  }

  Exec const& exec() const { return exec_; }
  bool keeps_faults() const { return keeps_faults_; }

  /// Waits for the instance, and throws the fault that a kernel has noted, once.
  void wait(char const* reason) {
    Fault fault{};
    if (std::exchange(may_have_fault_, false)) {
      Memory<Exec>::copy_to_host(exec_, &fault, fault_.data(), sizeof(Fault));
    }
    fence(exec_, reason);
    if (fault.serial == 0) return;
    fault_.zero();
    throw Error(describe(fault));
  }

  /// The same, but it also sees what the replay of a captured graph has noted.
  void check() {
    may_have_fault_ = fault_.data() != nullptr;
    wait("Upsweep::wait for the faults of earlier calls");
  }

  /// A call that waits does this first, so that it throws before it writes anything.
  void throw_kept_fault() {
    if (may_have_fault_) check();
  }

  /// Runs `work(note)`, whose kernels may note a fault of the argument `role`. Unless the fault can
  /// be kept, it then waits for them.
  template <class Work>
  void with_fault_note(char const* role, Work const& work) {
    if (fault_.reserve(sizeof(Fault))) fault_.zero();
    work(FaultNote{static_cast<Fault*>(fault_.data()), ++notes_, current_call(), role});
    if (is_dry_) return;
    may_have_fault_ = true;
    if (!keeps_faults_) wait("Upsweep::wait for a fault that there is no Workspace to keep");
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

  /// Memory through which the tiles of one kernel talk. It starts as zeros and holds nothing else,
  /// so a kernel can tell its own messages from earlier ones by a 32-bit launch count, and no call
  /// has to clear it. It is cleared long before that count can wrap.
  void* board(std::size_t bytes) {
    if (board_.reserve(bytes) || launches_ >= max_launches) {
      launches_ = max_launches;  // in case clearing throws
      board_.zero();
      launches_ = 0;
    }
    ++launches_;
    return board_.data();
  }

 private:
  template <class, class>
  friend class Scratch;

  static constexpr std::uint32_t max_launches = 1U << 20;

  Exec exec_;
  std::vector<Block<Exec>> stack_;
  std::size_t depth_ = 0;
  Block<Exec> board_;
  std::uint32_t launches_ = 0;
  Block<Exec> fault_;
  std::uint64_t notes_ = 0;
  bool keeps_faults_;
  bool may_have_fault_ = false;
  bool is_dry_ = false;
};

/// An uninitialised array, valid for the work that is queued while it is in scope.
template <class T, class Exec>
class Scratch {
  static_assert(alignof(T) <= scratch_alignment, "Upsweep: an item's alignment may be 256 at most");

 public:
  Scratch(Context<Exec>& context, int64_t count) : context_(context) {
    if (count > INT64_MAX / 2 / int64_t(sizeof(T))) {
      fail(current_call(), "cannot allocate scratch for ", count, " items");
    }
    if (context.depth_ == context.stack_.size()) context.stack_.emplace_back(context.exec());
    Block<Exec>& block = context.stack_[context.depth_];
    block.reserve(count * sizeof(T));
    data_ = static_cast<T*>(block.data());
    ++context.depth_;
  }
  ~Scratch() { --context_.depth_; }
  Scratch(Scratch const&) = delete;
  Scratch& operator=(Scratch const&) = delete;

  T* data() const { return data_; }

 private:
  Context<Exec>& context_;
  T* data_;
};

[[noreturn]] inline void fail_to_allocate(std::size_t bytes, char const* reason) {
  fail(current_call(), "cannot allocate ", bytes, " bytes of scratch: ", reason);
}

/// Tells Kokkos Tools of scratch that does not come from Kokkos.
template <class Exec>
void report_scratch(bool allocated, void const* data, std::size_t bytes) {
  if (!Kokkos::Tools::profileLibraryLoaded()) return;
  auto const report = allocated ? Kokkos::Tools::allocateData : Kokkos::Tools::deallocateData;
  report(Kokkos::Tools::make_space_handle(Exec::memory_space::name()), scratch_label, data, bytes);
}

}  // namespace Upsweep::Impl
