# SPDX-License-Identifier: BSD-3-Clause
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Upsweep)
configure_package_config_file(cmake/UpsweepConfig.cmake.in UpsweepConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
# Later releases keep every program working.
write_basic_package_version_file(UpsweepConfigVersion.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)

install(TARGETS Upsweep EXPORT UpsweepTargets)
install(EXPORT UpsweepTargets NAMESPACE Upsweep:: DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/UpsweepConfig.cmake
              ${PROJECT_BINARY_DIR}/UpsweepConfigVersion.cmake cmake/UpsweepLanguage.cmake
        DESTINATION ${package_dir})
install(DIRECTORY src/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

# An enclosing project keeps CPack to itself.
if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/Packages.cmake)
endif()
