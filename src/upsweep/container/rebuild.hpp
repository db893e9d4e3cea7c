// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the calls that build a whole `OneToMany` need of it.

#include <upsweep/container/one_to_many.hpp>

namespace Upsweep::Impl {

template <class T>
inline constexpr bool is_one_to_many = false;
template <class... Types>
inline constexpr bool is_one_to_many<OneToMany<Types...>> = true;

template <class Exec, class Rows>
struct NeedsResult : std::false_type {
  static_assert(is_one_to_many<Rows>,
                "Upsweep: the result, which is the last argument before the options, must be a "
                "OneToMany that is not const");
};
template <class Exec, class Index, class Space, class Offset>
struct NeedsResult<Exec, OneToMany<Index, Space, Offset>> : NeedsStorageIn<Exec, Space> {};

template <class Count>
struct NeedsNumberOfRows : std::bool_constant<Integer<Count>> {
  static_assert(Integer<Count>,
                "Upsweep: the number of rows must be an integer, as in build_rows(where, num_rows, "
                "f, rows) and transpose(where, in, num_columns, out)");
};

/// The sink of offsets of a `deferred` build, which notes if the last is past the capacity.
template <class Offset>
struct NotedOffsets {
  using value_type = void;
  ClampedOffsets<Offset> offsets;
  int64_t rows;
  FaultNote note;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t r, int64_t offset) const {
    if (r <= rows) offsets(r, offset);
    if (r == rows && offset > offsets.capacity) note(Fault::no_room, 0, offset, offsets.capacity);
  }
};

struct Rebuild {
  /// Where to build the rows that replace `rows`, with room for at least so many `items`. If that
  /// `is_capacity` of other storage, it gets no headroom: two containers that are built from each
  /// other would outgrow each other for ever.
  template <class Exec, class Rows>
  static Rows resized(Call const& call, Context<Exec>& context, Rows const& rows, int64_t num_rows,
                      int64_t items, bool is_capacity = false) {
    return rows.resized(call, context.exec(), num_rows, items, is_capacity);
  }

  /// Makes room in `result`, and calls `write(rows, offsets, content)` with the number of rows that
  /// fit and two sinks that cut off what does not. `result` then replaces `rows`. `items` may be an
  /// upper bound, unless `exact`.
  template <class... Options, class Exec, class Rows, class Write>
  static Needed run(Call const& call, Context<Exec>& context, Rows& rows, Rows& result,
                    int64_t num_rows, int64_t items, bool exact, Write const& write) {
    result.resize(call, context.exec(), num_rows, items);
    Needed const needed{num_rows, items,
                        result.num_rows() == num_rows && items <= result.capacity()};
    require_fit<Options...>(call, needed, size_of(result.storage_.offsets) - 1, result.capacity());
    write(result.num_rows(), result.offset_sink(),
          capped_sink_of(first_items(result.storage_.content, result.capacity())));
    if (exact && needed.fits) result.know_size(items);
    rows.become(result);
    rows.pad_lent_offsets(context);
    return needed;
  }

  /// The same for a call that cannot wait. `result` keeps its room, and what does not fit is a
  /// fault for the workspace. `write` returns the number of items, or -1 if only the device knows
  /// it.
  template <class... Options, class Exec, class Rows, class Write>
  static void run_deferred(Context<Exec>& context, Rows& rows, Rows& result, int64_t num_rows,
                           Write const& write) {
    auto const note = [&](char const* role) {
      return has<WhatFits, Options...> ? FaultNote{} : context.deferred_note(role);
    };
    if (result.num_rows() < num_rows) {
      deliver(context.exec(), NoteFault{note("rows"), Fault::no_room, result.num_rows()}, num_rows);
    }
    int64_t const items =
        write(result.num_rows(),
              NotedOffsets<typename Rows::offset_type>{result.offset_sink(), result.num_rows(),
                                                       note("items")},
              capped_sink_of(first_items(result.storage_.content, result.capacity())));
    if (items >= 0 && items <= result.capacity()) result.know_size(items);
    rows.become(result);
    rows.pad_lent_offsets(context);
  }

  /// The room that a `deferred` build must find, if it cannot tell what it needs.
  template <class Rows>
  static int64_t usual_room(Rows const& rows) {
    return rows.most_items_;
  }

  /// For rows that a failed build has overwritten.
  template <class Exec, class Rows>
  static void empty(Context<Exec>& context, Rows& rows) {
    transform(pick_backend<Exec, 0>(), context, size_of(rows.storage_.offsets),
              Multiples<int64_t>{0}, rows.offset_sink());
    rows.know_size(0);
  }

  template <class Rows>
  static bool is_lent(Rows const& rows) {
    return rows.lent_;
  }

  /// Whether the storage is the caller's, and has no room for so many items.
  template <class Rows>
  static bool is_short_of(Rows const& rows, int64_t items) {
    return rows.lent_ && rows.capacity() < items;
  }

  template <class Rows, class... Inputs>
  static void require_apart(Call const& call, Rows const& rows, Argument<Inputs> const&... inputs) {
    call.require_all_apart(std::tuple(inputs...), argument("offsets", rows.storage_.offsets),
                           argument("content", rows.storage_.content));
  }

  /// Rows that show Views which they may not overwrite.
  template <class Rows, class Offsets, class Content>
  static Rows borrow(Offsets const& offsets, Content const& content) {
    using Offset = typename Rows::offset_type;
    Rows rows;
    if (offsets.size() == 0) return rows;
    rows.borrowed_ = offsets;
    rows.storage_.offsets =
        decltype(rows.storage_.offsets)(const_cast<Offset*>(offsets.data()), offsets.size());
    rows.storage_.content = content;
    rows.take_shape(size_of(offsets) - 1);
    return rows;
  }

  /// The offsets, in a View that keeps them alive.
  template <class Rows>
  static auto shared_offsets(Rows const& rows) {
    return rows.borrowed_.data() ? rows.borrowed_ : decltype(rows.borrowed_)(rows.offsets());
  }
};

}  // namespace Upsweep::Impl
