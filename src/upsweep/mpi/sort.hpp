// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Each rank sorts its items, sends each other rank one range of them, and merges what it gets.

#include <optional>
#include <upsweep/algorithm/sort.hpp>
#include <upsweep/mpi/merge_arrivals.hpp>
#include <upsweep/mpi/migrate.hpp>
#include <upsweep/mpi/splitters.hpp>

namespace Upsweep::Impl {

/// The indices below `n`, from `first` on and then round from 0.
struct Rotated {
  using value_type = int64_t;
  int64_t first, n;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t i) const {
    return first + i < n ? first + i : first + i - n;
  }
};

/// Messages leave in the order of the send buffer. Each rank starts that with its own items, so
/// that all send to different ranks at any time.
inline MessageLayout rotated_layout(std::vector<int64_t> const& counts, int rank) {
  Rotated const ranks{rank, std::ssize(counts)};
  MessageLayout layout;
  for (int64_t k = 0; k < ranks.n; ++k) layout.add(int(ranks(k)), counts[ranks(k)]);
  return layout;
}

template <class Exec, class Keys, class Values, class... Options>
void Distributed::sort(Ranks<Exec> const& ranks, Call const& call, Argument<Keys> const& keys,
                       Argument<Values> const& values, Options const&... options) {
  using Key = ValueOf<Keys>;
  // Rows travel apart from their keys, and what arrives is sorted again.
  constexpr bool has_rows = HasRows<Values> || AnyFields<Values>;
  auto const values_with_keys = [&] {
    if constexpr (has_rows) {
      return Discard{};
    } else {
      return table_of<true>(values.value);
    }
  };
  Entries<decltype(sink_of(keys.value)), decltype(values_with_keys())> const entries{
      sink_of(keys.value), values_with_keys()};
  using T = ValueOf<decltype(entries)>;
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  Context<Exec>& context = context_of(ranks);
  Communicator& comm = Access::communicator(ranks);
  auto& buffers = *Access::state(ranks);
  int64_t const n = keys.used;
  Bits const range = Impl::get<Bits>(options..., Bits{0, 0});
  CallSignature const signature =
      signature_of<Key>(call).with(bytes_of<ItemOf<Values>>, has<Descending, Options...>,
                                   has<CompareKind, Options...>, range.begin, range.end);

  auto const sort_own = [&] { sort_in_place(call, ranks, keys, values, options...); };
  auto const put_in_order = [&]([[maybe_unused]] Arrivals const& arrivals) {
    if constexpr (has_rows) {
      sort_own();
    } else {
      auto const order = order_of<Key>(call, options...);
      merge_arrivals<Options...>(
          context, arrivals, buffers.template receive_buffer<T>(),
          buffers.template send_buffer<T>(), entries, order, [&](int64_t first) {
            sort_items<Options...>(context, first, entries.keys, entries.values, order);
          });
    }
  };

  std::optional<Splitters<Exec, Key>> splitters;
  agree(ranks, call, with_row_shape(signature, values.value), n, [&] {
    if (comm.size() == 1) return sort_own();
    context.reserve_for(sort_own);
    int64_t const bytes = n * std::max<int64_t>(sizeof(T), bytes_to_send(values.value));
    buffers.reserve(bytes, bytes);
    splitters.emplace(ranks);
    context.reserve_for([&] { put_in_order(Arrivals(MessageLayout({n}), 0)); });
  });
  if (!splitters) return;

  sort_own();
  auto const sent = splitters->counts(n, source_of(keys.value), order_of<Key>(call, options...));
  Routes const routes{rotated_layout(sent, comm.rank()),
                      MessageLayout(Bruck(comm).all_to_all(sent))};
  agree(ranks, call, signature, n, [&] {
    if (std::ranges::min(sent) < 0 || routes.received.items != n) fail_for_bad_order();
  });
  if (sent[comm.rank()] == n) return;

  Rotated const own_first{std::reduce(sent.begin(), sent.begin() + comm.rank()), n};
  if constexpr (has_rows) {
    send_items<Options...>(ranks, routes, keys.value, own_first, keys.value);
    send_items<Options...>(ranks, routes, values.value, own_first, values.value);
  } else {
    transform(backend, context, n, indexed(entries, own_first),
              Contiguous<T>{buffers.template send_buffer<T>()});
    buffers.exchange(comm, routes, sizeof(T));
  }
  put_in_order(Arrivals(routes.received, comm.rank()));
}

}  // namespace Upsweep::Impl
