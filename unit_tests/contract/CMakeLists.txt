# SPDX-License-Identifier: BSD-3-Clause
set(oracle_files
    cases/containers.cpp
    cases/pairs.cpp
    cases/scans.cpp
    cases/segments.cpp
    cases/selections.cpp
    cases/sorts.cpp
    cases/steps.cpp
    differential.cpp
    guarded.cpp
    trial.cpp)
set(oracle_files ${oracle_files} PARENT_SCOPE)
upsweep_test_program(test_contract ${oracle_files} allocation.cpp barriers.cpp concurrency.cpp
                     graphs.cpp host_space.cpp large.cpp launches.cpp tools.cpp waiting.cpp workspace.cpp)
# The files share most of their instantiations, and there are many.
set_target_properties(test_contract PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(test_contract PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(test_contract PRIVATE upsweep_shortage)
upsweep_add_test(NAME contract THREADS 3 COMMAND test_contract)
if(Kokkos_ENABLE_OPENMP OR Kokkos_ENABLE_THREADS)
  upsweep_add_test(NAME contract_64_threads THREADS 64 COMMAND test_contract
                   --gtest_filter=*Oracle*)
endif()

# For scripts/check-races.
upsweep_test_program(test_races EXCLUDE_FROM_ALL ${oracle_files})
set_target_properties(test_races PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                            EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(test_races PRIVATE -O1 -g1 -fsanitize=thread -include
                                          contract/races/std_threads.hpp)
target_link_options(test_races PRIVATE -fsanitize=thread)

add_subdirectory(misuse)
