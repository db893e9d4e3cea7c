# Builds and runs a user's project, from an installed Upsweep and from its sources.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(build_user name)
  run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B ${WORK}/${name}
      -DCMAKE_CXX_COMPILER=${COMPILER} ${ARGN})
  run(${CMAKE_COMMAND} --build ${WORK}/${name})
  run(${WORK}/${name}/user)
endfunction()

file(REMOVE_RECURSE ${WORK})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/prefix)
build_user(installed -DUpsweep_ROOT=${WORK}/prefix)
build_user(subdirectory -DUPSWEEP_SOURCE=${CMAKE_CURRENT_LIST_DIR}/../.. -DKokkos_DIR=${KOKKOS})
