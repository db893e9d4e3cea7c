// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `sum_groups(backend, exec, GroupSums)` and `expand_kernel(backend, context,
// ExpandJob)`.

#include <upsweep/backend/host/expand.hpp>
#include <upsweep/backend/pick.hpp>
#include <upsweep/backend/portable/expand.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/expand.hpp>
#endif
