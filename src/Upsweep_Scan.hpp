// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/counts_to_offsets.hpp>
#include <upsweep/algorithm/reduce.hpp>
#include <upsweep/algorithm/scan.hpp>
