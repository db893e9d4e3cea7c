// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The options that only calls over `Ranks` take.

#include <upsweep/core/call.hpp>

namespace Upsweep {
namespace Impl {

struct RankOffsetKind {};
struct Nonblocking {};

template <class Total>
struct RankOffset : RankOffsetKind {
  Total target;
};

/// The `rank_offset` option as an output.
template <class... Options>
auto offset_argument([[maybe_unused]] Options const&... options) {
  if constexpr (requires(OptionOf<RankOffsetKind, Options...> offset) { offset.target.view; }) {
    return argument("rank_offset", Impl::get<RankOffsetKind>(options...).target.view);
  } else {
    return total_argument();
  }
}

/// For a call that counts its results on one device.
template <class... Options>
constexpr void require_no_rank_offset() {
  static_assert(!has<RankOffsetKind, Options...>, "Upsweep: rank_offset(x) needs Ranks");
}

}  // namespace Impl

/// Over `Ranks`, where the global position of this rank's first result goes: a variable or a rank-0
/// View.
template <class T>
auto rank_offset(T&& target) {
  return Impl::RankOffset<decltype(total(std::forward<T>(target)))>{{},
                                                                    total(std::forward<T>(target))};
}

/// Over `Ranks`, a scan or a migration only starts, and returns a `Pending` that finishes it.
inline constexpr Impl::Nonblocking nonblocking{};

}  // namespace Upsweep
