# SPDX-License-Identifier: BSD-3-Clause
# Writes the ```cpp blocks of PAGES into one source file, OUTPUT.
#
# - A block with a comment `// x is now 1 2 3` is an example that runs, alone, and the comment is its
#   check. There, `// x holds 1 2 3` declares a View. examples.hpp has the notation.
# - The other blocks of a page form one function, which is inline and unused, so the compiler checks
#   it but generates no code. Each block is a scope inside the last: it sees what the blocks above it
#   declare, and may declare those names again. Other names come from prelude.hpp, or from
#   <page>.inc beside it.
# - A block with `int main(` stands alone.
# - A block that names MPI, ranks or Kokkos Kernels is left out of a build without them.
cmake_minimum_required(VERSION 3.22)

set(includes "#include <examples.hpp>\n")
set(definitions "")
set(runs "")
set(opening "```cpp\n")

function(make_checks variable)
  set(text "${${variable}}")
  set(holds "// ([a-z_]+) holds ")
  set(declare "auto const \\1 = Examples::")
  string(REGEX REPLACE "${holds}({[^\n]*\\.[^\n]*)" "${declare}table_of<double>(\"\\2\");" text "${text}")
  string(REGEX REPLACE "${holds}({[^\n]*)" "${declare}table_of<int>(\"\\2\");" text "${text}")
  string(REGEX REPLACE "${holds}([^\n]*\\.[^\n]*)" "${declare}vector_of<double>(\"\\2\");" text "${text}")
  string(REGEX REPLACE "${holds}([^\n]*)" "${declare}vector_of<int>(\"\\2\");" text "${text}")
  string(REGEX REPLACE "// ([^ \n]+) is now ([^\n]*)"
                       "Examples::expect(\\1, \"\\2\", __FILE__, __LINE__);" text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

foreach(page IN LISTS PAGES)
  cmake_path(GET page STEM stem)
  cmake_path(GET page PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  string(MAKE_C_IDENTIFIER ${folder}_${stem} name)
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
    elseif(code MATCHES " is now ")
      make_checks(block)
      string(APPEND definitions "void ${name}_${line}(SITE_NAMES) {\n${block}}\n")
      string(APPEND runs "${name}_${line}(SITE_VALUES);\n")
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

file(WRITE ${OUTPUT} "${includes}${definitions}void Examples::run_all(Site const& site) {\n${runs}}\n")
