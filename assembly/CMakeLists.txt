gemcut_library(assembly
  action.cpp
  assembler.cpp
  buffers.cpp
  colouring.cpp
  device_kernel.cpp
  device_product.cpp
  device_watch.cpp
  dofs.cpp
  domain.cpp
  host_product.cpp
  items.cpp
  matrix.cpp
  mesh_kernel.cpp
  mesh_program.cpp
  operator.cpp
  orientation.cpp
  part.cpp
  pattern.cpp
  store.cpp
  threads.cpp
  transform_dofs.cpp
  vector.cpp
)
target_link_libraries(gemcut_assembly PUBLIC gemcut::forms PRIVATE Boost::headers)
if(OpenMP_CXX_FOUND)
  target_link_libraries(gemcut_assembly PRIVATE OpenMP::OpenMP_CXX)
else()
  target_compile_options(gemcut_assembly PRIVATE -Wno-unknown-pragmas)
endif()
