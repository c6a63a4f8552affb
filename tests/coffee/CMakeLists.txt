target_sources(gemcut_tests PRIVATE
  compilers.cpp
  file_pair.cpp
  layout.cpp
  nodes.cpp
  random_syntax.cpp
  syntax.cpp
  traversal.cpp
)
if(GEMCUT_OPENCL)
  target_link_libraries(gemcut_tests PRIVATE OpenCL::OpenCL)
endif()

# Each C++ example in the manual becomes a test that it prints the block that follows it.
set(manual "${PROJECT_SOURCE_DIR}/docs/coffee.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manual}")
file(READ "${manual}" rest)
set(examples "")
while(rest MATCHES "```cpp\n([^`]*)```\n\n```[a-z+]*\n([^`]*)```(.*)")
  string(APPEND examples "check_example([] {\n${CMAKE_MATCH_1}}, R\"out(${CMAKE_MATCH_2})out\");\n")
  set(rest "${CMAKE_MATCH_3}")
endwhile()
set(generated "${CMAKE_CURRENT_BINARY_DIR}/manual.cpp")
configure_file(manual.cpp.in "${generated}" @ONLY)
target_sources(gemcut_tests PRIVATE "${generated}")
