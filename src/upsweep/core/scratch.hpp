#pragma once

#include <upsweep/core/basics.hpp>
#include <upsweep/core/error.hpp>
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

/// The instance on which a call runs, and its scratch.
template <class Exec>
class Context {
 public:
  explicit Context(Exec const& exec) : exec_(exec), board_(exec) {}

  Exec const& exec() const { return exec_; }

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
};

/// An uninitialised array, valid for the work that is queued while it is in scope.
template <class T, class Exec>
class Scratch {
  static_assert(alignof(T) <= scratch_alignment, "Upsweep: an item's alignment may be 256 at most");

 public:
  Scratch(Context<Exec>& context, int64_t count) : context_(context) {
    if (count > INT64_MAX / 2 / int64_t(sizeof(T)))
      fail("scratch", "cannot hold ", count, " items");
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

/// Tells Kokkos Tools of scratch that does not come from Kokkos.
template <class Exec>
void report_scratch(bool allocated, void const* data, std::size_t bytes) {
  if (!Kokkos::Tools::profileLibraryLoaded()) return;
  auto const report = allocated ? Kokkos::Tools::allocateData : Kokkos::Tools::deallocateData;
  report(Kokkos::Tools::make_space_handle(Exec::memory_space::name()), scratch_label, data, bytes);
}

}  // namespace Upsweep::Impl
