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
