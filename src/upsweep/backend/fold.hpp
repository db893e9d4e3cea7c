// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `fold_kernel(backend, context, FoldJob)`. Only the host's takes a job that is not
// atomic.

#include <upsweep/backend/host/fold.hpp>
#include <upsweep/backend/pick.hpp>
#include <upsweep/backend/portable/fold.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/fold.hpp>
#endif
