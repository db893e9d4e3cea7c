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
  Needed operator()(Where const& where, Keys const& keys, Count const& num_rows,
                    OneToMany<Types...>& rows, Options const&... options) const {
    using Rows = OneToMany<Types...>;
    if constexpr (passes<NeedsOneDevice<Where>, NeedsIntegers<Role::keys, ExecOf<Where>, Keys>,
                         NeedsResult<ExecOf<Where>, Rows>,
                         Accepts<DropNegative, WhatFits, Unchecked, UsePortable,
                                 Label>::Given<Options...>>) {
      Call const call("group_by_key", options...);
      auto const input = argument("keys", keys);
      call.require_size(input, 0);
      require_indices_hold<Rows>(call, input.used);
      auto&& context = context_of(where);
      return group_values<Options...>(call, context, input, Multiples<typename Rows::index_type>{},
                                      int64_t(num_rows), rows);
    } else {
      return {};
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

struct Transpose {
  template <FromHost Where, class In, class Count, class Out, class... Options>
  Needed operator()(Where const& where, In const& in, Count const& num_columns, Out&& out,
                    Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (passes<NeedsOneDevice<Where>, NeedsRowsToRead<Exec, In>, NeedsNumberOfRows<Count>,
                         NeedsResult<Exec, std::remove_reference_t<Out>>,
                         Accepts<DropNegative, WhatFits, Unchecked, UsePortable,
                                 Label>::Given<Options...>>) {
      using Index = typename std::remove_reference_t<Out>::index_type;
      Call const call("transpose", options...);
      require_indices_hold<std::remove_reference_t<Out>>(call, in.num_rows());
      auto&& context = context_of(where);
      auto const offsets = in.offsets();
      auto const content = in.content(where);
      int64_t const n = size_of(content);
      Rebuild::require_apart(call, out, argument("the input's offsets", offsets));
      require_valid<Options...>(call, context, argument("offsets", offsets),
                                Constraint{.highest = n, .sorted = true});
      if (!has<Unchecked, Options...> && n > 0 && await_item(context, source_of(offsets), 0) != 0) {
        call.fail("the input's first offset is not 0");
      }
      Scratch<Index, Exec> const scratch(context, n);
      Contiguous<Index> const parents{scratch.data()};
      if (n > 0)
        write_parents<Options...>(context, in.num_rows(), source_of(offsets), parents, NoTotal{});
      return group_values<Options...>(call, context, argument("content", content), parents,
                                      int64_t(num_columns), out);
    } else {
      return {};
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
/// Both wait to check the keys, unless `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::GroupByKey> group_by_key{};

/// `transpose(where, in, num_columns, out, options...)`: row `c` of `out` holds, in order, the rows
/// of `in` that hold `c`. Otherwise as `group_by_key`.
UPSWEEP_IMPL_FUNCTION<Impl::Transpose> transpose{};

}  // namespace Upsweep
