// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `select_kernel(backend, context, SelectJob)`.

#include <upsweep/backend/host/select.hpp>
#include <upsweep/backend/pick.hpp>
#include <upsweep/backend/portable/select.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/select.hpp>
#endif
#ifdef UPSWEEP_IMPL_VENDOR
#include <upsweep/backend/gpu/native_select.hpp>
#endif
