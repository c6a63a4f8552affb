# Builds the C++ examples of the README and docs/, which test_examples.py runs. Each links only the
# libraries whose headers it includes, as a user's program would.

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/*.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} manual.py)
execute_process(
  COMMAND "${Python_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/manual.py" programs
          "${CMAKE_CURRENT_BINARY_DIR}"
  OUTPUT_VARIABLE programs OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" programs "${programs}")

foreach(program IN LISTS programs)
  separate_arguments(libraries UNIX_COMMAND "${program}")
  list(POP_FRONT libraries name)
  list(TRANSFORM libraries REPLACE / ::)
  list(TRANSFORM libraries REPLACE Eigen Eigen3::Eigen)
  add_executable(manual_${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  set_target_properties(manual_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(manual_${name} PRIVATE ${libraries})
  target_compile_options(manual_${name} PRIVATE -O0 -UNDEBUG)
  gemcut_warnings(manual_${name})
endforeach()
