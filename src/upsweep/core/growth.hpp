// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The one rule by which scratch, message buffers and containers grow.

namespace Upsweep::Impl {

/// Sizes that creep upwards, as atom counts do, should not allocate on every call.
template <class Size>
constexpr Size with_headroom(Size size) {
  return size + size / 8;
}

/// The new size of storage that has `held` and is too small for `needed`. The first allocation is
/// exact, since many sizes never change.
template <class Size>
constexpr Size grown_size(Size held, Size needed) {
  return held > 0 ? with_headroom(needed) : needed;
}

}  // namespace Upsweep::Impl
