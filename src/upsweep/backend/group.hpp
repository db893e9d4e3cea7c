// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `group_kernel(backend, context, GroupJob, keeps_all)`. `keeps_all` says that
// every key is known to be a row.

#include <upsweep/backend/host/group.hpp>
#include <upsweep/backend/map.hpp>
#include <upsweep/backend/portable/group.hpp>
#include <upsweep/backend/scan.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/buckets.hpp>
#include <upsweep/backend/gpu/distribute.hpp>
#endif
#ifdef UPSWEEP_IMPL_VENDOR
#include <upsweep/backend/gpu/group.hpp>
#endif

namespace Upsweep::Impl {

template <class Backend, class Exec, class Job>
void group_kernel(Backend backend, Context<Exec>& context, Job const& job, bool keeps_all) {
#ifdef UPSWEEP_IMPL_GPU
  if constexpr (std::is_same_v<Backend, GpuBackend>) {
    if (suits_buckets(job)) return group_by_buckets(context, job);
  }
#endif
  group_by_radix(backend, context, job, keeps_all);
}

}  // namespace Upsweep::Impl
