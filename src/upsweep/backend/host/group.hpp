// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Grouping by a counting sort. Each thread counts the keys in its part of the input, a scan over
// rows and parts turns the counts into positions, and each thread places its items in order. A part
// has counters for only the rows between its lowest and highest key, so keys that are nearly in
// order need few.

#include <upsweep/backend/host/prefetch.hpp>
#include <upsweep/backend/host/scan.hpp>
#include <upsweep/backend/jobs/group.hpp>
#include <upsweep/core/indexed.hpp>
#include <upsweep/core/total.hpp>

namespace Upsweep::Impl {

/// The counters of one part, for `size` rows from `low` on.
template <class Counter>
struct RowWindow {
  std::uint64_t low, size;
  Counter* counters;

  KOKKOS_FUNCTION Counter* find(std::uint64_t row) const {
    return row - low < size ? counters + (row - low) : nullptr;
  }
};

/// The source and the sink of the scan that turns counts into positions.
template <class Counter, class Offsets>
struct RowTotals {
  using value_type = int64_t;
  RowWindow<Counter> const* windows;
  int parts;
  Offsets offsets;

  KOKKOS_FUNCTION int64_t operator()(int64_t row) const {
    int64_t sum = 0;
    for (int part = 0; part < parts; ++part) {
      if (Counter const* const counter = windows[part].find(row)) sum += *counter;
    }
    return sum;
  }

  KOKKOS_FUNCTION void operator()(int64_t row, int64_t start) const {
    offsets(row, start);
    for (int part = 0; part < parts; ++part) {
      Counter* const counter = windows[part].find(row);
      if (counter == nullptr) continue;
      Counter const count = *counter;
      *counter = Counter(start);
      start += count;
    }
  }
};

template <class Counter, class Job>
RowWindow<Counter> window_of(Job const job, int64_t begin, int64_t end) {
  using Row = typename Job::Row;
  Row const last = job.last_row();
  Row low = last;
  Row high = 0;
  for (int64_t i = begin; i < end; ++i) {
    auto const row = static_cast<Row>(job.keys(i));
    low = std::min(low, row);
    high = std::max(high, Row(row & -Row(row <= last)));
  }
  return {low, low <= high ? std::uint64_t(high - low) + 1 : 0, nullptr};
}

/// Whether a sample of neighbouring keys mostly have counters in different cache lines.
template <class Job>
bool keys_jump(Job const& job, int64_t begin, int64_t end) {
  constexpr int samples = 32;
  int jumps = 0;
  for (int k = 0; k < samples && end - begin > 1; ++k) {
    int64_t const i = begin + (end - begin - 1) * k / samples;
    jumps += std::uint64_t(job.keys(i + 1)) - std::uint64_t(job.keys(i)) + 16 > 32;
  }
  return jumps > samples / 4;
}

template <bool Places, class Job, class Counter>
void walk_part(Job const job, RowWindow<Counter> const window, int64_t begin, int64_t end) {
  constexpr int ahead = HostTuning::scatter_ahead;
  auto const counter_of = [&](int64_t i) { return window.find(std::uint64_t(job.keys(i))); };
  auto const visit = [&](int64_t i, [[maybe_unused]] bool prefetches) {
    Counter* const counter = counter_of(i);
    if (counter == nullptr) return;
    [[maybe_unused]] int64_t const position = (*counter)++;
    if constexpr (Places) {
      if (prefetches) prefetch(job.content, position + ahead, 1);
      job.content(position, job.values(i));
    }
  };
  // Counters that outgrow the cache are fetched ahead, and then the places that they point to.
  if (window.size > HostTuning::tile_items<Counter> && keys_jump(job, begin, end)) {
    for (; begin + 2 * ahead < end; ++begin) {
      __builtin_prefetch(counter_of(begin + 2 * ahead));
      if (Counter const* const counter = counter_of(begin + ahead); Places && counter) {
        prefetch(job.content, *counter, 1);
      }
      visit(begin, false);
    }
  }
  if constexpr (!Places) {
    // Increments of one counter wait for each other, and neighbours often have the same key. So
    // the four quarters of the part are counted in turn.
    int64_t const quarter = (end - begin) / 4;
    for (int64_t i = begin; i < begin + quarter; ++i) {
      for (int k = 0; k < 4; ++k) visit(i + k * quarter, false);
    }
    begin += 4 * quarter;
  }
  for (; begin < end; ++begin) visit(begin, true);
}

template <class Counter, class Exec, class Job>
void group_by_counting(Context<Exec>& context, Job const& job) {
  int parts = workers_for(context.exec(), job.n / HostTuning::tile_items<int>);
  Scratch<RowWindow<Counter>, Exec> const scratch(context, parts);
  RowWindow<Counter>* const windows = scratch.data();
  auto const in_parts = [&](auto const& work) {
    run_parts("Upsweep::host::group", context.exec(), parts, [&](int part) {
      work(windows[part], job.n * part / parts, job.n * (part + 1) / parts);
    });
  };
  // Padding keeps the counters of different parts in different cache lines.
  auto const room = [](auto const& window) { return int64_t(window.size | 15) + 17; };
  auto const measure = [&] {
    in_parts([&](auto& window, int64_t begin, int64_t end) {
      window = job.rows <= HostTuning::tile_items<Counter>
                   ? RowWindow<Counter>{0, std::uint64_t(job.rows), nullptr}
                   : window_of<Counter>(job, begin, end);
    });
    int64_t sum = 0;
    for (int part = 0; part < parts; ++part) sum += room(windows[part]);
    return sum;
  };
  int64_t needed = measure();
  if (int64_t const most = 2 * job.n / job.rows + 1;
      parts > most && needed > 2 * job.n + job.rows) {
    parts = int(most);  // more threads would spend their time on counters
    needed = measure();
  }

  Scratch<Counter, Exec> const counters(context, needed);
  Counter* next = counters.data();
  for (int part = 0; part < parts; next += room(windows[part++])) windows[part].counters = next;
  in_parts([&](auto const& window, int64_t begin, int64_t end) {
    std::fill_n(window.counters, window.size, 0);
    walk_part<false>(job, window, begin, end);
  });
  RowTotals<Counter, decltype(job.offsets)> const totals{windows, parts, job.offsets};
  scan_kernel(HostBackend{}, context,
              scan_job(job.rows + 1, totals, totals, Sum{}, Maybe<int64_t>{}, false, NoTotal{}));
  if constexpr (Job::fills) {
    in_parts([&](auto const& window, int64_t begin, int64_t end) {
      walk_part<true>(job, window, begin, end);
    });
  }
}

template <class Exec, class Job>
void group_kernel(HostBackend, Context<Exec>& context, Job const& job, bool /*keeps_all*/) {
  with_index_type(job.n, [&]<class Counter>(Counter) { group_by_counting<Counter>(context, job); });
}

}  // namespace Upsweep::Impl
