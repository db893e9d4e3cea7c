// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <contract/trial.hpp>

namespace Testing {

/// Items on the device at a random alignment and stride, among bytes that no call may write.
class GuardedBytes {
 public:
  /// Without `items`, they start as the bytes around them.
  GuardedBytes(Trial& trial, void const* items, int64_t count, int64_t item_bytes, bool packed);

 protected:
  testing::AssertionResult starts_with_bytes(void const* items, int64_t count) const;
  void* first() const { return device_.data() + place(0); }

  int64_t count_, stride_;

 private:
  int64_t place(int64_t i) const { return (margin_ + i * stride_) * item_bytes_; }
  void put(std::vector<char>& bytes, void const* items, int64_t count) const;

  int64_t item_bytes_, margin_;
  std::vector<char> before_;
  Vector<char> device_;
};

template <class T, class Form>
class Guarded : GuardedBytes {
 public:
  using View = Kokkos::View<T*, typename Form::Layout, Exec::memory_space>;

  Guarded(Trial& trial, std::vector<T> const& items)
      : GuardedBytes(trial, items.data(), int64_t(items.size()), sizeof(T), Form::packed) {}
  Guarded(Trial& trial, int64_t count)
      : GuardedBytes(trial, nullptr, count, sizeof(T), Form::packed) {}

  T* data() const { return static_cast<T*>(first()); }

  View view() const {
    if constexpr (Form::packed) {
      return View(data(), count_);
    } else {
      return View(data(), Kokkos::LayoutStride(count_, stride_));
    }
  }

  /// Whether it starts with as many of `items` as fit, and all else is as it was.
  testing::AssertionResult has(std::vector<T> const& items) const {
    return starts_with_bytes(items.data(), std::min(count_, int64_t(items.size())));
  }

  testing::AssertionResult is_untouched() const { return starts_with_bytes(nullptr, 0); }
};

}  // namespace Testing
