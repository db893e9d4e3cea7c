// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every ghost goes straight to its rank, so no width is too large for a brick.

#include <upsweep/mpi/strays.hpp>

namespace Upsweep {
namespace Impl {

/// Writes the entries of a halo. `Choice` is the option `portable`, or `Absent`.
template <class Exec, class Points, class Choice>
class GhostSelection {
 public:
  GhostSelection(Ranks<Exec> const& ranks, Call const& call, Decomposition const& parts,
                 Points const& points, double width, PlanStateFor<Exec>& state)
      : call_(call),
        context_(context_of(ranks)),
        parts_(parts),
        points_(points),
        width_(width),
        state_(state),
        starts_(context_, state.items),
        report_(*reinterpret_cast<HaloReport*>(Access::state(ranks)->pinned(sizeof(HaloReport)))) {
    if (!state.links) state.links = std::make_shared<HaloLinks<typename Exec::memory_space>>();
  }

  /// Returns the messages that the entries make. The first try serves the points near this rank's
  /// brick, and the second all.
  template <class In>
  MessageLayout run(Argument<In> const& positions) {
    update_links(call_, context_.exec(), parts_, width_, links());
    report_ = {};
    if (LinksAsWord<Points>::serves(links().table, n()) ? try_words() : try_zones()) return layout_;
    report_ = {};
    if (try_tree()) return layout_;
    call_.fail(positions.name(), " has a point at index ", locate_first(context_, n(), in_tree()),
               " that is NaN or infinite, or more than ", +farthest_image, " boxes away");
  }

 private:
  static constexpr auto backend = pick_backend<Exec, 0, Choice>();

  int64_t n() const { return state_.items; }
  auto& links() const { return *state_.links; }

  LinksInTree<Points> in_tree() const {
    return {
        parts_.frame,        parts_.frame.reach(width_),
        links().table.inner, RunsOnHost<Exec> ? parts_.host_tree.data() : parts_.device_tree.data(),
        parts_.rank,         points_};
  }

  template <class Body>
  void for_each_point(char const* label, Body const& body) const {
    if (n() > 0) for_each_row(backend, label, context_.exec(), n(), TableWidth{1, 1}, body);
  }

  template <class Counts>
  void await_starts(Counts const& counts) const {
    run_job<Choice>(context_, scan_job(n(), counts, Contiguous<int64_t>{starts_.data()}, Sum{},
                                       Maybe<int64_t>{}, false, Store<int64_t>{&report_.entries}));
    context_.wait("Upsweep::wait for the number of ghosts");
  }

  bool try_words() {
    LinkTable const& table = links().table;
    Scratch<std::uint32_t, Exec> const words(context_, n());
    transform(backend, context_, n(),
              LinksAsWord<Points>(parts_.frame, table, links().on_host.data(), points_),
              Contiguous<std::uint32_t>{words.data()});
    await_starts(LinksInWord{words.data()});
    if (report_.entries > UINT32_MAX) return false;
    write_linked_entries([&](EntryWriter write) {
      return WriteEntriesOfWord{words.data(), starts_.data(), table.data + table.first_link, write};
    });
    return true;
  }

  bool try_zones() {
    Scratch<int, Exec> const counts(context_, n());
    Scratch<LinkTable::Zone, Exec> const zones(context_, n());
    for_each_point("Upsweep::count ghosts",
                   CountLinks<Points>{parts_.frame, links().table, points_, counts.data(),
                                      zones.data(), &report_});
    await_starts(operands_of<int64_t>(Contiguous<int const>{counts.data()}));
    if (report_.has_strays != 0) return false;
    write_linked_entries([&](EntryWriter write) {
      return WriteEntries{links().table, counts.data(), starts_.data(), zones.data(), write};
    });
    return true;
  }

  bool try_tree() {
    Scratch<int, Exec> const counts(context_, n());
    Scratch<Point, Exec> const uprights(context_, n());
    for_each_point("Upsweep::count ghosts",
                   CountLinksInTree<Points>{in_tree(), counts.data(), uprights.data(), &report_});
    await_starts(operands_of<int64_t>(Contiguous<int const>{counts.data()}));
    if (report_.has_strays != 0) return false;
    write_entries(parts_.size(), [&](EntryWriter write) {
      return WriteEntriesFromTree<Points>{in_tree(), counts.data(), uprights.data(), starts_.data(),
                                          write};
    });
    state_.has_near_images = false;
    return true;
  }

  /// For a kernel whose keys are places in the table's ranks.
  template <class MakeKernel>
  void write_linked_entries(MakeKernel const& kernel_for) {
    std::vector<int> const& ranks = links().ranks;
    write_entries(std::ssize(ranks), kernel_for);
    for (auto& message : layout_.list) message.rank = ranks[message.rank];
    state_.has_near_images = links().table.has_near_images;
  }

  /// Lays out a message for each key that the kernel writes. They are below `bound`.
  template <class MakeKernel>
  void write_entries(int64_t bound, MakeKernel const& kernel_for) {
    int64_t const total = report_.entries;
    if (total == 0) return;
    int64_t* const order = room_in_plan(call_, context_, state_.order, total);
    char const* const label = "Upsweep::list ghosts";
    if (bound == 1) {
      for_each_point(label, kernel_for({order, nullptr}));
      layout_.add(0, total);
    } else {
      Scratch<int64_t, Exec> const entries(context_, total);
      Scratch<int, Exec> const keys(context_, total);
      for_each_point(label, kernel_for({entries.data(), keys.data()}));
      layout_ = group_by_rank<Choice>(context_, total, keys.data(), bound, {entries.data()}, order);
    }
    state_.has_repeats_together = layout_.list.size() == 1;
  }

  Call const& call_;
  Context<Exec>& context_;
  Decomposition const& parts_;
  Points points_;
  double width_;
  PlanStateFor<Exec>& state_;
  Scratch<int64_t, Exec> starts_;
  HaloReport& report_;
  MessageLayout layout_;
};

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
        auto const positions = positions_argument(call, plain, dimensions);
        state.items = positions.used;
        auto points = points_in<dimensions>(plain);
        return GhostSelection<Exec, decltype(points), OptionOf<UsePortable, Options...>>(
                   ranks, call, parts, points, double(width), state)
            .run(positions);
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
