# SPDX-License-Identifier: BSD-3-Clause
add_executable(mpi_bench ../support/mpi_main.cpp cases.cpp halo.cpp plans.cpp runs.cpp scan.cpp sort.cpp)
upsweep_configure(mpi_bench)
target_link_libraries(mpi_bench PRIVATE upsweep_race)
set_target_properties(mpi_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/perf_tests)
