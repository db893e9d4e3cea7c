// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kernels that the host queues during a build in the user's kernels.

#include <upsweep/algorithm/deferred.hpp>
#include <upsweep/container/row_arrays.hpp>

namespace Upsweep::Impl {

/// What `finalize` needs to know of a build.
struct Counted {
  Tally tally;
  int64_t items;
};

struct StoreCounted {
  Tally const* tally;
  Store<Counted> store;
  KOKKOS_FUNCTION void operator()(int64_t items) const { store(Counted{*tally, items}); }
};

template <class Arrays>
struct StartFilling {
  Arrays arrays;
  KOKKOS_FUNCTION void operator()(int64_t items) const { arrays.start_filling(items); }
};

template <class Rows, class Counts>
struct AddToRows {
  Rows rows;
  Counts counts;

  KOKKOS_FUNCTION void operator()(int64_t r) const {
    if (auto const items = static_cast<int64_t>(counts(r)); items != 0) rows.count(r, items);
  }
};

/// The offsets of a `deferred` finalize, which leaves the rows as they are if the build is unsound.
template <class Arrays>
struct OffsetsIfSound {
  using value_type = void;
  Arrays arrays;

  KOKKOS_FUNCTION void operator()(int64_t r, int64_t offset) const {
    if (faults_at_finalize(*arrays.tally, 0) == 0) arrays.offset_sink()(r, offset);
  }
};

/// Leaves in the workspace what the host would throw about a build.
template <class Arrays>
struct BuildNotes {
  Arrays arrays;
  FaultNote note;
  bool must_fit;
  // The host reads the record, so these must be its addresses, which a kernel cannot name.
  char const* rows = "rows";
  char const* items = "items";
  char const* out_of_order = problem_text(Tally::out_of_order);
  char const* count_too_large = problem_text(Tally::count_too_large);
  char const* item_too_large = problem_text(Tally::item_too_large);

  KOKKOS_FUNCTION FaultNote about(char const* role) const {
    FaultNote named = note;
    named.role = role;
    return named;
  }

  /// Notes the first of some `Tally::Fault`s, and returns whether there is none.
  KOKKOS_FUNCTION bool is_sound(int faults) const {
    if (faults == 0) return true;
    about((faults & Tally::out_of_order) != 0      ? out_of_order
          : (faults & Tally::count_too_large) != 0 ? count_too_large
                                                   : item_too_large)(Fault::stated, 0, 0);
    return false;
  }

  KOKKOS_FUNCTION void check_room(Needed const& needed) const {
    if (needed.fits || !must_fit) return;
    if (needed.rows > arrays.rows) {
      about(rows)(Fault::no_room_zeroed, 0, needed.rows, arrays.rows);
    } else {
      about(items)(Fault::no_room_zeroed, 0, needed.items, arrays.capacity);
    }
  }
};

template <class Arrays>
struct EndCounting {
  BuildNotes<Arrays> notes;
  bool drops_negative;

  KOKKOS_FUNCTION void operator()(int64_t const* items) const {
    Tally const seen = *notes.arrays.tally;
    if (!notes.is_sound(faults_at_finalize(seen, *items))) return;
    notes.arrays.start_filling(*items);
    if (seen.negative_row < 0 && !drops_negative) {
      notes.note(Fault::negative_row, 0, seen.negative_row);
    } else {
      notes.check_room(notes.arrays.needed(seen, *items));
    }
  }
};

template <class Arrays>
struct EndAppending {
  BuildNotes<Arrays> notes;

  KOKKOS_FUNCTION void operator()(Tally const* seen) const {
    if (notes.is_sound(seen->faults)) notes.check_room(notes.arrays.needed(*seen, 0));
  }
};

/// Takes the first row whose fills do not match its count, or `INT64_MAX`.
template <class Arrays>
struct EndFilling {
  BuildNotes<Arrays> notes;

  KOKKOS_FUNCTION void operator()(int64_t r) const {
    Arrays const& arrays = notes.arrays;
    if (r > arrays.rows) {
      (void)notes.is_sound(arrays.tally->faults);
    } else {
      notes.note(Fault::mismatch, r, arrays.count_of(r));
    }
  }
};

}  // namespace Upsweep::Impl
