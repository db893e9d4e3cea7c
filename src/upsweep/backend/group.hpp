#pragma once

// Every backend's `group_kernel(backend, context, GroupJob, keeps_all)`. `keeps_all` says that
// every key is known to be a row.

#include <upsweep/backend/host/group.hpp>
#include <upsweep/backend/map.hpp>
#include <upsweep/backend/portable/group.hpp>
#include <upsweep/backend/scan.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/distribute.hpp>
#endif
#ifdef UPSWEEP_IMPL_VENDOR
#include <upsweep/backend/gpu/group.hpp>
#endif
