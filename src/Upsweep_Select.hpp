// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/backfill.hpp>
#include <upsweep/algorithm/expand.hpp>
#include <upsweep/algorithm/missing.hpp>
#include <upsweep/algorithm/partition.hpp>
#include <upsweep/algorithm/select.hpp>
