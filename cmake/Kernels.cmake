# Makes a static library of UFCx kernels, which are generated at build time. See docs/embedding.md.
#
#     gemcut_add_kernels(<name> UFL <file> | GENERATOR <source>... [LIBRARIES <library>...]
#                        [PREFIX <prefix>] [ARCH <arch>] [SCALAR_TYPE <type>])
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/Basix.cmake")

function(gemcut_add_kernels name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "UFL;PREFIX;ARCH;SCALAR_TYPE" "GENERATOR;LIBRARIES")
  if(arg_UNPARSED_ARGUMENTS OR (arg_UFL AND arg_GENERATOR) OR NOT (arg_UFL OR arg_GENERATOR))
    message(FATAL_ERROR "gemcut_add_kernels(${name}): give UFL <file> or GENERATOR <source>...")
  endif()
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "gemcut_add_kernels(${name}): add C to the project's LANGUAGES")
  endif()

  # By default the kernels run on every processor of the family, since they are to be shipped.
  if(NOT arg_ARCH AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    set(arg_ARCH sse2)
  elseif(NOT arg_ARCH AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    set(arg_ARCH neon)
  elseif(NOT arg_ARCH)
    set(arg_ARCH iso)
  endif()
  if(NOT arg_PREFIX)
    string(MAKE_C_IDENTIFIER ${name} arg_PREFIX)
  endif()
  if(NOT arg_SCALAR_TYPE)
    set(arg_SCALAR_TYPE float64)
  endif()

  find_package(Python QUIET COMPONENTS Interpreter)
  gemcut_python_folders(ffcx ffcx)
  find_path(UFCX_INCLUDE_DIR ufcx.h HINTS "${ffcx}/codegeneration")
  if(NOT UFCX_INCLUDE_DIR)
    message(FATAL_ERROR "gemcut_add_kernels(${name}) needs ufcx.h: pip install "
                        "'fenics-ffcx==0.11.*', or set UFCX_INCLUDE_DIR")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}_kernels")
  file(MAKE_DIRECTORY "${folder}")
  if(arg_UFL)
    gemcut_python_folders(package gemcut)
    if(NOT package)
      message(FATAL_ERROR "gemcut_add_kernels(${name}): pip install gemcut for the Python "
                          "'${Python_EXECUTABLE}', or set Python_EXECUTABLE to one that has it")
    endif()
    get_filename_component(file "${arg_UFL}" ABSOLUTE)
    file(GLOB inputs "${package}/*.py" "${package}/*.so")
    list(APPEND inputs "${file}")
    set(command "${Python_EXECUTABLE}" -m gemcut --arch ${arg_ARCH} --scalar_type
                ${arg_SCALAR_TYPE} -o ${arg_PREFIX} -n ${arg_PREFIX} -i "${file}")
  else()
    set(inputs ${name}_generator)
    add_executable(${name}_generator ${arg_GENERATOR})
    target_link_libraries(${name}_generator PRIVATE gemcut::generator ${arg_LIBRARIES})
    set(command ${name}_generator ${arg_PREFIX} ${arg_ARCH} ${arg_SCALAR_TYPE})
  endif()
  add_custom_command(
    OUTPUT "${folder}/${arg_PREFIX}.c" "${folder}/${arg_PREFIX}.h"
    COMMAND ${command}
    DEPENDS ${inputs}
    WORKING_DIRECTORY "${folder}"
    COMMENT "Generating the kernels ${name}"
    VERBATIM)

  set(flags_avx2 -mavx2 -mfma)
  set(flags_avx512 -march=skylake-avx512)
  set(flags_native -march=native)
  add_library(${name} STATIC "${folder}/${arg_PREFIX}.c")
  target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_include_directories(${name} SYSTEM PUBLIC "$<BUILD_INTERFACE:${UFCX_INCLUDE_DIR}>")
  target_compile_features(${name} PRIVATE c_std_11)
  target_compile_options(${name} PRIVATE -O2 -fno-math-errno -ffp-contract=fast ${flags_${arg_ARCH}})
  target_link_libraries(${name} PRIVATE m)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()
