// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The check that no index occurs twice. Each index marks its place in a table, and then there must
// be as many marks as indices.

#include <unordered_map>
#include <upsweep/algorithm/faults.hpp>
#include <upsweep/algorithm/first_places.hpp>
#include <upsweep/backend/map.hpp>
#include <vector>

namespace Upsweep::Impl {

/// The table has a byte for each index below `range`, since atomics on bits would contend when the
/// indices are nearly in order. If that is far larger than the indices themselves, it is a hash
/// table of them with 2 to the power `hash_bits` slots.
template <class Indices>
struct MarkIndex {
  using Word = std::uint64_t;
  Indices indices;
  int64_t range;
  int hash_bits;
  Word* table;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    auto const index = Word(indices(i));
    if (index >= Word(range)) return;
    if (hash_bits == 0) {
      unsigned char* const mark = reinterpret_cast<unsigned char*>(table) + index;
      KOKKOS_IF_ON_HOST((__atomic_store_n(mark, 1, __ATOMIC_RELAXED);))
      KOKKOS_IF_ON_DEVICE((*mark = 1;))
      return;
    }
    claim_slot<1>(table, hash_bits, index);
  }
};

/// How many marks each word of such a table has.
struct CountMarks {
  using value_type = int64_t;
  std::uint64_t const* table;
  bool is_hashed;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t i) const {
    return int64_t(is_hashed ? table[i] != 0 : table[i] * 0x0101010101010101U >> 56);
  }
};

/// For a call that cannot wait for that count: indices of which a repeat is noted, and skipped.
template <class Indices>
struct WithoutRepeats {
  using value_type = int64_t;
  static constexpr bool skips = true;
  FirstPlace<Indices> first;
  FaultNote note;

  KOKKOS_FUNCTION int64_t operator()(int64_t i) const {
    int64_t const place = first(i);
    if (place < 0) return -1;
    auto const index = int64_t(first.indices(i));
    if (place == i) return index;
    note(Fault::repeats, i, index, first.range - 1);
    return -1;
  }
};

/// Throws at the first index that repeats an earlier one. The marks do not tell which that is.
template <class... Options, class Exec, class In>
void fail_at_repeat(Call const& call, Context<Exec>& context, Argument<In> const& x) {
  std::vector<int64_t> indices(x.used);
  Scratch<int64_t, Exec> const staged(context, x.used);
  transform(pick_backend<Exec, 0, Options...>(), context, x.used, source_of(x.value),
            Contiguous<int64_t>{staged.data()});
  context.copy_to_host(indices.data(), staged.data(), x.used * sizeof(int64_t));
  context.wait("Upsweep::wait for indices that repeat");
  std::unordered_map<int64_t, int64_t> places;
  for (int64_t i = 0; i < x.used; ++i) {
    auto const [earlier, is_new] = places.emplace(indices[i], i);
    if (is_new) continue;
    call.fail(x.name(), " has ", indices[i], " at index ", i, " and at index ", earlier->second,
              ": no index may occur twice");
  }
}

/// Waits, and throws unless the items of `x` are distinct, and from 0 up to `range`.
template <class... Options, class Exec, class In>
void require_distinct(Call const& call, Context<Exec>& context, Argument<In> const& x,
                      int64_t range) {
  if (x.used == 0) return;
  using Mark = MarkIndex<decltype(source_of(x.value))>;
  using Word = typename Mark::Word;
  int const hash_bits = hash_bits_for(x.used, range, 1);
  int64_t const words = hash_bits > 0 ? int64_t(1) << hash_bits : range / 8 + 1;
  context.throw_kept_fault();
  Scratch<Word, Exec> const table(context, words);
  Memory<Exec>::zero(context.exec(), table.data(), words * sizeof(Word));
  for_each_index("Upsweep::mark indices", context.exec(), x.used,
                 Mark{source_of(x.value), range, hash_bits, table.data()});
  CountMarks const marks{table.data(), hash_bits > 0};
  if (await_fold<Options...>(context, words, marks, Sum{}) == x.used) return;
  require_valid<Options...>(call, context, x, Constraint{.highest = range - 1});
  fail_at_repeat<Options...>(call, context, x);
}

}  // namespace Upsweep::Impl
