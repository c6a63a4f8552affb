# What `cmake --install` and CPack put in place.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Installs a target, and the headers under the current folder as <gemcut/<name>/...>.
function(gemcut_install_library name)
  install(TARGETS gemcut_${name} EXPORT gemcut INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  set_target_properties(gemcut_${name} PROPERTIES EXPORT_NAME ${name})
  set(headers "${CMAKE_INSTALL_INCLUDEDIR}/gemcut")
  install(FILES ${name}.hpp DESTINATION "${headers}")
  install(DIRECTORY ./ DESTINATION "${headers}/${name}" FILES_MATCHING PATTERN *.hpp)
  set_property(GLOBAL APPEND PROPERTY gemcut_installed gemcut_${name})
endfunction()

function(gemcut_install_package)
  # A user needs none of the libraries that are only headers, and finds isl anew.
  get_property(targets GLOBAL PROPERTY gemcut_installed)
  set(all_links "")
  foreach(target IN LISTS targets)
    get_property(links TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(FILTER links EXCLUDE REGEX "Eigen3::Eigen|Boost::headers")
    list(TRANSFORM links REPLACE ".*/libisl\\..*"
         "$<BUILD_INTERFACE:\\0>;$<INSTALL_INTERFACE:$<LINK_ONLY:gemcut::isl>>")
    set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES ${links})
    list(APPEND all_links ${links})
  endforeach()

  set(folder "${CMAKE_INSTALL_LIBDIR}/cmake/gemcut")
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  configure_file("${here}/gemcut-config.cmake.in" gemcut-config.cmake @ONLY)
  write_basic_package_version_file(gemcut-config-version.cmake COMPATIBILITY SameMinorVersion)
  install(EXPORT gemcut NAMESPACE gemcut:: FILE gemcut-targets.cmake DESTINATION "${folder}")
  install(FILES "${here}/Basix.cmake" "${here}/Kernels.cmake"
                "${PROJECT_BINARY_DIR}/gemcut-config.cmake"
                "${PROJECT_BINARY_DIR}/gemcut-config-version.cmake" DESTINATION "${folder}")
  install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/gemcut")

  if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_SYSTEM_NAME "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
    include(CPack)
  endif()
endfunction()

cmake_language(DEFER CALL gemcut_install_package)  # When all the libraries have been added.
