# SPDX-License-Identifier: BSD-3-Clause
# scripts/bench-compile times the building of these.
foreach(name upsweep peer)
  add_library(compile_${name} OBJECT EXCLUDE_FROM_ALL ${name}.cpp)
  upsweep_configure(compile_${name})
  set_target_properties(compile_${name} PROPERTIES CXX_COMPILER_LAUNCHER "" UNITY_BUILD OFF)
endforeach()
