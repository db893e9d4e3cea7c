// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/histogram.hpp>
#include <upsweep/container/build_rows.hpp>
#include <upsweep/container/fixed_one_to_many.hpp>
#include <upsweep/container/group_by_key.hpp>
