// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Upsweep_Scan.hpp>
#include <support/operators.hpp>

namespace Testing {

/// Checks both scans, their total and the reduction against the oracle. The operator is among the
/// `options`, and `first` is their init or else the identity.
template <class Where, class T, class Op, class... Options>
void expect_scans(Where const& where, std::vector<T> const& items, Op const& oracle, T const& first,
                  Options const&... options) {
  SCOPED_TRACE(std::to_string(items.size()) + " items");
  bool const backward = (std::is_same_v<Options const, decltype(Upsweep::backward)> || ...);
  auto const expected = serial_scan(items, oracle, first, backward);
  auto const in = to_device(items);
  auto const out = to_device(items);
  T sum = first;
  Upsweep::inclusive_scan(where, in, out, options...);
  EXPECT_TRUE(holds(out, expected.inclusive));
  EXPECT_TRUE(same<T>({T(Upsweep::reduce(where, in, options...))}, {expected.total}));
  Upsweep::exclusive_scan(where, in, in, options..., Upsweep::total(sum));
  EXPECT_TRUE(holds(in, expected.exclusive));
  EXPECT_TRUE(same<T>({sum}, {expected.total}));
}

}  // namespace Testing
