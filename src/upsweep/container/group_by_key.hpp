// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/container/rebuild.hpp>

namespace Upsweep {
namespace Impl {

template <class Keys>
struct IsNotNegative {
  using value_type = int64_t;
  Keys keys;

  KOKKOS_FUNCTION int64_t operator()(int64_t i) const { return int64_t(keys(i)) >= 0 ? 1 : 0; }
};

/// As `group_values`, for a `deferred` call.
template <class... Options, class Exec, class Keys, class Values, class Rows>
void group_deferred(Call const& call, Context<Exec>& context, Argument<Keys> const& keys,
                    Length length, Values const& values, int64_t num_rows, Rows& rows) {
  require_groups(call, num_rows);
  Rebuild::require_apart(call, rows, keys);
  int64_t const n = keys.used;
  constexpr bool keeps_all = !has<DropNegative, Options...> && !has<Unchecked, Options...> &&
                             !has<CountOnDevice, Options...>;
  Rows result =
      Rebuild::resized(call, context, rows, num_rows,
                       keeps_all ? n : std::min(n, highest_count<typename Rows::offset_type>()),
                       has<CountOnDevice, Options...>);
  auto const write = [&](int64_t fitting, auto const& offsets, auto const& content) {
    // Items whose keys are bad go to the last row. So the rows have `n` items in any case, and
    // `content()` need not wait to learn its length.
    bool const keeps_bad = keeps_all && screens_keys<Exec, Options...> && fitting == num_rows &&
                           num_rows > 0 && num_rows < INT32_MAX;
    auto const group = [&](auto const& source, Finding found) {
      if (fitting < num_rows) found = Finding::unknown;
      run_grouping<Options...>(context, group_job(n, source, values, fitting, offsets, content),
                               found);
      return keeps_bad || found == Finding::sorted || found == Finding::unsorted ? n : -1;
    };
    return with_keys<Options...>(call, context, keys, length, keys_below<Options...>(num_rows),
                                 group, keeps_bad ? num_rows - 1 : -1);
  };
  Rebuild::run_deferred<Options...>(context, rows, result, num_rows, write);
}

/// Checks the keys, which waits, and puts each of `values` in the row that its key names.
template <class... Options, class Exec, class Keys, class Values, class Rows>
Needed group_values(Call const& call, Context<Exec>& context, Argument<Keys> const& keys,
                    Values const& values, int64_t num_rows, Rows& rows) {
  require_groups(call, num_rows);
  Rebuild::require_apart(call, rows, keys);
  int64_t const n = keys.used;
  auto const source = source_of(keys.value);
  // If no key may be dropped, the size is known, and one that is too large is refused at once.
  constexpr bool keeps_all = !has<DropNegative, Options...> && !has<Unchecked, Options...>;
  Rows result = Rebuild::resized(call, context, rows, num_rows, keeps_all ? n : 0);
  Finding const found =
      require_valid<Options...>(call, context, keys, keys_below<Options...>(num_rows));
  // Without a check, the items that are dropped are counted only where that decides the outcome.
  bool const counts = found == Finding::unknown ? Rebuild::is_short_of(rows, n) ||
                                                      !holds_up_to<typename Rows::offset_type>(n)
                                                : found == Finding::negatives;
  IsNotNegative<std::remove_const_t<decltype(source)>> const is_kept{source};
  int64_t const items = counts ? await_fold<Options...>(context, n, is_kept, Sum{}) : n;
  auto const write = [&](int64_t fitting, auto const& offsets, auto const& content) {
    run_grouping<Options...>(context, group_job(n, source, values, fitting, offsets, content),
                             fitting == num_rows ? found : Finding::unknown);
  };
  return Rebuild::run<Options...>(call, context, rows, result, num_rows, items,
                                  counts || found != Finding::unknown, write);
}

template <class Rows>
void require_indices_hold(Call const& call, int64_t count) {
  if (holds_up_to<typename Rows::index_type>(count - 1)) return;
  call.fail("the Index type is too narrow for ", count - 1);
}

struct GroupByKey {
  // The number of rows is deduced, so that this beats `Function`'s catch-all in every argument.
  template <FromHost Where, class Keys, std::integral Count, class... Types, class... Options>
  BuildResult<Options...> operator()(Where const& where, Keys const& keys, Count const& num_rows,
                                     OneToMany<Types...>& rows, Options const&... options) const {
    using Rows = OneToMany<Types...>;
    if constexpr (is_taken<Keys>) {
      CallCounts<has<Deferred, Options...>, Where, Options...> const counts("group_by_key", where,
                                                                            keys);
      return (*this)(where, counts.items(keys), num_rows, rows, options..., counts.option());
    } else if constexpr (passes<NeedsOneDevice<Where>,
                                NeedsIntegers<Role::keys, ExecOf<Where>, Keys>,
                                NeedsResult<ExecOf<Where>, Rows>,
                                Accepts<CountKind, DropNegative, WhatFits, Unchecked, Deferred,
                                        UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call("group_by_key", options...);
      auto const input = argument("keys", keys);
      call.require_size(input, 0);
      require_indices_hold<Rows>(call, input.used);
      auto&& context = context_of(where);
      Multiples<typename Rows::index_type> const indices{};
      if constexpr (has<Deferred, Options...>) {
        group_deferred<Options...>(call, context, input, length_with(input.used, options...),
                                   indices, int64_t(num_rows), rows);
      } else {
        return group_values<Options...>(call, context, input, indices, int64_t(num_rows), rows);
      }
    } else {
      return BuildResult<Options...>();
    }
  }

  template <FromHost Where, class Keys, class... Options>
  auto operator()(Where const& where, Keys const& keys, int64_t num_rows,
                  Options const&... options) const requires(!(is_one_to_many<Options> || ...)) {
    OneToMany<int, typename ExecOf<Where>::memory_space> rows;
    (*this)(where, keys, num_rows, rows, options...);
    return rows;
  }
};

template <class Exec, class In>
struct NeedsRowsToRead : std::false_type {
  static_assert(is_one_to_many<In>, "Upsweep: the input of transpose must be a OneToMany");
};
template <class Exec, class Index, class Space, class Offset>
struct NeedsRowsToRead<Exec, OneToMany<Index, Space, Offset>> : NeedsStorageIn<Exec, Space> {};

/// Stores how many items rows have, which is none unless their first offset is 0.
template <class Offsets>
struct CountItems {
  Offsets offsets;
  int64_t count;  // of the offsets
  FaultNote note;

  KOKKOS_FUNCTION void operator()(TakenCounts* counts) const {
    bool const starts_late = count > 0 && offsets(0) != 0;
    if (starts_late) note(Fault::bad_first_offset, 0, 0);
    *counts = {count == 0 || starts_late ? 0 : int64_t(offsets(count - 1)), INT64_MAX};
  }
};

struct Transpose {
  template <FromHost Where, class In, class Count, class Out, class... Options>
  BuildResult<Options...> operator()(Where const& where, In const& in, Count const& num_columns,
                                     Out&& out, Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (passes<NeedsOneDevice<Where>, NeedsRowsToRead<Exec, In>, NeedsNumberOfRows<Count>,
                         NeedsResult<Exec, std::remove_reference_t<Out>>,
                         Accepts<DropNegative, WhatFits, Unchecked, Deferred, UsePortable,
                                 Label>::Given<Options...>,
                         NeedsDeferrable<Where, Options...>>) {
      using Index = typename std::remove_reference_t<Out>::index_type;
      Call const call("transpose", options...);
      require_indices_hold<std::remove_reference_t<Out>>(call, in.num_rows());
      auto&& context = context_of(where);
      auto const offsets = in.offsets();
      auto const content = [&] {
        if constexpr (has<Deferred, Options...>) {
          return in.content(deferred).items;
        } else {
          return in.content(where);
        }
      }();
      int64_t const n = size_of(content);
      Rebuild::require_apart(call, out, argument("the input's offsets", offsets));
      auto const keys = argument("content", content);
      auto const group = [&]<class Offsets>(Offsets const& valid) {
        if constexpr (waits_to_check<Options...>) {
          if (n > 0 && await_item(context, valid, 0) != 0)
            call.fail("the input's first offset is not 0");
        }
        Scratch<Index, Exec> const scratch(context, n);
        Contiguous<Index> const parents{scratch.data()};
        if (n > 0) write_parents<Options...>(context, in.num_rows(), valid, parents, NoTotal{});
        if constexpr (has<Deferred, Options...>) {
          Scratch<TakenCounts, Exec> const counts(context, 1);
          deliver(context.exec(),
                  CountItems<Offsets>{valid, size_of(offsets), context.deferred_note("offsets")},
                  counts.data());
          group_deferred<Options..., CountOnDevice>(call, context, keys, {n, counts.data()},
                                                    parents, int64_t(num_columns), out);
        } else {
          return group_values<Options...>(call, context, keys, parents, int64_t(num_columns), out);
        }
      };
      return with_valid<Options...>(call, context, argument("offsets", offsets),
                                    Constraint{.highest = n, .sorted = true}, group);
    } else {
      return BuildResult<Options...>();
    }
  }
};

}  // namespace Impl

/// `group_by_key(where, keys, num_rows, options...)`: returns a `OneToMany<int>` whose row `r`
/// holds, in order, the indices whose key is `r`. A negative key is an error, unless
/// `drop_negative`.
///
/// `group_by_key(where, keys, num_rows, rows, options...)` reuses the storage of any `OneToMany`,
/// and returns what is `Needed`. Lent storage that is too small is an error, unless `what_fits`.
/// Both wait to check the keys, unless `deferred` or `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::GroupByKey> group_by_key{};

/// `transpose(where, in, num_columns, out, options...)`: row `c` of `out` holds, in order, the rows
/// of `in` that hold `c`. Otherwise as `group_by_key`.
UPSWEEP_IMPL_FUNCTION<Impl::Transpose> transpose{};

}  // namespace Upsweep
