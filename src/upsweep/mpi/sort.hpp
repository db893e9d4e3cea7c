#pragma once

// Each rank sorts its items, sends each other rank one stretch of them, and merges what it gets.

#include <optional>
#include <upsweep/algorithm/merge.hpp>
#include <upsweep/algorithm/sort.hpp>
#include <upsweep/mpi/collective.hpp>
#include <upsweep/mpi/splitters.hpp>

namespace Upsweep::Impl {

/// Merges the sorted `parcels` of `items` in pairs, to and from `spare`. Returns where they end.
template <class... Options, class Exec, class T, class Order>
T const* merge_parcels(Context<Exec>& context, Parcels const& parcels, T* items, T* spare,
                       Order const& order) {
  std::size_t const count = parcels.list.size();
  auto const start = [&](std::size_t k) {
    return k < count ? parcels.list[k].first : parcels.items;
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
void sort_across(char const* name, Ranks<Exec> const& ranks, Argument<Keys> const& keys,
                 Argument<Values> const& values, Options const&... options) {
  static_assert(!has<SegmentsKind, Options...>,
                "Upsweep: a sort by_offsets is local to one rank: pass an execution space instance "
                "or a Workspace, not Ranks");
  Entries<decltype(sink_of(keys.value)), decltype(value_sink(values))> const entries{
      sink_of(keys.value), value_sink(values)};
  using Key = ValueOf<Keys>;
  using T = ValueOf<decltype(entries)>;
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  Context<Exec>& context = context_of(ranks);
  Communicator const& comm = Access::communicator(ranks);
  auto& mailbox = *Access::state(ranks);
  int64_t const n = keys.used;

  Call const call(name, options...);
  Bits const range = Impl::get<Bits>(options..., Bits{0, 0});
  Terms const terms =
      terms_of<Key>(name).with(bytes_of<ValueOf<Values>>, has<Descending, Options...>,
                               has<CompareKind, Options...>, range.begin, range.end);
  std::optional<Splitters<Exec, Key>> splitters;
  agree(ranks, call, terms, n, [&] {
    call.require_size(values, n);
    call.require_all_apart(std::tuple(), keys, values);
    order_of<Key>(call, options...);
    if (comm.size() == 1) return;
    mailbox.reserve(n * int64_t(sizeof(T)), n * int64_t(sizeof(T)));
    splitters.emplace(ranks);
  });
  // Its scratch may run out on one rank alone.
  agree(ranks, call, terms, n, [&] { sort_in_place(call, ranks, keys, values, options...); });
  if (!splitters) return;

  auto const order = order_of<Key>(call, options...);
  auto const counts = splitters->counts(n, source_of(keys.value), order);
  agree(ranks, call, terms, n, [&] {
    if (std::ranges::min(counts) < 0) call.fail("compare(f) is not a strict weak order");
  });
  Routes const routes = routes_of(comm, counts);
  T* const outbox = mailbox.template outbox<T>();
  copy(backend, context, n, entries, Contiguous<T>{outbox});
  mailbox.exchange(comm, routes, sizeof(T));
  T const* const sorted =
      merge_parcels<Options...>(context, routes.received, mailbox.template inbox<T>(), outbox,
                                ByKey<std::remove_const_t<decltype(order)>>{order});
  copy(backend, context, n, Contiguous<T const>{sorted}, entries);
}

}  // namespace Upsweep::Impl
