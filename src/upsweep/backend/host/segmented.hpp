// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/backend/host/bounds.hpp>
#include <upsweep/backend/host/runs.hpp>
