// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How a call over `Ranks` begins and ends: with a check on every rank, and with a count.

#include <upsweep/algorithm/distributed.hpp>
#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/mpi/prefix.hpp>

namespace Upsweep::Impl {

template <class Exec, class Check>
GlobalRange Distributed::agree(Ranks<Exec> const& ranks, Call const& call, CallSignature signature,
                               int64_t n, Check const& check) {
  Butterfly exchange(Access::communicator(ranks), signature, 0, {}, [&](std::byte*) {
    check();
    return n;
  });
  exchange.wait(call);
  return {exchange.items(Butterfly::before), exchange.items(Butterfly::all)};
}

/// Serves a `total` option with a value that the host has.
template <class Exec, class Total, class T>
void serve_total(Context<Exec>& context, Total const& total, T const& value) {
  if constexpr (TotalOnHost<Exec, Total>) {
    context.wait("Upsweep::wait, as for any total on the host");
    Store<ValueOf<Total>>{total_address<Exec>(total)}(value);
  } else {
    with_total<T>(
        context, [&](auto store) { deliver(context.exec(), store, value); }, total);
  }
}

template <class Exec, class Work, class... Options>
int64_t Distributed::count(Ranks<Exec> const& ranks, Room const& room, Work const& work,
                           [[maybe_unused]] Options const&... options) {
  Context<Exec>& context = context_of(ranks);
  int64_t own = 0;
  Butterfly exchange(Access::communicator(ranks), {}, 0, {}, [&](std::byte*) {
    return own = await_count(context, room, [&](auto store) { work(context, store); });
  });
  exchange.wait();

  [[maybe_unused]] int64_t const all = exchange.items(Butterfly::all);
  [[maybe_unused]] auto const serve = [&]<class Total>(char const* option, Total const& total,
                                                       int64_t value) {
    static_assert(Integer<ValueOf<Total>> && sizeof(ValueOf<Total>) >= 4,
                  "Upsweep: total(x) and rank_offset(x) need an integer of 32 or 64 bits");
    // Judged by the count of all, so that every rank throws.
    if (!holds_up_to<ValueOf<Total>>(all)) {
      fail(current_call(), "the type of ", option, "(x) is too narrow for ", all);
    }
    serve_total(context, total, value);
  };
  if constexpr (has<TotalKind, Options...>) serve("total", Impl::get<TotalKind>(options...), all);
  if constexpr (has<RankOffsetKind, Options...>) {
    serve("rank_offset", Impl::get<RankOffsetKind>(options...).target,
          exchange.items(Butterfly::before));
  }
  return own;
}

}  // namespace Upsweep::Impl
