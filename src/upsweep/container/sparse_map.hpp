#pragma once

#include <upsweep/algorithm/selection.hpp>
#include <upsweep/container/map_buffers.hpp>
#include <upsweep/container/map_update.hpp>

namespace Upsweep {
namespace Impl {

struct PositionsKind {};

template <class Out>
struct PositionsTo : PositionsKind {
  Out out;
};

/// Whether a key of a batch can be NaN, or change its value on becoming a `Key`.
template <class Key, class Given>
concept MayBeBadKey = Number<Given> &&
    (!std::is_integral_v<Given> || !requires(Given given) { Key{given}; });

template <class Key, class Keys>
struct BadKeys {
  using value_type = int64_t;
  Keys keys;

  KOKKOS_FUNCTION int64_t operator()(int64_t i) const {
    return survives_as<Key>(keys(i)) ? INT64_MAX : i;
  }
};

/// The position of each query's key, or -1; or, given `values`, its value or the background.
template <class Key, class Queries, class Value>
struct LookUp {
  using value_type = Value;
  SortedKeys<Key> stored;
  Queries queries;
  Value const* values;
  Value background;

  KOKKOS_FUNCTION int64_t position(int64_t q) const {
    auto const query = queries(q);
    if constexpr (MayBeBadKey<Key, ValueOf<Queries>>) {
      if (!survives_as<Key>(query)) return -1;
    }
    return Kokkos::max<int64_t>(stored.locate(static_cast<Key>(query)), -1);
  }

  KOKKOS_FUNCTION Value operator()(int64_t q) const {
    int64_t const at = position(q);
    return at < 0 ? background : values[at];
  }
};

template <class Queries>
struct PositionsOf {
  using value_type = int64_t;
  Queries queries;

  KOKKOS_FUNCTION int64_t operator()(int64_t q) const { return queries.position(q); }
};

/// A flag for each entry of a map: the sink that sets one, and the test of a selection.
struct Erased {
  char* flags;

  KOKKOS_FUNCTION void operator()(int64_t, int64_t position) const {
    if (position >= 0) flags[position] = 1;
  }
  struct Keep {
    char const* flags;
    KOKKOS_FUNCTION bool operator()(int64_t, int64_t i) const { return flags[i] == 0; }
  };
};

template <class From, class To>
struct MoveEntry {
  From from;
  To to;

  KOKKOS_FUNCTION void operator()(int64_t position, int64_t i) const { to(position, from(i)); }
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

  KOKKOS_FUNCTION int64_t size() const { return size_; }
  KOKKOS_FUNCTION Value const& background() const { return background_; }
  KOKKOS_FUNCTION Kokkos::View<Key*, MemorySpace> keys() const {
    return Impl::first_items(now_.keys, size_);
  }
  /// They may be changed in place.
  KOKKOS_FUNCTION Kokkos::View<Value*, MemorySpace> values() const {
    return Impl::first_items(now_.values, size_);
  }

  /// The key's position in `keys()` and `values()`, or -1.
  KOKKOS_FUNCTION int64_t find(Key const& key) const {
    return Kokkos::max<int64_t>(sorted().locate(key), -1);
  }

  /// The key's value, or the background.
  KOKKOS_FUNCTION Value const& operator()(Key const& key) const {
    int64_t const at = find(key);
    return at < 0 ? background_ : now_.values(at);
  }

  /// `out[i] = find(keys[i])`.
  template <Impl::OneDevice Where, class Keys, class Out, class... Options>
  void find(Where const& where, Keys const& keys, Out const& out, Options const&... options) const {
    Impl::require_signed<Out>();
    Call const call("SparseMap::find", options...);
    call.require_range(Impl::argument("output", out), size_ - 1);
    answer<Options...>(call, where, keys, positions_of(Impl::source_of(keys)), out);
  }

  /// `out[i] = map(keys[i])`.
  template <Impl::OneDevice Where, class Keys, class Out, class... Options>
  void lookup(Where const& where, Keys const& keys, Out const& out,
              Options const&... options) const {
    Call const call("SparseMap::lookup", options...);
    answer<Options...>(call, where, keys, look_up(Impl::source_of(keys)), out);
  }

  /// Folds each of `values` into its key's, in batch order, by a rule: an operator, `by_field`,
  /// `GroupStart`, `GroupStop` or `Count`. The default is `Last`. Waits, to learn the new size.
  template <Impl::OneDevice Where, class Keys, class Values, class... Options>
  void insert(Where const& where, Keys const& keys, Values const& values,
              Options const&... options) {
    Impl::require_input<Impl::ExecOf<Where>, Keys>();
    Impl::require_input<Impl::ExecOf<Where>, Values>();
    Call const call("SparseMap::insert", options...);
    auto const batch = Impl::argument("keys", keys);
    call.require_same_size(batch, Impl::argument("values", values));
    auto&& context = Impl::context_of(where);
    insert_batch(call, context, batch, Impl::argument("values", values), options...);
  }

  /// Keys may repeat, or be absent. Waits, to learn the new size.
  template <Impl::OneDevice Where, class Keys, class... Options>
  void erase(Where const& where, Keys const& keys, Options const&... options) {
    Impl::require_input<Impl::ExecOf<Where>, Keys>();
    Call const call("SparseMap::erase", options...);
    call.require_size(Impl::argument("keys", keys), 0);
    auto&& context = Impl::context_of(where);
    erase_batch<Options...>(call, context, Impl::argument("keys", keys));
  }

  /// Waits, inserts what the buffer holds, and empties it. If that did not fit, changes nothing:
  /// the buffer needs `rows` lists with room for `items` each.
  template <Impl::OneDevice Where, class... Options>
  [[nodiscard]] Needed flush(Where const& where,
                             InsertBuffer<Key, Value, MemorySpace> const& buffer,
                             Options const&... options) {
    static_assert(
        !Impl::has<Impl::PositionsKind, Options...>,
        "Upsweep: the entries of a buffer have no indices: find their keys after the flush");
    Call const call("SparseMap::flush", options...);
    auto&& context = Impl::context_of(where);
    return buffer.drain(context, [&](int64_t n, Impl::Contiguous<int64_t> slots, bool tagged) {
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
      insert_batch(call, context, Impl::argument("the buffer", in_use(buffer.keys_)),
                   Impl::argument("the buffer", in_use(buffer.values_)), options...);
    });
  }

  /// The same, to erase.
  template <Impl::OneDevice Where, class... Options>
  [[nodiscard]] Needed flush(Where const& where, EraseBuffer<Key, MemorySpace> const& buffer,
                             Options const&... options) {
    Call const call("SparseMap::flush", options...);
    auto&& context = Impl::context_of(where);
    return buffer.drain(context, [&](int64_t n, Impl::Contiguous<int64_t> slots, bool) {
      erase_batch<Options...>(
          call, context,
          Impl::argument("the buffer",
                         generate(n, Impl::indexed(Impl::source_of(buffer.keys_), slots))));
    });
  }

  /// Keeps the storage.
  void clear() { size_ = 0; }

  /// After this, updates allocate no storage while the map has at most `n` entries.
  template <Impl::OneDevice Where>
  void reserve(Where const& where, int64_t n) {
    Call const call("SparseMap::reserve");
    if (n < 0) call.fail("the number of entries is negative: ", n);
    n = std::max(n, size_);
    auto&& context = Impl::context_of(where);
    make_spare(call, context.exec(), n);
    if (n <= Impl::size_of(now_.keys)) return;
    Impl::copy(Impl::pick_backend<Impl::ExecOf<Where>, 0>(), context, size_, now_.entries(),
               spare_.entries());
    adopt_spare(size_);
    make_spare(call, context.exec(), n);
  }

  /// Queues a deep copy of a map in any memory space, background and all.
  template <Impl::OneDevice Where, class OtherSpace>
  void assign(Where const& where, SparseMap<Key, Value, OtherSpace> const& other) {
    Call const call("SparseMap::assign");
    auto&& context = Impl::context_of(where);
    int64_t const n = other.size();
    if constexpr (Impl::Reachable<decltype(now_.keys), Impl::ExecOf<Where>>) {
      make_spare(call, context.exec(), n);
    } else {
      make_spare(call, typename MemorySpace::execution_space(), n);
    }
    auto const copy = [&]<class T>(T* to, T const* from) {
      Kokkos::deep_copy(
          context.exec(),
          Kokkos::View<char*, MemorySpace>(reinterpret_cast<char*>(to), n * sizeof(T)),
          Kokkos::View<char const*, OtherSpace>(reinterpret_cast<char const*>(from),
                                                n * sizeof(T)));
    };
    copy(spare_.keys.data(), other.keys().data());
    copy(spare_.values.data(), other.values().data());
    background_ = other.background();
    adopt_spare(n);
  }

 private:
  struct Arrays {
    Kokkos::View<Key*, MemorySpace> keys;
    Kokkos::View<Value*, MemorySpace> values;

    Impl::EntryArrays<Key, Value> entries() const { return {{keys.data()}, {values.data()}}; }
    /// Whether the user holds them too, in a View or in a copy of the map.
    bool are_shared() const { return keys.use_count() > 1 || values.use_count() > 1; }
  };

  KOKKOS_FUNCTION Impl::SortedKeys<Key> sorted() const { return {now_.keys.data(), size_}; }

  template <class Queries>
  Impl::LookUp<Key, Queries, Value> look_up(Queries const& queries) const {
    return {sorted(), queries, now_.values.data(), background_};
  }

  template <class Queries>
  auto positions_of(Queries const& queries) const {
    return Impl::PositionsOf<Impl::LookUp<Key, Queries, char>>{{sorted(), queries, nullptr, 0}};
  }

  template <class... Options, class Where, class Keys, class Answers, class Out>
  void answer(Call const& call, Where const& where, Keys const& keys, Answers const& answers,
              Out const& out) const {
    using Exec = Impl::ExecOf<Where>;
    Impl::require_input<Exec, Keys>();
    Impl::require_input<Exec, decltype(now_.keys)>();
    Impl::require_output<Exec, Out>();
    Impl::Accepts<Impl::UsePortable, Impl::Label>::check<Options...>();
    auto const input = Impl::argument("keys", keys);
    auto const output = Impl::argument("output", out, input.used);
    call.require_room_for_each(input, output);
    require_apart_from_map(call, output);
    auto&& context = Impl::context_of(where);
    Impl::copy(Impl::pick_backend<Exec, 0, Options...>(), context, input.used, answers,
               Impl::sink_of(out));
  }

  template <class Out>
  void require_apart_from_map(Call const& call, Impl::Argument<Out> const& out) const {
    call.require_apart(out, Impl::argument("the map's keys", now_.keys),
                       Impl::argument("the map's values", now_.values));
  }

  /// Waits, if the type allows bad keys, and throws at the first.
  template <class... Options, class Exec, class Keys>
  static void require_keys([[maybe_unused]] Call const& call,
                           [[maybe_unused]] Impl::Context<Exec>& context,
                           [[maybe_unused]] Impl::Argument<Keys> const& keys) {
    using Given = Impl::ValueOf<Keys>;
    static_assert(
        std::is_same_v<Given, Key> || (std::is_integral_v<Given> && std::is_arithmetic_v<Key>) ||
            (std::is_floating_point_v<Given> && std::is_floating_point_v<Key>),
        "Upsweep: these keys are not of the map's kind: convert them with generate(n, f)");
    if constexpr (Impl::MayBeBadKey<Key, Given> && !Impl::has<Impl::Unchecked, Options...>) {
      auto source = Impl::source_of(keys.value);
      int64_t const bad = Impl::await_fold<Options...>(
          context, keys.used, Impl::BadKeys<Key, decltype(source)>{source}, Min{});
      if (bad == INT64_MAX) return;
      auto const key = +std::conditional_t<Impl::Half<Given>, float, Given>(
          Impl::await_item(context, source, bad));
      call.fail(keys.name(), " has ", key, " at index ", bad,
                Impl::is_nan(key) ? ", and NaN is no key" : ", which the map's Key cannot hold");
    }
  }

  template <class Exec>
  void make_spare(Call const& call, Exec const& exec, int64_t n) {
    // Letting go first keeps the peak at the old map and the new.
    bool const grows = n > Impl::size_of(spare_.keys);
    if (grows || spare_.are_shared()) spare_ = {};
    // A map that creeps upwards should not allocate on every call.
    if (grows && n > size_ && n < size_ + size_ / 8) n = size_ + size_ / 8;
    spare_ = {Impl::with_room(call, exec, spare_.keys, n, "Upsweep::SparseMap::keys"),
              Impl::with_room(call, exec, spare_.values, n, "Upsweep::SparseMap::values")};
  }

  void adopt_spare(int64_t size) {
    std::swap(now_, spare_);
    size_ = size;
  }

  template <class Exec, class Keys, class Values, class... Options>
  void insert_batch(Call const& call, Impl::Context<Exec>& context,
                    Impl::Argument<Keys> const& keys, Impl::Argument<Values> const& values,
                    Options const&... options) {
    using namespace Impl;
    Accepts<OperatorKind, GroupKind, Count, PositionsKind, Unchecked, UsePortable,
            Label>::check<Options...>();
    int64_t const n = keys.used;
    auto places_out = [&] {
      if constexpr (has<PositionsKind, Options...>) {
        auto const& out = Impl::get<PositionsKind>(options...).out;
        require_output<Exec, std::remove_cvref_t<decltype(out)>>();
        auto const output = argument("positions", out, n);
        call.require_size(output, n);
        call.require_range(output, size_ + n - 1);
        call.require_apart(output, keys, values);
        require_apart_from_map(call, output);
        return sink_of(out);
      } else {
        return Discard{};
      }
    }();
    if (n == 0) return;
    require_keys<Options...>(call, context, keys);

    Scratch<Key, Exec> const batch(context, 2 * n);
    Scratch<std::uint32_t, Exec> const words(context, Permutation::words_for(n));
    auto const origins = Permutation::of(n, words.data());
    sort_batch<Options...>(context, n, operands_of<Key>(source_of(keys.value)),
                           Contiguous<Key>{batch.data()}, origins, Ascending<Key>{});

    Scratch<int64_t, Exec> const numbers(context, 3 * n + 1);
    int64_t* const located = numbers.data();
    Groups<Key> const groups{located + 2 * n, located + n, batch.data() + n};
    copy(pick_backend<Exec, 0, Options...>(), context, n, LocateBatch<Key>{sorted(), batch.data()},
         Contiguous<int64_t>{located});
    NumberGroups<Key, decltype(places_out)> const number{
        n, batch.data(), located, groups, {places_out, origins}};
    auto const counts = await_value<KeyCounts>(context, [&](auto store) {
      run_job<Options...>(context,
                          scan_job(n, number, number, Sum{}, Maybe<KeyCounts>{}, true, store));
    });

    bool const moves = counts.fresh > 0 || now_.are_shared() ||
                       overlap(values.footprint(), argument("values", now_.values).footprint());
    if (moves) {
      make_spare(call, context.exec(), size_ + counts.fresh);
      MakeGaps<Key, Value> const gaps{size_, now_.values.data(), spare_.keys.data(),
                                      spare_.values.data()};
      run_merge<Options...>(context,
                            merge_job(size_, Contiguous<Key const>{now_.keys.data()}, counts.fresh,
                                      Contiguous<Key const>{groups.fresh}, Ascending<Key>{}, gaps));
    }
    auto rule = rule_of(options...);
    store_groups<Options...>(
        context, n, indexed(operands_of<Value>(source_of(values.value)), origins), counts.groups,
        StoreGroups<Value, decltype(rule)>{groups.starts, groups.places,
                                           (moves ? spare_ : now_).values.data(), rule});
    if (moves) adopt_spare(size_ + counts.fresh);
  }

  template <class... Options, class Exec, class Keys>
  void erase_batch(Call const& call, Impl::Context<Exec>& context,
                   Impl::Argument<Keys> const& keys) {
    using namespace Impl;
    Accepts<Unchecked, UsePortable, Label>::check<Options...>();
    if (keys.used == 0) return;
    require_keys<Options...>(call, context, keys);
    if (size_ == 0) return;
    constexpr auto backend = pick_backend<Exec, 0, Options...>();
    make_spare(call, context.exec(), size_);
    Scratch<char, Exec> const flags(context, size_);
    copy(backend, context, size_, Multiples<char>{0}, Contiguous<char>{flags.data()});
    copy(backend, context, keys.used, positions_of(source_of(keys.value)), Erased{flags.data()});
    MoveEntry<EntryArrays<Key, Value>, EntryArrays<Key, Value>> const move{now_.entries(),
                                                                           spare_.entries()};
    adopt_spare(await_value<int64_t>(context, [&](auto store) {
      run_selection<Options...>(
          context, select_job(size_, Multiples<int64_t>{}, Erased::Keep{flags.data()}, move,
                              Discard{}, Discard{}, store));
    }));
  }

  Arrays now_;
  /// Where the next update builds the map, so that a warm one allocates nothing.
  Arrays spare_;
  int64_t size_ = 0;
  Value background_;
};

}  // namespace Upsweep
