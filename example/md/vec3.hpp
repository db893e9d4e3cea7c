// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>

namespace Md {

/// Upsweep's spatial calls take a View of these as it is.
using Vec3 = Kokkos::Array<double, 3>;

KOKKOS_INLINE_FUNCTION Vec3 operator+(Vec3 const& a, Vec3 const& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

KOKKOS_INLINE_FUNCTION Vec3 operator-(Vec3 const& a, Vec3 const& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

KOKKOS_INLINE_FUNCTION Vec3 operator*(double factor, Vec3 const& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}

KOKKOS_INLINE_FUNCTION double dot(Vec3 const& a, Vec3 const& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

KOKKOS_INLINE_FUNCTION double squared(Vec3 const& a) { return dot(a, a); }

}  // namespace Md
