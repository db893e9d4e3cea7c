// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/function.hpp>
#include <upsweep/algorithm/sortedness.hpp>
#include <upsweep/backend/merge.hpp>

namespace Upsweep {
namespace Impl {

/// The `na` items of one source, and then those of another.
template <class A, class B>
struct Chained {
  using value_type = ValueOf<A>;
  int64_t na;
  A a;
  B b;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const {
    return i < na ? a(i) : b(i - na);
  }
};

/// Runs a merge of any length.
template <class... Options, class Exec, class Job>
void run_merge(Context<Exec>& context, Job const& job) {
  if (job.size() == 0) return;
  merge_kernel(pick_backend<Exec, sizeof(ValueOf<Job>), Options...>(), context, job);
}

template <class A, class B>
struct NeedsOneType : std::is_same<ValueOf<A>, ValueOf<B>> {
  static_assert(NeedsOneType::value,
                "Upsweep: the inputs of a merge need one type: convert one with generate(n, f)");
};

/// Two inputs and the output that joins them.
template <class Exec, class A, class B, class Out>
using NeedsMergeable = std::conjunction<NeedsItems<Exec, A>, NeedsItems<Exec, B>,
                                        NeedsOutput<Exec, Out>, NeedsOneType<A, B>>;

template <class Where, class... Options>
using NeedsMergeOptions = std::conjunction<Accepts<Descending, Bits, CompareKind, Unchecked,
                                                   Deferred, UsePortable, Label>::Given<Options...>,
                                           NeedsDeferrable<Where, Options...>>;

/// How many items two inputs have.
template <class A, class B>
int64_t merged_size(Call const& call, Argument<A> const& a, Argument<B> const& b) {
  call.require_size(a, 0);
  call.require_size(b, 0);
  return a.used + b.used;
}

template <class Where, class A, class B, class Out, class Values, class ValuesOut, class... Options>
void merge_keys(Call const& call, Where const& where, Argument<A> const& a, Argument<B> const& b,
                Out const& out, Values const& values, ValuesOut const& values_out,
                Options const&... options) {
  auto const order = order_of<ValueOf<A>>(call, options...);
  WriteMerged<decltype(sink_of(out)), Values, ValuesOut> const write{sink_of(out), values,
                                                                     values_out};
  auto&& context = context_of(where);
  require_sorted<Options...>(call, context, order, a, b);
  run_merge<Options...>(
      context, merge_job(a.used, source_of(a.value), b.used, source_of(b.value), order, write));
}

struct Merge {
  template <FromHost Where, class A, class B, class Out, class... Options>
  void operator()(Where const& where, A const& a, B const& b, Out const& out,
                  Options const&... options) const {
    if constexpr (any_takes<A, B>) {
      call_on_counts("merge", *this, where, a, b, out, options...);
    } else if constexpr (passes<NeedsOneDevice<Where>, NeedsMergeable<ExecOf<Where>, A, B, Out>,
                                NeedsMergeOptions<Where, Options...>>) {
      Call const call("merge", options...);
      auto const first = argument("a", a);
      auto const second = argument("b", b);
      int64_t const n = merged_size(call, first, second);
      auto const output = argument("output", out, n);
      call.require_size(output, n);
      call.require_apart(output, first, second);
      merge_keys(call, where, first, second, out, Discard{}, Discard{}, options...);
    }
  }
};

struct MergeByKey {
  template <FromHost Where, class KeysA, class ValuesA, class KeysB, class ValuesB, class KeysOut,
            class ValuesOut, class... Options>
  void operator()(Where const& where, KeysA const& keys_a, ValuesA const& values_a,
                  KeysB const& keys_b, ValuesB const& values_b, KeysOut const& keys_out,
                  ValuesOut const& values_out, Options const&... options) const {
    if constexpr (any_takes<KeysA, ValuesA, KeysB, ValuesB>) {
      call_on_counts("merge_by_key", *this, where, keys_a, values_a, keys_b, values_b, keys_out,
                     values_out, options...);
    } else if constexpr (passes<NeedsOneDevice<Where>,
                                NeedsMergeable<ExecOf<Where>, KeysA, KeysB, KeysOut>,
                                NeedsMergeable<ExecOf<Where>, ValuesA, ValuesB, ValuesOut>,
                                NeedsMergeOptions<Where, Options...>>) {
      Call const call("merge_by_key", options...);
      auto const a = argument("keys_a", keys_a);
      auto const b = argument("keys_b", keys_b);
      auto const with_a = argument("values_a", values_a);
      auto const with_b = argument("values_b", values_b);
      int64_t const n = merged_size(call, a, b);
      auto const keys = argument("keys_out", keys_out, n);
      auto const values = argument("values_out", values_out, n);
      call.require_same_size(a, with_a);
      call.require_same_size(b, with_b);
      call.require_size(keys, n);
      call.require_size(values, n);
      call.require_all_apart(std::tuple(a, b, with_a, with_b), keys, values);
      Chained<decltype(source_of(values_a)), decltype(source_of(values_b))> const both{
          a.used, source_of(values_a), source_of(values_b)};
      merge_keys(call, where, a, b, keys_out, both, sink_of(values_out), options...);
    }
  }
};

}  // namespace Impl

/// `merge(where, a, b, out, options...)`: the items of two inputs that are sorted as `sort` would
/// with these options, in that order. Ties take from `a` first. `out` may not overlap an input.
/// The call waits to check the order of the inputs, unless `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::Merge> merge{};

/// `merge_by_key(where, keys_a, values_a, keys_b, values_b, keys_out, values_out, options...)`: as
/// `merge`, and each value follows its key.
UPSWEEP_IMPL_FUNCTION<Impl::MergeByKey> merge_by_key{};

}  // namespace Upsweep
