// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `splice_kernel(backend, context, SpliceJob)`. A GPU takes the portable kernels.

#include <upsweep/backend/host/splice.hpp>
#include <upsweep/backend/pick.hpp>
#include <upsweep/backend/portable/splice.hpp>
