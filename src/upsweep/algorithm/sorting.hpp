// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the calls that are made of a sort share.

#include <upsweep/algorithm/function.hpp>
#include <upsweep/algorithm/movable.hpp>
#include <upsweep/backend/rows.hpp>
#include <upsweep/backend/sort.hpp>
#include <upsweep/core/indexed.hpp>
#include <upsweep/core/order.hpp>

namespace Upsweep::Impl {

/// Larger values do not go through the passes of a sort: their indices do.
template <class Values>
concept TravelsWithKey = OneColumn<Values> &&(bytes_of<ValueOf<Values>> <= 16);

/// Sorts arrays of any length. `values` is an array too, or `Discard`.
template <class... Options, class Exec, class Key, class Values, class Order>
void sort_arrays(Context<Exec>& context, int64_t n, Contiguous<Key> const& keys,
                 Values const& values, Order const& order) {
  if constexpr (ByRadix<Order>) {
    if (order.bits.begin == order.bits.end) return;
  }
  if (n < 2) return;
  sort_kernel(pick_backend<Exec, sizeof(Key), Options...>(), context,
              SortJob<Key, ValueOf<Values>, Order>{n, {keys, values}, order});
}

/// An array for the items of a sink: its own if it is one, or else scratch.
template <class T, class Exec, class Out>
class AsArray {
 public:
  AsArray(Context<Exec>& context, int64_t n, Out const& out)
      : out_(out), scratch_(context, own() ? 0 : n), n_(n) {}

  Contiguous<T> array() const { return {own() ? own() : scratch_.data()}; }

  template <class Backend>
  void load(Backend backend, Context<Exec>& context) const {
    if constexpr (!always_own) transform(backend, context, own() ? 0 : n_, out_, array());
  }

  template <class Backend>
  void store(Backend backend, Context<Exec>& context) const {
    if constexpr (!always_own) transform(backend, context, own() ? 0 : n_, array(), out_);
  }

 private:
  static constexpr bool always_own = std::is_same_v<Out, Contiguous<T>>;

  T* own() const {
    if constexpr (always_own) {
      return out_.data;
    } else if constexpr (std::is_same_v<Out, Strided<T>>) {
      return out_.stride == 1 ? out_.data : nullptr;
    } else {
      return nullptr;
    }
  }

  Out out_;
  Scratch<T, Exec> scratch_;
  int64_t n_;
};

template <class... Options, class Exec, class Keys, class Key, class Index>
void copy_with_indices(Context<Exec>& context, int64_t n, Keys const& keys,
                       Contiguous<Key> const& copy, Contiguous<Index> const& indices) {
  transform(pick_backend<Exec, 0, Options...>(), context, n,
            Entries<Keys, Multiples<Index>>{keys, {}}, EntryArrays<Key, Index>{copy, indices});
}

/// Writes `keys` to `sorted`, and their indices to `indices`, in sorted order.
template <class... Options, class Exec, class Keys, class Key, class Index, class Order>
void sort_copy(Context<Exec>& context, int64_t n, Keys const& keys, Contiguous<Key> const& sorted,
               Contiguous<Index> const& indices, Order const& order) {
  copy_with_indices<Options...>(context, n, keys, sorted, indices);
  sort_arrays<Options...>(context, n, sorted, indices, order);
}

/// The same, for only the indices.
template <class... Options, class Exec, class Keys, class Index, class Order>
void sort_indices(Context<Exec>& context, int64_t n, Keys const& keys,
                  Contiguous<Index> const& indices, Order const& order) {
  Scratch<ValueOf<Keys>, Exec> const sorted(context, n);
  sort_copy<Options...>(context, n, keys, Contiguous<ValueOf<Keys>>{sorted.data()}, indices, order);
}

/// Takes the scratch of `permute` early, so that a failed allocation cannot leave keys and values
/// out of step.
template <class Exec>
void reserve_to_permute(Context<Exec>& context, int64_t bytes) {
  Scratch<std::byte, Exec> const reserved(context, bytes);
}

/// Reorders some `rows` of a table, so that number `i` is the one that was number `indices(i)`.
template <class Backend, class Exec, class Table, class Indices, class Rows = InOrder>
void permute(Backend backend, Context<Exec>& context, int64_t n, Table const& table,
             Indices const& indices, Rows const& rows = {}) {
  if constexpr (is_wanted<Table> && std::is_same_v<Rows, InOrder>) {
    move_rows_in_place(backend, context, n, table, indices, table, rows);
  } else if constexpr (is_wanted<Table>) {
    move_rows_in_place(backend, context, n, table, indexed(rows, indices), table, rows);
  }
}

/// Has `sort(keys, values)` sort arrays that stand for `n` of the `rows` of some keys and of a
/// table, which may be `Discard`.
template <class... Options, class Exec, class Rows, class Keys, class Values, class Sort>
void sort_as_arrays(Context<Exec>& context, int64_t n, Rows const& rows, Keys const& keys,
                    [[maybe_unused]] Values const& values, Sort const& sort) {
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  AsArray<ValueOf<Keys>, Exec, decltype(indexed(keys, rows))> const key_array(context, n,
                                                                              indexed(keys, rows));
  key_array.load(backend, context);
  if constexpr (!is_wanted<Values>) {
    sort(key_array.array(), Discard{});
  } else if constexpr (TravelsWithKey<Values>) {
    AsArray<ValueOf<Values>, Exec, decltype(indexed(values, rows))> const value_array(
        context, n, indexed(values, rows));
    value_array.load(backend, context);
    sort(key_array.array(), value_array.array());
    value_array.store(backend, context);
  } else {
    with_index_type(n, [&]<class Index>(Index) {
      Scratch<Index, Exec> const scratch(context, n);
      Contiguous<Index> const indices{scratch.data()};
      transform(backend, context, n, Multiples<Index>{}, indices);
      reserve_to_permute(context, packed_bytes(values, n));
      sort(key_array.array(), indices);
      permute(backend, context, n, values, indices, rows);
    });
  }
  key_array.store(backend, context);
}

}  // namespace Upsweep::Impl
