# SPDX-License-Identifier: BSD-3-Clause
# What the project's own tests, benchmarks and examples share.

# Behind a launcher such as ccache, kokkos_launch_compiler does not turn to Kokkos's compiler. And
# since nvcc preprocesses only for the device, ccache could overlook a change to host code.
get_property(compile_rule GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
if(compile_rule MATCHES kokkos_launch_compiler OR Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
  set(CMAKE_CXX_COMPILER_LAUNCHER "")
endif()

# ccache knows a unity file by its preprocessed text, which these keep the same in every checkout.
# Tools that read the compile commands are Clang's, and would reject the second.
if(CMAKE_CXX_COMPILER_LAUNCHER AND CMAKE_CXX_COMPILER_ID STREQUAL GNU
   AND NOT CMAKE_EXPORT_COMPILE_COMMANDS)
  add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/= -fno-canonical-system-headers)
endif()

if(NOT Upsweep_COMPILE_LANGUAGE STREQUAL CXX
   AND (Upsweep_ENABLE_TESTS OR Upsweep_ENABLE_EXAMPLES OR Upsweep_ENABLE_BENCHMARKS))
  # Kokkos leaves these to CMake. A project that builds its own Kokkos has set them.
  if(Kokkos_${Upsweep_COMPILE_LANGUAGE}_ARCHITECTURES)
    set(CMAKE_${Upsweep_COMPILE_LANGUAGE}_ARCHITECTURES
        ${Kokkos_${Upsweep_COMPILE_LANGUAGE}_ARCHITECTURES})
  endif()
  set(CMAKE_CUDA_SEPARABLE_COMPILATION ${Kokkos_ENABLE_CUDA_RELOCATABLE_DEVICE_CODE})
  enable_language(${Upsweep_COMPILE_LANGUAGE})
endif()

# Links Upsweep, and compiles the sources that the target has so far in Kokkos's language.
function(upsweep_link target)
  target_link_libraries(${target} PRIVATE Upsweep::Upsweep)
  get_target_property(sources ${target} SOURCES)
  set_source_files_properties(${sources} PROPERTIES LANGUAGE ${Upsweep_COMPILE_LANGUAGE})
endfunction()

function(upsweep_configure target)
  upsweep_link(${target})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow)
  if(Upsweep_ENABLE_WERROR AND Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
    # Otherwise a call from a kernel to a host function is only a warning.
    target_compile_options(${target} PRIVATE "SHELL:-Werror all-warnings")
  elseif(Upsweep_ENABLE_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(Kokkos_ENABLE_HIP OR (Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL Clang))
    # The vendors' libraries ask for loops to be unrolled that Clang cannot unroll.
    target_compile_options(${target} PRIVATE -Wno-pass-failed)
  endif()
endfunction()

# upsweep_add_test(NAME name [RANKS n] [THREADS n] COMMAND target args...)
function(upsweep_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;RANKS;THREADS" COMMAND)
  list(POP_FRONT arg_COMMAND target)
  set(environment OMP_PROC_BIND=false OMP_WAIT_POLICY=passive)
  if(arg_THREADS)
    list(APPEND environment KOKKOS_NUM_THREADS=${arg_THREADS})
  endif()
  if(arg_RANKS)
    set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${arg_RANKS} ${MPIEXEC_PREFLAGS})
    # Lets Open MPI 4 and 5 start more ranks than cores, and run in a container as root.
    list(APPEND environment OMPI_MCA_rmaps_base_oversubscribe=1
         PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_ALLOW_RUN_AS_ROOT=1
         OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
  endif()
  add_test(NAME ${arg_NAME} COMMAND ${launcher} $<TARGET_FILE:${target}> ${arg_COMMAND})
  set_tests_properties(${arg_NAME} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endfunction()
