#pragma once

// Each rank sorts its items, sends each other rank one range of them, and merges what it gets.

#include <optional>
#include <upsweep/algorithm/merge.hpp>
#include <upsweep/algorithm/sort.hpp>
#include <upsweep/mpi/migrate.hpp>
#include <upsweep/mpi/splitters.hpp>

namespace Upsweep::Impl {

/// What arrives at a rank, in the order of the senders: from lower ranks, from itself, and from
/// higher ranks. Each message is sorted.
struct Arrivals {
  struct Part {
    int64_t first = 0;
    int64_t items = 0;
    int senders = 0;
  };

  Arrivals(MessageLayout const& messages, int rank) {
    for (auto const& message : messages.list) {
      Part& part = message.rank < rank ? lower : message.rank == rank ? own : higher;
      part.items += message.count;
      ++part.senders;
    }
    own.first = lower.items;
    higher.first = own.first + own.items;
  }

  /// Whether merging saves work over sorting everything again.
  bool are_worth_merging() const {
    return (lower.senders <= 1 && higher.senders <= 1) || own.items >= lower.items + higher.items;
  }

  Part lower, own, higher;
};

/// Writes the arrivals in `items` to `entries`, in order, with at most two sorts and two merges for
/// any number of senders. `sort_first(m)` sorts the first `m` of the entries.
template <class... Options, class Exec, class T, class Out, class Order, class SortFirst>
void merge_arrivals(Context<Exec>& context, Arrivals const& arrivals, T* items, T* spare,
                    Out const& entries, Order const& order, SortFirst const& sort_first) {
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  auto const& [lower, own, higher] = arrivals;
  int64_t const n = higher.first + higher.items;
  if (!arrivals.are_worth_merging()) {
    transform(backend, context, n, Contiguous<T const>{items}, entries);
    return sort_first(n);
  }
  for (Arrivals::Part const& part : {lower, higher}) {
    if (part.senders <= 1) continue;
    transform(backend, context, part.items, Contiguous<T const>{items + part.first}, entries);
    sort_first(part.items);
    transform(backend, context, part.items, entries, Contiguous<T>{items + part.first});
  }
  auto const merge_into = [&]<class To>(To const& to, T const* a, int64_t na, T const* b,
                                        int64_t nb) {
    run_merge<Options...>(
        context, merge_job(na, Contiguous<T const>{a}, nb, Contiguous<T const>{b},
                           ByKey<Order>{order}, WriteMerged<To, Discard, Discard>{to, {}, {}}));
  };
  if (lower.items > 0 && own.items > 0 && higher.items > 0) {
    merge_into(Contiguous<T>{spare}, items, lower.items, items + own.first, own.items);
    merge_into(entries, spare, higher.first, items + higher.first, higher.items);
  } else {
    int64_t const middle = lower.items > 0 ? lower.items : own.items;
    merge_into(entries, items, middle, items + middle, n - middle);
  }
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
  Routes const routes{MessageLayout(sent), MessageLayout(Bruck(comm).all_to_all(sent))};
  agree(ranks, call, signature, n, [&] {
    if (std::ranges::min(sent) < 0 || routes.received.items != n) fail_for_bad_order();
  });
  if (sent[comm.rank()] == n) return;

  if constexpr (has_rows) {
    send_items<Options...>(ranks, routes, keys.value, InOrder{}, keys.value);
    send_items<Options...>(ranks, routes, values.value, InOrder{}, values.value);
  } else {
    transform(backend, context, n, entries, Contiguous<T>{buffers.template send_buffer<T>()});
    buffers.exchange(comm, routes, sizeof(T));
  }
  put_in_order(Arrivals(routes.received, comm.rank()));
}

}  // namespace Upsweep::Impl
