# SPDX-License-Identifier: BSD-3-Clause
# The test `docs` compiles the C++ blocks of the README and the manual, and runs those that state
# their results. extract.cmake has the rules.
file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
list(APPEND pages ${PROJECT_SOURCE_DIR}/README.md)
add_custom_command(
  OUTPUT snippets.cpp
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DOUTPUT=snippets.cpp -P
          ${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake
  DEPENDS ${pages} extract.cmake
  VERBATIM)

add_library(upsweep_snippets OBJECT snippets.cpp)
upsweep_link(upsweep_snippets)
target_include_directories(upsweep_snippets PUBLIC .)
target_compile_definitions(
  upsweep_snippets PUBLIC WITH_MPI=$<BOOL:${Upsweep_ENABLE_MPI}>
                          WITH_KOKKOSKERNELS=$<BOOL:${Upsweep_ENABLE_KOKKOSKERNELS}>)
target_compile_options(upsweep_snippets PRIVATE -O0)
# Linters would look for the file before it is made.
set_target_properties(upsweep_snippets PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)

add_executable(test_docs run_examples.cpp)
upsweep_configure(test_docs)
target_link_libraries(test_docs PRIVATE upsweep_snippets)
if(Upsweep_ENABLE_MPI)
  set(on_two RANKS 2)
endif()
upsweep_add_test(NAME docs ${on_two} THREADS 1 COMMAND test_docs)
