# SPDX-License-Identifier: BSD-3-Clause
# Builds and runs a user's project from the source package, from the binary package, and from a git
# repository through FetchContent. SETTINGS is an initial cache that names the dependencies.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Makes a package, and unpacks it into WORK/name.
function(pack config name)
  run(${CMAKE_CPACK_COMMAND} --config ${config} -B ${WORK} -D CPACK_PACKAGE_FILE_NAME=${name})
  file(ARCHIVE_EXTRACT INPUT ${WORK}/${name}.tar.gz DESTINATION ${WORK})
endfunction()

function(build_user name)
  set(folder ${WORK}/user_${name})
  run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B ${folder} ${ARGN})
  run(${CMAKE_COMMAND} --build ${folder})
  run(${CMAKE_CTEST_COMMAND} --test-dir ${folder} --verbose --no-tests=error)
endfunction()

file(REMOVE_RECURSE ${WORK})

pack(${BUILD}/CPackSourceConfig.cmake source)
build_user(source -C ${SETTINGS} -DUPSWEEP_SOURCE=${WORK}/source)

# The package alone must find its dependencies.
run(${CMAKE_COMMAND} -S ${WORK}/source -B ${WORK}/build -C ${SETTINGS})
pack(${WORK}/build/CPackConfig.cmake binary)
build_user(binary -DCMAKE_CXX_COMPILER=${COMPILER} -DUpsweep_ROOT=${WORK}/binary)

# A new repository, since the sources under test need not be in one, or be committed.
set(git git -C ${WORK}/source -c user.name=test -c user.email= -c commit.gpgSign=false)
run(${git} init --quiet --initial-branch=main)
run(${git} add --all)
run(${git} commit --quiet --message=Sources)
build_user(git -C ${SETTINGS} -DUPSWEEP_GIT=file://${WORK}/source)
