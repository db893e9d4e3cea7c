// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `segmented_kernel(backend, context, SegmentedJob, Bounds or Runs)`.

#include <upsweep/backend/host/segmented.hpp>
#include <upsweep/backend/pick.hpp>
#include <upsweep/backend/portable/segmented.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/segmented.hpp>
#endif
