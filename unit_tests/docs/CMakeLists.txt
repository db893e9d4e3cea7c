# SPDX-License-Identifier: BSD-3-Clause
# The test `docs` compiles the C++ blocks of the README and the manual. extract.cmake has the rules.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(
  OUTPUT snippets.cpp
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DOUTPUT=snippets.cpp -P
          ${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake
  DEPENDS ${pages} extract.cmake
  VERBATIM)

add_library(upsweep_snippets OBJECT EXCLUDE_FROM_ALL snippets.cpp)
upsweep_link(upsweep_snippets)
target_include_directories(upsweep_snippets PRIVATE .)
target_compile_definitions(
  upsweep_snippets PRIVATE WITH_MPI=$<BOOL:${Upsweep_ENABLE_MPI}>
                           WITH_KOKKOSKERNELS=$<BOOL:${Upsweep_ENABLE_KOKKOSKERNELS}>)
# Linters would look for the file before it is made.
set_target_properties(upsweep_snippets PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)

add_test(NAME docs COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target upsweep_snippets)
