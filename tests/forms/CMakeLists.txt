target_sources(gemcut_tests PRIVATE
  algebra.cpp
  bad_input.cpp
  cache.cpp
  cell_integrals.cpp
  checking.cpp
  derivatives.cpp
  elements.cpp
  entity_integrals.cpp
  kernels.cpp
  modes.cpp
  sample_cell.cpp
  toolkit.cpp
  ufcx.cpp
)
target_link_libraries(gemcut_tests PRIVATE gemcut::forms)

# Generated UFCx code includes the header that comes with FFCx.
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c "import ffcx.codegeneration as c; print(c.get_include_path())"
  OUTPUT_VARIABLE ffcx_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_path(UFCX_INCLUDE_DIR ufcx.h HINTS "${ffcx_folder}")
if(NOT UFCX_INCLUDE_DIR)
  message(FATAL_ERROR "The tests need ufcx.h: pip install 'fenics-ffcx==0.11.*'")
endif()
target_include_directories(gemcut_tests SYSTEM PRIVATE "${UFCX_INCLUDE_DIR}")
target_compile_definitions(gemcut_tests PRIVATE GEMCUT_TEST_UFCX_FOLDER="${UFCX_INCLUDE_DIR}")
