#pragma once

// Every backend's `select_kernel(backend, context, SelectJob)`.

#include <upsweep/backend/host/select.hpp>
#include <upsweep/backend/pick.hpp>
#include <upsweep/backend/portable/select.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <upsweep/backend/cuda/select.hpp>
#endif
