// SPDX-License-Identifier: BSD-3-Clause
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
  /// The item of each entry's link, unless this is null.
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

  KOKKOS_FUNCTION void note_stray() {
    // A GPU's atomics on pinned memory would cross the bus one by one.
    KOKKOS_IF_ON_DEVICE((has_strays = 1;))
    KOKKOS_IF_ON_HOST((Kokkos::atomic_store(&has_strays, 1);))
  }
};

template <class Points>
struct CountLinks {
  BoxFrame frame;
  LinkTable table;
  Points points;
  int* counts;
  LinkTable::Zone* zones;
  HaloReport* report;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, RowShare) const {
    Point const u = frame.upright(points(i));
    counts[i] = table.inner.contains(u) ? 0 : count(i, u);
  }

  KOKKOS_FORCEINLINE_FUNCTION int count(int64_t i, Point const& u) const {
    if (!table.covered.contains(u)) {
      report->note_stray();
      return 0;
    }
    auto const zone = zones[i] = table.zone_of(u);
    int links = 0;
    for (int word = 0; word < table.words; ++word) {
      links += Kokkos::Experimental::popcount_builtin(table.bits_of(zone, word));
    }
    return links;
  }
};

struct WriteEntries {
  LinkTable table;
  int const* counts;
  int64_t const* starts;
  LinkTable::Zone const* zones;
  EntryWriter write;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, RowShare) const {
    if (counts[i] == 0) return;
    int64_t k = starts[i];
    table.for_each_link(zones[i], [&](std::uint64_t link) { write(k++, link, i); });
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
    return table.links > 0 && table.links <= stray_bit && n < 1 << 27 &&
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
