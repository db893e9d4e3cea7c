// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/parents.hpp>
#include <upsweep/algorithm/scan.hpp>
#include <upsweep/algorithm/segmented_reduce.hpp>
