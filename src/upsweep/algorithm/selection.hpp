#pragma once

// What the calls that are made of a selection share.

#include <upsweep/algorithm/across.hpp>
#include <upsweep/algorithm/collective.hpp>
#include <upsweep/backend/select.hpp>

namespace Upsweep::Impl {

template <class Predicate>
struct KeepByValue {
  static_assert(is_closure<Predicate>());
  Predicate predicate;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(T const& item, int64_t) const {
    static_assert(std::is_invocable_v<Predicate const&, T const&>,
                  "Upsweep: this call needs a predicate(value) const");
    return static_cast<bool>(predicate(item));
  }
};

template <class Predicate>
struct KeepByIndex {
  static_assert(is_closure<Predicate>());
  static_assert(std::is_invocable_v<Predicate const&, int64_t>,
                "Upsweep: this call needs a predicate(index) const");
  Predicate predicate;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(T const&, int64_t i) const {
    return static_cast<bool>(predicate(i));
  }
};

/// The indices for an output, in its own type if it has one: narrow items fill tiles better.
template <class Out>
using IndicesFor = Multiples<std::conditional_t<Integer<ValueOf<Out>>, ValueOf<Out>, int64_t>>;

/// Runs a selection of any length.
template <class... Options, class Exec, class Job>
void run_selection(Context<Exec>& context, Job const& job) {
  if (job.n == 0) return deliver(context.exec(), job.total, int64_t(0));
  select_kernel(pick_backend<Exec, sizeof(ValueOf<Job>), Options...>(), context, job);
}

/// Runs the plainest selection, and returns its count or serves the `total`.
template <class Where, class In, class Keep, class Kept, class... Options>
auto select_into(Where const& where, int64_t n, In const& in, Keep const& keep, Kept const& kept,
                 bool in_place, Options const&... options) {
  auto const work = [&](auto& context, auto total) {
    run_selection<Options...>(context,
                              select_job(n, in, keep, kept, Discard{}, Discard{}, total, in_place));
  };
  return count_results(where, work, options...);
}

/// The same for a `keep` that may look back, and so across the edge of a rank.
template <OneDevice Where, class... Arguments>
auto select_joined(Where const& where, int64_t n, Arguments const&... arguments) {
  return select_into(where, n, arguments...);
}

/// Checks the arguments of a call that keeps some items of `in` in `out`, and runs it.
template <class Where, class In, class Out, class Keep, class... Options>
auto select_items(char const* name, Where const& where, In const& in, Out const& out,
                  Keep const& keep, Options const&... options) {
  require_items<ExecOf<Where>, In>();
  require_output<ExecOf<Where>, Out>();

  Call const call(name, options...);
  int64_t const n = size_of(in);
  agree(where, call, terms_of<ValueOf<In>, Options...>(name), n, [&] {
    auto const input = argument("input", in);
    auto const output = argument("output", out, n);
    call.require_size(input, 0);
    call.require_apart_or_in_place(output, input);
    call.require_all_apart(std::tuple(input, output), total_argument(options...),
                           offset_argument(options...));
  });
  return select_joined(where, n, source_of(in), keep, capped_sink_of(out), same_items(in, out),
                       options...);
}

/// Queues a first pass, which only counts the items that are kept, into `*count`.
template <class... Options, class Exec, class In, class Keep>
void count_kept(Context<Exec>& context, int64_t n, In const& in, Keep const& keep, int64_t* count) {
  auto job = select_job(n, in, keep, Discard{}, Discard{}, Discard{}, NoTotal{});
  run_job<Options...>(context, scan_job(n, Verdicts<decltype(job)>{job}, Discard{}, Sum{},
                                        Maybe<int64_t>{}, true, Store<int64_t>{count}));
}

}  // namespace Upsweep::Impl
