# SPDX-License-Identifier: BSD-3-Clause
# The dependencies of this build, for the builds that the test starts.
set(settings "")
foreach(name CMAKE_CXX_COMPILER CMAKE_CUDA_COMPILER Kokkos_DIR KokkosKernels_DIR MPI_CXX_COMPILER
             MPIEXEC_EXECUTABLE Upsweep_ENABLE_MPI Upsweep_ENABLE_KOKKOSKERNELS)
  if(DEFINED ${name})
    string(APPEND settings "set(${name} \"${${name}}\" CACHE STRING \"\")\n")
  endif()
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/settings.cmake "${settings}")

add_test(NAME package
         COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                 -DSETTINGS=${CMAKE_CURRENT_BINARY_DIR}/settings.cmake
                 -DWORK=${CMAKE_CURRENT_BINARY_DIR}/package -P ${CMAKE_CURRENT_LIST_DIR}/test.cmake)
# The flags of this build would only make those slower.
set_tests_properties(package PROPERTIES ENVIRONMENT "CXXFLAGS=-O0;OMP_PROC_BIND=false")
