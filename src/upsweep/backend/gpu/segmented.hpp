// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/backend/gpu/bounds.hpp>
#include <upsweep/backend/gpu/runs.hpp>
