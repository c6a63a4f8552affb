gemcut_library(impero
  batch.cpp
  build_loops.cpp
  collapse.cpp
  copy_body.cpp
  cost.cpp
  dependence.cpp
  domain.cpp
  fusion_queue.cpp
  guard_loads.cpp
  legalise_vectors.cpp
  linearise.cpp
  loop_tree.cpp
  order_terminals.cpp
  placement.cpp
  print.cpp
  register_tile.cpp
  remove_unused.cpp
  schedule.cpp
  stager.cpp
  unroll_and_jam.cpp
  vector_layout.cpp
  vectorise.cpp
  verify.cpp
)
target_include_directories(gemcut_impero SYSTEM PRIVATE "${ISL_INCLUDE_DIR}")
target_link_libraries(gemcut_impero PUBLIC gemcut::gem PRIVATE "${ISL_LIBRARY}")
