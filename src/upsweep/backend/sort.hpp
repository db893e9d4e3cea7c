#pragma once

// Every backend's `sort_kernel(backend, context, SortJob)`.

#include <upsweep/backend/host/merge.hpp>
#include <upsweep/backend/host/sort.hpp>
#include <upsweep/backend/map.hpp>
#include <upsweep/backend/portable/sort.hpp>
#include <upsweep/backend/scan.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <upsweep/backend/cuda/sort.hpp>
#endif
