// SPDX-License-Identifier: BSD-3-Clause
// Misuses of the calls across a device.

#include <contract/misuse/props.hpp>

namespace Misuse {

bool plain_function(int);

struct alignas(512) OverAligned {
  int x;
};

void across_a_device() {
  // error: the first argument says where
  inclusive_scan(ints, ints, ints);
  // error: an argument is missing
  inclusive_scan(exec, ints);
  // error: a Workspace is built from
  Workspace<Kokkos::HostSpace> const workspace;
  // error: an input must be a rank-1 View
  select(exec, matrix, ints, TakesAnything{});
  // error: an output must be a rank-1 View
  inclusive_scan(exec, ints, view<int const*>());
  // error: the execution space cannot read
  inclusive_scan(exec, far<int*>(), ints);
  // error: the execution space cannot write
  inclusive_scan(exec, ints, far<int*>());
  // error: generate(n, f) needs an f
  generate(1, TakesNothing{});
  // error: a kernel cannot call a plain function
  select(exec, ints, ints, plain_function);
  // error: this call does not take one of these options
  inclusive_scan(exec, ints, ints, 0);
  // error: an option is given twice
  inclusive_scan(exec, ints, ints, init(0), init(1));
  // error: nonblocking is for Ranks
  inclusive_scan(exec, ints, ints, nonblocking);
  // error: rank_offset(x) needs Ranks
  select(exec, ints, ints, TakesAnything{}, rank_offset(count));
  // error: total(x) cannot write to a View of const
  total(view<int const>());
  // error: total(x) needs a variable
  total(0);
  // error: total(view) needs a View on the host
  reduce(exec, ints, total(far<int>()));
  // error: total(view) needs a rank-0 View
  reduce(exec, ints, total(ints));
  // error: the total(x) of a count needs an integer
  select(exec, ints, ints, TakesAnything{}, total(any<short>()));
  // error: items must be trivially copyable
  reduce(exec, view<Owning*>());
  // error: an item may take 1 KiB
  reduce(exec, view<Blob<1025>*>());
  // error: an item's alignment may be 256
  sort_by_key(exec, ints, view<OverAligned*>());
  // error: Min or Max would compare signed
  reduce(exec, view<unsigned*>(), Min{}, init(0));
  // error: reproducible works for Sum
  reduce(exec, floats, Prod{}, reproducible);
  // error: native takes only integers
  inclusive_scan(exec, floats, floats, native);
  // error: this call needs an identity
  reduce(exec, ints, Last{});
  // error: Prod and All have no identity
  reduce(exec, view<Blob<4>*>(), Prod{});
  // error: Min and Max have no identity
  reduce(exec, view<Ordered*>(), Min{});
  // error: the offsets must be integers
  inclusive_scan(exec, ints, ints, by_offsets(floats));
  // error: the parents must be integers
  segmented_reduce(exec, ints, ints, by_parents(floats, 1));
  // error: the counts must be integers
  expand(exec, floats, TakesAnything{});
  // error: this output marks what is missing
  backfill(exec, 1, ints, view<unsigned*>(), TakesAnything{});
  // error: the input's items must be trivially copyable
  gather(exec, view<Owning*>(), ints, view<Owning*>());
  // error: the input's items may take 1 KiB
  partition(exec, view<Blob<1026>*>(), view<Blob<1026>*>(), TakesAnything{});
  // error: this call needs a predicate(value)
  select(exec, ints, ints, TakesNothing{});
  // error: this call needs a predicate(index)
  select_indices(exec, 1, ints, TakesNothing{});
  // error: expand needs an emit
  expand(exec, ints, TakesNothing{});
  // error: the begins and ends must be integers
  inclusive_scan(exec, ints, ints, by_ranges(ints, floats));
  // error: the table of padded_rows(counts, table) must be
  segmented_reduce(exec, padded_rows(ints, ints), ints);
  // error: a scan of padded_rows writes
  inclusive_scan(exec, padded_rows(ints, matrix), ints);
  // error: is_sorted takes its segments from
  is_sorted(exec, ints, by_flags(ints));
  // error: a deferred is_sorted returns nothing
  is_sorted(any<Workspace<>>(), ints, deferred);
  // error: segmented_reduce needs by_offsets
  segmented_reduce(exec, ints, ints);
  // error: the number of these segments is known
  segmented_reduce(exec, ints, ints, by_offsets(ints), total(count));
  // error: by_parents is for reductions
  inclusive_scan(exec, ints, ints, by_parents(ints, 1));
  // error: segments have no one total
  inclusive_scan(exec, ints, ints, by_flags(ints), total(count));
  // error: equal(f) compares keys
  inclusive_scan(exec, ints, ints, by_flags(ints), equal(TakesAnything{}));
  // error: equal(f) needs f(a, b)
  flag_heads(exec, ints, ints, equal(TakesNothing{}));
  // error: Count, CountNonzero, ArgMin and ArgMax take no
  segmented_reduce(exec, ints, ints, by_offsets(ints), Count{}, init(1));
  // error: Count, CountNonzero, ArgMin and ArgMax do not work with along
  segmented_reduce(exec, matrix, ints, along(0), Count{});
  // error: along(axis) needs an input View
  inclusive_scan(exec, ints, ints, along(0));
  // error: with along(axis), a scan writes
  segmented_reduce(exec, matrix, matrix, along(0));
  // error: with along(axis), total(x) needs a View
  inclusive_scan(exec, matrix, matrix, along(0), total(count));
  // error: the execution space cannot read
  inclusive_scan(exec, far<int**>(), matrix, along(0));
  // error: the execution space cannot write
  inclusive_scan(exec, matrix, far<int**>(), along(0));
  // error: a sort works in place
  sort(exec, generate(1, TakesAnything{}));
  // error: a sort of padded_rows works in place
  sort_by_key(exec, padded_rows(ints, matrix), ints);
  // error: top_k(where, keys, k, indices) needs an integer
  top_k(exec, ints, 1.5, ints);
  // error: top_k takes its segments from
  top_k(exec, ints, 1, ints, by_ranges(ints, ints));
  // error: a sort takes its segments from
  sort(exec, ints, by_flags(ints));
  // error: these keys have no operator<
  sort(exec, view<Blob<8>*>());
  // error: compare(f) needs an f(a, b)
  sort(exec, ints, compare(TakesNothing{}));
  // error: bits(begin, end) is for numbers
  sort(exec, view<Ordered*>(), bits(0, 1));
  // error: the inputs of a merge need one type
  merge(exec, ints, floats, floats);
  // error: rows move from a View to a non-const one
  gather(exec, matrix, ints, view<int const**>());
}

void fields_take_and_deferred() {
  // error: a field is a View of rank 1
  fields(ints, count);
  // error: the parameter of Fields is a memory space
  Fields<int> const of_ints;
  // error: add a View that is in the memory space
  any<Fields<>>().add(far<int*>());
  // error: fields(...) move to as many
  gather(exec, fields(ints, floats), ints, fields(ints));
  // error: the execution space cannot reach the memory space of these Fields
  gather(exec, any<Fields<FarSpace>>(), ints, any<Fields<>>());
  // error: a Fields only moves bytes
  scatter(exec, any<Fields<>>(), ints, any<Fields<>>(), Sum{});
  // error: scatter takes drop_negative only with an operator
  scatter(exec, ints, ints, ints, drop_negative);
  // error: a scatter with an operator reads its output
  scatter(exec, ints, ints, sink(TakesAnything{}), Sum{});
  // error: take(in, count) needs a rank-0 View
  take(ints, count);
  // error: take(in, count) needs a plain input
  take(take(ints, view<int>()), view<int>());
  // error: the count of take(in, count) must be in memory
  sort(exec, take(ints, far<int>()));
  // error: deferred keeps its faults in a Workspace
  gather(exec, ints, ints, ints, deferred);
  // error: a deferred call does not wait for its total
  inclusive_scan(any<Workspace<Exec>>(), ints, ints, total(count), deferred);
  // error: a deferred call returns nothing
  reduce(any<Workspace<Exec>>(), ints, deferred);
}

}  // namespace Misuse
