# SPDX-License-Identifier: BSD-3-Clause
if(NOT Upsweep_ENABLE_MPI)
  message(FATAL_ERROR "Upsweep_ENABLE_LAMMPS needs Upsweep_ENABLE_MPI.")
endif()

add_executable(lammps_melt main.cpp)
upsweep_configure(lammps_melt)
target_link_libraries(lammps_melt PRIVATE PkgConfig::LAMMPS)
target_compile_definitions(lammps_melt PRIVATE LAMMPS_LIB_MPI)

if(Upsweep_ENABLE_TESTS)
  foreach(ranks 1 2)
    upsweep_add_test(NAME example_lammps_${ranks} RANKS ${ranks} THREADS 1 COMMAND lammps_melt)
    # LAMMPS's well-known figures for this melt, which show that the input is the standard one.
    set_tests_properties(
      example_lammps_${ranks} PROPERTIES PASS_REGULAR_EXPRESSION
      "100 +Upsweep +0.7574531 +-5.7585055 +-4.6223613.*The runs agree")
  endforeach()
endif()
