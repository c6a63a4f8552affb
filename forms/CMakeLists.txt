gemcut_library(forms
  algebra.cpp
  basix_element.cpp
  batch.cpp
  cached.cpp
  calculus.cpp
  cell.cpp
  cell_map.cpp
  chain_rule.cpp
  checker.cpp
  choose_rule.cpp
  cut_kernel.cpp
  degree.cpp
  device_source.cpp
  element.cpp
  element_program.cpp
  expr.cpp
  factorise.cpp
  form.cpp
  form_key.cpp
  form_operators.cpp
  functions.cpp
  geometry.cpp
  kernel.cpp
  kronecker.cpp
  options.cpp
  parameters.cpp
  passed_points.cpp
  pullback.cpp
  quadrature.cpp
  quantities.cpp
  reference_cell.cpp
  samples.cpp
  site.cpp
  space.cpp
  summands.cpp
  tabulation.cpp
  terminal.cpp
  ufcx.cpp
  ALONE
  ufcx_kernel.cpp
)
target_link_libraries(gemcut_forms PUBLIC gemcut::backends PRIVATE Basix::basix)

add_library(gemcut_generator STATIC generator.cpp)
add_library(gemcut::generator ALIAS gemcut_generator)
target_link_libraries(gemcut_generator PUBLIC gemcut::forms)
set_target_properties(gemcut_generator PROPERTIES EXPORT_NAME generator POSITION_INDEPENDENT_CODE ON)
gemcut_warnings(gemcut_generator)
if(GEMCUT_INSTALL)
  install(TARGETS gemcut_generator EXPORT gemcut)
endif()
