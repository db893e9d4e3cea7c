#pragma once

// One pass counts each point's links, a scan places them, and a third kernel writes the entries.
// Every ghost goes straight to its rank, so no width is too large for a brick.

#include <upsweep/mpi/halo_links.hpp>

namespace Upsweep {
namespace Impl {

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
    counts[i] = halo.table.inner.contains(u) && is_finite_point(u) ? 0 : count(i, u);
  }

  KOKKOS_FORCEINLINE_FUNCTION int count(int64_t i, Point u) const {
    LinkTable const& table = halo.table;
    std::uint64_t offset = 0;
    if (table.wraps ? !halo.wrap(u, offset) : !(table.covered.contains(u) && is_finite_point(u))) {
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
  int64_t* entries;
  /// Each entry's place in `HaloLinks::ranks`, unless this is null.
  int* keys;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, RowShare) const {
    if (counts[i] == 0) return;
    std::uint64_t offset = 0;
    if (halo.table.wraps) {
      Point u = halo.frame.upright(halo.points(i));
      halo.wrap(u, offset);
    }
    int64_t k = starts[i];
    halo.for_each_link(zones[i], offset, [&](std::uint64_t link) {
      std::uint64_t const key = link % ImageField::unit(0);
      if (keys) keys[k] = int(key);
      entries[k++] = int64_t(link - key + i);
    });
  }
};

/// Writes the entries of a halo, and returns the messages that they make.
template <class... Options, class Exec, class In>
MessageLayout select_ghosts(Ranks<Exec> const& ranks, Call const& call, Decomposition const& parts,
                            Argument<In> const& positions, double width,
                            PlanStateFor<Exec>& state) {
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  Context<Exec>& context = context_of(ranks);
  int64_t const n = state.items = positions.used;
  if (!state.links) state.links = std::make_shared<HaloLinks<typename Exec::memory_space>>();
  auto& links = *state.links;
  auto points = points_of(positions.value);
  using Points = decltype(points);
  Scratch<int, Exec> const counts(context, n);
  Scratch<int64_t, Exec> const starts(context, n);
  Scratch<LinkTable::Zone, Exec> const zones(context, n);
  auto* const report =
      reinterpret_cast<HaloReport*>(Access::state(ranks)->pinned(sizeof(HaloReport)));
  auto const for_each_point = [&](char const* label, auto const& body) {
    if (n > 0) for_each_row(backend, label, context.exec(), n, TableWidth{1, 1}, body);
  };

  auto const count_links = [&](bool wraps) {
    update_links(call, context.exec(), parts, width, wraps, links);
    *report = {};
    for_each_point("Upsweep::count ghosts",
                   CountLinks<Points>{
                       {parts.frame, links.table, points}, counts.data(), zones.data(), report});
    run_job<Options...>(context,
                        scan_job(n, operands_of<int64_t>(Contiguous<int const>{counts.data()}),
                                 Contiguous<int64_t>{starts.data()}, Sum{}, Maybe<int64_t>{}, false,
                                 Store<int64_t>{&report->entries}));
    context.wait("Upsweep::wait for the number of ghosts");
    return report->has_strays == 0;
  };
  bool const serves_all = count_links(false) || count_links(true);
  HaloPoints<Points> const halo{parts.frame, links.table, points};
  if (!serves_all) {
    call.fail(positions.name(), " has a point at index ", locate_first(context, n, halo),
              " that is NaN or infinite, or more than ", +farthest_image, " boxes away");
  }

  int64_t const total = report->entries;
  int64_t* const order = room_in_plan(call, context, state.order, total);
  auto const write_entries = [&](int64_t* entries, int* keys) {
    for_each_point("Upsweep::list ghosts", WriteEntries<Points>{halo, counts.data(), starts.data(),
                                                                zones.data(), entries, keys});
  };
  MessageLayout layout;
  if (total == 0) return layout;
  if (links.ranks.size() == 1) {
    write_entries(order, nullptr);
    layout.add(0, total);
  } else {
    Scratch<int64_t, Exec> const entries(context, total);
    Scratch<int, Exec> const keys(context, total);
    write_entries(entries.data(), keys.data());
    layout = group_by_rank<OptionOf<UsePortable, Options...>>(
        context, total, keys.data(), std::ssize(links.ranks), {entries.data()}, order);
  }
  for (auto& message : layout.list) message.rank = links.ranks[message.rank];
  state.has_repeats_together = layout.list.size() == 1;
  return layout;
}

template <class Parts>
inline constexpr int dimensions_of = 0;
template <int Dim>
inline constexpr int dimensions_of<Subdomains<Dim>> = Dim;

template <class Parts, class Width>
struct NeedsSubdomains
    : std::bool_constant<(dimensions_of<Parts> > 0) && std::is_arithmetic_v<Width>> {
  static_assert(NeedsSubdomains::value,
                "Upsweep: plan_halo takes the Subdomains, the positions, and then the width");
};

struct PlanHalo {
  template <FromHost Where, class Parts, class In, class Width, class Space, class... Options>
  void operator()(Where const& ranks, Parts const& subdomains, In const& in, Width const& width,
                  MigrationPlan<Space>& plan, Options const&... options) const {
    using Exec = ExecOf<Where>;
    constexpr int dimensions = dimensions_of<Parts> == 2 ? 2 : 3;
    if constexpr (passes<NeedsRanks<Where>, NeedsSubdomains<Parts, Width>,
                         NeedsPositionsInBox<Exec, PlainOf<In>, Box<dimensions>, double>,
                         NeedsPlanIn<Exec, Space>,
                         Accepts<Among, UsePortable, Label>::Given<Options...>>) {
      Call const call("plan_halo", options...);
      Decomposition const& parts = Access::state(subdomains);
      auto& state = begin_plan(plan);
      state.dimensions = dimensions;
      auto const lay_out = [&] {
        if (parts.size() != ranks.size() || parts.rank != ranks.rank()) {
          call.fail("the Subdomains were not made with these Ranks");
        }
        require_width(call, double(width));
        auto const plain = cut_on_this_rank(call, context_of(ranks), in);
        return select_ghosts<Options...>(
            ranks, call, parts, positions_argument(call, plain, dimensions), double(width), state);
      };
      CallSignature const signature =
          signature_of<int64_t>(call).with(hash_of_halo(parts, double(width)));
      end_plan(ranks, state, find_routes(ranks, call, signature, lay_out, options...));
    }
  }

  template <FromHost Where, class Parts, class In, class Width, class... Options>
  PlanFor<ExecOf<Where>> operator()(Where const& ranks, Parts const& subdomains, In const& in,
                                    Width const& width, Options const&... options) const {
    PlanFor<ExecOf<Where>> plan;
    (*this)(ranks, subdomains, in, width, plan, options...);
    return plan;
  }
};

}  // namespace Impl

/// `plan_halo(ranks, subdomains, positions, width, options...)`: a `MigrationPlan` that gives each
/// rank every periodic image of every point that lies in its brick, widened by `width` along each
/// axis, except its own unshifted points. With a plan after the width, it rebuilds that one.
///
/// Ghosts arrive by rank, then by their index there, and then by image. A point need not be in the
/// brick of the rank that holds it.
UPSWEEP_IMPL_FUNCTION<Impl::PlanHalo> plan_halo{};

}  // namespace Upsweep
