# SPDX-License-Identifier: BSD-3-Clause
# A user's project. It takes Upsweep from the folder UPSWEEP_SOURCE, from the git URL UPSWEEP_GIT, or
# else as an installed package.
cmake_minimum_required(VERSION 3.22)
project(User LANGUAGES CXX)

# Upsweep's target must raise these.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)

if(UPSWEEP_SOURCE)
  add_subdirectory(${UPSWEEP_SOURCE} upsweep)
elseif(UPSWEEP_GIT)
  include(FetchContent)
  FetchContent_Declare(Upsweep GIT_REPOSITORY ${UPSWEEP_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(Upsweep)
else()
  find_package(Upsweep 0.1 REQUIRED)
endif()

# A Kokkos with Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE asks this of all its users.
find_package(Kokkos REQUIRED)
set(language ${Kokkos_COMPILE_LANGUAGE})
set(CMAKE_${language}_ARCHITECTURES ${Kokkos_${language}_ARCHITECTURES})
set(CMAKE_CUDA_SEPARABLE_COMPILATION ${Kokkos_ENABLE_CUDA_RELOCATABLE_DEVICE_CODE})
enable_language(${language})
set_source_files_properties(user.cpp PROPERTIES LANGUAGE ${language})

add_executable(user user.cpp)
target_link_libraries(user PRIVATE Upsweep::Upsweep)

enable_testing()
if(Upsweep_ENABLE_MPI)
  target_compile_definitions(user PRIVATE WITH_MPI)
  set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2)
endif()
add_test(NAME user COMMAND ${launcher} $<TARGET_FILE:user>)
# For Open MPI in a small container. Spack would not pass these on from the shell.
set_property(TEST user PROPERTY ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
             OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
if(Upsweep_VERSION)
  # The version macros agree with the package's version file.
  add_test(NAME version COMMAND user)
  set_tests_properties(version PROPERTIES PASS_REGULAR_EXPRESSION "Upsweep ${Upsweep_VERSION}:")
endif()
