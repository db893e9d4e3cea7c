#pragma once

// The kernels that select a halo. One pass finds each point's links, a scan of their counts places
// them, and a third kernel writes the entries.

#include <upsweep/mpi/halo_links.hpp>

namespace Upsweep::Impl {

/// As `MatrixPoints`, without its branch on the dimensions, which would keep a loop scalar.
template <int Dim, class T>
struct PointsOfMatrix {
  MatrixPoints<T> matrix;

  KOKKOS_FORCEINLINE_FUNCTION Point operator()(int64_t i) const {
    return MatrixPoints<T>{matrix.data, matrix.point_stride, matrix.axis_stride, Dim == 2}(i);
  }
};

template <int Dim, class In>
auto points_in(In const& in) {
  if constexpr (Matrix<In>) {
    return PointsOfMatrix<Dim, ValueOf<In>>{points_of(in)};
  } else if constexpr (Vector<In>) {
    // A copy of each whole `Kokkos::Array` would keep it scalar too.
    using T = CoordinateOf<In>;
    return PointsOfMatrix<Dim, T>{
        {reinterpret_cast<T const*>(in.data()), Dim * int64_t(in.stride(0)), 1, Dim == 2}};
  } else {
    return points_of(in);
  }
}

/// Writes a halo's entries.
struct EntryWriter {
  int64_t* entries;
  /// Each entry's place in `HaloLinks::ranks`, unless this is null.
  int* keys;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t k, std::uint64_t link, int64_t i) const {
    std::uint64_t const key = link % ImageField::unit(0);
    if (keys) keys[k] = int(key);
    entries[k] = int64_t(link - key + i);
  }
};

/// What the kernels tell the host. It is in pinned memory, so one wait brings all.
struct HaloReport {
  int64_t entries;
  /// Whether the table does not serve some point.
  int has_strays;
};

template <class Points>
struct HaloPoints {
  using Zone = LinkTable::Zone;
  BoxFrame frame;
  LinkTable table;
  Points points;

  /// For a table that wraps: moves the point into the box, and gives what that takes off the
  /// entries of its links. Returns whether the point is near enough.
  KOKKOS_FUNCTION bool wrap(Point& u, std::uint64_t& offset) const {
    if (!is_finite_point(u)) return false;
    Point const images = frame.wrap(u);
    offset = 0;
    for (int a = 0; a < 3; ++a) {
      if (Kokkos::abs(images[a]) > farthest_image) return false;
      offset += int(images[a]) * ImageField::unit(a);
    }
    return table.covered.contains(u);
  }

  /// Calls `visit(link)` for each of a point's, which then has the image of the point as given.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_link(Zone const& zone, std::uint64_t offset,
                                                 Visit const& visit) const {
    table.for_each_link(zone, [&](std::uint64_t link) {
      if (link - offset != ImageField::unshifted() + table.own) visit(link - offset);
    });
  }

  /// Whether no table can serve point `i`.
  KOKKOS_FUNCTION bool operator()(int64_t i) const {
    Point u = frame.upright(points(i));
    std::uint64_t offset = 0;
    return !wrap(u, offset);
  }
};

template <class Points>
struct CountLinks {
  HaloPoints<Points> halo;
  int* counts;
  LinkTable::Zone* zones;
  HaloReport* report;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, RowShare) const {
    Point const u = halo.frame.upright(halo.points(i));
    counts[i] = halo.table.inner.contains(u) ? 0 : count(i, u);
  }

  KOKKOS_FORCEINLINE_FUNCTION int count(int64_t i, Point u) const {
    LinkTable const& table = halo.table;
    std::uint64_t offset = 0;
    if (table.wraps ? !halo.wrap(u, offset) : !table.covered.contains(u)) {
      // A GPU's atomics on pinned memory would cross the bus one by one.
      KOKKOS_IF_ON_DEVICE((report->has_strays = 1;))
      KOKKOS_IF_ON_HOST((Kokkos::atomic_store(&report->has_strays, 1);))
      return 0;
    }
    auto const zone = zones[i] = table.zone_of(u);
    int links = 0;
    if (table.wraps) {
      halo.for_each_link(zone, offset, [&](std::uint64_t) { ++links; });
    } else {
      for (int word = 0; word < table.words; ++word) {
        links += Kokkos::Experimental::popcount_builtin(table.bits_of(zone, word));
      }
    }
    return links;
  }
};

template <class Points>
struct WriteEntries {
  HaloPoints<Points> halo;
  int const* counts;
  int64_t const* starts;
  LinkTable::Zone const* zones;
  EntryWriter write;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, RowShare) const {
    if (counts[i] == 0) return;
    std::uint64_t offset = 0;
    if (halo.table.wraps) {
      Point u = halo.frame.upright(halo.points(i));
      halo.wrap(u, offset);
    }
    int64_t k = starts[i];
    halo.for_each_link(zones[i], offset, [&](std::uint64_t link) { write(k++, link, i); });
  }
};

/// The usual table, that of a brick in a regular grid, is so small that a kernel can hold it in
/// registers, and keep a point's links as one word. This source of those words has no branch, so a
/// CPU fills vectors with it.
template <class Points>
struct LinksAsWord {
  using value_type = std::uint32_t;
  /// Marks a point that the table does not serve.
  static constexpr int stray_bit = 31;

  static bool serves(LinkTable const& table, int64_t n) {
    return !table.wraps && table.links > 0 && table.links <= stray_bit && n < 1 << 27 &&
           std::max({table.cuts[0], table.cuts[1], table.cuts[2]}) <= 2;
  }

  /// The table's `data` is on the host.
  LinksAsWord(BoxFrame const& of, LinkTable const& table, std::uint64_t const* data, Points given)
      : frame(of), covered(table.covered), points(given) {
    for (int a = 0; a < 3; ++a) {
      for (int k = 0; k < 3; ++k)
        bits[a][k] = data[table.first_word[a] + std::min(k, table.cuts[a])];
      for (int k = 0; k < 2; ++k) {
        cuts[a][k] = k < table.cuts[a] ? from_bytes<double>(data[table.first_cut[a] + k]) : 0;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t operator()(int64_t i) const {
    Point const u = frame.upright(points(i));
    auto const all_if = [](bool holds) { return holds ? ~std::uint64_t(0) : 0; };
    std::uint64_t links = ~std::uint64_t(0);
    std::uint64_t served = all_if(!compiler_ignores_nan || is_finite_point(u));
    for (int a = 0; a < 3; ++a) {
      links &= bits[a][0] ^ (all_if(u[a] >= cuts[a][0]) & (bits[a][0] ^ bits[a][1])) ^
               (all_if(u[a] >= cuts[a][1]) & (bits[a][1] ^ bits[a][2]));
      served &= all_if(u[a] >= covered.low[a]) & all_if(u[a] < covered.high[a]);
    }
    return std::uint32_t(links | (~served & std::uint64_t(1) << stray_bit));
  }

  BoxFrame frame;
  Brick covered;
  double cuts[3][2];
  std::uint64_t bits[3][3];
  Points points;
};

/// The number of links in each word. Strays are counted above the low 32 bits.
struct LinksInWord {
  using value_type = int64_t;
  std::uint32_t const* words;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t i) const {
    return Kokkos::Experimental::popcount_builtin(words[i]) + (int64_t(words[i] >> 31) << 32);
  }
};

struct WriteEntriesOfWord {
  std::uint32_t const* words;
  int64_t const* starts;
  std::uint64_t const* links;
  EntryWriter write;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, RowShare) const {
    std::uint32_t bits = words[i];
    if (bits == 0) return;
    for (int64_t k = starts[i]; bits != 0; bits &= bits - 1) {
      write(k++, links[Kokkos::Experimental::countr_zero_builtin(bits)], i);
    }
  }
};

}  // namespace Upsweep::Impl
