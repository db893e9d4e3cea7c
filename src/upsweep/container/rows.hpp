#pragma once

// Rows of items in CSR form, as kernels read and build them. Both forms of `OneToMany` are handles
// on arrays that lie elsewhere, and share this.

#include <upsweep/container/row_arrays.hpp>
#include <upsweep/team/scan.hpp>

namespace Upsweep::Impl {

/// A heap sort, which needs no room. Equal integers cannot be told apart.
template <class Index>
KOKKOS_FUNCTION void sort_row(Row<Index> const& row) {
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

  KOKKOS_FUNCTION int64_t num_rows() const { return arrays_.rows; }

  /// How many items there is room for.
  KOKKOS_FUNCTION int64_t capacity() const { return arrays_.capacity; }

  /// Has `size()`, `[k]`, `begin()` and `end()`.
  KOKKOS_FUNCTION Row<Index> row(int64_t r) const {
    return {arrays_.content + arrays_.offsets[r], arrays_.content + arrays_.offsets[r + 1]};
  }

  /// Announces `items` for row `r`. A negative row is ignored.
  KOKKOS_FUNCTION void count(int64_t r, int64_t items = 1) const {
    arrays_.require_zeroed();
    if (r < 0) return;
    if (items < 0 || !holds_up_to<Counter>(items))
      Kokkos::abort("Upsweep::OneToMany: a count is negative, or too large");
    if (r < arrays_.rows) return Kokkos::atomic_add(&arrays_.counts[r], Counter(items));
    Kokkos::atomic_max(&arrays_.tally->rows, r < INT64_MAX ? r + 1 : r);
    Kokkos::atomic_add(&arrays_.tally->items, items);
    Kokkos::atomic_add(&arrays_.tally->strays, items);
  }

  /// How many items of row `r` have been counted, and not yet filled.
  KOKKOS_FUNCTION int64_t counted(int64_t r) const {
    arrays_.require_zeroed();
    return r >= 0 && r < arrays_.rows ? arrays_.counts[r] : 0;
  }

  /// Puts an item that was counted somewhere in row `r`. Returns whether it had a place.
  template <class Item>
  KOKKOS_FUNCTION bool fill(int64_t r, Item item) const {
    arrays_.require_zeroed();
    if (r >= arrays_.rows) Kokkos::atomic_sub(&arrays_.tally->strays, int64_t(1));
    if (r < 0 || r >= arrays_.rows) return false;
    int64_t const k = Kokkos::atomic_fetch_sub(&arrays_.counts[r], Counter(1)) - 1;
    if (k < 0 || k >= row(r).size()) return false;
    // A copy from before `finalize` shares the new offsets, but not the content if that grew.
    if (int64_t(arrays_.offsets[r]) + k >= arrays_.capacity)
      Kokkos::abort("Upsweep::OneToMany: capture it again after finalize()");
    row(r)[k] = as_index(item);
    return true;
  }

  /// Adds a whole row, from a View or `generate`. Returns its number, or -1 if it does not fit.
  template <Input In>
  KOKKOS_FUNCTION int64_t append(In const& items) const {
    arrays_.require_zeroed();
    Tally& tally = *arrays_.tally;
    int64_t const n = size_of(items);
    if (n < 0) Kokkos::abort("Upsweep::OneToMany: a row's length is negative");
    // Only rows that fit reach `appended`, so its two parts cannot overflow.
    bool const has_row = Kokkos::atomic_fetch_add(&tally.rows, int64_t(1)) < arrays_.rows;
    bool const has_room = Kokkos::atomic_fetch_add(&tally.items, n) + n <= arrays_.capacity;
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
    other.arrays_.require_zeroed();
    each_row(team, other.num_rows(), [&](int64_t r) { add_count(other.arrays_, r); });
  }

  /// Turns the counts into offsets, so that filling can start.
  template <TeamHandle Team>
  KOKKOS_FUNCTION Needed finalize(Team const& team) const {
    arrays_.require_zeroed();
    team.team_barrier();
    int64_t items = 0;
    TeamScan<false>{}(
        team, generate(arrays_.rows + 1, [&](int64_t r) { return arrays_.count_of(r); }),
        sink(ClampedOffsets<Offset>{arrays_.offsets, arrays_.capacity}), total(items));
    return conclude(team, items);
  }

  /// Ends appending, and leaves the unused rows empty.
  template <TeamHandle Team>
  KOKKOS_FUNCTION Needed finalize_append(Team const& team) const {
    each_row(team, arrays_.rows, [&](int64_t r) { arrays_.close_append(r); });
    return conclude(team, 0);
  }

  /// Aborts unless every row got as many fills as it was counted.
  template <TeamHandle Team>
  KOKKOS_FUNCTION void check_fill(Team const& team) const {
    each_row(team, arrays_.rows, [&](int64_t r) {
      if (arrays_.mismatches(r))
        Kokkos::abort("Upsweep::OneToMany: a fill does not match its count");
    });
    conclude(team, 0);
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
    arrays_.require_zeroed();
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, last + 1), step);
    team.team_barrier();
  }

  /// Takes each `r` from 0 to the other's number of rows.
  template <class Other>
  KOKKOS_FUNCTION void add_count(Other const& other, int64_t r) const {
    if (r < other.rows) {
      if (other.counts[r] > 0) count(r, other.counts[r]);
    } else if (other.tally->strays > 0) {
      // Their rows are lost, so they can only be reported.
      count(Kokkos::max(other.tally->rows - 1, arrays_.rows), other.tally->strays);
    }
  }

  RowArrays<Index, Offset, Counter> arrays_;

 private:
  template <class Item>
  KOKKOS_FUNCTION Index as_index(Item item) const {
    static_assert(std::is_integral_v<Item>, "Upsweep: the items of a row are integers");
    if (!survives_as<Index>(item)) Kokkos::atomic_store(&arrays_.tally->too_large, int64_t(1));
    return static_cast<Index>(item);
  }

  template <class Team>
  KOKKOS_FUNCTION Needed conclude(Team const& team, int64_t items) const {
    Tally const seen = *arrays_.tally;
    if (seen.too_large != 0)
      Kokkos::abort("Upsweep::OneToMany: an item does not fit the Index type");
    team.team_barrier();
    return arrays_.needed(seen, items);
  }
};

}  // namespace Upsweep::Impl
