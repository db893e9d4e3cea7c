// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/backend/jobs/columns.hpp>
#include <upsweep/core/call.hpp>

namespace Upsweep::Impl {

/// The axes of the input, in the terms of `Lines`. Rank 2 gets a third axis, of extent 1.
class Axes {
 public:
  template <class In>
  Axes(Call const& call, Argument<In> const& input, int axis) : along_(axis) {
    if (axis < 0 || axis >= int(In::rank())) {
      call.fail(input.name(), " has rank ", int(In::rank()), ", and so no axis ", axis);
    }
    for (int k = 0; k < 3; ++k) extent_[k] = k < int(In::rank()) ? input.value.extent(k) : 1;
    auto const pace = [&](int k) { return extent_[k] > 1 ? stride(input.value, k) : INT64_MAX; };
    inner_ = axis == 0 ? 1 : 0;
    outer_ = axis == 2 ? 1 : 2;
    if (pace(outer_) < pace(inner_)) std::swap(inner_, outer_);
    side_by_side_ = length() > 0 && pace(inner_) < pace(along_);
  }

  int64_t length() const { return extent_[along_]; }
  int64_t lines() const { return extent_[inner_] * extent_[outer_]; }
  bool side_by_side() const { return side_by_side_; }

  /// An output has the input's extents; one for each line lacks the axis.
  template <bool ForEachLine, class Out>
  void require_extents(Call const& call, Argument<Out> const& x) const {
    if constexpr (Output<Out>) {
      call.require_size(x, lines());
    } else {
      for (int k = 0; k < int(Out::rank()); ++k) {
        int64_t const needed = extent_[ForEachLine && k >= along_ ? k + 1 : k];
        if (int64_t(x.value.extent(k)) == needed) continue;
        call.fail(x.name(), " has extent ", x.value.extent(k), " on axis ", k, ", but ", needed,
                  " is needed");
      }
    }
  }

  /// A View in each of the forms that kernels take: as one contiguous array, which is valid only if
  /// it `is_flat`; as lines that follow each other, at any strides; and as separate lines.
  template <class T>
  struct Forms {
    Contiguous<T> flat;
    Joined<T> joined;
    Lines<T> lines;
    bool is_flat;
    bool is_matrix;  // the outer axis continues the inner one
  };

  template <class T, class View>
  Forms<T> forms_of(View const& view, bool reverse) const {
    Lines<T> x{view.data(), stride(view, along_), stride(view, inner_), stride(view, outer_)};
    bool const is_matrix =
        extent_[outer_] < 2 || x.outer_stride == x.inner_stride * extent_[inner_];
    bool const is_flat =
        is_matrix && (length() < 2 || x.step == 1) && (lines() < 2 || x.inner_stride == length());
    Joined<T> const joined{x, Divisor(length()), Divisor(extent_[inner_]), is_matrix};
    if (reverse && side_by_side_) {
      x.data += (length() - 1) * x.step;
      x.step = -x.step;
    }
    return {{view.data()}, joined, x, is_flat, is_matrix};
  }

  Columns columns(bool is_matrix) const {
    return is_matrix ? Columns{length(), lines(), 1}
                     : Columns{length(), extent_[inner_], extent_[outer_]};
  }

  /// The sink, by line, of an output that lacks the axis.
  template <class Out>
  auto sink_for_lines(Out const& out) const {
    if constexpr (Output<Out>) {
      return sink_of(out);
    } else {
      auto const stride_for = [&](int k) { return stride(out, k > along_ ? k - 1 : k); };
      return Joined<ValueOf<Out>>{{out.data(), stride_for(inner_), stride_for(outer_), 0},
                                  Divisor(extent_[inner_]),
                                  Divisor(1),
                                  true};
    }
  }

 private:
  template <class View>
  static int64_t stride(View const& view, int k) {
    return k < int(View::rank()) ? int64_t(view.stride(k)) : 0;
  }

  int64_t extent_[3] = {};
  int along_;
  int inner_ = 0;
  int outer_ = 0;
  bool side_by_side_ = false;
};

/// The forms of an output that is not written.
struct NoForms {
  Discard flat, joined, lines;
  bool is_flat = true;
  bool is_matrix = true;
};

}  // namespace Upsweep::Impl
