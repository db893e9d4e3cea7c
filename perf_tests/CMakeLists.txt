find_package(benchmark REQUIRED)
find_package(TBB REQUIRED)

add_library(upsweep_race OBJECT support/race.cpp support/table.cpp)
upsweep_configure(upsweep_race)
target_link_libraries(upsweep_race PUBLIC benchmark::benchmark)
target_include_directories(upsweep_race PUBLIC .)

add_library(upsweep_bench_main OBJECT support/main.cpp)
upsweep_configure(upsweep_bench_main)
target_link_libraries(upsweep_bench_main PRIVATE upsweep_race)

# One of the sources defines Bench::add_cases().
function(upsweep_benchmark name)
  add_executable(${name} ${ARGN})
  upsweep_configure(${name})
  target_link_libraries(${name} PRIVATE upsweep_race upsweep_bench_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/perf_tests)
  if(NOT Kokkos_ENABLE_CUDA)
    target_link_libraries(${name} PRIVATE TBB::tbb) # for the parallel std algorithms
  endif()
endfunction()

upsweep_benchmark(bench_scan algorithm/scan.cpp)
upsweep_benchmark(bench_segmented algorithm/segmented.cpp)
upsweep_benchmark(bench_along algorithm/along.cpp)
upsweep_benchmark(bench_select algorithm/select.cpp)
upsweep_benchmark(bench_runs algorithm/runs.cpp)
add_subdirectory(team)
if(Upsweep_ENABLE_MPI)
  add_subdirectory(mpi)
endif()
