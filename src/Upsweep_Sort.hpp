// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/gather.hpp>
#include <upsweep/algorithm/is_sorted.hpp>
#include <upsweep/algorithm/merge.hpp>
#include <upsweep/algorithm/search.hpp>
#include <upsweep/algorithm/sort.hpp>
#include <upsweep/algorithm/top_k.hpp>
