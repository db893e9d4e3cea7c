#pragma once

// Every backend's `scan_kernel(backend, context, ScanJob)`.

#include <upsweep/backend/host/scan.hpp>
#include <upsweep/backend/pick.hpp>
#include <upsweep/backend/portable/scan.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <upsweep/backend/cuda/binned.hpp>
#include <upsweep/backend/cuda/scan.hpp>
#endif
