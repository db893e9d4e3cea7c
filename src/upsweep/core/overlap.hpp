// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Whether two Views share a byte. The answer is exact, so interleaved Views do not overlap.

#include <array>
#include <upsweep/core/basics.hpp>

namespace Upsweep::Impl {

/// The bytes that a call touches in a View.
class Footprint {
 public:
  /// No bytes.
  Footprint() = default;

  Footprint(void const* data, int64_t item_bytes)
      : begin_(reinterpret_cast<std::intptr_t>(data)), item_bytes_(item_bytes) {}

  /// Repeats the footprint `extent` times, `stride` items apart.
  void add_axis(int64_t extent, int64_t stride) {
    if (extent == 0) item_bytes_ = 0;
    if (extent < 2) return;
    Axis const axis{extent, stride * item_bytes_};
    int k = rank_++;
    for (; k > 0 && axes_[k - 1].step > axis.step; --k) axes_[k] = axes_[k - 1];
    axes_[k] = axis;
  }

  bool repeats_an_item() const { return item_bytes_ > 0 && rank_ > 0 && axes_[0].step == 0; }

  // NOLINTNEXTLINE(misc-no-recursion): each level drops an axis
  friend bool overlap(Footprint const& a, Footprint const& b) {
    if (a.item_bytes_ == 0 || b.item_bytes_ == 0) return false;
    return a.end() > b.begin_ && b.end() > a.begin_ && slices_overlap(a, b);
  }

 private:
  struct Axis {
    int64_t extent;
    int64_t step;  // in bytes
  };

  // For footprints whose spans meet. Cold, or the compiler would spend long on unrolling it.
  // NOLINTNEXTLINE(misc-no-recursion)
  [[gnu::cold, gnu::noinline]] static bool slices_overlap(Footprint const& x, Footprint const& y) {
    Footprint a = x;
    Footprint b = y;
    if (a.outer_step() < b.outer_step()) std::swap(a, b);
    if (a.outer_step() == 0) return true;

    // Try the slices of `a` that come near `b`. If `b` has the same step, only the distance between
    // two slices matters, so one slice of `b` stands for all.
    auto [slices, step] = a.axes_[--a.rank_];
    if (b.outer_step() == step) {
      int64_t const more = b.axes_[--b.rank_].extent - 1;
      slices += more;
      a.begin_ -= more * step;
    }
    int64_t slice = Kokkos::max<int64_t>(0, (b.begin_ - a.end()) / step);
    for (a.begin_ += slice * step; slice < slices && a.begin_ < b.end(); ++slice) {
      if (overlap(a, b)) return true;
      a.begin_ += step;
    }
    return false;
  }

  int64_t outer_step() const { return rank_ > 0 ? axes_[rank_ - 1].step : 0; }

  int64_t end() const {
    int64_t end = begin_ + item_bytes_;
    for (int k = 0; k < rank_; ++k) end += (axes_[k].extent - 1) * axes_[k].step;
    return end;
  }

  int64_t begin_ = 0;
  int64_t item_bytes_ = 0;
  int rank_ = 0;
  std::array<Axis, 8> axes_{};  // by increasing step
};

}  // namespace Upsweep::Impl
