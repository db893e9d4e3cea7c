# SPDX-License-Identifier: BSD-3-Clause
add_test(NAME misuse_coverage COMMAND ${CMAKE_COMMAND} -DSOURCES=${PROJECT_SOURCE_DIR}/src -P
                                      ${CMAKE_CURRENT_SOURCE_DIR}/coverage.cmake)

# The check reads GCC's diagnostics, and the misuses are not marked for a device.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR Kokkos_ENABLE_CUDA)
  return()
endif()
set(files containers.cpp device.cpp pairs.cpp team.cpp)
if(Upsweep_ENABLE_MPI)
  list(APPEND files mpi.cpp)
endif()
if(Upsweep_ENABLE_KOKKOSKERNELS)
  list(APPEND files sparse.cpp)
endif()
add_library(misuse OBJECT EXCLUDE_FROM_ALL ${files})
target_link_libraries(misuse PRIVATE Upsweep::Upsweep)
target_include_directories(misuse PRIVATE ${PROJECT_SOURCE_DIR}/unit_tests)
target_compile_options(misuse PRIVATE -fsyntax-only -fdiagnostics-color=never)
# As one file, since a build stops at the first that fails. Tools that read the compile commands
# should not see it.
set_target_properties(misuse PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                        EXPORT_COMPILE_COMMANDS OFF CXX_COMPILER_LAUNCHER "")
add_test(NAME misuse COMMAND ${CMAKE_COMMAND} -DBUILD=${CMAKE_BINARY_DIR} -DTARGET=misuse
                             "-DFILES=${files}" -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
