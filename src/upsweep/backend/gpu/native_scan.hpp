// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The option `native` on the scans and the reduction of CUB or rocPRIM.

#include <upsweep/arch/vendor_scan.hpp>
#include <upsweep/backend/gpu/iterators.hpp>
#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/portable/native.hpp>

namespace Upsweep::Impl {

/// The libraries mix their own accumulator's type with the items', which Upsweep's operators
/// refuse.
template <class T, class Op>
struct VendorOp {
  Op op;

  KOKKOS_FORCEINLINE_FUNCTION T operator()(T a, T b) const { return op(a, b); }
};

enum class NativeResult { inclusive, exclusive, fold };

template <NativeResult Kind, class Job>
struct NativeSink : NativeResults<Job> {
  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] int64_t i, ValueOf<Job> sum) const {
    if constexpr (Kind == NativeResult::inclusive) {
      this->inclusive(i, sum);
    } else if constexpr (Kind == NativeResult::exclusive) {
      this->exclusive(i, sum);
    } else {
      this->fold(sum);
    }
  }
};

template <NativeResult Kind, class Job>
auto native_sink(Job const& job) {
  return sink_iterator<ValueOf<Job>>(NativeSink<Kind, Job>{{job}});
}

template <class Job>
void scan_kernel(VendorNative, Context<GpuSpace>& context, Job const& job) {
  using T = ValueOf<Job>;
  if constexpr (sizeof(VendorCount) < sizeof(int64_t)) {
    if (job.n > INT32_MAX) return scan_kernel(KokkosNative{}, context, job);
  }
  auto const in = source_iterator<T>(job.in);
  VendorOp<T, decltype(Job::op)> const op{job.op};
  T const none = identity<T>(job.op);
  auto const n = VendorCount(job.n);
  if constexpr (Job::writes) {
    run_vendor("Upsweep::vendor::scan", context, [&](VendorSpace at) {
      return job.inclusive
                 ? vendor_inclusive_scan(at, in, native_sink<NativeResult::inclusive>(job), op, n)
                 : vendor_exclusive_scan(at, in, native_sink<NativeResult::exclusive>(job), op,
                                         none, n);
    });
  } else {
    run_vendor("Upsweep::vendor::reduce", context, [&](VendorSpace at) {
      return vendor_reduce(at, in, native_sink<NativeResult::fold>(job), op, none, n);
    });
  }
}

}  // namespace Upsweep::Impl
