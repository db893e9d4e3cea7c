# SPDX-License-Identifier: BSD-3-Clause
# Writes the ```cpp blocks of PAGES into one source file, OUTPUT.
#
# - A page is one function, and each block a scope inside the last: it sees what the blocks above it
#   declare, and may declare those names again. A block with `int main(` stands alone.
# - Names that no block declares come from prelude.hpp, or from <page>.inc beside it.
# - A block that names MPI, ranks or Kokkos Kernels is left out of a build without them.
#
# The functions are inline and unused, so the compiler checks them but generates no code.
cmake_minimum_required(VERSION 3.22)

set(includes "#include <prelude.hpp>\n")
set(definitions "")
set(opening "```cpp\n")

foreach(page IN LISTS PAGES)
  cmake_path(GET page STEM stem)
  string(MAKE_C_IDENTIFIER ${stem} name)
  file(READ ${page} rest)
  set(line 1)
  set(scopes "")
  set(closing "")
  while(TRUE)
    string(FIND "${rest}" ${opening} start)
    if(start EQUAL -1)
      break()
    endif()
    string(SUBSTRING "${rest}" 0 ${start} skipped)
    string(REGEX MATCHALL "\n" newlines "${skipped}")
    list(LENGTH newlines count)
    math(EXPR line "${line} + ${count} + 1")
    string(LENGTH "${skipped}${opening}" start)
    string(SUBSTRING "${rest}" ${start} -1 rest)
    string(FIND "${rest}" "```" length)
    string(SUBSTRING "${rest}" 0 ${length} code)

    set(guard "#if 1")
    if(code MATCHES "MPI|[Rr]anks")
      string(APPEND guard " && WITH_MPI")
    endif()
    if(code MATCHES "Upsweep_Sparse\\.hpp|KokkosSparse|CrsMatrix|CrsGraph")
      string(APPEND guard " && WITH_KOKKOSKERNELS")
    endif()

    string(REGEX MATCHALL "#include <[^>]+>\n" found "${code}")
    string(APPEND includes "${guard}\n" ${found} "#endif\n")
    string(REGEX REPLACE "#include <[^>]+>" "" code "${code}")
    set(block "${guard}\n#line ${line} \"${page}\"\n${code}#endif\n")
    if(code MATCHES "int main\\(")
      string(REPLACE "int main(" "inline int main(" block "${block}")
      string(APPEND definitions "namespace ${name}_${line} {\n${block}}\n")
    else()
      string(APPEND scopes "{\n${block}")
      string(APPEND closing "}")
    endif()
  endwhile()
  string(APPEND definitions
         "inline void page_${name}(COMMON_NAMES) {{\n"
         "#if __has_include(<${stem}.inc>)\n#include <${stem}.inc>\n#endif\n"
         "${scopes}${closing}}}\n")
endforeach()

file(WRITE ${OUTPUT} "${includes}${definitions}")
