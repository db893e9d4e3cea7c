// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Needs Kokkos Kernels.

#include <Upsweep_OneToMany.hpp>
#include <upsweep/sparse/assemble.hpp>
#include <upsweep/sparse/graph.hpp>
#include <upsweep/sparse/sort_rows.hpp>
