# SPDX-License-Identifier: BSD-3-Clause
# A Kokkos built with Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE has its users compile as CUDA or HIP,
# and CMake keeps the standards of those apart from that of C++. This sets Upsweep_COMPILE_LANGUAGE,
# and Upsweep_COMPILE_FEATURE to C++20 in that language. The package includes it too, since it may
# be used with another Kokkos than it was made with.

set(Upsweep_COMPILE_LANGUAGE CXX)
if(Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE AND Kokkos_ENABLE_CUDA)
  set(Upsweep_COMPILE_LANGUAGE CUDA)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    message(FATAL_ERROR "This Kokkos is compiled as CMake's language CUDA, in which Upsweep needs "
                        "C++20. That takes CMake 3.25.2 or newer, but this is ${CMAKE_VERSION}.")
  endif()
elseif(Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE AND Kokkos_ENABLE_HIP)
  set(Upsweep_COMPILE_LANGUAGE HIP)
endif()
string(TOLOWER ${Upsweep_COMPILE_LANGUAGE}_std_20 Upsweep_COMPILE_FEATURE)
