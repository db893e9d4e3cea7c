// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The package test checks these against the version in CMakeLists.txt.
#define UPSWEEP_VERSION_MAJOR 0
#define UPSWEEP_VERSION_MINOR 2
#define UPSWEEP_VERSION_PATCH 0

/// One number for `#if`, in Kokkos's format: 1.2.3 is 10203.
#define UPSWEEP_VERSION \
  (UPSWEEP_VERSION_MAJOR * 10000 + UPSWEEP_VERSION_MINOR * 100 + UPSWEEP_VERSION_PATCH)
