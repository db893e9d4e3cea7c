// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `pairs_kernel(backend, exec, job)`, and the `CandidateLayout` that it reads.

#include <upsweep/backend/host/pairs.hpp>
#include <upsweep/backend/pick.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/pairs.hpp>
#endif
