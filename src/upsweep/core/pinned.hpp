// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A little of the host's memory that kernels write directly. A copy from the device would take as
// long as a small kernel. Pinning is slow too, so the process keeps its slots and lends them out.

#include <mutex>
#include <upsweep/core/block.hpp>
#include <vector>

namespace Upsweep::Impl {

template <class Exec>
concept CanPin = requires(Exec const& exec) {
  Memory<Exec>::allocate_pinned(exec, scratch_alignment);
};

inline constexpr std::size_t pinned_slot_bytes = scratch_alignment;

/// A slot is only ever lent for one `Purpose`.
template <class Exec, class Purpose>
class PinnedSlot {
 public:
  PinnedSlot() = default;
  PinnedSlot(PinnedSlot const&) = delete;
  PinnedSlot& operator=(PinnedSlot const&) = delete;

  ~PinnedSlot() {
    if (data_ == nullptr) return;
    std::lock_guard const lock(shelf().mutex);
    shelf().slots.push_back(data_);
  }

  /// Null until `borrow`.
  void* data() const { return data_; }

  void borrow(Exec const& exec) {
    std::lock_guard const lock(shelf().mutex);
    auto& slots = shelf().slots;
    if (slots.empty()) {
      constexpr std::size_t count = 16;
      slots.reserve(slots.capacity() + count);  // so that the destructor does not allocate
      auto* const page =
          static_cast<std::byte*>(Memory<Exec>::allocate_pinned(exec, count * pinned_slot_bytes));
      for (std::size_t k = 0; k < count; ++k) slots.push_back(page + k * pinned_slot_bytes);
    }
    data_ = slots.back();
    slots.pop_back();
  }

 private:
  struct Shelf {
    std::mutex mutex;
    std::vector<void*> slots;
  };

  /// It is never destroyed, since a static workspace may outlive it otherwise.
  static Shelf& shelf() {
    static auto* const all = new Shelf;
    return *all;
  }

  void* data_ = nullptr;
};

}  // namespace Upsweep::Impl
