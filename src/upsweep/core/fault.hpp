#pragma once

// Faults that only a kernel can see. It notes the first in its workspace, and the host throws it at
// the next wait.

#include <upsweep/core/error.hpp>

namespace Upsweep::Impl {

/// All zeros while there is none. The device only copies the two strings' addresses.
struct Fault {
  enum Kind : int64_t { too_short, too_narrow, total_too_narrow, negative, sum_too_large };

  std::uint64_t serial;  // of the call that noted it
  char const* call;
  char const* role;
  Kind kind;
  std::uint64_t flipped_index;  // so that the first index is the largest
  std::uint64_t value;
};

/// The end of the message for an output that has room for `room` of the `needed` results.
inline std::string too_short_text(int64_t room, int64_t needed) {
  return text(" has ", room, " items, but ", needed,
              " are needed: lengthen it, or pass what_fits to lose the rest");
}

[[gnu::cold, gnu::noinline]] inline std::string describe(Fault const& fault) {
  auto const index = int64_t(~fault.flipped_index);
  auto const value = int64_t(fault.value);
  auto const cause = [&] {
    switch (fault.kind) {
      case Fault::too_short:
        return text(fault.role, too_short_text(index, value));
      case Fault::too_narrow:
        return text("the items of ", fault.role, " are too narrow for ", value, ", first at index ",
                    index);
      case Fault::total_too_narrow:
        return text("the type of total(x) is too narrow for ", value);
      case Fault::negative:
        return text(fault.role, " has ", value, " at index ", index, ", which is negative");
      default:
        return text("at index ", index, " the sum of ", fault.role, " passes ", value,
                    ", the most that the offsets and the total can hold");
    }
  };
  return text("Upsweep::", fault.call, ": ", cause());
}

/// What a kernel calls with a fault. Many threads may: the lowest index and the largest value stay.
struct FaultNote {
  Fault* record = nullptr;  // null if nobody listens
  std::uint64_t serial = 0;
  char const* call = nullptr;
  char const* role = nullptr;

  KOKKOS_FUNCTION void operator()(Fault::Kind kind, int64_t index, int64_t value) const {
    std::uint64_t const owner =
        Kokkos::atomic_compare_exchange(&record->serial, std::uint64_t(0), serial);
    if (owner == 0) {
      record->call = call;
      record->role = role;
      record->kind = kind;
    } else if (owner != serial) {
      return;
    }
    Kokkos::atomic_max(&record->flipped_index, ~std::uint64_t(index));
    Kokkos::atomic_max(&record->value, std::uint64_t(value));
  }
};

}  // namespace Upsweep::Impl
