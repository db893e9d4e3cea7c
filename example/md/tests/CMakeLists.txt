# SPDX-License-Identifier: BSD-3-Clause
find_package(GTest REQUIRED)

add_executable(test_md data_file.cpp simulation.cpp)
upsweep_configure(test_md)
target_link_libraries(test_md PRIVATE upsweep_md GTest::gtest)
if(Upsweep_ENABLE_LAMMPS)
  target_sources(test_md PRIVATE beside_lammps.cpp)
  upsweep_link(test_md)
  target_link_libraries(test_md PRIVATE PkgConfig::LAMMPS)
  target_compile_definitions(test_md PRIVATE LAMMPS_LIB_MPI)
endif()
upsweep_add_test(NAME md_1 RANKS 1 THREADS 2 COMMAND test_md)
upsweep_add_test(NAME md_2 RANKS 2 THREADS 1 COMMAND test_md)
upsweep_add_test(NAME md_4 RANKS 4 THREADS 1 COMMAND test_md)

add_test(NAME md_command
         COMMAND ${CMAKE_COMMAND} -DMD=$<TARGET_FILE:md> -P ${CMAKE_CURRENT_SOURCE_DIR}/command.cmake)
# Under LeakSanitizer, MPI's own leaks would add to the one line that a bad option prints.
set_tests_properties(md_command PROPERTIES ENVIRONMENT
                     "OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive;ASAN_OPTIONS=detect_leaks=0")
