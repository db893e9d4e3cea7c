// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The points of a search for pairs, in the order of their cells, as `float`s in units of the
// cutoff. A test of those decides all candidates but the few within its rounding error of the
// cutoff.

#include <upsweep/arch/config.hpp>
#include <upsweep/backend/jobs/cells.hpp>

namespace Upsweep::Impl {

/// Which of a point's pairs its row gets.
enum class Sides { both, upper, upper_and_ghosts };

struct alignas(16) Candidate {
  float x, y, z;
  int index;
};

/// Squares of differences must not overflow.
KOKKOS_FORCEINLINE_FUNCTION float clamped_to_float(double x) {
  return float(x > 1e15 ? 1e15 : x > -1e15 ? x : -1e15);
}

/// A point whose pairs are sought, moved against the image that is searched.
struct PairQuery {
  float x, y, z;
  /// Bounds on the rounding: of a squared distance near 1, and of a difference in z near 0.
  float band, z_band;
  int first_ghost;
};

/// A bit for each of some consecutive candidates.
template <class Bits>
struct NearBits {
  Bits near;    // may be a pair
  Bits unsure;  // those of them that need the exact test
};

/// What turns a candidate into a `PairQuery`.
struct FloatBox {
  float edges[3][3];
  /// The rounding of a difference that does not depend on the point.
  float error;
  float tie;

  KOKKOS_FORCEINLINE_FUNCTION PairQuery query(Candidate const& c, int first_ghost) const {
    float const size = Kokkos::max({Kokkos::abs(c.x), Kokkos::abs(c.y), Kokkos::abs(c.z)});
    float const e = error + 0x1p-22F * size;
    // Three errors of `e` move a square near 1 by less than 3.5 e + 3 e^2.
    return {c.x, c.y, c.z, 4 * e * (1 + e) + 0x1p-20F, 1.01F * (tie + e), first_ghost};
  }

  KOKKOS_FORCEINLINE_FUNCTION PairQuery against(PairQuery query, Image const& image) const {
    auto const a = float(image[0]), b = float(image[1]), c = float(image[2]);
    query.x -= a * edges[0][0] + b * edges[0][1] + c * edges[0][2];
    query.y -= b * edges[1][1] + c * edges[1][2];
    query.z -= c * edges[2][2];
    return query;
  }
};

/// The layout for a thread that tests one candidate at a time, with one load.
struct CandidateRecords {
  using Bits = std::uint32_t;
  Candidate* records;

  static int64_t room_for(int64_t n) { return n; }
  static CandidateRecords in(Candidate* room, int64_t) { return {room}; }

  KOKKOS_FORCEINLINE_FUNCTION Candidate get(int k) const { return records[k]; }
  KOKKOS_FORCEINLINE_FUNCTION void set(int64_t k, Candidate const& c) const { records[k] = c; }
  KOKKOS_FORCEINLINE_FUNCTION int index(int k) const { return records[k].index; }

  template <Sides Which>
  KOKKOS_FORCEINLINE_FUNCTION NearBits<Bits> test(PairQuery const& query, int first,
                                                  int count) const {
    float const z_scale = Which == Sides::both ? 0 : -query.band / query.z_band;
    // Negative for a pair, and within the band if that is not sure.
    auto const excess = [&](int k) {
      Candidate const c = records[first + k];
      float const x = c.x - query.x, y = c.y - query.y, z = c.z - query.z;
      float const t = z * z + (y * y + (x * x - 1));
      bool const has_side =
          Which == Sides::upper || (Which != Sides::both && c.index < query.first_ghost);
      return has_side ? Kokkos::fmax(t, z * z_scale) : t;
    };
    Bits near = 0;
    float closest = 2 * query.band;
    UPSWEEP_IMPL_UNROLL_LOADS
    for (int k = count - 1; k >= 0; --k) {
      float const t = excess(k);
      near = near << 1 | Kokkos::bit_cast<Bits>(t) >> 31;
      closest = Kokkos::fmin(closest, Kokkos::abs(t));
    }
    if (closest > query.band) return {near, 0};
    Bits unsure = 0;
    for (int k = 0; k < count; ++k) unsure |= Bits(Kokkos::abs(excess(k)) <= query.band) << k;
    return {near | unsure, unsure};
  }
};

}  // namespace Upsweep::Impl
