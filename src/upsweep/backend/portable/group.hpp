// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Grouping by a radix sort, from the least significant digit up, on only the bits that row numbers
// use. The first pass reads the caller's keys and leaves out the items that are dropped, and the
// last writes the rows' content. The offsets come from the sorted keys or, after a single pass,
// from its counts.

#include <bit>
#include <upsweep/backend/jobs/entries.hpp>
#include <upsweep/backend/jobs/group.hpp>
#include <upsweep/backend/portable/distribute.hpp>
#include <upsweep/backend/portable/map.hpp>
#include <upsweep/backend/portable/offsets.hpp>
#include <upsweep/core/accumulator.hpp>

namespace Upsweep::Impl {

template <class Row>
struct RowDigit {
  Row last_row;
  int shift;
  int mask;

  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION int operator()(Entry const& entry) const {
    return entry.key <= last_row ? int(entry.key >> shift) & mask : -1;
  }
};

/// Writes values to the content, and keys if there is room for them.
template <class Row, class Content>
struct LastPass {
  Row* keys;
  Content content;

  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, Entry const& entry) const {
    if (keys) keys[i] = entry.key;
    if constexpr (is_wanted<Content>) content(i, entry.value);
  }
};

/// Sorted keys, and then as many past the last row as were dropped.
template <class Row>
struct KeptKeys {
  Row const* keys;
  int64_t const* kept;
  int64_t rows;

  KOKKOS_FUNCTION int64_t operator()(int64_t i) const {
    return i < *kept ? int64_t(keys[i]) : rows;
  }
};

template <class Backend, class Exec, class Job>
void group_by_passes(Backend backend, Context<Exec>& context, Job const& job) {
  using Row = typename Job::Row;
  using Spare = SpareEntries<Row, typename Job::Value, Exec>;
  using Last = LastPass<Row, decltype(job.content)>;
  Passes const passes{0, std::max<int>(std::bit_width(std::uint64_t(job.rows - 1)), 1)};
  Entries<Converted<Row, void, decltype(job.keys)>, decltype(job.values)> const input{{job.keys},
                                                                                      job.values};
  Distributor const distributor(backend, context, job.n);
  auto const pass = [&]<class In, class Out>(int p, int64_t const* count, In const& in,
                                             Out const& out) {
    // A key has no bits past its type's, and there all digits are 0.
    bool const has_bits = passes.shift(p) < int(8 * sizeof(Row));
    RowDigit<Row> const digit{job.last_row(), has_bits ? passes.shift(p) : 0,
                              has_bits ? (1 << passes.bits(p)) - 1 : 0};
    return DistributeJob<In, RowDigit<Row>, Out>{job.n, count, in, digit, passes.bits(p), out};
  };

  if (passes.count() == 1) {
    auto const only = pass(0, nullptr, input, Last{nullptr, job.content});
    distributor.count(only);
    transform(backend, context, job.rows + 1, distributor.starts(), job.offsets);
    if constexpr (Job::fills) distributor.place(only);
    return;
  }

  Scratch<int64_t, Exec> const kept(context, 1);
  Spare const spares[] = {Spare(context, job.n), Spare(context, job.n)};
  auto from = spares[0].arrays();
  auto to = spares[1].arrays();
  auto const run = [&](auto const& step, int64_t* total) {
    distributor.count(step, total);
    distributor.place(step);
  };
  run(pass(0, nullptr, input, from), kept.data());
  int const last = passes.count() - 1;
  for (int p = 1; p < last; ++p, std::swap(from, to)) run(pass(p, kept.data(), from, to), nullptr);
  run(pass(last, kept.data(), from, Last{to.keys.data, job.content}), nullptr);
  offsets_kernel(backend, context, job.n, KeptKeys<Row>{to.keys.data, kept.data(), job.rows},
                 job.rows, job.offsets);
}

template <class Backend, class Exec, class Job>
void group_by_radix(Backend backend, Context<Exec>& context, Job const& job, bool /*keeps_all*/) {
  group_by_passes(backend, context, job);
}

}  // namespace Upsweep::Impl
