// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Everything but MPI and Kokkos Kernels, which are in <Upsweep_MPI.hpp> and <Upsweep_Sparse.hpp>.

#include <Upsweep_Flags.hpp>
#include <Upsweep_OneToMany.hpp>
#include <Upsweep_Pairs.hpp>
#include <Upsweep_Runs.hpp>
#include <Upsweep_Scan.hpp>
#include <Upsweep_Segmented.hpp>
#include <Upsweep_Select.hpp>
#include <Upsweep_Sort.hpp>
#include <Upsweep_SparseMap.hpp>
#include <Upsweep_Version.hpp>
