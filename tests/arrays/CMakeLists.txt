target_sources(gemcut_tests PRIVATE eigen.cpp kernels.cpp language.cpp long_loops.cpp random_programs.cpp)

# The C++ examples in the manual follow on from each other, so they become one test.
set(manual "${PROJECT_SOURCE_DIR}/docs/arrays.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manual}")
file(READ "${manual}" rest)
set(examples "")
while(rest MATCHES "```cpp\n([^`]*)```(.*)")
  string(APPEND examples "${CMAKE_MATCH_1}")
  set(rest "${CMAKE_MATCH_2}")
endwhile()
string(REPLACE "assert(" "CHECK_EXAMPLE(" examples "${examples}")
configure_file(manual.cpp.in "${CMAKE_CURRENT_BINARY_DIR}/manual.cpp" @ONLY)
target_sources(gemcut_tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/manual.cpp")
