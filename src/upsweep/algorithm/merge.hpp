#pragma once

#include <upsweep/algorithm/function.hpp>
#include <upsweep/backend/merge.hpp>
#include <upsweep/core/order.hpp>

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

/// Checks two inputs and the output that joins them.
template <class Exec, class A, class B, class Out>
void require_mergeable(Call const& call, Argument<A> const& a, Argument<B> const& b,
                       Argument<Out> const& out) {
  require_items<Exec, A>();
  require_items<Exec, B>();
  require_output<Exec, Out>();
  static_assert(std::is_same_v<ValueOf<A>, ValueOf<B>>,
                "Upsweep: the inputs of a merge need one type: convert one with generate(n, f)");
  call.require_size(a, 0);
  call.require_size(b, 0);
  call.require_size(out, a.used + b.used);
}

template <class Where, class A, class B, class Out, class Values, class ValuesOut, class... Options>
void merge_keys(Call const& call, Where const& where, A const& a, B const& b, Out const& out,
                Values const& values, ValuesOut const& values_out, Options const&... options) {
  require_one_device<Where>();
  Accepts<Descending, Bits, CompareKind, UsePortable, Label>::check<Options...>();
  auto const order = order_of<ValueOf<A>>(call, options...);
  WriteMerged<decltype(sink_of(out)), Values, ValuesOut> const write{sink_of(out), values,
                                                                     values_out};
  auto&& context = context_of(where);
  run_merge<Options...>(
      context, merge_job(size_of(a), source_of(a), size_of(b), source_of(b), order, write));
}

struct Merge {
  template <FromHost Where, class A, class B, class Out, class... Options>
  void operator()(Where const& where, A const& a, B const& b, Out const& out,
                  Options const&... options) const {
    Call const call("merge", options...);
    auto const output = argument("output", out, size_of(a) + size_of(b));
    require_mergeable<ExecOf<Where>>(call, argument("a", a), argument("b", b), output);
    call.require_apart(output, argument("a", a), argument("b", b));
    merge_keys(call, where, a, b, out, Discard{}, Discard{}, options...);
  }
};

struct MergeByKey {
  template <FromHost Where, class KeysA, class ValuesA, class KeysB, class ValuesB, class KeysOut,
            class ValuesOut, class... Options>
  void operator()(Where const& where, KeysA const& keys_a, ValuesA const& values_a,
                  KeysB const& keys_b, ValuesB const& values_b, KeysOut const& keys_out,
                  ValuesOut const& values_out, Options const&... options) const {
    Call const call("merge_by_key", options...);
    auto const a = argument("keys_a", keys_a);
    auto const b = argument("keys_b", keys_b);
    auto const with_a = argument("values_a", values_a);
    auto const with_b = argument("values_b", values_b);
    auto const keys = argument("keys_out", keys_out, a.used + b.used);
    auto const values = argument("values_out", values_out, a.used + b.used);
    call.require_same_size(a, with_a);
    call.require_same_size(b, with_b);
    require_mergeable<ExecOf<Where>>(call, a, b, keys);
    require_mergeable<ExecOf<Where>>(call, with_a, with_b, values);
    call.require_all_apart(std::tuple(a, b, with_a, with_b), keys, values);
    Chained<decltype(source_of(values_a)), decltype(source_of(values_b))> const both{
        a.used, source_of(values_a), source_of(values_b)};
    merge_keys(call, where, keys_a, keys_b, keys_out, both, sink_of(values_out), options...);
  }
};

}  // namespace Impl

/// `merge(where, a, b, out, options...)`: the items of two inputs that are sorted as `sort` would
/// with these options, in that order. Ties take from `a` first. `out` may not overlap an input.
UPSWEEP_IMPL_FUNCTION<Impl::Merge> merge{};

/// `merge_by_key(where, keys_a, values_a, keys_b, values_b, keys_out, values_out, options...)`: as
/// `merge`, and each value follows its key.
UPSWEEP_IMPL_FUNCTION<Impl::MergeByKey> merge_by_key{};

}  // namespace Upsweep
