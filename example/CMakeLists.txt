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
if(Upsweep_ENABLE_MPI)
  upsweep_example(particle_ids RANKS 2 THREADS 1)
endif()
