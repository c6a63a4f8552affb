gemcut_library(gem
  adjoint.cpp
  arithmetic.cpp
  bessel.cpp
  cancel_deltas.cpp
  column_space.cpp
  complex_pair.cpp
  constant_product.cpp
  contraction.cpp
  cost_model.cpp
  expr.cpp
  fingerprint.cpp
  interpreter.cpp
  linear.cpp
  low_rank.cpp
  number.cpp
  order_contractions.cpp
  preevaluate.cpp
  print.cpp
  program.cpp
  reduction.cpp
  retype.cpp
  routine.cpp
  scalar.cpp
  scalarise.cpp
  separate.cpp
  share_sweeps.cpp
  share_transposes.cpp
  simplify.cpp
  split_complex.cpp
  split_invariant.cpp
  subscript.cpp
  substitute.cpp
  table.cpp
  tensor.cpp
  tile_sums.cpp
  traversal.cpp
  unroll_tables.cpp
)
target_link_libraries(gemcut_gem PRIVATE Threads::Threads Eigen3::Eigen Boost::headers)
# GCC 12 sees a false alarm in Boost.Graph's edge iterator.
set_source_files_properties(split_invariant.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
