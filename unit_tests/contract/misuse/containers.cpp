// SPDX-License-Identifier: BSD-3-Clause
// Misuses of OneToMany and SparseMap.

#include <contract/misuse/props.hpp>

namespace Misuse {

void of_containers(OneToMany<int>& rows, SparseMap<int, int>& map, InsertBuffer<int, int>& buffer) {
  // error: a OneToMany's second parameter
  OneToMany<int, Exec> const on_no_memory;
  // error: a OneToMany's Index and Offset
  OneToMany<float> const of_floats;
  // error: lend a OneToMany non-const Views
  OneToMany<int> const lent(ints, floats);
  // error: the sizes may not be negative
  (void)sizeof(FixedOneToMany<int, 1, 1000, signed char>);
  // error: the items of a row are integers
  rows.fill(0, 1.5);
  // error: build_rows needs an f
  build_rows(exec, 1, TakesNothing{}, rows);
  // error: the number of rows must be an integer
  build_rows(exec, TakesAnything{}, 1, rows);
  // error: the result, which is the last argument
  build_rows(exec, 1, rows, TakesAnything{});
  // error: the input of transpose must be
  transpose(exec, ints, 1, rows);
  // error: the keys must be integers
  group_by_key(exec, view<double*>(), 1, rows);
  // error: the indices must be integers
  gather(exec, ints, rows, ints);
  // error: the execution space cannot reach this container
  group_by_key(exec, ints, 1, any<OneToMany<int, FarSpace>>());
  // error: keys and values must be trivially copyable
  SparseMap<int, Owning> const owning;
  // error: a SparseMap's third parameter
  SparseMap<int, int, Exec> const in_no_memory;
  // error: these keys are not of the map's kind
  map.erase(exec, floats);
  // error: the entries of a buffer have no indices
  (void)map.flush(exec, buffer, positions(ints));
  // error: a deferred flush cannot return
  map.flush(any<Workspace<Exec>>(), buffer, deferred, what_fits);
  // error: append to a team's list
  buffer.append(1.5, 0, 0);
  // error: give one rule
  map.insert(exec, ints, ints, Sum{}, Count{});
  // error: GroupStart, GroupStop and Count need
  any<SparseMap<int, short>>().insert(exec, ints, view<short*>(), Count{});
  // error: field<&Value::member>(rule) needs a pointer
  field<0>(Sum{});
  // error: a field's rule is an operator
  field<&Ordered::x>(0);
}

}  // namespace Misuse
