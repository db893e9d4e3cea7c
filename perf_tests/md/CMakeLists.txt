# SPDX-License-Identifier: BSD-3-Clause
if(NOT TARGET upsweep_md)
  add_subdirectory(../../example/md example)
endif()

add_executable(bench_md ../support/mpi_main.cpp pairs.cpp phases.cpp usual.cpp)
upsweep_configure(bench_md)
target_link_libraries(bench_md PRIVATE upsweep_md upsweep_race)
set_target_properties(bench_md PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/perf_tests)
