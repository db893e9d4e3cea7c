// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// One allocation of a device's memory.

#include <upsweep/core/error.hpp>
#include <upsweep/core/growth.hpp>
#include <utility>

namespace Upsweep::Impl {

/// How scratch is obtained on a kind of device. Each backend supplies `allocate`, `deallocate`,
/// `zero` and `copy_to_host`, all ordered on the instance given.
template <class Exec>
struct Memory;

/// Whether the work that is queued on an instance goes into a graph. A backend that has graphs
/// says so in its `Memory`.
template <class Exec>
bool is_capturing([[maybe_unused]] Exec const& exec) {
  if constexpr (requires { Memory<Exec>::is_capturing(exec); }) {
    return Memory<Exec>::is_capturing(exec);
  } else {
    return false;
  }
}

/// Comes before each allocation, which a replay would not repeat.
template <class Exec>
void require_direct_to_allocate(Exec const& exec) {
  if (!is_capturing(exec)) return;
  fail(current_call(),
       "a call in a graph cannot allocate: make it once outside the graph, with the same "
       "Workspace and containers");
}

/// Enough for any item, and for whole cache lines.
inline constexpr std::size_t scratch_alignment = 256;

/// The alignment of an item that is to be held in scratch.
template <class T>
constexpr std::size_t alignment_in_scratch() {
  static_assert(alignof(T) <= scratch_alignment, "Upsweep: an item's alignment may be 256 at most");
  return alignof(T);
}
inline constexpr char const* scratch_label = "Upsweep::scratch";

/// Uninitialised memory that grows on demand. The instance must outlive it.
template <class Exec>
class Block {
 public:
  explicit Block(Exec const& exec) : exec_(exec) {}
  Block(Block&& other) noexcept
      : exec_(other.exec_), data_(other.data_), bytes_(std::exchange(other.bytes_, 0)) {}
  Block& operator=(Block&&) = delete;
  ~Block() { release(); }

  void* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }

  /// Returns whether the block was replaced, which loses its content.
  bool reserve(std::size_t bytes) {
    if (bytes <= bytes_) return false;
    require_direct_to_allocate(exec_);
    bytes = grown_size(bytes_, bytes);
    release();
    data_ = Memory<Exec>::allocate(exec_, bytes);
    bytes_ = bytes;
    return true;
  }

  void zero() { Memory<Exec>::zero(exec_, data_, bytes_); }

  void release() {
    if (bytes_ == 0) return;
    Memory<Exec>::deallocate(exec_, std::exchange(data_, nullptr), std::exchange(bytes_, 0));
  }

 private:
  Exec const& exec_;
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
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
