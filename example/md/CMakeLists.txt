# SPDX-License-Identifier: BSD-3-Clause
add_library(
  upsweep_md STATIC
  data_file.cpp
  distribution.cpp
  dump.cpp
  forces.cpp
  lattice.cpp
  neighbours.cpp
  settings.cpp
  simulation.cpp
  thermo.cpp)
upsweep_configure(upsweep_md)
target_include_directories(upsweep_md INTERFACE ..)
# The files are short, and each would spend most of its time on Kokkos's headers.
set_target_properties(upsweep_md PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_executable(md main.cpp)
upsweep_configure(md)
target_link_libraries(md PRIVATE upsweep_md)

if(Upsweep_ENABLE_TESTS)
  add_subdirectory(tests)
endif()
