// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `scan_kernel(backend, context, ScanJob)`.

#include <upsweep/backend/host/scan.hpp>
#include <upsweep/backend/pick.hpp>
#include <upsweep/backend/portable/scan.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/binned.hpp>
#include <upsweep/backend/gpu/scan.hpp>
#endif
#ifdef UPSWEEP_IMPL_VENDOR
#include <upsweep/backend/gpu/native_scan.hpp>
#endif
