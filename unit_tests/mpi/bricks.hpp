// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Boxes and their bricks, which every rank knows in full.

#include <mpi/trades.hpp>

namespace Testing {

template <int Dim>
struct Layout {
  using Place = Kokkos::Array<double, Dim>;

  /// The brick of the next rank is cut from a random one, at a random place.
  Layout(Box<Dim> const& whole, unsigned seed) : box(whole), low(1), high(1) {
    for (int a = 0; a < Dim; ++a) high[0][a] = 1;
    std::mt19937 engine(seed);
    while (int(low.size()) < world_size()) {
      auto const cut = engine() % low.size();
      auto const a = engine() % Dim;
      // Some bricks are thin, and some have no volume.
      double const share = std::array{0., 0.01, 0.3, 0.5, 0.77}[engine() % 5];
      low.push_back(Place(low[cut]));
      high.push_back(Place(high[cut]));
      high[cut][a] = low.back()[a] += share * (high[cut][a] - low[cut][a]);
    }
  }

  /// Replaces the bricks by a grid of equal ones.
  void make_regular() {
    int along[Dim] = {};
    MPI_Dims_create(world_size(), Dim, along);
    for (int rank = 0; rank < world_size(); ++rank) {
      for (int a = 0, rest = rank; a < Dim; rest /= along[a++]) {
        low[rank][a] = double(rest % along[a]) / along[a];
        high[rank][a] = double(rest % along[a] + 1) / along[a];
      }
    }
  }

  Subdomains<Dim> parts(Ranks<Exec> const& ranks) const {
    return {ranks, box, low[rank_in()], high[rank_in()]};
  }

  /// Component `a` of edge `b`.
  double edge(int a, int b) const {
    return a == b ? box.high[a] - box.low[a] : a < b ? box.tilt[a + b - 1] : 0;
  }

  Place point_at(Place const& fractions) const {
    Place x = box.low;
    for (int a = 0; a < Dim; ++a) {
      for (int b = 0; b < Dim; ++b) x[a] += edge(a, b) * fractions[b];
    }
    return x;
  }

  Place fractions_of(Place x) const {
    for (int a = Dim - 1; a >= 0; --a) {
      x[a] -= box.low[a];
      for (int b = a + 1; b < Dim; ++b) x[a] -= edge(a, b) * x[b];
      x[a] /= edge(a, a);
    }
    return x;
  }

  /// The largest change in each fraction over a distance of `width`.
  Place margins(double width) const {
    Place squares = {};
    for (int b = 0; b < Dim; ++b) {
      Place step = box.low;
      step[b] += width;
      for (int a = 0; a < Dim; ++a) squares[a] += std::pow(fractions_of(step)[a], 2);
    }
    for (int a = 0; a < Dim; ++a) squares[a] = std::sqrt(squares[a]);
    return squares;
  }

  /// A brick goes on through an open face.
  bool is_in(int rank, Place const& s, Place const& margin = {}) const {
    for (int a = 0; a < Dim; ++a) {
      if (s[a] < low[rank][a] - margin[a] && (box.periodic[a] || low[rank][a] > 0)) return false;
      if (s[a] >= high[rank][a] + margin[a] && (box.periodic[a] || high[rank][a] < 1)) return false;
    }
    return true;
  }

  /// Points in a rank's brick, or up to `spread` fractions of the box outside it.
  std::vector<Place> points_of(int rank, int n, double spread) const {
    auto const draws = random_items(Dim * n, 0., 1., 1 + rank);
    std::vector<Place> points(n);
    for (int i = 0; i < n; ++i) {
      for (int a = 0; a < Dim; ++a) {
        points[i][a] = low[rank][a] - spread +
                       draws[Dim * i + a] * (high[rank][a] - low[rank][a] + 2 * spread);
      }
      points[i] = point_at(points[i]);
    }
    return points;
  }

  Box<Dim> box;
  std::vector<Place> low, high;
};

inline constexpr Box<3> upright_box{{-1, 2, 0}, {9, 10, 7}, {true, true, true}};
inline constexpr Box<3> tilted_box{{-1, 2, 0}, {9, 10, 7}, {true, true, true}, {3, -2, 2.5}};
inline constexpr Box<3> half_open_box{{0, 0, 0}, {6, 8, 7}, {true, false, true}, {1, 0, -1}};
inline constexpr Box<2> flat_box{{1, 1}, {9, 6}, {true, true}, {2, 0, 0}};

}  // namespace Testing
