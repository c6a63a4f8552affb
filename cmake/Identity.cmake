# Defines build_identity(), on which the kernel cache is keyed: a digest of all that could change what
# gemcut generates. At build time, this file runs as a script to write it.

if(CMAKE_SCRIPT_MODE_FILE)
  file(STRINGS identity_inputs.txt inputs ENCODING UTF-8)
  set(digests "${SETTINGS}")
  foreach(input IN LISTS inputs)
    file(SHA256 "${ROOT}/${input}" digest)
    string(APPEND digests "${digest}")
  endforeach()
  string(SHA256 digest "${digests}")
  file(WRITE identity.cpp "#include <gemcut/backends/cache.hpp>
std::string_view gemcut::backends::build_identity() { return \"${digest}\"; }\n")
  return()
endif()

function(gemcut_add_identity target)
  set(root "${PROJECT_SOURCE_DIR}")
  set(patterns coffee gem impero backends forms cmake)
  list(TRANSFORM patterns REPLACE ".+" "${root}/\\0/*")
  file(GLOB_RECURSE inputs RELATIVE "${root}" CONFIGURE_DEPENDS ${patterns})
  list(FILTER inputs INCLUDE REGEX "/[^./][^/]*\\.([ch]pp|cmake|txt)$")
  list(JOIN inputs "\n" lines)
  file(CONFIGURE OUTPUT identity_inputs.txt CONTENT "${lines}\n" @ONLY)
  list(TRANSFORM inputs PREPEND "${root}/")

  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  string(SHA256 settings "${PROJECT_VERSION} ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} \
${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${Eigen3_VERSION} ${Boost_VERSION} ${fmt_VERSION} \
${Basix_VERSION}")
  add_custom_command(
    OUTPUT identity.cpp
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${root}" "-DSETTINGS=${settings}$<CONFIG>" -P
            "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${inputs} "${CMAKE_CURRENT_BINARY_DIR}/identity_inputs.txt"
    VERBATIM)
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/identity.cpp")
  set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/identity.cpp"
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
