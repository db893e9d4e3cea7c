# SPDX-License-Identifier: BSD-3-Clause
add_executable(
  test_mpi
  main.cpp
  allocation.cpp
  along.cpp
  deferred.cpp
  deliveries.cpp
  exchange.cpp
  faults.cpp
  halo.cpp
  large_items.cpp
  migrate.cpp
  migrate_back.cpp
  plans.cpp
  ranks.cpp
  reproducible.cpp
  runs.cpp
  scan.cpp
  select.cpp
  sort.cpp
  steady_sums.cpp
  subdomains.cpp
  traffic.cpp)
upsweep_configure(test_mpi)
# Other programs test the kernels fully optimised, which takes far longer to compile.
target_compile_options(test_mpi PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(test_mpi PRIVATE upsweep_shortage GTest::gtest ${CMAKE_DL_LIBS})
target_include_directories(test_mpi PRIVATE ..)
foreach(ranks 1 2 3 5 8)
  upsweep_add_test(NAME mpi_${ranks} RANKS ${ranks} THREADS 2 COMMAND test_mpi)
endforeach()

add_library(mpi_local_only OBJECT EXCLUDE_FROM_ALL local_only.cpp)
upsweep_link(mpi_local_only)
set_target_properties(mpi_local_only PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME mpi_local_only COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target
                                     mpi_local_only)
set_property(TEST mpi_local_only PROPERTY PASS_REGULAR_EXPRESSION "this call is local")
