add_subdirectory(arrays)
add_subdirectory(particles)
add_subdirectory(stencil)
if(NOT GEMCUT_FORMS)
  return()
endif()
add_subdirectory(solvers)

add_executable(gemcut_demo convergence.cpp hand_written.cpp main.cpp timing.cpp)
target_link_libraries(gemcut_demo PRIVATE gemcut::forms Eigen3::Eigen fmt::fmt)
gemcut_warnings(gemcut_demo)

# The rival gets the best flags. Eigen's alignment follows them, so it is fixed for all the files.
target_compile_definitions(gemcut_demo PRIVATE EIGEN_MAX_ALIGN_BYTES=64)
set_source_files_properties(hand_written.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-DNDEBUG")

if(GEMCUT_TESTS)
  add_test(NAME "The demo's errors and rates are right" COMMAND gemcut_demo --no-timing)
  set(cache "${PROJECT_BINARY_DIR}/tests/cache")
  set_tests_properties("The demo's errors and rates are right" PROPERTIES
    ENVIRONMENT "GEMCUT_CACHE_DIR=${cache};POCL_CACHE_DIR=${cache}/pocl")
endif()
