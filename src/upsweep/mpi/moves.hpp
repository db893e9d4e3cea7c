// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kernel that packs, unpacks, or copies what a rank sends itself. A GPU takes all in one
// launch. A CPU is held up by any arithmetic on an index, so it takes the plain runs of a part in
// turn, and in each run one field at a time.

#include <upsweep/backend/rows.hpp>
#include <upsweep/mpi/by_rank.hpp>

namespace Upsweep::Impl {

/// The items of a layout that a rank trades with itself, or those that it trades with others. Item
/// `k` of the part is item `k` of the layout, or `skipped` later once it is at `skip_at`.
struct LayoutPart {
  int64_t count, skip_at, skipped;

  static LayoutPart own(MessageLayout const& layout, int rank) {
    auto const message = layout.of(rank);
    return {message.count, 0, message.first};
  }

  static LayoutPart others(MessageLayout const& layout, int rank) {
    auto const message = layout.of(rank);
    return {layout.items - message.count, message.first, message.count};
  }

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t k) const {
    return k < skip_at ? k : k + skipped;
  }
};

/// The items that a run of a plan's entries name.
struct RunOfEntries {
  int64_t const* entries;
  int64_t mask;

  KOKKOS_FORCEINLINE_FUNCTION int64_t entry(int64_t k) const { return entries[k]; }
  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t k) const { return entries[k] & mask; }
};

struct RunOfRows {
  int64_t first;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t k) const { return first + k; }
};

/// The items that a part of a plan's entries name.
struct ItemsOfEntries {
  using value_type = int64_t;
  int64_t const* order;
  int64_t mask;
  LayoutPart part;

  KOKKOS_FORCEINLINE_FUNCTION int64_t entry(int64_t k) const { return order[part(k)]; }
  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t k) const { return entry(k) & mask; }

  bool has_runs() const { return true; }
  RunOfEntries run_from(int64_t k) const { return {order + part(k), mask}; }
};

/// Where a part of a plan's arrivals go.
struct PlacesOfArrivals {
  using value_type = int64_t;
  ListOrAll places;
  LayoutPart part;

  /// So many rows in order, such as those of a buffer.
  static PlacesOfArrivals in_order(int64_t count, int64_t first = 0) {
    return {{}, {count, 0, first}};
  }

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t k) const { return places(part(k)); }

  bool has_runs() const { return places.list == nullptr; }
  RunOfRows run_from(int64_t k) const { return {part(k)}; }
};

/// What a move does with a row. The call serves any table, and `rest()` is what it does with the
/// fields after the first.
struct CopyRow {
  /// For a short row without gaps. Its loads come before its stores, so that the compiler can use
  /// vectors.
  template <int Columns, class A, class From, class B>
  void dense(A const* x, From const&, int64_t, B* y) const {
    B items[Columns];
    for (int c = 0; c < Columns; ++c) items[c] = B(x[c]);
    for (int c = 0; c < Columns; ++c) y[c] = items[c];
  }

  template <class In, class From, class Out, class To>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(In const& in, From const& from, Out const& out,
                                              To const& to, int64_t k, RowShare share) const {
    int64_t const a = from(k), b = to(k);
    for_each_column(in, out, share,
                    [=](auto const& source, auto const& sink) { sink(b, source(a)); });
  }

  KOKKOS_FORCEINLINE_FUNCTION CopyRow rest() const { return *this; }
};

template <class Row, class In, class From, class Out, class To>
struct MovePart {
  Row row;
  In in;
  From from;
  Out out;
  To to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t k, RowShare share) const {
    row(in, from, out, to, k, share);
  }
};

// By value, so that a store cannot change the arguments.
template <class Row, class In, class From, class Out, class To>
void move_run(Row const row, In const in, From const from, Out const out, To const to, int64_t n) {
  for (int64_t k = 0; k < n; ++k) row(in, from, out, to, k, RowShare{});
}

template <class Row, class A, class From, class B, class To, int LastA, int LastB>
void move_run(Row const row, Grid<A, 1, LastA> const in, From const from,
              Grid<B, 1, LastB> const out, To const to, int64_t n) {
  // Points are the usual rows whose length only the run knows.
  constexpr int columns = LastA > 0 ? LastA : LastB > 0 ? LastB : 3;
  if constexpr (columns <= 4 && std::is_arithmetic_v<B>) {
    if (in.extents[0] == columns && in.strides[0] == 1 && out.strides[0] == 1) {
      Spaced<A> const source{in.data, in.row_bytes};
      Spaced<B> const sink{out.data, out.row_bytes};
      for (int64_t k = 0; k < n; ++k) {
        row.template dense<columns>(source.address(from(k)), from, k, sink.address(to(k)));
      }
      return;
    }
  }
  for (int64_t k = 0; k < n; ++k) row(in, from, out, to, k, RowShare{});
}

template <class Row, class... As, class From, class... Bs, class To>
void move_run(Row const& row, SideBySide<As...> const& in, From const& from,
              SideBySide<Bs...> const& out, To const& to, int64_t n) {
  move_run(row, in.first, from, out.first, to, n);
  if constexpr (is_wanted<decltype(in.rest)>) move_run(row.rest(), in.rest, from, out.rest, to, n);
}

/// Moves the rows from `begin` up to `end` of a part on the calling thread, in their order.
template <class Row, class In, class From, class Out, class To>
void move_range(Row const& row, In const& in, From const& from, Out const& out, To const& to,
                int64_t begin, int64_t end) {
  if (!from.has_runs() || !to.has_runs()) {
    return visit_rows(MovePart<Row, In, From, Out, To>{row, in, from, out, to}, begin, end);
  }
  while (begin < end) {
    // The entries and the records of a run stay in cache from one field to the next.
    int64_t stop = std::min(begin + 512, end);
    if (from.part.skip_at > begin) stop = std::min(stop, from.part.skip_at);
    if (to.part.skip_at > begin) stop = std::min(stop, to.part.skip_at);
    move_run(row, in, from.run_from(begin), out, to.run_from(begin), stop - begin);
    begin = stop;
  }
}

/// How many of the host's threads should share `n` rows.
template <class Exec>
int threads_for_rows(Exec const& exec, int64_t n, TableWidth width) {
  return workers_for(exec, n * width.columns / HostTuning::indexed_items);
}

template <class Table>
TableWidth width_of(Table const& table) {
  TableWidth width;
  width.add(table);
  return width;
}

/// Queues `row` for each row of a part, which no two write to one place.
template <class Backend, class Exec, class Row, class In, class From, class Out, class To>
void move_part(Backend backend, Context<Exec>& context, Row const& row, In const& in,
               From const& from, Out const& out, To const& to) {
  int64_t const n = from.part.count;
  char const* const label = "Upsweep::move rows";
  if constexpr (std::is_same_v<In, std::vector<WordGrid>>) {
    move_rows(backend, context, n, in, from, out, to);
  } else if constexpr (std::is_same_v<Backend, HostBackend>) {
    int const threads = threads_for_rows(context.exec(), n, width_of(out));
    run_parts(label, context.exec(), threads, [&](int part) {
      move_range(row, in, from, out, to, n * part / threads, n * (part + 1) / threads);
    });
  } else if (n > 0) {
    for_each_row(backend, label, context.exec(), n, width_of(out),
                 MovePart<Row, In, From, Out, To>{row, in, from, out, to});
  }
}

}  // namespace Upsweep::Impl
