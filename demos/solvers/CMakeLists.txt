add_executable(gemcut_demo_solvers beam.cpp box.cpp main.cpp on_device.cpp poisson.cpp vtk.cpp)
target_link_libraries(gemcut_demo_solvers PRIVATE gemcut::assembly Basix::basix Eigen3::Eigen fmt::fmt)
target_compile_definitions(gemcut_demo_solvers PRIVATE HAS_OPENCL=$<BOOL:${GEMCUT_OPENCL}>)
gemcut_warnings(gemcut_demo_solvers)

# The rivals get the best flags.
set_source_files_properties(beam.cpp on_device.cpp poisson.cpp PROPERTIES COMPILE_OPTIONS
  "-O2;-march=native;-DNDEBUG")

if(GEMCUT_TESTS)
  add_test(NAME "The solver demos agree with Eigen" COMMAND gemcut_demo_solvers --small)
  set_tests_properties("The solver demos agree with Eigen" PROPERTIES
    ENVIRONMENT "GEMCUT_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
endif()
