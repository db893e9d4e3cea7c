#pragma once

// Each rank sorts its items, sends each other rank one range of them, and merges what it gets.

#include <optional>
#include <upsweep/algorithm/merge.hpp>
#include <upsweep/algorithm/sort.hpp>
#include <upsweep/mpi/migrate.hpp>
#include <upsweep/mpi/splitters.hpp>

namespace Upsweep::Impl {

/// Merges the `messages` in `items`, each of which is sorted, in pairs. The passes alternate
/// between `items` and `spare`, and the one that holds the result is returned.
template <class... Options, class Exec, class T, class Order>
T const* merge_messages(Context<Exec>& context, MessageLayout const& messages, T* items, T* spare,
                        Order const& order) {
  std::size_t const count = messages.list.size();
  auto const start = [&](std::size_t k) {
    return k < count ? messages.list[k].first : messages.items;
  };
  for (std::size_t width = 1; width < count; width *= 2, std::swap(items, spare)) {
    for (std::size_t k = 0; k < count; k += 2 * width) {
      int64_t const first = start(k);
      int64_t const middle = start(k + width);
      run_merge<Options...>(
          context,
          merge_job(middle - first, Contiguous<T const>{items + first},
                    start(k + 2 * width) - middle, Contiguous<T const>{items + middle}, order,
                    WriteMerged<Contiguous<T>, Discard, Discard>{{spare + first}, {}, {}}));
    }
  }
  return items;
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
  Communicator const& comm = Access::communicator(ranks);
  auto& buffers = *Access::state(ranks);
  int64_t const n = keys.used;
  Bits const range = Impl::get<Bits>(options..., Bits{0, 0});
  CallSignature const signature =
      signature_of<Key>(call).with(bytes_of<ItemOf<Values>>, has<Descending, Options...>,
                                   has<CompareKind, Options...>, range.begin, range.end);

  auto const sort_own = [&] { sort_in_place(call, ranks, keys, values, options...); };
  auto const put_in_order = [&]([[maybe_unused]] MessageLayout const& arrived) {
    if constexpr (has_rows) {
      sort_own();
    } else {
      auto order = order_of<Key>(call, options...);
      T const* const sorted = merge_messages<Options...>(
          context, arrived, buffers.template receive_buffer<T>(), buffers.template send_buffer<T>(),
          ByKey<decltype(order)>{order});
      transform(backend, context, n, Contiguous<T const>{sorted}, entries);
    }
  };

  std::optional<Splitters<Exec, Key>> splitters;
  agree(ranks, call, with_row_shape(signature, values.value), n, [&] {
    if (comm.size() == 1) return sort_own();
    context.reserve_for(sort_own);
    int64_t const bytes = n * std::max<int64_t>(sizeof(T), bytes_to_send(values.value));
    buffers.reserve(bytes, bytes);
    splitters.emplace(ranks);
    context.reserve_for([&] { put_in_order(MessageLayout({n / 2, n - n / 2})); });
  });
  if (!splitters) return;

  sort_own();
  auto const counts = splitters->counts(n, source_of(keys.value), order_of<Key>(call, options...));
  agree(ranks, call, signature, n, [&] {
    if (std::ranges::min(counts) < 0) call.fail("compare(f) is not a strict weak order");
  });
  Routes const routes = routes_by_consensus(Access::communicator(ranks), MessageLayout(counts));
  if constexpr (has_rows) {
    send_items<Options...>(ranks, routes, keys.value, InOrder{}, keys.value);
    send_items<Options...>(ranks, routes, values.value, InOrder{}, values.value);
  } else {
    transform(backend, context, n, entries, Contiguous<T>{buffers.template send_buffer<T>()});
    buffers.exchange(comm, routes, sizeof(T));
  }
  put_in_order(routes.received);
}

}  // namespace Upsweep::Impl
