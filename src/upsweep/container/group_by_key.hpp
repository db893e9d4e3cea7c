#pragma once

#include <upsweep/container/one_to_many.hpp>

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
  Finding const found = require_valid<Options...>(
      call, context, keys, {.highest = num_rows - 1, .may_be_negative = true});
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
  return Rebuild::run(call, context, rows, num_rows, items, counts || found != Finding::unknown,
                      write);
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
    require_one_device<Where>();
    require_input<ExecOf<Where>, Keys>();
    require_integers<Keys>();
    Accepts<Unchecked, UsePortable, Label>::check<Options...>();

    Call const call("group_by_key", options...);
    auto const input = argument("keys", keys);
    call.require_size(input, 0);
    require_indices_hold<Rows>(call, input.used);
    auto&& context = context_of(where);
    return group_values<Options...>(call, context, input, Multiples<typename Rows::index_type>{},
                                    int64_t(num_rows), rows);
  }

  template <FromHost Where, class Keys, class... Options>
  auto operator()(Where const& where, Keys const& keys, int64_t num_rows,
                  Options const&... options) const requires(!(is_one_to_many<Options> || ...)) {
    OneToMany<int, typename ExecOf<Where>::memory_space> rows;
    (*this)(where, keys, num_rows, rows, options...);
    return rows;
  }
};

struct Transpose {
  template <FromHost Where, class... InTypes, std::integral Count, class... Types, class... Options>
  Needed operator()(Where const& where, OneToMany<InTypes...> const& in, Count const& num_columns,
                    OneToMany<Types...>& out, Options const&... options) const {
    using Exec = ExecOf<Where>;
    using Index = typename OneToMany<Types...>::index_type;
    require_one_device<Where>();
    require_input<Exec, decltype(in.offsets())>();
    Accepts<Unchecked, UsePortable, Label>::check<Options...>();

    Call const call("transpose", options...);
    require_indices_hold<OneToMany<Types...>>(call, in.num_rows());
    auto&& context = context_of(where);
    auto const offsets = in.offsets();
    auto const content = in.content(where);
    int64_t const n = size_of(content);
    Rebuild::require_apart(call, out, argument("the input's offsets", offsets));
    require_valid<Options...>(call, context, argument("offsets", offsets),
                              {.highest = n, .sorted = true});
    if (!has<Unchecked, Options...> && n > 0 && await_item(context, source_of(offsets), 0) != 0) {
      call.fail("the input's first offset is not 0");
    }
    Scratch<Index, Exec> const scratch(context, n);
    Contiguous<Index> const parents{scratch.data()};
    if (n > 0)
      write_parents<Options...>(context, in.num_rows(), source_of(offsets), parents, NoTotal{});
    return group_values<Options...>(call, context, argument("content", content), parents,
                                    int64_t(num_columns), out);
  }
};

}  // namespace Impl

/// `group_by_key(where, keys, num_rows, options...)`: returns a `OneToMany<int>` whose row `r`
/// holds, in order, the indices whose key is `r`. A negative key drops its item.
///
/// `group_by_key(where, keys, num_rows, rows, options...)` reuses the storage of any `OneToMany`,
/// and returns what is `Needed`. Both wait to check the keys, unless `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::GroupByKey> group_by_key{};

/// `transpose(where, in, num_columns, out, options...)`: row `c` of `out` holds, in order, the rows
/// of `in` that hold `c`. Otherwise as `group_by_key`.
UPSWEEP_IMPL_FUNCTION<Impl::Transpose> transpose{};

}  // namespace Upsweep
