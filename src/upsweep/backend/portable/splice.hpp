// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The edits become bits for each 32 results. A thread counts bits to learn where a result comes
// from, and neighbouring threads copy neighbouring entries. Where edits are few, it makes the bits
// itself, and otherwise an earlier kernel does.

#include <Kokkos_BitManipulation.hpp>
#include <upsweep/backend/jobs/splice.hpp>
#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

/// So many edits stay in the cache nearest to a thread.
inline constexpr int64_t few_edits = 4096;

struct EditWord {
  static constexpr int bits = 32;
  /// One search among all edits bounds those of so many words.
  static constexpr int per_sample = 32;
  int64_t first_edit, shift;
  std::uint32_t edited, inserted;

  /// The word at `position`, given its first edit and the insertions before that.
  template <class Edits>
  KOKKOS_FORCEINLINE_FUNCTION static EditWord of(Edits const& edits, int64_t position, int64_t e,
                                                 int64_t earlier) {
    EditWord word{e, earlier, 0, 0};
    for (; e < edits.count && edits.place(e) < position + bits; ++e) {
      std::uint32_t const bit = 1U << (edits.place(e) - position);
      word.edited |= bit;
      word.inserted |= edits.places[e] < 0 ? bit : 0;
    }
    return word;
  }
};

template <class Edits>
struct SampleEdits {
  Edits edits;
  int64_t first;
  int64_t* samples;

  KOKKOS_FUNCTION void operator()(int64_t s) const {
    samples[s] = edits.first_from(first + s * EditWord::per_sample * EditWord::bits);
  }
};

template <class Edits>
struct WriteEditWords {
  Edits edits;
  int64_t first;
  int64_t const* samples;
  EditWord* words;

  KOKKOS_FUNCTION void operator()(int64_t w) const {
    int64_t const position = first + w * EditWord::bits, s = w / EditWord::per_sample;
    int64_t const e = wide_partition_point(samples[s], samples[s + 1],
                                           [&](int64_t k) { return edits.place(k) < position; });
    words[w] = EditWord::of(edits, position, e, edits.shift(e));
  }
};

/// Each 32 threads write the results of `batch` words.
template <class Job>
struct SpliceBatch {
  using Key = typename Job::key_type;
  using Value = ValueOf<Job>;
  static constexpr int bits = EditWord::bits;
  static constexpr int batch = sizeof(Key) + sizeof(Value) <= 24 ? 4 : 1;
  Job job;
  int64_t first;
  EditWord const* words;  // null if edits are few

  struct Loaded {
    Key key;
    Value value;
    Value const* change;  // null if there is none
  };

  // It picks addresses, so that no branch keeps the loads of a batch apart.
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(EditWord const& word, int64_t position, int lane) const {
    using Kokkos::Experimental::popcount_builtin;
    std::uint32_t const bit = 1U << lane;
    int64_t const shift = word.shift + popcount_builtin(word.inserted & (bit - 1));
    int64_t const origin = position - shift;
    Value const* const change =
        job.edits.values + word.first_edit + popcount_builtin(word.edited & (bit - 1));
    bool const is_new = (word.inserted & bit) != 0;
    return {*(is_new ? job.edits.keys + shift : job.from.keys.data + origin),
            *(is_new ? change : job.from.values.data + origin),
            (word.edited & ~word.inserted & bit) != 0 ? change : nullptr};
  }

  template <int... K>
  KOKKOS_FORCEINLINE_FUNCTION void write(int64_t position,
                                         Loaded const (&items)[sizeof...(K)]) const {
    Value const changes[] = {(items[K].change ? *items[K].change : items[K].value)...};
    (job.to(position + K * bits,
            {items[K].key, items[K].change ? job.op(items[K].value, changes[K]) : items[K].value}),
     ...);
  }

  template <int... K>
  KOKKOS_FORCEINLINE_FUNCTION void copy(int64_t w, int lane,
                                        std::integer_sequence<int, K...>) const {
    int64_t const start = first + w * bits;
    if (words != nullptr)
      return write<K...>(start + lane, {load(words[w + K], start + K * bits + lane, lane)...});
    auto const& edits = job.edits;
    int64_t e = partition_point(0, edits.count, [&](int64_t k) { return edits.place(k) < start; });
    int64_t shift = edits.shift(e);
    if (e == edits.count || edits.place(e) >= start + int(sizeof...(K)) * bits) {
      Entry<Key, Value> const items[] = {job.from(start + K * bits + lane - shift)...};
      return (job.to(start + K * bits + lane, items[K]), ...);
    }
    for (int k = 0; k < int(sizeof...(K)); ++k) {
      EditWord const word = EditWord::of(edits, start + k * bits, e, shift);
      write<0>(start + k * bits + lane, {load(word, start + k * bits + lane, lane)});
      e += Kokkos::Experimental::popcount_builtin(word.edited);
      shift += Kokkos::Experimental::popcount_builtin(word.inserted);
    }
  }

  KOKKOS_FUNCTION void operator()(int64_t thread) const {
    int const lane = int(thread & (bits - 1));
    int64_t w = (thread - lane) / bits * batch;
    int64_t position = first + w * bits + lane;
    if (position >= job.begin && position + (batch - 1) * bits < job.end) {
      return copy(w, lane, std::make_integer_sequence<int, batch>());
    }
    for (int k = 0; k < batch && position < job.end; ++k, ++w, position += bits) {
      if (position >= job.begin) copy(w, lane, std::make_integer_sequence<int, 1>());
    }
  }
};

template <class Backend, class Exec, class Job>
void splice_kernel(Backend, Context<Exec>& context, Job const& job) {
  constexpr int bits = EditWord::bits;
  using Edits = decltype(job.edits);
  // A workspace takes the most that there can be, so that it stays warm wherever edits fall.
  int64_t const most =
      ceil_div(job.end - (context.keeps_faults() ? 0 : job.begin / bits * bits), bits);
  Scratch<EditWord, Exec> const words(context, most);
  Scratch<int64_t, Exec> const samples(context, ceil_div(most, EditWord::per_sample) + 1);
  if (context.is_dry()) return;
  int64_t const first = job.begin / bits * bits;
  int64_t const count = ceil_div(job.end - first, bits);
  bool const are_few = job.edits.count <= few_edits;
  if (!are_few) {
    for_each_index("Upsweep::portable::sample edits", context.exec(),
                   ceil_div(count, EditWord::per_sample) + 1,
                   SampleEdits<Edits>{job.edits, first, samples.data()});
    for_each_index("Upsweep::portable::find edits", context.exec(), count,
                   WriteEditWords<Edits>{job.edits, first, samples.data(), words.data()});
  }
  for_each_index("Upsweep::portable::splice", context.exec(),
                 ceil_div(count, SpliceBatch<Job>::batch) * bits,
                 SpliceBatch<Job>{job, first, are_few ? nullptr : words.data()});
}

}  // namespace Upsweep::Impl
