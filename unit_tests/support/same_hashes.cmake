# SPDX-License-Identifier: BSD-3-Clause
# Runs PROGRAM's tests of repeatability at several thread counts, and compares the hashes they print.
set(ENV{OMP_PROC_BIND} false)
set(ENV{OMP_WAIT_POLICY} passive)
foreach(threads 1 2 5)
  execute_process(COMMAND ${PROGRAM} --kokkos-num-threads=${threads} --gtest_filter=*Repeat*
                  OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "hash [0-9]+" hashes "${output}")
  if(threads EQUAL 1)
    set(expected "${hashes}")
  endif()
  if(NOT hashes OR NOT hashes STREQUAL expected)
    message(FATAL_ERROR "${threads} threads gave '${hashes}', and 1 thread '${expected}'")
  endif()
endforeach()
