#pragma once

#include <Kokkos_Core.hpp>

namespace Md {

struct Vec3 {
  double axes[3];

  KOKKOS_FUNCTION double& operator[](int axis) { return axes[axis]; }
  KOKKOS_FUNCTION double operator[](int axis) const { return axes[axis]; }
};

KOKKOS_INLINE_FUNCTION Vec3 operator+(Vec3 const& a, Vec3 const& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

KOKKOS_INLINE_FUNCTION Vec3 operator-(Vec3 const& a, Vec3 const& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

KOKKOS_INLINE_FUNCTION Vec3 operator*(double factor, Vec3 const& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}

KOKKOS_INLINE_FUNCTION double squared(Vec3 const& a) {
  return a[0] * a[0] + a[1] * a[1] + a[2] * a[2];
}

}  // namespace Md
