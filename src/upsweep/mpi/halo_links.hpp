// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The table by which a point finds the halos that it is in. A link is a rank and a periodic image,
// and its region is that rank's widened brick, moved back by the image. The faces of the regions
// cut each axis into intervals, and each interval has a bit for each link whose region covers it.
// The links of a point are then the bits that its three intervals have in common, however the
// bricks lie.

#include <upsweep/mpi/images.hpp>
#include <upsweep/mpi/subdomains.hpp>

namespace Upsweep::Impl {

/// The table as kernels read it.
struct LinkTable {
  /// For each axis, where the bits of one interval begin.
  using Zone = Kokkos::Array<int, 3>;

  /// Doubles for the cuts, words of bits, and then an entry for each link, whose item is the place
  /// of its rank in `HaloLinks::ranks`.
  std::uint64_t const* data;
  Kokkos::Array<int, 3> first_cut, cuts, first_word;
  int links, words;
  int first_link;
  /// The table serves the points in `covered`. Those in `inner` have no links.
  Brick covered, inner;
  /// Whether all its entries have images from -1 to 1.
  bool has_near_images;

  KOKKOS_FORCEINLINE_FUNCTION Zone zone_of(Point const& u) const {
    Zone zone;
    for (int a = 0; a < 3; ++a) {
      int interval = 0;
      for (int k = 0; k < cuts[a]; ++k) {
        interval += int(u[a] >= from_bytes<double>(data[first_cut[a] + k]));
      }
      zone[a] = first_word[a] + interval * words;
    }
    return zone;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t bits_of(Zone const& zone, int word) const {
    return data[zone[0] + word] & data[zone[1] + word] & data[zone[2] + word];
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_link(Zone const& zone, Visit const& visit) const {
    for (int word = 0; word < words; ++word) {
      for (std::uint64_t bits = bits_of(zone, word); bits != 0; bits &= bits - 1) {
        visit(data[first_link + 64 * word + Kokkos::Experimental::countr_zero_builtin(bits)]);
      }
    }
  }
};

/// A link's image, and a point's distance from the box, may each be so many lengths of the box.
inline constexpr int farthest_image = ImageField::bias / 2 - 1;

/// A table and its memory. A plan keeps it for the next rebuild.
template <class Space>
struct HaloLinks {
  /// A hash of all that the table depends on, unless there is none.
  std::optional<std::uint64_t> key;
  LinkTable table{};
  /// Those that have a link, in order.
  std::vector<int> ranks;
  std::vector<std::uint64_t> on_host;
  Kokkos::View<std::uint64_t*, Space> on_device;
};

class LinkTableBuilder {
 public:
  /// The table serves only the points in or near this rank's brick.
  LinkTableBuilder(Call const& call, Decomposition const& parts, double width)
      : call_(call), parts_(parts), reach_(parts.frame.reach(width)) {
    BoxFrame const& frame = parts.frame;
    table_.has_near_images = true;
    table_.covered = upright_brick(frame, parts.bricks(parts.rank));
    for (int a = 0; a < 3; ++a) {
      if (frame.periodic[a] && reach_[a] > (farthest_image - 3) / 1.5 * frame.length[a]) {
        fail_for_width();
      }
      // Atoms drift out of their bricks between exchanges.
      double const margin = reach_[a] / 2;
      table_.covered.low[a] -= margin;
      table_.covered.high[a] += margin;
    }
  }

  /// The table's `data` is that of the host.
  LinkTable build(std::vector<int>& ranks, std::vector<std::uint64_t>& data) {
    ranks.clear();
    for (int rank = 0; rank < parts_.size(); ++rank) {
      std::size_t const before = links_.size();
      add_links_to(rank, int(ranks.size()));
      if (links_.size() > before) ranks.push_back(rank);
    }
    data.clear();
    table_.links = int(links_.size());
    table_.words = int(ceil_div(table_.links, 64));
    for (int a = 0; a < 3; ++a) add_axis(a, data);
    table_.first_link = int(data.size());
    for (Link const& link : links_) data.push_back(link.entry);
    table_.data = data.data();
    find_inner();
    return table_;
  }

 private:
  static constexpr int64_t most_links = 1 << 22;
  static constexpr int64_t most_words = 1 << 28;

  struct Link {
    Brick region;
    std::uint64_t entry;
  };

  /// A part of a region, along one axis.
  struct Span {
    double low, high;
    int image;
  };

  [[noreturn]] void fail_for_width() const {
    call_.fail("the width spans too many images of the bricks");
  }

  void add_links_to(int rank, int place) {
    BoxFrame const& frame = parts_.frame;
    Brick const brick = upright_brick(frame, parts_.bricks(rank));
    for (int a = 0; a < 3; ++a) {
      double const low = brick.low[a] - reach_[a], high = brick.high[a] + reach_[a];
      double const from = table_.covered.low[a], to = table_.covered.high[a];
      double const length = frame.length[a];
      int const first = frame.periodic[a] ? int(std::floor((low - to) / length)) : 0;
      int const last = frame.periodic[a] ? int(std::ceil((high - from) / length)) : 0;
      spans_[a].clear();
      for (int image = first; image <= last; ++image) {
        // The two brackets keep the width exact at a face of the box.
        Span const span{(brick.low[a] - image * length) - reach_[a],
                        (brick.high[a] - image * length) + reach_[a], image};
        if (std::max(span.low, from) < std::min(span.high, to)) spans_[a].push_back(span);
      }
      if (spans_[a].empty()) return;
    }
    if (links_.size() + spans_[0].size() * spans_[1].size() * spans_[2].size() > most_links) {
      fail_for_width();
    }
    for (Span const& z : spans_[2]) {
      for (Span const& y : spans_[1]) {
        for (Span const& x : spans_[0]) {
          std::uint64_t const image = x.image * ImageField::unit(0) +
                                      y.image * ImageField::unit(1) + z.image * ImageField::unit(2);
          if (rank == parts_.rank && image == 0) continue;
          table_.has_near_images &=
              std::max({std::abs(x.image), std::abs(y.image), std::abs(z.image)}) <= 1;
          links_.push_back({{{x.low, y.low, z.low}, {x.high, y.high, z.high}},
                            ImageField::unshifted() + image + place});
        }
      }
    }
  }

  void add_axis(int a, std::vector<std::uint64_t>& data) {
    std::vector<double>& cuts = cuts_[a];
    for (Link const& link : links_) {
      for (double const face : {link.region.low[a], link.region.high[a]}) {
        if (face > table_.covered.low[a] && face < table_.covered.high[a]) cuts.push_back(face);
      }
    }
    std::ranges::sort(cuts);
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
    int64_t const words = (std::ssize(cuts) + 1) * table_.words;
    if (words > most_words) fail_for_width();

    table_.cuts[a] = int(cuts.size());
    table_.first_cut[a] = int(data.size());
    for (double const cut : cuts) data.push_back(from_bytes<std::uint64_t>(cut));
    table_.first_word[a] = int(data.size());
    data.resize(data.size() + words);
    std::uint64_t* const bits = data.data() + table_.first_word[a];
    for (std::size_t k = 0; k < links_.size(); ++k) {
      Brick const& region = links_[k].region;
      auto const first = std::ranges::upper_bound(cuts, region.low[a]) - cuts.begin();
      auto const last = std::ranges::lower_bound(cuts, region.high[a]) - cuts.begin();
      for (auto interval = first; interval <= last; ++interval) {
        bits[interval * table_.words + k / 64] |= std::uint64_t(1) << k % 64;
      }
    }
  }

  /// The zone in the middle of the brick usually holds most points, and has no links.
  void find_inner() {
    Brick const& own = parts_.bricks(parts_.rank);
    Point middle;
    for (int a = 0; a < 3; ++a) middle[a] = (own.low[a] + own.high[a]) / 2 * parts_.frame.length[a];
    for (int word = 0; word < table_.words; ++word) {
      if (table_.bits_of(table_.zone_of(middle), word) != 0) return;
    }
    for (int a = 0; a < 3; ++a) {
      auto const above = std::ranges::upper_bound(cuts_[a], middle[a]);
      table_.inner.low[a] = above != cuts_[a].begin() ? above[-1] : table_.covered.low[a];
      table_.inner.high[a] = above != cuts_[a].end() ? *above : table_.covered.high[a];
    }
  }

  Call const& call_;
  Decomposition const& parts_;
  Point reach_;
  LinkTable table_{};
  std::vector<Link> links_;
  std::vector<Span> spans_[3];
  std::vector<double> cuts_[3];
};

/// A hash of a halo's bricks, box and width, on which all ranks must agree.
inline std::uint64_t hash_of_halo(Decomposition const& parts, double width) {
  return hash_of(hash_of(parts.fingerprint, parts.frame), Point{width, 0, 0});
}

/// Brings a plan's table up to date. The device has it once the work that is queued has run.
template <class Exec, class Space>
void update_links(Call const& call, Exec const& exec, Decomposition const& parts, double width,
                  HaloLinks<Space>& links) {
  std::uint64_t const key = mixed_bits(hash_of_halo(parts, width) + parts.rank);
  if (links.key == key) return;
  links.key.reset();
  links.table = LinkTableBuilder(call, parts, width).build(links.ranks, links.on_host);
  int64_t const words = std::ssize(links.on_host);
  links.on_device = with_room(call, exec, links.on_device, words, "Upsweep::plan");
  copy_bytes<Space, Kokkos::HostSpace>(exec, links.on_device.data(), links.on_host.data(),
                                       words * sizeof(std::uint64_t));
  links.table.data = links.on_device.data();
  links.key = key;
}

}  // namespace Upsweep::Impl
