#pragma once

#include <upsweep/container/map_buffers.hpp>
#include <upsweep/container/map_erase.hpp>
#include <upsweep/container/map_insert.hpp>

namespace Upsweep {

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
      std::is_trivially_copyable_v<Key> && std::is_trivially_copyable_v<Value> &&
          !std::is_array_v<Value> && sizeof(Key) <= 1024 && sizeof(Value) <= 1024,
      "Upsweep: keys and values must be trivially copyable, and take 1 KiB at most. For an "
      "array, use Kokkos::Array");
  static_assert(Kokkos::is_memory_space_v<MemorySpace>,
                "Upsweep: a SparseMap's third parameter is a memory space");
  using int64_t = std::int64_t;
  using Call = Impl::Call;

 public:
  using key_type = Key;
  using mapped_type = Value;
  using memory_space = MemorySpace;

  /// `background` is the value of every key that is absent.
  explicit SparseMap(Value const& background = Value()) : background_(background) {}

  KOKKOS_FUNCTION int64_t size() const { return storage_.size; }
  KOKKOS_FUNCTION Value const& background() const { return background_; }
  KOKKOS_FUNCTION Kokkos::View<Key*, MemorySpace> keys() const {
    return Impl::first_items(storage_.now.keys, storage_.size);
  }
  /// They may be changed in place.
  KOKKOS_FUNCTION Kokkos::View<Value*, MemorySpace> values() const {
    return Impl::first_items(storage_.now.values, storage_.size);
  }

  /// The key's position in `keys()` and `values()`, or -1.
  KOKKOS_FUNCTION int64_t find(Key const& key) const { return position_of(key); }

  /// The key's value, or the background.
  KOKKOS_FUNCTION Value const& operator()(Key const& key) const { return value_at(find(key)); }

  // An integer that `Key` cannot hold is absent: a conversion would make it some other key.
  template <Impl::IntegerFor<Key> Query>
  KOKKOS_FUNCTION int64_t find(Query key) const {
    return position_of(key);
  }

  template <Impl::IntegerFor<Key> Query>
  KOKKOS_FUNCTION Value const& operator()(Query key) const {
    return value_at(position_of(key));
  }

  /// `out[i] = find(keys[i])`.
  template <Impl::LocalOnly Where, class Keys, class Out, class... Options>
  void find(Where const& where, Keys const& keys, Out const& out, Options const&... options) const {
    Impl::require_signed<Out>();
    Call const call("SparseMap::find", options...);
    call.require_range(Impl::argument("output", out), storage_.size - 1);
    answer<Options...>(call, where, keys,
                       Impl::positions_of(storage_.sorted(), Impl::source_of(keys)), out);
  }

  /// `out[i] = map(keys[i])`.
  template <Impl::LocalOnly Where, class Keys, class Out, class... Options>
  void lookup(Where const& where, Keys const& keys, Out const& out,
              Options const&... options) const {
    Call const call("SparseMap::lookup", options...);
    auto found = Impl::positions_of(storage_.sorted(), Impl::source_of(keys));
    Impl::ValuesAt<decltype(found), Value> const answers{found, storage_.now.values.data(),
                                                         background_};
    answer<Options...>(call, where, keys, answers, out);
  }

  /// Folds each of `values` into its key's, in batch order, by a rule: an operator, `per_field`,
  /// `GroupStart`, `GroupStop` or `Count`. The default is `Last`. Waits, to learn the new size.
  template <Impl::LocalOnly Where, class Keys, class Values, class... Options>
  void insert(Where const& where, Keys const& keys, Values const& values,
              Options const&... options) {
    Impl::require_key_input<Key, Impl::ExecOf<Where>, Keys>();
    Impl::require_input<Impl::ExecOf<Where>, Values>();
    Call const call("SparseMap::insert", options...);
    auto const batch = Impl::argument("keys", keys);
    call.require_same_size(batch, Impl::argument("values", values));
    auto&& context = Impl::context_of(where);
    Impl::insert_batch(call, context, storage_, batch, Impl::argument("values", values),
                       options...);
  }

  /// Keys may repeat, or be absent. Waits, to learn the new size.
  template <Impl::LocalOnly Where, class Keys, class... Options>
  void erase(Where const& where, Keys const& keys, Options const&... options) {
    Impl::require_key_input<Key, Impl::ExecOf<Where>, Keys>();
    Call const call("SparseMap::erase", options...);
    call.require_size(Impl::argument("keys", keys), 0);
    auto&& context = Impl::context_of(where);
    Impl::erase_batch<Options...>(call, context, storage_, Impl::argument("keys", keys));
  }

  /// Waits, inserts what the buffer holds, and empties it. If that did not fit, changes nothing:
  /// the buffer needs `rows` lists with room for `items` each.
  template <Impl::LocalOnly Where, class... Options>
  [[nodiscard]] Needed flush(Where const& where,
                             InsertBuffer<Key, Value, MemorySpace> const& buffer,
                             Options const&... options) {
    static_assert(
        !Impl::has<Impl::PositionsKind, Options...>,
        "Upsweep: the entries of a buffer have no indices: find their keys after the flush");
    Call const call("SparseMap::flush", options...);
    auto&& context = Impl::context_of(where);
    return buffer.drain(
        call, context, [&](int64_t n, Impl::Contiguous<int64_t> slots, bool tagged) {
          auto const in_use = [&](auto const& view) {
            return generate(n, Impl::indexed(Impl::source_of(view), slots));
          };
          if (tagged) {
            Impl::Scratch<int64_t, Impl::ExecOf<Where>> const scratch(context, n);
            Impl::Contiguous<int64_t> const tags{scratch.data()};
            Impl::copy(Impl::pick_backend<Impl::ExecOf<Where>, 0, Options...>(), context, n,
                       in_use(buffer.tags_), tags);
            Impl::sort_arrays<Options...>(context, n, tags, slots, Impl::Ascending<int64_t>{});
          }
          Impl::insert_batch(call, context, storage_,
                             Impl::argument("the buffer", in_use(buffer.keys_)),
                             Impl::argument("the buffer", in_use(buffer.values_)), options...);
        });
  }

  /// The same, to erase.
  template <Impl::LocalOnly Where, class... Options>
  [[nodiscard]] Needed flush(Where const& where, EraseBuffer<Key, MemorySpace> const& buffer,
                             Options const&... options) {
    Call const call("SparseMap::flush", options...);
    auto&& context = Impl::context_of(where);
    return buffer.drain(call, context, [&](int64_t n, Impl::Contiguous<int64_t> slots, bool) {
      Impl::erase_batch<Options...>(
          call, context, storage_,
          Impl::argument("the buffer",
                         generate(n, Impl::indexed(Impl::source_of(buffer.keys_), slots))));
    });
  }

  /// Keeps the storage.
  void clear() { storage_.size = 0; }

  /// After this, updates allocate no storage while the map has at most `n` entries, and nothing
  /// else holds its Views.
  template <Impl::LocalOnly Where>
  void reserve(Where const& where, int64_t n) {
    Call const call("SparseMap::reserve");
    if (n < 0) call.fail("the number of entries is negative: ", n);
    auto&& context = Impl::context_of(where);
    storage_.reserve(call, context, n);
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

  template <class... Options, class Where, class Keys, class Answers, class Out>
  void answer(Call const& call, Where const& where, Keys const& keys, Answers const& answers,
              Out const& out) const {
    using Exec = Impl::ExecOf<Where>;
    Impl::require_key_input<Key, Exec, Keys>();
    Impl::require_input<Exec, decltype(storage_.now.keys)>();
    Impl::require_output<Exec, Out>();
    Impl::Accepts<Impl::UsePortable, Impl::Label>::check<Options...>();
    auto const input = Impl::argument("keys", keys);
    auto const output = Impl::argument("output", out, input.used);
    call.require_room_for_each(input, output);
    storage_.require_apart(call, output);
    auto&& context = Impl::context_of(where);
    Impl::copy(Impl::pick_backend<Exec, 0, Options...>(), context, input.used, answers,
               Impl::sink_of(out));
  }

  Impl::MapStorage<Key, Value, MemorySpace> storage_;
  Value background_;
};

}  // namespace Upsweep
