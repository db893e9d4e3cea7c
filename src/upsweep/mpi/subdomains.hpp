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
      : box_(whole),
        state_(
            Impl::decompose(ranks, Impl::BoxFrame::of(whole), Dim,
                            {Impl::in_space(low, 0.), Impl::in_space(high, 1.)},
                            [&](Impl::Call const& call) { Impl::require_volume(call, whole); })) {}

  /// The rank whose brick holds the point or one of its periodic images. Beyond an open face it is
  /// the nearest brick's. A point that is not finite gets -1.
  KOKKOS_FORCEINLINE_FUNCTION int owner(Coordinates const& point) const {
    return state_.owner(Impl::in_space(point, 0.));
  }

  KOKKOS_FUNCTION Box<Dim> const& box() const { return box_; }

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

  void require_bricks(Impl::Call const& call) const {
    if (state_.size() == 0) call.fail("these Subdomains have no bricks");
  }

  Box<Dim> box_;
  Impl::Decomposition state_;
};

}  // namespace Upsweep
