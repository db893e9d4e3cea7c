// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The option `native` on the selection of CUB or rocPRIM. Any selection that this does not take is
// the portable one, on the library's scan.

#include <upsweep/arch/vendor_select.hpp>
#include <upsweep/backend/gpu/native_scan.hpp>
#include <upsweep/backend/gpu/vendor.hpp>
#include <upsweep/backend/portable/select.hpp>

namespace Upsweep::Impl {

template <class In>
struct ReadBytes {
  In in;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int64_t i) const {
    return from_bytes<BytesOf<ValueOf<In>>>(in(i));
  }
};

template <class T, class Out>
struct WriteBytes {
  Out out;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, BytesOf<T> const& bytes) const {
    out(i, from_bytes<T>(bytes));
  }
};

template <class Job>
struct IsKept {
  Job job;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int64_t i) const { return job.keeps(i); }
};

template <class Total>
struct DeliverCount {
  Total total;
  int64_t const* count;

  KOKKOS_FUNCTION void operator()(int64_t) const { total(*count); }
};

template <NativeSelection Job>
void select_kernel(VendorNative backend, Context<GpuSpace>& context, Job const& job) {
  using T = ValueOf<Job>;
  if constexpr (sizeof(VendorCount) < sizeof(int64_t)) {
    if (job.n > INT32_MAX) return select_kernel(KokkosNative{}, context, job);
  }
  // The library does not promise to read an item before another block overwrites it.
  StableSource const stable(backend, context, job.in, job.n, job.in_place);
  auto const tests =
      select_job(job.n, stable.source(), job.keep, Discard{}, Discard{}, Discard{}, Discard{});
  Scratch<int64_t, GpuSpace> const count(context, 1);
  run_vendor("Upsweep::vendor::select", context, [&](VendorSpace at) {
    return vendor_select(at,
                         source_iterator<BytesOf<T>>(ReadBytes<decltype(Job::in)>{stable.source()}),
                         source_iterator<bool>(IsKept<decltype(tests)>{tests}),
                         sink_iterator<BytesOf<T>>(WriteBytes<T, decltype(Job::kept)>{job.kept}),
                         count.data(), VendorCount(job.n));
  });
  if (context.is_dry()) return;
  for_each_index("Upsweep::write total", context.exec(), 1,
                 DeliverCount<decltype(Job::total)>{job.total, count.data()});
}

}  // namespace Upsweep::Impl
