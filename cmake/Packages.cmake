# SPDX-License-Identifier: BSD-3-Clause
# The targets `package` (the installed tree) and `package_source`.

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)

# CPack matches these against absolute paths.
foreach(tree SOURCE BINARY)
  string(REGEX REPLACE "[][+.*?^$()|]" "\\\\\\0" ${tree}_pattern "${PROJECT_${tree}_DIR}")
endforeach()
set(CPACK_SOURCE_IGNORE_FILES "^${SOURCE_pattern}/(\\.git$|\\.git/|build[^/]*/)" "/__pycache__/")
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  list(APPEND CPACK_SOURCE_IGNORE_FILES "^${BINARY_pattern}/")
endif()
set(CPACK_VERBATIM_VARIABLES ON)

include(CPack)
