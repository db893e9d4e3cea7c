// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Rows of items in CSR form, as kernels read and build them. Both forms of `OneToMany` are handles
// on arrays that lie elsewhere, and share this.

#include <upsweep/container/row_arrays.hpp>
#include <upsweep/container/row_view.hpp>
#include <upsweep/team/scan.hpp>

namespace Upsweep::Impl {

/// A heap sort, which needs no room. Equal integers cannot be told apart.
template <class Index>
KOKKOS_FUNCTION void sort_row(RowView<Index> const& row) {
  auto const sift = [&](int64_t parent, int64_t size, Index item) {
    for (int64_t child = 2 * parent + 1; child < size; parent = child, child = 2 * child + 1) {
      if (child + 1 < size && row[child] < row[child + 1]) ++child;
      if (!(item < row[child])) break;
      row[parent] = row[child];
    }
    row[parent] = item;
  };
  for (int64_t k = row.size() / 2 - 1; k >= 0; --k) sift(k, row.size(), row[k]);
  for (int64_t size = row.size() - 1; size > 0; --size) {
    Index const item = row[size];
    row[size] = row[0];
    sift(0, size, item);
  }
}

template <class Index, class Offset, class Counter>
class Rows {
  static_assert(Integer<Index> && Integer<Offset>,
                "Upsweep: a OneToMany's Index and Offset must be integers");

 public:
  using index_type = Index;
  using offset_type = Offset;
  using row_type = RowView<Index>;

  KOKKOS_FUNCTION int64_t num_rows() const { return arrays_.rows; }

  /// How many items there is room for.
  KOKKOS_FUNCTION int64_t capacity() const { return arrays_.capacity; }

  KOKKOS_FUNCTION RowView<Index> row(int64_t r) const {
    return {arrays_.content + arrays_.offsets[r], arrays_.content + arrays_.offsets[r + 1]};
  }

  /// Announces `items` for row `r`. A negative row is a fault, unless `finalize` is asked to
  /// `drop_negative`.
  KOKKOS_FUNCTION void count(int64_t r, int64_t items = 1) const {
    if (!arrays_.is_zeroed()) return;
    Tally& tally = *arrays_.tally;
    if (r < 0) {
      if (items != 0) Kokkos::atomic_min(&tally.negative_row, r);
    } else if (!holds_or_abort(items >= 0 && holds_up_to<Counter>(items),
                               "Upsweep::OneToMany: a count is negative, or too large")) {
    } else if (r < arrays_.rows) {
      arrays_.add_to(arrays_.counts[r], items);
    } else {
      Kokkos::atomic_max(&tally.rows, r < INT64_MAX ? r + 1 : r);
      arrays_.add_to(tally.items, items);
      arrays_.add_to(tally.strays, items);
    }
  }

  /// How many items of row `r` have been counted, and not yet filled.
  KOKKOS_FUNCTION int64_t counted(int64_t r) const {
    return arrays_.is_zeroed() && r >= 0 && r < arrays_.rows ? arrays_.counts[r] : 0;
  }

  /// Puts an item that was counted somewhere in row `r`. Returns whether it had a place.
  template <class Item>
  KOKKOS_FUNCTION bool fill(int64_t r, Item item) const {
    if (!arrays_.is_zeroed()) return false;
    if (r >= arrays_.rows) Kokkos::atomic_sub(&arrays_.tally->strays, int64_t(1));
    if (r < 0 || r >= arrays_.rows) return false;
    int64_t const k = Kokkos::atomic_fetch_sub(&arrays_.counts[r], Counter(1)) - 1;
    if (k >= 0 && k < row(r).size()) {
      row(r)[k] = as_index(item);
      return true;
    }
    // `check_fill` reports a fill too many. Any other has no place because it, or its count, came
    // at the wrong time.
    Tally const& tally = *arrays_.tally;
    if (tally.phase == Tally::counting || (tally.phase == Tally::filling && k >= 0)) {
      arrays_.note(Tally::out_of_order);
    }
    abort_unless(tally.capacity <= arrays_.capacity,
                 "Upsweep::OneToMany: capture it again after finalize()");
    return false;
  }

  /// Adds a whole row, from a View or `generate`. Returns its number, or -1 if it does not fit.
  template <Input In>
  KOKKOS_FUNCTION int64_t append(In const& items) const {
    int64_t const n = size_of(items);
    if (!arrays_.is_zeroed()) return -1;
    if (!holds_or_abort(n >= 0, "Upsweep::OneToMany: a row's length is negative")) return -1;
    Tally& tally = *arrays_.tally;
    if (tally.phase != Tally::counting) {
      arrays_.note(Tally::out_of_order);
      return -1;
    }
    // Only rows that fit reach `appended`, so its two parts cannot overflow.
    bool const has_row = Kokkos::atomic_fetch_add(&tally.rows, int64_t(1)) < arrays_.rows;
    bool const has_room = std::uint64_t(AddCounts{}(arrays_.add_to(tally.items, n), n)) <=
                          std::uint64_t(arrays_.capacity);
    if (!has_row || !has_room) return -1;
    std::uint64_t const one_row = std::uint64_t(1) << arrays_.item_bits();
    std::uint64_t const before = Kokkos::atomic_fetch_add(&tally.appended, one_row + n);
    auto const r = int64_t(before >> arrays_.item_bits());
    auto const first = int64_t(before & (one_row - 1));
    auto const source = source_of(items);
    for (int64_t k = 0; k < n; ++k) arrays_.content[first + k] = as_index(source(k));
    arrays_.offsets[r + 1] = Offset(first + n);
    return r;
  }

  template <class Item>
  KOKKOS_FUNCTION int64_t append(Item const* items, int64_t n) const {
    return append(generate(n, Contiguous<Item const>{items}));
  }

  // In a team, every member makes each of the calls below, and each call is a barrier.

  /// Adds the counts of another container to this one's. Several teams may do so at once.
  template <TeamHandle Team, class... Types>
  KOKKOS_FUNCTION void add_counts(Team const& team, Rows<Types...> const& other) const {
    if (!other.arrays_.is_zeroed()) return;
    each_row(team, other.num_rows(), [&](int64_t r) { add_count(other.arrays_, r); });
  }

  /// Turns the counts into offsets, so that filling can start. Takes `what_fits` and
  /// `drop_negative`.
  template <TeamHandle Team, class... Options>
  KOKKOS_FUNCTION Needed finalize(Team const& team, Options...) const {
    (void)passes<Accepts<WhatFits, DropNegative>::Given<Options...>>;
    if (!arrays_.is_zeroed()) return {};
    team.team_barrier();
    Tally const seen = *arrays_.tally;
    if (!is_sound(faults_at_finalize(seen, 0))) return {};
    abort_unless(
        has<DropNegative, Options...> || seen.negative_row == 0,
        "Upsweep::OneToMany: a negative row was counted: pass drop_negative to finalize to "
        "leave such items out");
    int64_t items = 0;
    TeamScan<false>{}(team, generate(arrays_.rows + 1, EachRow<RowStep::count, Arrays>{arrays_}),
                      sink(arrays_.offset_sink()), op(AddCounts{}, 0), total(items));
    Kokkos::single(Kokkos::PerTeam(team), [&] { arrays_.start_filling(items); });
    team.team_barrier();
    if (!is_sound(faults_at_finalize(seen, items))) return {};
    return fitting<Options...>(arrays_.needed(seen, items));
  }

  /// Ends appending, and leaves the unused rows empty. Takes `what_fits`.
  template <TeamHandle Team, class... Options>
  KOKKOS_FUNCTION Needed finalize_append(Team const& team, Options...) const {
    (void)passes<Accepts<WhatFits>::Given<Options...>>;
    if (!arrays_.is_zeroed()) return {};
    each_row(team, arrays_.rows, [&](int64_t r) { arrays_.close_append(r); });
    return fitting<Options...>(arrays_.needed(sound_tally(team), 0));
  }

  /// Aborts unless every row got as many fills as it was counted.
  template <TeamHandle Team>
  KOKKOS_FUNCTION void check_fill(Team const& team) const {
    if (!arrays_.is_zeroed()) return;
    each_row(team, arrays_.rows, [&](int64_t r) {
      abort_unless(!arrays_.mismatches(r), "Upsweep::OneToMany: a fill does not match its count");
    });
    sound_tally(team);
  }

  /// Sorts the items of each row, which makes the order of a fill repeatable.
  template <TeamHandle Team>
  KOKKOS_FUNCTION void sort_rows(Team const& team) const {
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, arrays_.rows),
                         [&](int64_t r) { sort_row(row(r)); });
    team.team_barrier();
  }

 protected:
  template <class, class, class>
  friend class Rows;

  template <class Team, class Step>
  KOKKOS_FUNCTION void each_row(Team const& team, int64_t last, Step const& step) const {
    if (!arrays_.is_zeroed()) return;
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, last + 1), step);
    team.team_barrier();
  }

  /// Takes each `r` from 0 to the other's number of rows.
  template <class Other>
  KOKKOS_FUNCTION void add_count(Other const& other, int64_t r) const {
    if (r < other.rows) {
      if (other.counts[r] != 0) count(r, other.counts[r]);
      return;
    }
    // The rows of these items are lost, so they can only be reported.
    Tally const seen = *other.tally;
    if (seen.strays != 0) count(Kokkos::max(seen.rows - 1, arrays_.rows), seen.strays);
    if (seen.negative_row < 0 && seen.phase == Tally::counting) count(seen.negative_row);
    if (seen.faults != 0) arrays_.note(Tally::Fault(seen.faults));
  }

  using Arrays = RowArrays<Index, Offset, Counter>;
  Arrays arrays_;

 private:
  template <class Item>
  KOKKOS_FUNCTION Index as_index(Item item) const {
    static_assert(Integral<Item>, "Upsweep: the items of a row are integers");
    if (!survives_as<Index>(item)) arrays_.note(Tally::item_too_large);
    return static_cast<Index>(item);
  }

  KOKKOS_FUNCTION static bool is_sound(int faults) {
    return holds_or_abort(faults == 0, problem_with(faults));
  }

  /// Every member reads the tally before any goes on to change it.
  template <class Team>
  KOKKOS_FUNCTION Tally sound_tally(Team const& team) const {
    Tally const seen = *arrays_.tally;
    (void)is_sound(seen.faults);
    team.team_barrier();
    return seen;
  }

  template <class... Options>
  KOKKOS_FUNCTION static Needed fitting(Needed const& needed) {
    abort_unless(has<WhatFits, Options...> || needed.fits,
                 "Upsweep::OneToMany: the rows do not fit: give it more room, or pass what_fits");
    return needed;
  }
};

}  // namespace Upsweep::Impl
