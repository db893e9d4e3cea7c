# SPDX-License-Identifier: BSD-3-Clause
find_package(GTest REQUIRED)

add_library(upsweep_test_main OBJECT support/main.cpp)
upsweep_configure(upsweep_test_main)
target_link_libraries(upsweep_test_main PUBLIC GTest::gtest)
target_include_directories(upsweep_test_main PUBLIC .)

# Lets a test make any one allocation fail.
add_library(upsweep_shortage OBJECT support/shortage.cpp)
upsweep_configure(upsweep_shortage)
target_include_directories(upsweep_shortage PUBLIC .)
if(Kokkos_ENABLE_CUDA)
  target_link_options(upsweep_shortage INTERFACE -Wl,--wrap=cudaMalloc,--wrap=cudaMallocAsync
                      -Wl,--wrap=cudaMallocFromPoolAsync,--wrap=cudaDeviceGetAttribute)
endif()

function(upsweep_test_program name)
  add_executable(${name} ${ARGN})
  upsweep_configure(${name})
  target_link_libraries(${name} PRIVATE upsweep_test_main)
endfunction()

# Tests print hashes of their floating-point results, which must not depend on the thread count.
function(upsweep_test_topic name)
  upsweep_test_program(test_${name} ${ARGN})
  upsweep_add_test(NAME ${name} THREADS 3 COMMAND test_${name})
  add_test(NAME ${name}_repeats
           COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:test_${name}> -P
                   ${CMAKE_CURRENT_SOURCE_DIR}/support/same_hashes.cmake)
endfunction()

upsweep_test_topic(
  scan
  core/overlap.cpp
  core/scratch_pool.cpp
  algorithm/scan_contract.cpp
  algorithm/scan_operators.cpp
  algorithm/scan_sizes.cpp
  algorithm/scan_floats.cpp
  algorithm/scan_types.cpp
  algorithm/scan_workspace.cpp)
upsweep_test_topic(segmented algorithm/segmented_shapes.cpp algorithm/segmented_contract.cpp)
upsweep_test_program(test_gaps algorithm/gaps.cpp algorithm/is_sorted.cpp)
upsweep_add_test(NAME gaps THREADS 3 COMMAND test_gaps)
target_compile_options(test_gaps PRIVATE $<$<CONFIG:Release>:-O1>)
upsweep_test_topic(along algorithm/along.cpp)
upsweep_test_topic(steady_sums algorithm/steady_sums.cpp)
upsweep_test_topic(select algorithm/select.cpp algorithm/runs.cpp)
upsweep_test_topic(sort algorithm/sort.cpp algorithm/merge.cpp algorithm/gather.cpp)
upsweep_test_program(test_order algorithm/segmented_sort.cpp algorithm/presorted.cpp algorithm/top_k.cpp)
target_compile_options(test_order PRIVATE $<$<CONFIG:Release>:-O1>)
upsweep_add_test(NAME order THREADS 3 COMMAND test_order)
upsweep_test_topic(one_to_many container/group_by_key.cpp container/one_to_many.cpp
                   container/build_rows.cpp container/row_faults.cpp container/public_types.cpp)
upsweep_test_topic(reproducible algorithm/reproducible.cpp)
upsweep_test_topic(sparse_map container/sparse_map.cpp container/map_buffers.cpp
                   container/map_deferred.cpp core/wide_search.cpp)
upsweep_test_topic(pairs spatial/pairs.cpp spatial/options.cpp)
target_compile_options(test_pairs PRIVATE $<$<CONFIG:Release>:-O1>)
upsweep_test_program(test_steps algorithm/deferred.cpp algorithm/fields.cpp algorithm/take.cpp
                     algorithm/short_and_long.cpp)
target_compile_options(test_steps PRIVATE $<$<CONFIG:Release>:-O1>)
upsweep_add_test(NAME steps THREADS 3 COMMAND test_steps)
upsweep_test_program(test_faults algorithm/faults.cpp)
upsweep_add_test(NAME faults THREADS 3 COMMAND test_faults)

upsweep_test_program(test_native backend/native.cpp)
upsweep_add_test(NAME native THREADS 3 COMMAND test_native)
if(Kokkos_ENABLE_CUDA AND NOT Upsweep_ENABLE_GPU_KERNELS)
  upsweep_test_program(test_unmeasured_gpu backend/native.cpp)
  target_compile_definitions(test_unmeasured_gpu PRIVATE UPSWEEP_IMPL_UNMEASURED_GPU)
  upsweep_add_test(NAME unmeasured_gpu COMMAND test_unmeasured_gpu)
endif()

# The same tests in standard C++, and with the flags that many applications use.
foreach(dialect strict gnu_fast_math)
  upsweep_test_program(test_items_${dialect} core/numbers.cpp core/plain_items.cpp)
  target_compile_options(test_items_${dialect} PRIVATE $<$<CONFIG:Release>:-O2>)
  upsweep_add_test(NAME items_${dialect} THREADS 3 COMMAND test_items_${dialect})
endforeach()
set_target_properties(test_items_gnu_fast_math PROPERTIES CXX_EXTENSIONS ON EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(test_items_gnu_fast_math PRIVATE -ffast-math)
target_link_options(test_items_gnu_fast_math PRIVATE -ffast-math)

if(Upsweep_ENABLE_KOKKOSKERNELS)
  upsweep_test_topic(sparse sparse/assemble.cpp sparse/graph.cpp sparse/sort_rows.cpp)
endif()
add_subdirectory(contract)
add_subdirectory(arch)
add_subdirectory(team)
add_subdirectory(docs)
add_subdirectory(toolchains)

if(Upsweep_ENABLE_MPI)
  add_subdirectory(mpi)
endif()

option(Upsweep_TEST_PACKAGES "Test CPack's packages and FetchContent (needs git)" ON)
if(Upsweep_TEST_PACKAGES AND PROJECT_IS_TOP_LEVEL)
  include(package/add_test.cmake)
endif()
