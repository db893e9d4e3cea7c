#pragma once

#include <upsweep/container/one_to_many.hpp>

namespace Upsweep {
namespace Impl {
template <class Index, class F>
struct WriteRows;

struct Padding {
  int64_t length = 0;
};
}  // namespace Impl

/// For `build_rows`: rows of up to `length` items are made in one pass, in scratch that has so much
/// room for every row.
inline Impl::Padding padded_to(std::int64_t length) { return {length}; }

/// What the functor of `build_rows` calls with each item of its row.
template <class Index>
class RowWriter {
 public:
  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Item item) {
    if (!Impl::survives_as<Index>(item)) too_large_ = true;
    if (size_ < room_) items_[size_ * stride_] = static_cast<Index>(item);
    ++size_;
  }

 private:
  template <class, class>
  friend struct Impl::WriteRows;

  KOKKOS_FUNCTION RowWriter(Index* items, std::int64_t room, int stride)
      : items_(items), room_(room), stride_(stride) {}

  Index* items_;
  std::int64_t room_;
  int stride_;
  std::int64_t size_ = 0;
  bool too_large_ = false;
};

namespace Impl {

template <class Index, class F>
struct WriteRows {
  static_assert(is_closure<F>());
  F f;

  /// The length of row `r`, of which `room` items are written; -1 if one is no `Index`.
  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t r, Index* items, int64_t room,
                                                 int stride) const {
    RowWriter<Index> writer(items, room, stride);
    f(r, writer);
    return writer.too_large_ ? -1 : writer.size_;
  }
};

/// Rows of one length. On a GPU a few are interleaved, so that neighbouring threads write close
/// together, and a few threads share the copying of each.
template <class Index, class Exec>
struct PaddedRows {
  static constexpr int interleaved = HostThreads<Exec> ? 1 : 32;
  static constexpr int copiers = HostThreads<Exec> ? 1 : 8;
  Index* items;
  int64_t length;

  KOKKOS_FUNCTION Index* row(int64_t r) const {
    int64_t const lane = length > 0 ? r & (interleaved - 1) : 0;
    return items + (r - lane) * length + lane;
  }
};

template <class Write, class Padded>
struct DraftRow {
  Write write;
  Padded padded;
  int64_t* sizes;

  KOKKOS_FUNCTION void operator()(int64_t r) const {
    sizes[r] = write(r, padded.row(r), padded.length, Padded::interleaved);
  }
};

/// Where each row goes. The content may be too short for all.
template <class Index>
struct RowPlaces {
  int64_t const* starts;
  Capped<Contiguous<Index>> content;

  KOKKOS_FUNCTION int64_t length(int64_t r) const { return starts[r + 1] - starts[r]; }

  KOKKOS_FUNCTION Row<Index> operator()(int64_t r) const {
    return {content.sequence.data + Kokkos::min(starts[r], content.capacity),
            content.sequence.data + Kokkos::min(starts[r + 1], content.capacity)};
  }
};

template <class Padded, class Index>
struct CopyShortRow {
  Padded padded;
  RowPlaces<Index> places;

  KOKKOS_FUNCTION void operator()(int64_t thread) const {
    int64_t const r = thread / Padded::copiers;
    if (places.length(r) > padded.length) return;
    Index const* __restrict const from = padded.row(r);
    Index* __restrict const to = places(r).begin();
    int64_t const size = places(r).size();
    for (int64_t k = thread % Padded::copiers; k < size; k += Padded::copiers) {
      to[k] = from[k * Padded::interleaved];
    }
  }
};

template <class Write, class Index>
struct RedoLongRow {
  Write write;
  int64_t padding;
  RowPlaces<Index> places;

  KOKKOS_FUNCTION void operator()(int64_t r) const {
    if (places.length(r) > padding) write(r, places(r).begin(), places(r).size(), 1);
  }
};

struct BuildRows {
  template <FromHost Where, std::integral Count, class F, class Index, class... Types,
            class... Options>
  Needed operator()(Where const& where, Count const& count, F const& f,
                    OneToMany<Index, Types...>& rows, Options const&... options) const {
    using Exec = ExecOf<Where>;
    using Write = WriteRows<Index, F>;
    using Padded = PaddedRows<Index, Exec>;
    require_one_device<Where>();
    static_assert(std::is_invocable_v<F const&, int64_t, RowWriter<Index>&>,
                  "Upsweep: build_rows needs an f(row, RowWriter<Index>& add) const");
    Accepts<Padding, UsePortable, Label>::check<Options...>();

    Call const call("build_rows", options...);
    auto const num_rows = int64_t(count);
    require_groups(call, num_rows);
    int64_t const padding = Impl::get<Padding>(options..., Padding{}).length;
    int64_t const padded_rows = num_rows + Padded::interleaved - 1;
    if (padding < 0 || padding > INT64_MAX / 16 / (padded_rows + 1)) {
      call.fail(num_rows, " rows cannot be padded to ", padding, " items");
    }

    auto&& context = context_of(where);
    Scratch<int64_t, Exec> const scratch(context, num_rows + 1);
    Scratch<Index, Exec> const drafts(context, padded_rows * padding);
    int64_t* const starts = scratch.data();
    Padded const padded{drafts.data(), padding};
    for_each_index("Upsweep::draft rows", context.exec(), num_rows,
                   DraftRow<Write, Padded>{{f}, padded, starts});
    auto const items = await_value<int64_t>(context, [&](auto store) {
      counts_to_starts<Options...>(context, num_rows, starts, store);
    });
    if (items < 0) call.fail("an item does not fit the Index type");

    auto const write = [&](int64_t fitting, auto const& offsets, auto const& content) {
      copy(pick_backend<Exec, 0, Options...>(), context, fitting + 1, Contiguous<int64_t>{starts},
           offsets);
      RowPlaces<Index> const places{starts, content};
      if constexpr (has<Padding, Options...>) {
        for_each_index("Upsweep::copy rows", context.exec(), fitting * Padded::copiers,
                       CopyShortRow<Padded, Index>{padded, places});
      }
      for_each_index("Upsweep::write rows", context.exec(), fitting,
                     RedoLongRow<Write, Index>{{f}, padding, places});
    };
    return Rebuild::run(call, context, rows, num_rows, items, true, write);
  }
};

}  // namespace Impl

/// `build_rows(where, num_rows, f, rows, options...)`: row `r` holds the items that `f(r, add)`
/// passes to `add`, a `RowWriter<Index>&`, in that order. Waits, and returns what is `Needed`.
///
/// `f` runs twice for each row, to count and to write, so it must be pure. With `padded_to`, it
/// runs again only for the rows that are longer than that.
UPSWEEP_IMPL_FUNCTION<Impl::BuildRows> build_rows{};

}  // namespace Upsweep
