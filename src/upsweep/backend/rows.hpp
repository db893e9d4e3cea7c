// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `for_each_row`, and the moves by index that are made of it.

#include <upsweep/backend/host/rows.hpp>
#include <upsweep/backend/map.hpp>
#include <upsweep/backend/portable/rows.hpp>
#include <upsweep/core/indexed.hpp>
#include <upsweep/core/packing.hpp>

namespace Upsweep::Impl {

/// Indices of which a negative one leaves its item out.
template <class Indices>
concept Skips = requires {
  Indices::skips;
};

template <class In, class From, class Out, class To>
struct MoveRow {
  In in;
  From from;
  Out out;
  To to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, RowShare share) const {
    auto const a = int64_t(from(i));
    auto const b = int64_t(to(i));
    if ((Skips<From> && a < 0) || (Skips<To> && b < 0)) return;
    for_each_column(in, out, share,
                    [=](auto const& source, auto const& sink) { sink(b, source(a)); });
  }
};

/// Queues the copy of row `from(i)` of one table to row `to(i)` of another, for each `i` below `n`.
template <class Backend, class Exec, class In, class From, class Out, class To>
void move_rows(Backend backend, Context<Exec>& context, int64_t n, In const& in, From const& from,
               Out const& out, To const& to) {
  if constexpr (OneColumn<In> && !Skips<From> && !Skips<To>) {
    transform(backend, context, n, indexed(in, from), indexed(out, to));
  } else if (n > 0 && !context.is_dry()) {
    TableWidth width;
    width.add(out);
    for_each_row(backend, "Upsweep::move rows", context.exec(), n, width,
                 MoveRow<In, From, Out, To>{in, from, out, to});
  }
}

template <class Backend, class Exec, class From, class To>
void move_rows(Backend backend, Context<Exec>& context, int64_t n, std::vector<WordGrid> const& in,
               From const& from, std::vector<WordGrid> const& out, To const& to) {
  for (std::size_t first = 0; first < in.size(); first += WordGrids::capacity) {
    auto const some = [&](std::vector<WordGrid> const& all) {
      WordGrids grids{int(std::min<std::size_t>(all.size() - first, WordGrids::capacity)), {}};
      std::copy_n(all.data() + first, grids.count, grids.grids);
      return grids;
    };
    move_rows(backend, context, n, some(in), from, some(out), to);
  }
}

/// The same through scratch, for tables that share memory. `in_order` gives `i`, or skips the rows
/// that `from` skips.
template <class Backend, class Exec, class In, class From, class Out, class To,
          class Order = InOrder>
void move_rows_in_place(Backend backend, Context<Exec>& context, int64_t n, In const& in,
                        From const& from, Out const& out, To const& to,
                        Order const& in_order = {}) {
  Scratch<std::byte, Exec> const scratch(context, packed_bytes(in, n));
  auto const held = Packer::of_arrays(scratch.data(), n).pack(in);
  move_rows(backend, context, n, in, from, held, InOrder{});
  move_rows(backend, context, n, held, in_order, out, to);
}

}  // namespace Upsweep::Impl
