// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The `segmented_sort_kernel(backend, context, SegmentedSortJob)` of the backends that have one.

#include <upsweep/backend/host/segmented_sort.hpp>
#include <upsweep/backend/pick.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/segmented_sort.hpp>
#endif
