# How a gemcut target is built.

include("${CMAKE_CURRENT_LIST_DIR}/Identity.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Kernels.cmake")

if(GEMCUT_INSTALL)
  include("${CMAKE_CURRENT_LIST_DIR}/Package.cmake")
endif()

function(gemcut_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${GEMCUT_WERROR}>:-Werror>)
endfunction()

# Makes the current folder the library gemcut::<name>.
#
# Headers lie beside their sources and are included as <gemcut/<name>/...>, through links in the
# build tree. Each library has its own such folder, so it sees only the headers of those it links.
#
# Sources are compiled together, so their private names must differ. Those after ALONE are not: they
# use a whole namespace or enumeration, or the names of a C library.
function(gemcut_library name)
  cmake_parse_arguments(PARSE_ARGV 1 sources "" "" ALONE)
  add_library(gemcut_${name} STATIC ${sources_UNPARSED_ARGUMENTS} ${sources_ALONE})
  set_source_files_properties(${sources_ALONE} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set_target_properties(gemcut_${name} PROPERTIES UNITY_BUILD ${GEMCUT_UNITY}
                                                  UNITY_BUILD_BATCH_SIZE 12)
  add_library(gemcut::${name} ALIAS gemcut_${name})
  set(root "${CMAKE_CURRENT_BINARY_DIR}/include")
  file(MAKE_DIRECTORY "${root}/gemcut")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/gemcut/${name}" SYMBOLIC)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${name}.hpp" "${root}/gemcut/${name}.hpp" SYMBOLIC)
  target_include_directories(gemcut_${name} PUBLIC "$<BUILD_INTERFACE:${root}>")
  target_compile_features(gemcut_${name} PUBLIC cxx_std_23)
  target_link_libraries(gemcut_${name} PRIVATE fmt::fmt)
  set_target_properties(gemcut_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                  VISIBILITY_INLINES_HIDDEN ON)
  gemcut_warnings(gemcut_${name})
  if(GEMCUT_INSTALL)
    gemcut_install_library(${name})
  endif()
endfunction()
