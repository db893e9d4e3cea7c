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

/// Writes `keys` to `sorted`, and their indices to `indices`, in sorted order.
template <class... Options, class Exec, class Keys, class Key, class Index, class Order>
void sort_copy(Context<Exec>& context, int64_t n, Keys const& keys, Contiguous<Key> const& sorted,
               Contiguous<Index> const& indices, Order const& order) {
  transform(pick_backend<Exec, 0, Options...>(), context, n,
            Entries<Keys, Multiples<Index>>{keys, {}}, EntryArrays<Key, Index>{sorted, indices});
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

/// Reorders the rows of a table, so that row `i` is the one that was at `indices(i)`.
template <class Backend, class Exec, class Table, class Indices>
void permute(Backend backend, Context<Exec>& context, int64_t n, Table const& table,
             Indices const& indices) {
  if constexpr (is_wanted<Table>) {
    move_rows_in_place(backend, context, n, table, indices, table, InOrder{});
  }
}

}  // namespace Upsweep::Impl
