# SPDX-License-Identifier: BSD-3-Clause
if(NOT TARGET Kokkos::kokkos)
  # No version here: Kokkos accepts only requests with its own major version.
  find_package(Kokkos REQUIRED)
  if(Kokkos_VERSION VERSION_LESS 4.5)
    message(FATAL_ERROR "Upsweep needs Kokkos 4.5 or newer, but ${Kokkos_DIR} has "
                        "${Kokkos_VERSION}. Set Kokkos_ROOT to a newer one.")
  endif()
endif()

# CUB comes with CUDA, but rocPRIM is a package of its own.
if(Kokkos_ENABLE_HIP)
  find_package(rocprim REQUIRED)
  set(vendor_target roc::rocprim)
endif()

if(Upsweep_ENABLE_MPI AND NOT TARGET MPI::MPI_CXX)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()

if(Upsweep_ENABLE_KOKKOSKERNELS)
  if(NOT TARGET Kokkos::kokkoskernels AND NOT TARGET KokkosKernels::all_libs)
    find_package(KokkosKernels REQUIRED HINTS ${Kokkos_DIR}/..)
  endif()
  # Trilinos gives the target another name.
  if(TARGET Kokkos::kokkoskernels)
    set(kernels_target Kokkos::kokkoskernels)
  else()
    set(kernels_target KokkosKernels::all_libs)
  endif()
endif()
