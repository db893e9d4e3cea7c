// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The reverse of a migration. One thread folds all that comes back to an item, in the order of the
// plan's entries, so the bits repeat and no atomics are needed.

#include <upsweep/mpi/migrate.hpp>

namespace Upsweep {
namespace Impl {

/// As `CopyRow`, but folds into what the output holds.
template <class Op>
struct FoldRow {
  Op op;

  template <int Columns, class A, class From, class B>
  void dense(A const* x, From const&, int64_t, B* y) const {
    B items[Columns];
    for (int c = 0; c < Columns; ++c) items[c] = folded(op, y[c], x[c]);
    for (int c = 0; c < Columns; ++c) y[c] = items[c];
  }

  template <class In, class From, class Out, class To>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(In const& in, From const& from, Out const& out,
                                              To const& to, int64_t k, RowShare share) const {
    int64_t const a = from(k), b = to(k);
    for_each_column(in, out, share, [&](auto const& source, auto const& sink) {
      sink(b, folded(op, sink(b), source(a)));
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION FoldRow rest() const { return *this; }
};

/// Folds the values of entries into their items. Those that the rank sent itself are read from the
/// input, and the others from the messages.
template <class In, class Records, class Out, class Op>
struct FoldEntries {
  /// The order in which entries are visited.
  ListOrAll visited;
  ItemsOfEntries own, others;
  PlacesOfArrivals own_places;
  In in;
  Records records;
  Out out;
  FoldRow<Op> row;

  KOKKOS_FORCEINLINE_FUNCTION int64_t item_at(int64_t place) const {
    return own.order[visited(place)] & own.mask;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool starts_item(int64_t place) const {
    return place == 0 || place >= own.part.count + others.part.count ||
           item_at(place) != item_at(place - 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION void fold(int64_t place, RowShare share) const {
    int64_t const entry = visited(place);
    int64_t const k = entry - own.part.skipped;
    if (std::uint64_t(k) < std::uint64_t(own.part.count)) {
      row(in, own_places, out, own, k, share);
    } else {
      row(records, InOrder{}, out, others, k < 0 ? entry : entry - own.part.count, share);
    }
  }

  /// The first entry of an item folds all of that item's.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t place, RowShare share) const {
    if (!starts_item(place)) return;
    do {
      fold(place, share);
    } while (!starts_item(++place));
  }
};

/// Folds the entries from place `begin` up to `end` on the calling thread. The body goes by value,
/// so that a store cannot change it.
template <class Body>
void fold_entries_in_turn(Body const body, int64_t begin, int64_t end) {
  if (body.visited.list != nullptr) {
    for (int64_t place = begin; place < end; ++place) body.fold(place, RowShare{});
    return;
  }
  int64_t const first = body.own.part.skipped, own = body.own.part.count;
  auto const fold_records = [&](int64_t from, int64_t to) {
    move_range(body.row, body.records, PlacesOfArrivals::in_order(body.others.part.count), body.out,
               body.others, from, to);
  };
  fold_records(begin, std::min(end, first));
  move_range(body.row, body.in, body.own_places, body.out, body.own,
             std::max<int64_t>(begin - first, 0), std::min(end - first, own));
  fold_records(std::max(begin - own, first), end - own);
}

template <class Exec, class Backend, class In, class Out, class Op>
class MigrationBack final : public Delivery<Exec> {
  static constexpr bool is_on_host = std::is_same_v<Backend, HostBackend>;

 public:
  MigrationBack(Ranks<Exec> const& ranks, PlanFor<Exec> const& by, In const& in, Out const& out,
                Op const& op)
      : Delivery<Exec>(ranks, Access::state(by), Way::back), in_(in), out_(out), op_(op) {}

 private:
  auto input() const { return table_of<false>(without_count(in_)); }
  int64_t num_entries() const { return this->plan().routes.sent.items; }

  TableWidth width() const { return width_of(table_of<true>(out_)); }

  int64_t item_bytes() const override { return packed_bytes(input()); }

  bool check(Call const& call) override {
    auto const& facts = this->plan();
    if (check_move(call, this->context(), in_, facts.size, out_, facts.items) &&
        !is_generated<WithoutCount<In>>) {
      call.fail("the ", facts.items, " items of the output overlap the ", facts.size,
                " of the input");
    }
    if constexpr (is_on_host) {
      threads_ = threads_for_rows(this->context().exec(), num_entries(), width());
    }
    // A single thread can take the entries as they come.
    is_by_item_ = threads_ != 1 && !facts.has_repeats_together && num_entries() > 0;
    if (is_by_item_ && !facts.has_by_item) sort_entries_by_item(call);
    return false;
  }

  void sort_entries_by_item(Call const& call) const {
    using Choice =
        std::conditional_t<std::is_same_v<Backend, PortableBackend>, UsePortable, Absent>;
    auto& state = this->plan();
    int64_t const n = num_entries();
    int64_t* const by_item = room_in_plan(call, this->context(), state.by_item, n);
    Scratch<int64_t, Exec> const offsets(this->context(), state.items + 1);
    ItemsOfEntries const items{state.order.data(), state.item_mask(), {n, 0, 0}};
    run_grouping<Choice>(
        this->context(),
        group_job(n, items, Multiples<int64_t>{}, state.items, Contiguous<int64_t>{offsets.data()},
                  Contiguous<int64_t>{by_item}),
        Finding::unsorted);
    state.has_by_item = true;
  }

  void pack() override {
    PlacesOfArrivals const from = this->other_places();
    auto const table = input();
    move_part(Backend{}, this->context(), CopyRow{}, table, from,
              records_of(table, this->send_buffer()), PlacesOfArrivals::in_order(from.part.count));
  }

  // The rank's own entries lie between those of others, so they are folded with them.
  void move_own() override {}

  void unpack() override {
    int64_t const n = num_entries();
    if (n == 0) return;
    auto table = input();
    auto records = records_of(table, this->receive_buffer());
    auto output = table_of<true>(out_);
    FoldEntries<decltype(table), decltype(records), decltype(output), Op> const body{
        {is_by_item_ ? this->plan().by_item.data() : nullptr},
        this->own_entries(),
        this->other_entries(),
        this->own_places(),
        table,
        records,
        output,
        {op_}};
    char const* const label = "Upsweep::fold entries";
    if constexpr (is_on_host) {
      // A range that ends with an item needs no test for each entry.
      auto const edge = [&](int part) {
        int64_t place = n * part / threads_;
        while (!body.starts_item(place)) ++place;
        return place;
      };
      run_parts(label, this->context().exec(), threads_,
                [&](int part) { fold_entries_in_turn(body, edge(part), edge(part + 1)); });
    } else {
      for_each_row(Backend{}, label, this->context().exec(), n, width(), body);
    }
  }

  In in_;
  Out out_;
  Op op_;
  int threads_ = 0;  // of the host
  bool is_by_item_ = false;
};

template <class Out>
struct NeedsFoldableOutput : std::bool_constant<!is_sink<Out>> {
  static_assert(!is_sink<Out>, "Upsweep: migrate_back reads its output, so that must be a View");
};

struct MigrateBack {
  template <FromHost Where, class Plan, class In, class Out, class... Options>
  DeliveryResult<Options...> operator()(Where const& ranks, Plan const& plan, In const& in,
                                        Out const& out, Options const&... options) const {
    using Exec = ExecOf<Where>;
    using Items = WithoutCount<In>;
    if constexpr (passes<NeedsRanks<Where>, NeedsPlan<Exec, Plan>, NeedsMovable<Exec, Items, Out>,
                         Accepts<OperatorKind, Nonblocking, Deferred, Unchecked, UsePortable,
                                 Label>::Given<Options...>,
                         NeedsFoldable<Items, Sum>, NeedsFoldableOutput<Out>>) {
      using Backend = decltype(pick_backend<Exec, 0, Options...>());
      using Op = decltype(operator_of<int>(options...));
      Call const call("migrate_back", options...);
      return run_delivery<MigrationBack<Exec, Backend, In, Out, Op>, Options...>(
          call, with_row_shape(signature_of<ItemOf<Items>>(call, options...), without_count(in)),
          ranks, plan, in, out, operator_of<int>(options...));
    } else {
      return DeliveryResult<Options...>();
    }
  }
};

}  // namespace Impl

/// `migrate_back(ranks, plan, in, out, options...)`: returns each of the `plan.size()` items of
/// `in` to where that arrival came from, and folds it into that item of `out`: `out[i] op= in[k]`,
/// in the order of the plan's entries. The operator is `Sum` unless one is given.
///
/// `out` may not overlap `in`. It takes `deferred`, `unchecked` and `nonblocking` as `migrate`
/// does.
UPSWEEP_IMPL_FUNCTION<Impl::MigrateBack> migrate_back{};

}  // namespace Upsweep
