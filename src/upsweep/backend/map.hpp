// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `map_kernel(backend, context, MapJob)`.

#include <upsweep/backend/host/map.hpp>
#include <upsweep/backend/pick.hpp>
#include <upsweep/backend/portable/map.hpp>
