// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/container/storage.hpp>
#include <upsweep/mpi/bricks.hpp>
#include <upsweep/mpi/collective.hpp>

namespace Upsweep {
namespace Impl {

/// What a `Subdomains` holds. A kernel can copy it.
struct Decomposition {
  using DeviceSpace = Kokkos::DefaultExecutionSpace::memory_space;

  BoxFrame frame{};
  int rank = -1;
  /// This rank's brick, upright.
  Brick own{};
  /// Nearly all of it, as the points within `radius` of a `centre` along each axis. That takes few
  /// comparisons. The radius is 0 in a tilted box.
  Point centre{}, radius{};
  /// The reach along each upright axis of a width of 1.
  Point unit_reach{};
  /// A hash of the bricks.
  std::uint64_t fingerprint = 0;
  /// By rank, in fractions of the box.
  Kokkos::View<Brick*, Kokkos::HostSpace> bricks;
  Kokkos::View<BrickNode*, Kokkos::HostSpace> host_tree;
  Kokkos::View<BrickNode*, DeviceSpace> device_tree;

  int size() const { return int(bricks.size()); }

  void set_frame(BoxFrame const& next) {
    frame = next;
    own = bricks(rank).is_empty() ? Brick{} : upright_brick(frame, bricks(rank));
    unit_reach = frame.reach(1);
    radius = {};
    if (bricks(rank).is_empty() || frame.xy != 0 || frame.xz != 0 || frame.yz != 0) return;
    for (int a = 0; a < 3; ++a) {
      double const low = bricks(rank).low[a], high = bricks(rank).high[a];
      double const rounding = (std::abs(frame.low[a]) + frame.length[a]) * 0x1p-48;
      centre[a] = frame.low[a] + (low + high) / 2 * frame.length[a];
      radius[a] = (high - low) / 2 * frame.length[a] - rounding;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int owner(Point const& x) const {
    bool is_inside = !compiler_ignores_nan || is_finite_point(x);
    for (int a = 0; a < 3; ++a) is_inside &= Kokkos::abs(x[a] - centre[a]) < radius[a];
    if (is_inside) [[likely]]
      return rank;
    Point const u = frame.upright(x);
    if (own.contains(u)) return rank;
    BrickNode const* tree = nullptr;
    KOKKOS_IF_ON_HOST((tree = host_tree.data();))
    KOKKOS_IF_ON_DEVICE((tree = device_tree.data();))
    return tree != nullptr ? find_brick(tree, frame, u[0], u[1], u[2]) : -1;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_inner(Point const& x, double width) const {
    Brick inner = own;
    for (int a = 0; a < 3; ++a) {
      inner.low[a] += width * unit_reach[a];
      inner.high[a] -= width * unit_reach[a];
    }
    return inner.contains(frame.upright(x));
  }
};

inline void require_width(Call const& call, double width) {
  if (is_finite(width) && width >= 0) return;
  call.fail("the width is ", width, ", but it must be finite and not negative");
}

template <class Space, class Exec, class T>
Kokkos::View<T*, Space> copy_to_view(Call const& call, Exec const& exec,
                                     std::vector<T> const& items) {
  auto view =
      with_room(call, exec, Kokkos::View<T*, Space>(), std::ssize(items), "Upsweep::bricks");
  copy_bytes<Space, Kokkos::HostSpace>(exec, view.data(), items.data(), items.size() * sizeof(T));
  fence(exec, "Upsweep::wait for a copy of the bricks");
  return view;
}

/// Collective. `check(call)` throws if this rank's box is bad.
template <class Exec, class Check>
Decomposition decompose(Ranks<Exec> const& ranks, BoxFrame const& frame, int dimensions,
                        Brick const& own, Check const& check) {
  Call const call("Subdomains");
  CallSignature const signature = signature_of<Brick>(call).with(dimensions, hash_of(0, frame));
  std::vector<Brick> bricks;
  Distributed::agree(ranks, call, signature, 0, [&] {
    check(call);
    require_brick(call, own, dimensions);
    bricks.resize(ranks.size());
  });
  check_mpi(MPI_Allgather(&own, sizeof(Brick), MPI_BYTE, bricks.data(), sizeof(Brick), MPI_BYTE,
                          Access::communicator(ranks).get()),
            "MPI_Allgather");
  // An overlap would also show as a gap, so it has a round of its own.
  Distributed::agree(ranks, call, signature, 0, [&] {
    join_faces(bricks);
    require_no_overlap(call, bricks, ranks.rank());
  });
  Distributed::agree(ranks, call, signature, 0,
                     [&] { require_no_gap(call, bricks, ranks.rank(), dimensions); });

  Decomposition parts;
  Distributed::agree(ranks, call, signature, 0, [&] {
    using Device = Decomposition::DeviceSpace;
    Kokkos::DefaultHostExecutionSpace const host;
    std::vector<BrickNode> const tree = tree_of(bricks);
    parts.bricks = copy_to_view<Kokkos::HostSpace>(call, host, bricks);
    parts.host_tree = copy_to_view<Kokkos::HostSpace>(call, host, tree);
    if constexpr (std::is_same_v<typename Exec::memory_space, Device>) {
      parts.device_tree = copy_to_view<Device>(call, context_of(ranks).exec(), tree);
    } else {
      parts.device_tree = copy_to_view<Device>(call, Kokkos::DefaultExecutionSpace(), tree);
    }
  });
  parts.rank = ranks.rank();
  for (Brick const& brick : bricks) {
    parts.fingerprint = hash_of(hash_of(parts.fingerprint, brick.low), brick.high);
  }
  parts.set_frame(frame);
  return parts;
}

/// The ranks whose bricks, or their images, come within `width` of this rank's along every axis.
inline std::vector<int> neighbours_of(Decomposition const& parts, double width) {
  BoxFrame const& frame = parts.frame;
  Point const reach = frame.reach(width);
  Brick const& own = parts.bricks(parts.rank);
  std::vector<int> near;
  for (int rank = 0; rank < parts.size(); ++rank) {
    Brick const& other = parts.bricks(rank);
    bool is_near = rank != parts.rank;
    for (int a = 0; a < 3; ++a) {
      // Both ranks work out the same two numbers, so rounding cannot break the symmetry.
      double const up = other.low[a] - own.high[a], down = own.low[a] - other.high[a];
      double gap = std::max(up, down);
      if (frame.periodic[a]) gap = std::min(gap, std::min(up, down) + 1);
      is_near = is_near && gap <= reach[a] / frame.length[a] + face_tolerance;
    }
    if (is_near) near.push_back(rank);
  }
  return near;
}

}  // namespace Impl

/// A box that is cut into one brick for each rank. Copies are shallow, and kernels may capture one.
template <int Dim>
class Subdomains {
  using Coordinates = Kokkos::Array<double, Dim>;

 public:
  /// Has no bricks, until another is assigned to it.
  Subdomains() = default;

  /// Collective. This rank's brick goes from `low` to `high`, in fractions of the box's edges. The
  /// bricks must fill the box without overlap.
  template <class Exec>
  Subdomains(Ranks<Exec> const& ranks, Box<Dim> const& whole,
             std::type_identity_t<Coordinates> const& low,
             std::type_identity_t<Coordinates> const& high)
      : Subdomains(ranks, whole, Impl::Brick{Impl::in_space(low, 0.), Impl::in_space(high, 1.)}) {}

  /// Collective. The bricks are equal, and form the grid that has the least surface.
  template <class Exec>
  Subdomains(Ranks<Exec> const& ranks, Box<Dim> const& whole)
      : Subdomains(ranks, whole,
                   Impl::brick_in_grid(Impl::BoxFrame::of(whole).length, Dim, ranks.rank(),
                                       ranks.size())) {}

  /// The rank whose brick holds the point or one of its periodic images. Beyond an open face it is
  /// the nearest brick's. A point that is not finite gets -1.
  KOKKOS_FORCEINLINE_FUNCTION int owner(Coordinates const& point) const {
    return state_.owner(Impl::in_space(point, 0.));
  }

  /// The periodic image of the point that lies in the box, and so in the brick of its `owner`. It
  /// is NaN if the point is over 2^30 boxes away along a periodic axis, or is not finite there.
  KOKKOS_FORCEINLINE_FUNCTION Coordinates wrapped(Coordinates const& point) const {
    return Impl::from_space<Dim>(state_.frame.image_in_box(Impl::in_space(point, 0.)));
  }

  /// Whether the point is in this rank's brick, and at least `width` from where ghosts can be.
  KOKKOS_FORCEINLINE_FUNCTION bool is_inner(Coordinates const& point, double width) const {
    return state_.is_inner(Impl::in_space(point, 0.), width);
  }

  KOKKOS_FUNCTION Box<Dim> const& box() const { return box_; }

  /// This rank's brick, for a search among its points and their ghosts. No axis is periodic. A rank
  /// whose brick has no volume gets the whole box.
  Box<Dim> brick() const {
    require_bricks(Impl::Call("Subdomains::brick"));
    Impl::BoxFrame const& frame = state_.frame;
    Impl::Brick part = state_.bricks(state_.rank);
    if (part.is_empty()) part = {{0, 0, 0}, {1, 1, 1}};
    Impl::Point corner, sides;
    for (int a = 0; a < 3; ++a) {
      corner[a] = part.low[a] * frame.length[a];
      sides[a] = (part.high[a] - part.low[a]) * frame.length[a];
    }
    Impl::Point const low = frame.tilted(corner);
    Impl::Point const tilt{frame.xy * sides[1], frame.xz * sides[2], frame.yz * sides[2]};
    return {
        Impl::from_space<Dim>(low),
        Impl::from_space<Dim>(Impl::Point{low[0] + sides[0], low[1] + sides[1], low[2] + sides[2]}),
        {},
        Dim == 3 ? tilt : Impl::Point{tilt[1], 0, 0}};
  }

  /// The same fractions of another box. It sends no message, but all ranks must pass the same box.
  [[nodiscard]] Subdomains with_box(Box<Dim> const& whole) const {
    Impl::Call const call("Subdomains::with_box");
    require_bricks(call);
    Impl::require_volume(call, whole);
    Subdomains other = *this;
    other.box_ = whole;
    other.state_.set_frame(Impl::BoxFrame::of(whole));
    return other;
  }

  /// The other ranks whose bricks come within `width` of this one's, for `among`. Not collective.
  std::vector<int> neighbours(double width) const {
    Impl::Call const call("Subdomains::neighbours");
    require_bricks(call);
    Impl::require_width(call, width);
    return Impl::neighbours_of(state_, width);
  }

 private:
  friend Impl::Access;

  template <class Exec>
  Subdomains(Ranks<Exec> const& ranks, Box<Dim> const& whole, Impl::Brick const& own)
      : box_(whole),
        state_(
            Impl::decompose(ranks, Impl::BoxFrame::of(whole), Dim, own,
                            [&](Impl::Call const& call) { Impl::require_volume(call, whole); })) {}

  void require_bricks(Impl::Call const& call) const {
    if (state_.size() == 0) call.fail("these Subdomains have no bricks");
  }

  Box<Dim> box_;
  Impl::Decomposition state_;
};

}  // namespace Upsweep
