// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/runs.hpp>
