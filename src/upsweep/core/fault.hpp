// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Faults that only a kernel can see. It notes the first in its workspace, and the host throws it at
// the next wait.

#include <upsweep/core/error.hpp>

namespace Upsweep::Impl {

/// All zeros while there is none. The device only copies the two strings' addresses.
struct Fault {
  enum Kind : int {
    too_short,
    too_narrow,
    total_too_narrow,
    negative,
    negative_key,
    too_large,
    decreases,
    begins_early,
    ends_early,
    unsorted,
    repeats,
    sum_too_large,
    too_many_results,
    bad_count,
    no_room,
    no_room_zeroed,
    no_room_in_buffer,
    bad_key,
    too_narrow_a_table,
    row_too_long,
    not_finite,
    too_far,
    negative_row,
    mismatch,
    stated,  // by the role
    bad_first_offset,
    no_index,
    impure
  };

  /// Many threads may find a fault, and the kind and the value must be those of the lowest index.
  /// So they are cut into pieces. Each is the low bits of a word whose high bits are the flipped
  /// index, and threads keep the maximum of each word.
  static constexpr int piece_bits = 13;
  static constexpr int value_pieces = 5;
  static constexpr std::uint64_t piece_mask = (1U << piece_bits) - 1;

  std::uint64_t serial;  // of the call that noted it
  char const* call;
  char const* role;
  int64_t limit;
  std::uint64_t words[1 + value_pieces];

  /// For the host, to describe a fault in the words that a kernel's note would get.
  static Fault of(char const* role, Kind kind, int64_t index, int64_t value, int64_t limit) {
    Fault fault{0, nullptr, role, limit, {~std::uint64_t(index) << piece_bits | kind}};
    auto bits = std::uint64_t(value);
    for (int k = 1; k <= value_pieces; ++k, bits >>= piece_bits) fault.words[k] = bits & piece_mask;
    return fault;
  }

  Kind kind() const { return Kind(words[0] & piece_mask); }
  int64_t index() const { return int64_t(~words[0] >> piece_bits); }
  int64_t value() const {
    std::uint64_t bits = 0;
    for (int k = value_pieces; k > 0; --k) bits = bits << piece_bits | (words[k] & piece_mask);
    return int64_t(bits);
  }
};

inline constexpr char const* how_to_drop = ": pass drop_negative to leave such items out";

/// The end of the message for an output that has room for `room` of the `needed` results.
inline std::string too_short_text(int64_t room, int64_t needed) {
  return text(" has ", room, " items, but ", needed,
              " are needed: lengthen it, or pass what_fits to lose the rest");
}

inline std::string narrow_table_text(int64_t width, int64_t longest) {
  return text(" has ", width, " columns, but the longest row has ", longest,
              " items: widen it, or pass what_fits to lose the rest");
}

inline std::string long_row_text(int64_t longest) {
  return text(" has too narrow a type for a row of ", longest, " items");
}

inline std::string bad_count_text(int64_t count, int64_t most) {
  return text("the count of take is ", count, ", but it must be from 0 to ", most);
}

inline std::string negative_row_text(int64_t row) {
  return text("the negative row ", row, " was counted", how_to_drop);
}

/// So many items of a row are `left` to fill. That is 0 for the rows past the last.
inline std::string mismatch_text(int64_t row, int64_t left) {
  if (left == 0) return "the fills past the last row do not match their count";
  return text("row ", row, " got ", std::abs(left), left > 0 ? " fewer" : " more",
              " fills than its count");
}

[[gnu::cold, gnu::noinline]] inline std::string cause_of(Fault const& fault) {
  int64_t const index = fault.index();
  int64_t const value = fault.value();
  std::string const item = text(fault.role, " has ", value, " at index ", index);
  switch (fault.kind()) {
    case Fault::too_short:
      return text(fault.role, too_short_text(fault.limit, value));
    case Fault::too_narrow:
      return text("the items of ", fault.role, " are too narrow for ", value, ", first at index ",
                  index);
    case Fault::total_too_narrow:
      return text("the type of total(x) is too narrow for ", value);
    case Fault::negative:
      return item + ", which is negative";
    case Fault::negative_key:
      return item + ", which is negative" + how_to_drop;
    case Fault::too_large:
      return text(fault.role, " has ", std::uint64_t(value), " at index ", index,
                  ", but the highest allowed is ", fault.limit);
    case Fault::decreases:
      return item + ", after a larger one: it must not decrease";
    case Fault::begins_early:
      return item + ", before the end of the range that it follows: ranges must ascend";
    case Fault::ends_early:
      return item + ", before its range begins";
    case Fault::unsorted:
      return text(fault.role, " is not sorted: the key at index ", index,
                  " goes before the one it follows");
    case Fault::repeats:
      return item + " and before it: no index may occur twice";
    case Fault::sum_too_large:
      return text("at index ", index, " the sum of ", fault.role, " passes ", fault.limit,
                  ", the most that the offsets and the total can hold");
    case Fault::too_many_results:
      return text(fault.role, " asks for too many results");
    case Fault::bad_count:
      return bad_count_text(value, fault.limit);
    case Fault::no_room:
      return text(
          "there is room for ", fault.limit, " ", fault.role, ", but ", value,
          " are needed: give it more, or call once without deferred to let the container grow");
    case Fault::no_room_zeroed:
      return text("there is room for ", fault.limit, " ", fault.role, ", but ", value,
                  " are needed: build again, and give zero() that many");
    case Fault::no_room_in_buffer:
      return text("the buffer has room for ", fault.limit, " ", fault.role, ", but ", value,
                  " are needed: reset() it");
    case Fault::bad_key:
      return text(fault.role, " has NaN, or a number that the map's Key cannot hold, at index ",
                  index);
    case Fault::too_narrow_a_table:
      return fault.role + narrow_table_text(fault.limit, value);
    case Fault::row_too_long:
      return fault.role + long_row_text(value);
    case Fault::not_finite:
      return text(fault.role, " has a coordinate that is NaN or infinite at index ", index);
    case Fault::too_far:
      return text(fault.role, " has a point at index ", index,
                  " that is too far from a periodic or tilted box");
    case Fault::negative_row:
      return negative_row_text(value);
    case Fault::mismatch:
      return mismatch_text(index, value);
    case Fault::stated:
      return fault.role;
    case Fault::bad_first_offset:
      return "the input's first offset is not 0";
    case Fault::no_index:
      return text("an item of row ", index, " does not fit the Index type");
    default:
      return text("f gave row ", index,
                  " other items when it wrote them than when it counted them: it must be pure");
  }
}

inline std::string describe(Fault const& fault) {
  return text("Upsweep::", fault.call, ": ", cause_of(fault));
}

/// What a kernel calls with a fault. Many threads may: the one at the lowest index stays. All must
/// give the same `limit`.
struct FaultNote {
  Fault* record = nullptr;  // null if nobody listens
  std::uint64_t serial = 0;
  char const* call = nullptr;
  char const* role = nullptr;
  int* is_raised = nullptr;  // on the host, or null

  KOKKOS_FUNCTION void operator()(Fault::Kind kind, int64_t index, int64_t value,
                                  int64_t limit = 0) const {
    if (record == nullptr) return;
    std::uint64_t const owner =
        Kokkos::atomic_compare_exchange(&record->serial, std::uint64_t(0), serial);
    if (owner == 0) {
      record->call = call;
      record->role = role;
      record->limit = limit;
      if (is_raised != nullptr) *is_raised = 1;
    } else if (owner != serial) {
      return;
    }
    std::uint64_t const high = ~std::uint64_t(index) << Fault::piece_bits;
    std::uint64_t const first = high | std::uint64_t(kind);
    if (Kokkos::atomic_fetch_max(record->words, first) >= first) return;
    auto bits = std::uint64_t(value);
    for (int k = 1; k <= Fault::value_pieces; ++k, bits >>= Fault::piece_bits) {
      Kokkos::atomic_max(record->words + k, high | (bits & Fault::piece_mask));
    }
  }
};

/// A fault that the host has found, on its way to the record.
struct NoteFault {
  FaultNote note;
  Fault::Kind kind;
  int64_t limit;

  KOKKOS_FUNCTION void operator()(int64_t value) const { note(kind, 0, value, limit); }
};

}  // namespace Upsweep::Impl
