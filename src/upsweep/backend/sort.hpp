// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `sort_kernel(backend, context, SortJob)`.

#include <upsweep/backend/host/merge.hpp>
#include <upsweep/backend/host/sort.hpp>
#include <upsweep/backend/map.hpp>
#include <upsweep/backend/portable/sort.hpp>
#include <upsweep/backend/scan.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/distribute.hpp>
#include <upsweep/backend/gpu/segmented_sort.hpp>
#endif
#ifdef UPSWEEP_IMPL_VENDOR
#include <upsweep/backend/gpu/sort.hpp>
#endif
