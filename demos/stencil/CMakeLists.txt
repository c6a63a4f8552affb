add_executable(gemcut_demo_stencil main.cpp with_eigen.cpp)
target_link_libraries(gemcut_demo_stencil PRIVATE gemcut::backends Eigen3::Eigen fmt::fmt)
gemcut_warnings(gemcut_demo_stencil)

# The rival gets the best flags.
set_source_files_properties(with_eigen.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-DNDEBUG")

if(GEMCUT_TESTS)
  add_test(NAME "The stencil demo agrees with Eigen" COMMAND gemcut_demo_stencil --no-timing)
  set_tests_properties("The stencil demo agrees with Eigen" PROPERTIES
    ENVIRONMENT "GEMCUT_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
endif()
