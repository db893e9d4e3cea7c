# SPDX-License-Identifier: BSD-3-Clause
upsweep_test_program(test_team scan.cpp steady_sums.cpp neighbours.cpp tile.cpp sort.cpp contract.cpp)
# On a host backend, the thread count is the largest team size.
upsweep_add_test(NAME team THREADS 4 COMMAND test_team)

# A program of its own, since it changes what an abort does. Its stand-in works only on the host.
if(NOT Kokkos_ENABLE_CUDA)
  upsweep_test_program(test_returning_abort returning_abort.cpp)
  target_compile_options(test_returning_abort PRIVATE $<$<CONFIG:Release>:-O1>)
  upsweep_add_test(NAME returning_abort COMMAND test_returning_abort)
endif()
