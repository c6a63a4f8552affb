target_sources(gemcut_tests PRIVATE
  bad_input.cpp
  bilinear.cpp
  devices.cpp
  linear.cpp
  sample_mesh.cpp
  work_groups.cpp
  "${PROJECT_SOURCE_DIR}/demos/solvers/box.cpp"
)
target_include_directories(gemcut_tests PRIVATE "${PROJECT_SOURCE_DIR}/demos")
target_link_libraries(gemcut_tests PRIVATE gemcut::assembly Basix::basix)
