// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `merge_kernel(backend, context, MergeJob)`.

#include <upsweep/backend/host/merge.hpp>
#include <upsweep/backend/pick.hpp>
#include <upsweep/backend/portable/merge.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/merge.hpp>
#endif
