# SPDX-License-Identifier: BSD-3-Clause
find_package(PkgConfig REQUIRED)
pkg_check_modules(SimGrid REQUIRED IMPORTED_TARGET simgrid)
pkg_get_variable(simgrid_headers simgrid includedir)

add_executable(mpi_simulated main.cpp fat_tree.cpp halos.cpp moves.cpp runs.cpp scans.cpp
                             sorts.cpp splitters.cpp)
# Upsweep::Upsweep would bring the machine's MPI, whose place SMPI takes.
target_link_libraries(mpi_simulated PRIVATE Kokkos::kokkos PkgConfig::SimGrid)
target_include_directories(mpi_simulated PRIVATE ${PROJECT_SOURCE_DIR}/src ../..)
target_include_directories(mpi_simulated SYSTEM PRIVATE ${simgrid_headers}/smpi)
target_compile_features(mpi_simulated PRIVATE cxx_std_20)
# Kernels take no simulated time, so optimising them further would only slow the build.
target_compile_options(mpi_simulated PRIVATE -Wall -Wextra -Wshadow $<$<CONFIG:Release>:-O1>
                                             $<$<BOOL:${Upsweep_ENABLE_WERROR}>:-Werror>)
set_target_properties(mpi_simulated PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                               ${PROJECT_BINARY_DIR}/perf_tests)
