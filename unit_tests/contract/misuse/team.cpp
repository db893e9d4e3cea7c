// SPDX-License-Identifier: BSD-3-Clause
// Misuses inside a kernel.

#include <contract/misuse/props.hpp>

namespace Misuse {

void in_a_team(Kokkos::TeamPolicy<>::member_type const& team, int x, Kokkos::Array<int, 2> pair) {
  // error: lanes(team) needs the member
  lanes(exec);
  // error: items must be trivially copyable
  flag_heads(team, own(any<Owning>()), own(x), equal(TakesAnything{}));
  // error: inside a kernel an item may take 64 bytes
  reduce(team, view<Blob<65>*>());
  // error: total(view) needs a rank-0 View
  reduce(team, ints, total(ints));
  // error: the kernel cannot write this total
  reduce(team, ints, total(far<int>()));
  // error: select needs predicate(value)
  select(team, ints, ints, TakesNothing{});
  // error: inside a kernel, segments come from
  inclusive_scan(team, ints, ints, by_keys(ints));
  // error: a segmented scan has no total
  inclusive_scan(team, ints, ints, by_flags(ints), total(x));
  // error: running(x) and valid(n) go with own
  inclusive_scan(team, ints, ints, running(x));
  // error: inside a kernel, a sort needs
  sort(team, view<int const*>());
  // error: own(x) needs one item
  own(ints);
  // error: running(x) needs a variable
  running(any<int const>());
  // error: a tile is scanned forward
  inclusive_scan(team, own(x), own(x), backward);
  // error: running(x) takes the place of init
  inclusive_scan(team, own(x), own(x), running(x), init(0));
  // error: with own(items) as the input
  inclusive_scan(team, own(x), ints);
  // error: each own(x) of a call must hold
  inclusive_scan(team, own(x), own(pair));
  // error: own(x) as an output needs
  inclusive_scan(team, own(x), own(1));
  // error: this call looks only at the next
  flag_tails(team, own(x), own(x), before(0));
  // error: this call looks only at the previous
  flag_heads(team, own(x), own(x), after(0));
  // error: valid(n), before(x) and after(x) go with
  flag_heads(team, ints, ints, valid(1));
  // error: init(v) and before(x) or after(x) name
  adjacent_difference(team, own(x), own(x), init(0), before(0));
}

}  // namespace Misuse
