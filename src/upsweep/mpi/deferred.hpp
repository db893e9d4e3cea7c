// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A `deferred` call over `Ranks`. The host has to wait for the device before it can send anything,
// so the checks run as usual. Only the throw is put off, as it is on one device.

#include <upsweep/algorithm/distributed.hpp>
#include <upsweep/mpi/ranks.hpp>

namespace Upsweep::Impl {

/// `unchecked` goes too: a rank that kept a fault which the others had not heard of would leave
/// them waiting.
template <class Argument>
auto unless_deferred([[maybe_unused]] Argument const& argument) {
  if constexpr (OneOf<Argument, Deferred, Unchecked>) {
    return std::tuple();
  } else {
    return std::tie(argument);
  }
}

template <class Exec, class Form, class... Arguments>
void Distributed::defer(Ranks<Exec> const& ranks, Form const& form, Arguments const&... arguments) {
  static_assert(!has<Nonblocking, Arguments...>,
                "Upsweep: a nonblocking call throws its faults from wait(): leave out deferred");
  Access::communicator(ranks).keep_fault_of([&] {
    std::apply([&](auto const&... rest) { (void)form(ranks, rest...); },
               std::tuple_cat(unless_deferred(arguments)...));
  });
}

}  // namespace Upsweep::Impl
