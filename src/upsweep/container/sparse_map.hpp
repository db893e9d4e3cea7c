// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/container/map_buffers.hpp>
#include <upsweep/container/map_deferred.hpp>

namespace Upsweep {
namespace Impl {

template <class... More>
using EraseOptions = Accepts<CountKind, Unchecked, Deferred, UsePortable, Label, More...>;

template <class... More>
using InsertOptions =
    EraseOptions<OperatorKind, GroupKind, Count, PositionsKind, Reproducible, More...>;

/// The arguments of a lookup of many keys.
template <class Exec, class Space, class Key, class Keys, class Out, class... Options>
using NeedsAnswers = std::conjunction<NeedsBatch<Exec, Space, Key, Keys>, NeedsOutput<Exec, Out>,
                                      Accepts<CountKind, UsePortable, Label>::Given<Options...>>;

template <class Where, class Space, class... Options>
struct NeedsFlushable
    : std::conjunction<NeedsStorageIn<ExecOf<Where>, Space>, NeedsDeferrable<Where, Options...>> {
  static_assert(
      !has<PositionsKind, Options...>,
      "Upsweep: the entries of a buffer have no indices: find their keys after the flush");
  static_assert(
      !has<Deferred, Options...> || !has<WhatFits, Options...>,
      "Upsweep: a deferred flush cannot return the room that it needs: leave out what_fits");
};

}  // namespace Impl

/// For `SparseMap::insert`: `out[i]` gets the position in the map of the batch's entry `i`.
template <class Out>
Impl::PositionsTo<Out> positions(Out const& out) {
  return {{}, out};
}

/// Values under sorted, unique keys, which kernels read and the host updates in batches. Copies are
/// shallow, like Views: capture it again after each update. An update that throws changes nothing.
template <class Key, class Value, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class SparseMap {
  static_assert(
      Impl::CopiesAsBytes<Key> && Impl::CopiesAsBytes<Value> && !std::is_array_v<Value> &&
          sizeof(Key) <= 1024 && sizeof(Value) <= 1024,
      "Upsweep: keys and values must be trivially copyable, or have Upsweep::copies_as_bytes<T> "
      "specialised as true, and take 1 KiB at most. For an array, use Kokkos::Array");
  static_assert(Kokkos::is_memory_space_v<MemorySpace>,
                "Upsweep: a SparseMap's third parameter is a memory space");
  using int64_t = std::int64_t;
  using Call = Impl::Call;
  template <class... Options>
  static constexpr bool is_deferred = Impl::has<Impl::Deferred, Options...>;

 public:
  using key_type = Key;
  using mapped_type = Value;
  using memory_space = MemorySpace;

  /// `background` is the value of every key that is absent.
  explicit SparseMap(Value const& background = Value()) : background_(background) {}

  /// After a `deferred` update, the host waits for every instance to learn it.
  KOKKOS_FUNCTION int64_t size() const { return storage_.true_size(); }
  KOKKOS_FUNCTION Value const& background() const { return background_; }
  KOKKOS_FUNCTION Kokkos::View<Key*, MemorySpace> keys() const {
    return Impl::first_items(storage_.now.keys, size());
  }
  /// They may be changed in place.
  KOKKOS_FUNCTION Kokkos::View<Value*, MemorySpace> values() const {
    return Impl::first_items(storage_.now.values, size());
  }

  /// The key's position in `keys()` and `values()`, or -1.
  KOKKOS_FUNCTION int64_t find(Key const& key) const { return position_of(key); }

  /// The key's value, or the background.
  KOKKOS_FUNCTION Value const& operator()(Key const& key) const { return value_at(find(key)); }

  // A number that `Key` cannot hold is absent: a conversion would make it some other key.
  template <Impl::NumberFor<Key> Query>
  KOKKOS_FUNCTION int64_t find(Query key) const {
    return position_of(key);
  }

  template <Impl::NumberFor<Key> Query>
  KOKKOS_FUNCTION Value const& operator()(Query key) const {
    return value_at(position_of(key));
  }

  /// `out[i] = find(keys[i])`.
  template <Impl::LocalOnly Where, class Keys, class Out, class... Options>
  void find(Where const& where, Keys const& keys, Out const& out, Options const&... options) const {
    if constexpr (Impl::is_taken<Keys>) {
      Impl::CallCounts<true, Where, Options...> const counts("SparseMap::find", where, keys,
                                                             Impl::size_of(out));
      find(where, counts.items(keys), out, options..., counts.option());
    } else if constexpr (Impl::passes<Impl::NeedsAnswers<Impl::ExecOf<Where>, MemorySpace, Key,
                                                         Keys, Out, Options...>,
                                      Impl::NeedsSigned<Out>>) {
      Call const call("SparseMap::find", options...);
      call.require_range(Impl::argument("output", out), storage_.size - 1);
      answer(call, where, keys, Impl::positions_of(storage_.sorted(), Impl::source_of(keys)), out,
             options...);
    }
  }

  /// `out[i] = map(keys[i])`.
  template <Impl::LocalOnly Where, class Keys, class Out, class... Options>
  void lookup(Where const& where, Keys const& keys, Out const& out,
              Options const&... options) const {
    if constexpr (Impl::is_taken<Keys>) {
      Impl::CallCounts<true, Where, Options...> const counts("SparseMap::lookup", where, keys,
                                                             Impl::size_of(out));
      lookup(where, counts.items(keys), out, options..., counts.option());
    } else if constexpr (Impl::passes<Impl::NeedsAnswers<Impl::ExecOf<Where>, MemorySpace, Key,
                                                         Keys, Out, Options...>>) {
      Call const call("SparseMap::lookup", options...);
      auto found = Impl::positions_of(storage_.sorted(), Impl::source_of(keys));
      Impl::ValuesAt<decltype(found), Value> const answers{found, storage_.now.values.data(),
                                                           background_};
      answer(call, where, keys, answers, out, options...);
    }
  }

  /// Folds each of `values` into its key's, in batch order, by a rule: an operator, `per_field`,
  /// `GroupStart`, `GroupStop` or `Count`. The default is `Last`. With `reproducible`, sums do not
  /// depend on that order. Waits to learn the new size, unless `deferred`.
  template <Impl::LocalOnly Where, class Keys, class Values, class... Options>
  void insert(Where const& where, Keys const& keys, Values const& values,
              Options const&... options) {
    using Exec = Impl::ExecOf<Where>;
    if constexpr (Impl::any_takes<Keys, Values>) {
      Impl::CallCounts<is_deferred<Options...>, Where, Options...> const counts(
          "SparseMap::insert", where, keys, INT64_MAX, values);
      insert(where, counts.items(keys), counts.items(values), options..., counts.option());
    } else if constexpr (Impl::passes<Impl::NeedsBatch<Exec, MemorySpace, Key, Keys>,
                                      Impl::NeedsInput<Exec, Values>,
                                      Impl::NeedsPositions<
                                          Exec, Impl::OptionOf<Impl::PositionsKind, Options...>>,
                                      Impl::InsertOptions<>::Given<Options...>,
                                      Impl::NeedsDeferrable<Where, Options...>>) {
      Call const call("SparseMap::insert", options...);
      auto const batch = Impl::argument("keys", keys);
      auto const items = Impl::argument("values", values);
      call.require_same_size(batch, items);
      auto&& context = Impl::context_of(where);
      if constexpr (is_deferred<Options...>) {
        auto const places = Impl::sink_of_positions(call, storage_, batch, items, options...);
        if (batch.used == 0) return;
        Impl::Scratch<int, Exec> const is_refused(context, 1);
        Impl::insert_admitted(call, context, storage_, batch.used, Impl::source_of(keys),
                              Impl::source_of(values),
                              Impl::admit_keys<Key>(context, batch, is_refused.data(), options...),
                              places, options...);
      } else {
        Impl::insert_batch(call, context, storage_, batch, items, options...);
      }
    }
  }

  /// Keys may repeat, or be absent. Waits to learn the new size, unless `deferred`.
  template <Impl::LocalOnly Where, class Keys, class... Options>
  void erase(Where const& where, Keys const& keys, Options const&... options) {
    if constexpr (Impl::is_taken<Keys>) {
      Impl::CallCounts<is_deferred<Options...>, Where, Options...> const counts("SparseMap::erase",
                                                                                where, keys);
      erase(where, counts.items(keys), options..., counts.option());
    } else if constexpr (Impl::passes<Impl::NeedsBatch<Impl::ExecOf<Where>, MemorySpace, Key, Keys>,
                                      Impl::EraseOptions<>::Given<Options...>,
                                      Impl::NeedsDeferrable<Where, Options...>>) {
      Call const call("SparseMap::erase", options...);
      auto const batch = Impl::argument("keys", keys);
      call.require_size(batch, 0);
      auto&& context = Impl::context_of(where);
      if constexpr (is_deferred<Options...>) {
        if (batch.used == 0) return;
        Impl::Scratch<int, Impl::ExecOf<Where>> const is_refused(context, 1);
        Impl::erase_admitted<Options...>(
            call, context, storage_, batch.used, Impl::source_of(keys),
            Impl::admit_keys<Key>(context, batch, is_refused.data(), options...));
      } else {
        Impl::erase_batch<Options...>(call, context, storage_, batch);
      }
    }
  }

  /// Inserts what the buffer holds, and empties it. If that did not fit, it changes nothing, and
  /// throws unless `what_fits`: the buffer needs `rows` lists with room for `items` each. Waits,
  /// unless `deferred`.
  template <Impl::LocalOnly Where, class... Options>
  Impl::BuildResult<Options...> flush(Where const& where,
                                      InsertBuffer<Key, Value, MemorySpace> const& buffer,
                                      Options const&... options) {
    if constexpr (Impl::passes<Impl::NeedsFlushable<Where, MemorySpace, Options...>,
                               Impl::InsertOptions<Impl::WhatFits>::Given<Options...>>) {
      Call const call("SparseMap::flush", options...);
      auto&& context = Impl::context_of(where);
      return buffer.apply_to(call, context, storage_, options...);
    } else {
      return Impl::BuildResult<Options...>();
    }
  }

  /// The same, to erase.
  template <Impl::LocalOnly Where, class... Options>
  Impl::BuildResult<Options...> flush(Where const& where,
                                      EraseBuffer<Key, MemorySpace> const& buffer,
                                      Options const&... options) {
    if constexpr (Impl::passes<Impl::NeedsFlushable<Where, MemorySpace, Options...>,
                               Impl::EraseOptions<Impl::WhatFits>::Given<Options...>>) {
      Call const call("SparseMap::flush", options...);
      auto&& context = Impl::context_of(where);
      return buffer.template apply_to<Options...>(call, context, storage_);
    } else {
      return Impl::BuildResult<Options...>();
    }
  }

  /// Keeps the storage.
  void clear() {
    storage_.size = 0;
    storage_.is_on_device = false;
  }

  /// The same, but in order with the `deferred` updates, and so also in a graph.
  template <Impl::LocalOnly Where>
  void clear(Where const& where) {
    if constexpr (Impl::passes<Impl::NeedsStorageIn<Impl::ExecOf<Where>, MemorySpace>>) {
      Call const call("SparseMap::clear");
      auto&& context = Impl::context_of(where);
      storage_.leave_size_on_device(call, context);
      Impl::deliver(context.exec(), Impl::Store<int64_t>{storage_.count.data()}, int64_t(0));
    }
  }

  /// After this, updates allocate no storage while the map has at most `n` entries, and nothing
  /// else holds its Views.
  template <Impl::LocalOnly Where>
  void reserve(Where const& where, int64_t n) {
    if constexpr (Impl::passes<Impl::NeedsStorageIn<Impl::ExecOf<Where>, MemorySpace>>) {
      Call const call("SparseMap::reserve");
      if (n < 0) call.fail("the number of entries is negative: ", n);
      auto&& context = Impl::context_of(where);
      storage_.reserve(call, context, n);
    }
  }

  /// Queues a deep copy of a map in any memory space, background and all.
  template <Impl::LocalOnly Where, class OtherSpace>
  void assign(Where const& where, SparseMap<Key, Value, OtherSpace> const& other) {
    Call const call("SparseMap::assign");
    auto&& context = Impl::context_of(where);
    storage_.assign(call, context, other.storage_);
    background_ = other.background_;
  }

 private:
  template <class, class, class>
  friend class SparseMap;

  template <class Query>
  KOKKOS_FUNCTION int64_t position_of(Query const& key) const {
    Impl::require_readable_here<MemorySpace>();
    return storage_.sorted().find(key);
  }

  KOKKOS_FUNCTION Value const& value_at(int64_t position) const {
    return position < 0 ? background_ : storage_.now.values(position);
  }

  template <class Where, class Keys, class Answers, class Out, class... Options>
  void answer(Call const& call, Where const& where, Keys const& keys, Answers const& answers,
              Out const& out, Options const&... options) const {
    using Exec = Impl::ExecOf<Where>;
    auto const input = Impl::argument("keys", keys);
    auto const output = Impl::argument("output", out, input.used);
    call.require_room_for_each(input, output);
    storage_.require_apart(call, output);
    auto&& context = Impl::context_of(where);
    Impl::transform(Impl::pick_backend<Exec, 0, Options...>(), context, input.used,
                    Impl::head_of(answers, options...),
                    Impl::head_of(Impl::sink_of(out), options...));
  }

  Impl::MapStorage<Key, Value, MemorySpace> storage_;
  Value background_;
};

}  // namespace Upsweep
