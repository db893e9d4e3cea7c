# SPDX-License-Identifier: BSD-3-Clause
# The GPU's kernels, on the CPU. scripts/check-gpu-kernels builds and runs these.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR NOT Kokkos_DEVICES MATCHES "^((SERIAL|OPENMP);?)+$")
  return()
endif()

add_library(upsweep_fibers OBJECT EXCLUDE_FROM_ALL fibers.cpp)
upsweep_configure(upsweep_fibers)
target_include_directories(upsweep_fibers PRIVATE ..)
target_compile_options(upsweep_fibers PRIVATE -O2 -fno-sanitize=address)

list(TRANSFORM oracle_files PREPEND ../contract/ OUTPUT_VARIABLE cases)
add_custom_target(test_gpu_kernels)

function(upsweep_emulated_test suffix lanes)
  set(name test_gpu_kernels_${suffix})
  upsweep_test_program(${name} EXCLUDE_FROM_ALL look_back.cpp ../algorithm/short_and_long.cpp
                       ../algorithm/segmented_sort.cpp ../algorithm/presorted.cpp
                       ${cases})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                           EXPORT_COMPILE_COMMANDS OFF)
  target_compile_definitions(${name} PRIVATE UPSWEEP_IMPL_EMULATED_GPU="arch/emulated.hpp"
                                             UPSWEEP_TEST_LANES=${lanes})
  target_compile_options(${name} PRIVATE -Og -fsanitize=address -Wno-unknown-pragmas)
  target_link_options(${name} PRIVATE -fsanitize=address)
  target_link_libraries(${name} PRIVATE upsweep_fibers)
  add_dependencies(test_gpu_kernels ${name})
endfunction()

upsweep_emulated_test(32 32)
upsweep_emulated_test(64 64)
# One is enough for clang-tidy, which sees the GPU's kernels only here.
set_target_properties(test_gpu_kernels_64 PROPERTIES EXPORT_COMPILE_COMMANDS
                                                     "${CMAKE_EXPORT_COMPILE_COMMANDS}")

# Ranks start from each other's sums, so they rely on how each kernel rounds.
add_executable(test_gpu_kernels_mpi EXCLUDE_FROM_ALL ../mpi/main.cpp ../mpi/steady_sums.cpp)
upsweep_configure(test_gpu_kernels_mpi)
set_target_properties(test_gpu_kernels_mpi PROPERTIES UNITY_BUILD ON EXPORT_COMPILE_COMMANDS OFF)
target_compile_definitions(test_gpu_kernels_mpi PRIVATE UPSWEEP_IMPL_EMULATED_GPU="arch/emulated.hpp"
                                                        UPSWEEP_TEST_LANES=32)
target_compile_options(test_gpu_kernels_mpi PRIVATE -O1 -Wno-unknown-pragmas)
target_include_directories(test_gpu_kernels_mpi PRIVATE ..)
target_link_libraries(test_gpu_kernels_mpi PRIVATE upsweep_fibers GTest::gtest ${CMAKE_DL_LIBS})
add_dependencies(test_gpu_kernels test_gpu_kernels_mpi)

upsweep_emulated_test(planted 64)
target_include_directories(test_gpu_kernels_planted BEFORE PRIVATE ${PROJECT_BINARY_DIR}/planted)
target_compile_options(test_gpu_kernels_planted PRIVATE -O0)
