// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Values that the host computes on the device and waits for, in the middle of a call.

#include <upsweep/algorithm/scanning.hpp>

namespace Upsweep::Impl {

template <class Source>
struct ReadItem {
  Source source;
  Store<ValueOf<Source>> store;

  KOKKOS_FUNCTION void operator()(int64_t i) const { store(source(i)); }
};

/// Waits, and returns one item of a source.
template <class Exec, class Source>
ValueOf<Source> await_item(Context<Exec>& context, Source const& source, int64_t i) {
  return await_value<ValueOf<Source>>(context, [&](auto store) {
    deliver(context.exec(), ReadItem<Source>{source, store}, i);
  });
}

/// Waits, and returns the fold of `n > 0` items. Set `is_continued` if a scan of the same items
/// follows, and another rank starts from this fold: a floating-point sum is then rounded to match.
template <class... Options, class Exec, class Source, class Op>
ValueOf<Source> await_fold(Context<Exec>& context, int64_t n, Source const& source, Op const& op,
                           bool is_continued = false) {
  using T = ValueOf<Source>;
  return await_value<T>(context, [&](auto store) {
    auto job = scan_job(n, source, Discard{}, op, Maybe<T>{}, true, store);
    job.is_continued = is_continued;
    run_job<Options...>(context, job);
  });
}

}  // namespace Upsweep::Impl
