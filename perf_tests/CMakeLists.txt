find_package(benchmark REQUIRED)
find_package(TBB REQUIRED)

add_library(upsweep_race OBJECT support/race.cpp support/table.cpp)
upsweep_configure(upsweep_race)
target_link_libraries(upsweep_race PUBLIC benchmark::benchmark)
target_include_directories(upsweep_race PUBLIC .)

function(upsweep_benchmark name)
  add_executable(${name} ${ARGN})
  upsweep_configure(${name})
  target_link_libraries(${name} PRIVATE upsweep_race)
  if(NOT Kokkos_ENABLE_CUDA)
    target_link_libraries(${name} PRIVATE TBB::tbb) # for the parallel std algorithms
  endif()
endfunction()

upsweep_benchmark(bench support/main.cpp algorithm/scan.cpp)
if(Upsweep_ENABLE_MPI)
  upsweep_benchmark(bench_mpi mpi/scan.cpp)
endif()
