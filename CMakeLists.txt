# SPDX-License-Identifier: BSD-3-Clause
cmake_minimum_required(VERSION 3.22)
project(Upsweep VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Prefix scans, and all that is built from them, for Kokkos")

option(Upsweep_ENABLE_MPI "Provide Upsweep::Ranks, and link MPI" OFF)
option(Upsweep_ENABLE_KOKKOSKERNELS "Provide <Upsweep_Sparse.hpp>, and link Kokkos Kernels" OFF)
option(Upsweep_ENABLE_GPU_KERNELS "Use Upsweep's own kernels on a GPU where they are not measured" OFF)
option(Upsweep_ENABLE_TESTS "Build the unit tests (needs GoogleTest)" OFF)
option(Upsweep_ENABLE_BENCHMARKS "Build the benchmarks (needs Google Benchmark and TBB)" OFF)
option(Upsweep_ENABLE_SIMULATION "Build the program that simulates many ranks (needs SimGrid)" OFF)
option(Upsweep_ENABLE_EXAMPLES "Build the examples" OFF)
option(Upsweep_ENABLE_WERROR "Treat warnings in tests, benchmarks and examples as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/UpsweepLanguage.cmake)

add_library(Upsweep INTERFACE)
add_library(Upsweep::Upsweep ALIAS Upsweep)
target_compile_features(Upsweep INTERFACE cxx_std_20 $<BUILD_INTERFACE:${Upsweep_COMPILE_FEATURE}>)
target_include_directories(Upsweep INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(Upsweep INTERFACE Kokkos::kokkos $<$<BOOL:${Upsweep_ENABLE_MPI}>:MPI::MPI_CXX>
                                        ${kernels_target} ${vendor_target})

if(Upsweep_ENABLE_GPU_KERNELS)
  target_compile_definitions(Upsweep INTERFACE UPSWEEP_ENABLE_GPU_KERNELS)
endif()

include(cmake/Install.cmake)
include(cmake/Programs.cmake)

if(Upsweep_ENABLE_TESTS)
  enable_testing()
  add_subdirectory(unit_tests)
endif()
if(Upsweep_ENABLE_EXAMPLES)
  add_subdirectory(example)
endif()
if(Upsweep_ENABLE_BENCHMARKS)
  add_subdirectory(perf_tests)
endif()
if(Upsweep_ENABLE_SIMULATION)
  add_subdirectory(perf_tests/mpi/simulated)
endif()
