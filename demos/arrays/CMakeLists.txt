add_executable(gemcut_demo_arrays advection.cpp by_eigen.cpp condensation.cpp main.cpp)
target_link_libraries(gemcut_demo_arrays PRIVATE gemcut::backends Eigen3::Eigen fmt::fmt)
gemcut_warnings(gemcut_demo_arrays)
# The time is spent in the generated code and in the rival, which gets the best flags.
target_compile_options(gemcut_demo_arrays PRIVATE -O0)
set_source_files_properties(by_eigen.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-DNDEBUG")

if(GEMCUT_TESTS)
  foreach(name advection condensation)
    add_test(NAME "The ${name} demo is right" COMMAND gemcut_demo_arrays ${name} --no-timing)
    set_tests_properties("The ${name} demo is right" PROPERTIES
      ENVIRONMENT "GEMCUT_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
  endforeach()
endif()
