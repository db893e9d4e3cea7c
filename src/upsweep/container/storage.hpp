// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What containers share: the Views that hold their items, and the report of a lack of room.

#include <upsweep/backend/pick.hpp>
#include <upsweep/core/call.hpp>
#include <upsweep/core/growth.hpp>

namespace Upsweep {

/// The capacity that a build needs, and whether it was there.
struct Needed {
  std::int64_t rows;
  std::int64_t items;
  bool fits;
};

namespace Impl {

template <class T>
concept TeamHandle = Kokkos::is_team_handle_v<T>;

/// What a build returns.
template <class... Options>
using BuildResult = std::conditional_t<has<Deferred, Options...>, void, Needed>;

/// Throws unless what a build `needed` fits, or the caller asked for `what_fits`. There is room for
/// so many `rows` and `items`.
template <class... Options>
void require_fit(Call const& call, Needed const& needed, int64_t rows, int64_t items) {
  if (needed.fits || has<WhatFits, Options...>) return;
  call.fail("there is room for ", rows, " rows and ", items, " items, but ", needed.rows,
            " rows and ", needed.items, " items are needed: give it more, or pass what_fits");
}

template <class Exec, class MemorySpace>
struct NeedsStorageIn
    : std::bool_constant<Kokkos::SpaceAccessibility<Exec, MemorySpace>::accessible> {
  static_assert(NeedsStorageIn::value,
                "Upsweep: the execution space cannot reach this container's memory space");
};

/// Containers read through raw pointers, so they lack the check that a View makes.
template <class MemorySpace>
KOKKOS_FORCEINLINE_FUNCTION void require_readable_here() {
  if constexpr (!Kokkos::SpaceAccessibility<Kokkos::HostSpace, MemorySpace>::accessible) {
    KOKKOS_IF_ON_HOST((Kokkos::abort("Upsweep: the host cannot read a container on the device");))
  }
}

/// `view` if it has room for `n` items; otherwise a new, uninitialised View that has.
template <class Exec, class View>
View with_room(Call const& call, Exec const& exec, View const& view, int64_t n, char const* label) {
  (void)passes<NeedsStorageIn<Exec, typename View::memory_space>>;
  if (n <= size_of(view)) return view;
  require_direct_to_allocate(exec);
  constexpr auto item_bytes = int64_t(sizeof(ValueOf<View>));
  std::string reason = "that is more than an address space";
  if (n < INT64_MAX / 2 / item_bytes) try {
      return View(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)),
                  grown_size(size_of(view), n));
    } catch (std::exception const& error) {
      reason = error.what();
    }
  call.fail("cannot allocate ", n, " items of ", item_bytes, " bytes: ", reason);
}

/// The first `n` items.
template <class View>
KOKKOS_FUNCTION View first_items(View const& view, int64_t n) {
  return View(view, Kokkos::pair<int64_t, int64_t>(0, n));
}

}  // namespace Impl
}  // namespace Upsweep
