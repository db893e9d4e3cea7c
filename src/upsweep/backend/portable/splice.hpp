#pragma once

// A first kernel turns the edits into bits for each 32 results. A thread of the second then counts
// bits to learn where a result comes from, and neighbouring threads copy neighbouring entries.

#include <Kokkos_BitManipulation.hpp>
#include <upsweep/backend/jobs/splice.hpp>
#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

struct EditWord {
  static constexpr int bits = 32;
  int64_t first_edit, shift;
  std::uint32_t edited, inserted;
};

template <class Edits>
struct WriteEditWords {
  Edits edits;
  int64_t first;
  EditWord* words;

  KOKKOS_FUNCTION void operator()(int64_t w) const {
    int64_t const position = first + w * EditWord::bits;
    int64_t e = edits.first_from(position);
    EditWord word{e, edits.shift(e), 0, 0};
    for (; e < edits.count && edits.place(e) < position + EditWord::bits; ++e) {
      std::uint32_t const bit = 1U << (edits.place(e) - position);
      word.edited |= bit;
      word.inserted |= edits.places[e] < 0 ? bit : 0;
    }
    words[w] = word;
  }
};

#ifndef SPLICE_BATCH
#define SPLICE_BATCH 4
#endif
/// Each 32 threads write the results of `batch` words.
template <class Job>
struct SpliceBatch {
  using Key = typename Job::key_type;
  using Value = ValueOf<Job>;
  static constexpr int bits = EditWord::bits;
  static constexpr int batch = sizeof(Key) + sizeof(Value) <= 24 ? SPLICE_BATCH : 1;
  Job job;
  int64_t first;
  EditWord const* words;

  struct Loaded {
    Key key;
    Value value;
    Value const* change;  // null if there is none
  };

  // It picks addresses, so that no branch keeps the loads of a batch apart.
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(int64_t w, int lane) const {
    using Kokkos::Experimental::popcount_builtin;
    EditWord const word = words[w];
    std::uint32_t const bit = 1U << lane;
    int64_t const shift = word.shift + popcount_builtin(word.inserted & (bit - 1));
    int64_t const origin = first + w * bits + lane - shift;
    Value const* const change =
        job.edits.values + word.first_edit + popcount_builtin(word.edited & (bit - 1));
    bool const is_new = (word.inserted & bit) != 0;
    return {*(is_new ? job.edits.keys + shift : job.from.keys.data + origin),
            *(is_new ? change : job.from.values.data + origin),
            (word.edited & ~word.inserted & bit) != 0 ? change : nullptr};
  }

  template <int... K>
  KOKKOS_FORCEINLINE_FUNCTION void copy(int64_t w, int lane,
                                        std::integer_sequence<int, K...>) const {
    Loaded const items[] = {load(w + K, lane)...};
    Value const changes[] = {(items[K].change ? *items[K].change : items[K].value)...};
    (job.to(first + (w + K) * bits + lane,
            {items[K].key, items[K].change ? job.op(items[K].value, changes[K]) : items[K].value}),
     ...);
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
  // The scratch does not depend on `begin`, so that a workspace stays warm wherever edits fall.
  Scratch<EditWord, Exec> const words(context, ceil_div(job.end, bits));
  if (context.is_dry()) return;
  int64_t const first = job.begin / bits * bits;
  int64_t const count = ceil_div(job.end - first, bits);
  for_each_index("Upsweep::portable::find edits", context.exec(), count,
                 WriteEditWords<decltype(job.edits)>{job.edits, first, words.data()});
  for_each_index("Upsweep::portable::splice", context.exec(),
                 ceil_div(count, SpliceBatch<Job>::batch) * bits,
                 SpliceBatch<Job>{job, first, words.data()});
}

}  // namespace Upsweep::Impl
