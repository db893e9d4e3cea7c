// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Upsweep_OneToMany.hpp>
#include <upsweep/spatial/find_pairs.hpp>
#include <upsweep/spatial/sort_by_cell.hpp>
