// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Points in boxes, and their pairs by brute force.

#include <Upsweep_Pairs.hpp>
#include <array>
#include <cmath>
#include <support/rows.hpp>

namespace Testing {

template <int Dim, class T = double>
using Cloud = std::vector<Kokkos::Array<T, Dim>>;

/// The other point, and then its image.
using Neighbour = std::array<int, 4>;
using Neighbours = std::vector<std::vector<Neighbour>>;

/// Component `a` of the box's edge `b`.
template <int Dim>
double edge_of(Upsweep::Box<Dim> const& box, int a, int b) {
  return a == b ? box.high[a] - box.low[a] : a < b ? box.tilt[a + b - 1] : 0;
}

/// The point at these fractions of the box's edges.
template <int Dim>
Kokkos::Array<double, Dim> point_in(Upsweep::Box<Dim> const& box,
                                    std::array<double, 3> const& fractions) {
  Kokkos::Array<double, Dim> x = box.low;
  for (int a = 0; a < Dim; ++a) {
    for (int b = a; b < Dim; ++b) x[a] += edge_of(box, a, b) * fractions[b];
  }
  return x;
}

/// Adds the images of `j` that are within the cutoff, given its separation `d`. The axes from `a`
/// down are still to be chosen, and the others add `r2` to the squared distance.
template <int Dim>
// NOLINTNEXTLINE(misc-no-recursion)
void add_images(Upsweep::Box<Dim> const& box, double cutoff, std::array<long double, 3> const& d,
                int a, long double r2, Neighbour j, std::vector<Neighbour>& row) {
  if (r2 >= static_cast<long double>(cutoff * cutoff)) return;
  if (a < 0) return row.push_back(j);
  double const side = edge_of(box, a, a);
  int const last = box.periodic[a] ? int(std::ceil((cutoff - d[a]) / side)) : 0;
  for (int s = box.periodic[a] ? int(std::floor((-cutoff - d[a]) / side)) : 0; s <= last; ++s) {
    auto moved = d;
    for (int b = 0; b <= a; ++b) moved[b] += static_cast<long double>(s) * edge_of(box, b, a);
    j[1 + a] = s;
    add_images(box, cutoff, moved, a - 1, r2 + moved[a] * moved[a], j, row);
  }
}

/// The sorted rows of the first `owned` points.
template <int Dim, class Position>
Neighbours all_pairs(std::vector<Position> const& x, Upsweep::Box<Dim> const& box, double cutoff,
                     int64_t owned) {
  Neighbours rows(owned);
  for (int i = 0; i < owned; ++i) {
    for (int j = 0; j < std::ssize(x); ++j) {
      std::array<long double, 3> d{};
      for (int a = 0; a < Dim; ++a) d[a] = static_cast<long double>(x[j][a]) - x[i][a];
      add_images(box, cutoff, d, Dim - 1, 0, {j, 0, 0, 0}, rows[i]);
    }
    std::erase(rows[i], Neighbour{i, 0, 0, 0});
    std::sort(rows[i].begin(), rows[i].end());
  }
  return rows;
}

inline Lists without_images(Neighbours const& rows) {
  Lists lists(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (Neighbour const& j : rows[i]) lists[i].push_back(j[0]);
  }
  return lists;
}

inline Lists each_sorted(Lists lists) {
  for (auto& list : lists) std::sort(list.begin(), list.end());
  return lists;
}

/// The rows of a padded table, as far as it holds them.
template <class Counts, class Table>
Lists lists_of(Upsweep::PaddedRows<Counts, Table> const& rows) {
  auto const counts = to_host(rows.counts);
  auto const items = to_host(rows.table);
  Lists lists(counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    for (std::size_t k = 0; k < std::min<std::size_t>(counts[i], rows.table.extent(1)); ++k) {
      lists[i].push_back(int(items[i * rows.table.stride(0) + k * rows.table.stride(1)]));
    }
  }
  return lists;
}

template <class Layout, class Count = int>
auto padded_table(int64_t rows, int64_t width) {
  return Upsweep::padded_rows(
      Vector<Count>("counts", rows),
      Kokkos::View<int**, Layout, Exec::memory_space>("table", rows, width));
}

/// A box of any shape, whose sides are from a fraction of the cutoff 1 to `largest` times it.
template <int Dim>
Upsweep::Box<Dim> random_box(std::mt19937_64& engine, double largest) {
  auto const between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(engine);
  };
  Upsweep::Box<Dim> box;
  double const offset = engine() % 4 == 0 ? 1e4 : 3;
  for (int a = 0; a < Dim; ++a) {
    box.low[a] = between(-offset, offset);
    box.high[a] = box.low[a] + (engine() % 4 == 0 ? between(0.45, 2.1) : between(2, largest));
    box.periodic[a] = engine() % 3 > 0;
  }
  if (engine() % 2 == 0) return box;
  for (int k = 0; k < (Dim == 2 ? 1 : 3); ++k)
    box.tilt[k] = between(-0.7, 0.7) * edge_of(box, k / 2, k / 2);
  return box;
}

/// Most are in the box. Some are on its faces, far outside, or at the place of another.
template <int Dim, class T = double>
Cloud<Dim, T> random_cloud(std::mt19937_64& engine, Upsweep::Box<Dim> const& box, int64_t n) {
  Cloud<Dim, T> cloud(n);
  for (int64_t i = 0; i < n; ++i) {
    std::array<double, 3> fractions{};
    for (double& f : fractions) {
      f = engine() % 20 == 0 ? double(engine() % 2) : std::uniform_real_distribution()(engine);
      if (engine() % 30 == 0) f += double(engine() % 9) - 4;
    }
    for (int a = 0; a < Dim; ++a) cloud[i][a] = T(point_in(box, fractions)[a]);
    if (i > 0 && engine() % 25 == 0) cloud[i] = cloud[engine() % i];
  }
  return cloud;
}

}  // namespace Testing
