# A user's project. It takes Upsweep from UPSWEEP_SOURCE if that is set, and else as a package.
cmake_minimum_required(VERSION 3.22)
project(User LANGUAGES CXX)

if(UPSWEEP_SOURCE)
  add_subdirectory(${UPSWEEP_SOURCE} upsweep)
else()
  find_package(Upsweep 0.1 REQUIRED)
endif()

add_executable(user user.cpp)
target_link_libraries(user PRIVATE Upsweep::Upsweep)
target_compile_definitions(user PRIVATE $<$<BOOL:${Upsweep_ENABLE_MPI}>:WITH_MPI>)
