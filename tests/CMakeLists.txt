add_executable(gemcut_tests
  support/environment.cpp
  support/random_graph.cpp
  support/run.cpp
  gem/bessel.cpp
  gem/constructors.cpp
  gem/interpreter.cpp
  gem/lane_passes.cpp
  gem/passes.cpp
  gem/sum_passes.cpp
  impero/bounds.cpp
  impero/devices.cpp
  impero/schedule.cpp
  backends/accelerators.cpp
  backends/cache.cpp
  backends/eigen.cpp
  backends/executable.cpp
  backends/jit.cpp
  backends/limits.cpp
  backends/lowering.cpp
  backends/memory.cpp
  backends/modes.cpp
  backends/random_programs.cpp
  backends/threads.cpp
  backends/work_groups.cpp
)
gemcut_warnings(gemcut_tests)
target_include_directories(gemcut_tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(gemcut_tests PRIVATE gemcut::backends Eigen3::Eigen Threads::Threads)
target_compile_definitions(gemcut_tests PRIVATE
  GEMCUT_TEST_FOLDER="${CMAKE_CURRENT_BINARY_DIR}" GEMCUT_TEST_OPENCL=$<BOOL:${GEMCUT_OPENCL}>
  GEMCUT_TEST_CUDA=$<BOOL:${GEMCUT_CUDA}>)
# The tests spend their time in the libraries and in the C compiler, so optimising them gains little.
target_compile_options(gemcut_tests PRIVATE -O0)
target_precompile_headers(gemcut_tests PRIVATE support/catch.hpp)

if(TARGET Catch2::Catch2WithMain)
  target_link_libraries(gemcut_tests PRIVATE Catch2::Catch2WithMain)
else()
  target_sources(gemcut_tests PRIVATE support/main.cpp)
  set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                                                          SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(gemcut_tests PRIVATE Catch2::Catch2)
endif()

include("${Catch2_DIR}/Catch.cmake")
catch_discover_tests(gemcut_tests TEST_SPEC "~[slow]~[.]")
catch_discover_tests(gemcut_tests TEST_SPEC "[slow]" PROPERTIES LABELS slow)

# The kernels themselves under AddressSanitizer, whose runtime must be loaded before all else.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  execute_process(COMMAND gcc -print-file-name=libasan.so
                  OUTPUT_VARIABLE libasan OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_link_options(gemcut_tests PRIVATE "LINKER:--export-dynamic-symbol=__?san_default_*")
  add_test(NAME "Kernels are clean under AddressSanitizer" COMMAND gemcut_tests [modes])
  set_tests_properties("Kernels are clean under AddressSanitizer" PROPERTIES ENVIRONMENT
    "LD_PRELOAD=${libasan};CC=gcc -fsanitize=address")
endif()

add_subdirectory(arrays)
add_subdirectory(coffee)
if(GEMCUT_FORMS)
  add_subdirectory(forms)
  add_subdirectory(assembly)
  add_subdirectory(embedding)
endif()
if(GEMCUT_PYTHON)
  add_subdirectory(manual)  # pytest runs its programs.
endif()

# A folder's tests are compiled together, which is why each file has a namespace of its own.
set_target_properties(gemcut_tests PROPERTIES UNITY_BUILD ${GEMCUT_UNITY} UNITY_BUILD_MODE GROUP)
get_target_property(sources gemcut_tests SOURCES)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
endforeach()
