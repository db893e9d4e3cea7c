#pragma once

// Every backend's `group_kernel(backend, context, GroupJob, keeps_all)`. `keeps_all` says that
// every key is known to be a row.

#include <upsweep/backend/host/group.hpp>
#include <upsweep/backend/map.hpp>
#include <upsweep/backend/portable/group.hpp>
#include <upsweep/backend/scan.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <upsweep/backend/cuda/group.hpp>
#endif
