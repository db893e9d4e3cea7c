# SPDX-License-Identifier: BSD-3-Clause
# Each example checks its own result, and so is also a test.
function(upsweep_example name)
  add_executable(${name} ${name}.cpp)
  upsweep_configure(${name})
  if(Upsweep_ENABLE_TESTS)
    upsweep_add_test(NAME example_${name} ${ARGN} COMMAND ${name})
  endif()
endfunction()

upsweep_example(summed_area)
upsweep_example(events)
upsweep_example(cell_list)
upsweep_example(sparse_grid)
if(Upsweep_ENABLE_KOKKOSKERNELS)
  upsweep_example(laplacian)
endif()

option(Upsweep_ENABLE_LAMMPS "Also build the example that drives LAMMPS (needs its library)" OFF)
if(Upsweep_ENABLE_LAMMPS)
  # LAMMPS's CMake package would also need its executable, which Debian ships apart.
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(LAMMPS REQUIRED IMPORTED_TARGET liblammps)
  add_subdirectory(lammps)
endif()
if(Upsweep_ENABLE_MPI)
  upsweep_example(particle_ids RANKS 2 THREADS 1)
  add_subdirectory(md)
endif()
