// UFCx files that are written from C++, built, and called as a toolkit would call them.
#include <ufcx.h>

#include "forms/sample_cell.hpp"
#include "support/catch.hpp"

namespace gemcut::test::forms_ufcx {
namespace {

using namespace forms;

TEST_CASE("A form and an expression are written as UFCx", "[forms]") {
  const SampleCell cell{Cell::tetrahedron};
  const Space V{cell.mesh, lagrange(2)};
  const auto [u, v] = arguments(V);
  const Coefficient kappa{V, "kappa"};
  const Constant c{"c"};
  const Form inside = kappa * inner(grad(u), grad(v)) * dx, outside = c * u * v * ds(7);
  UfcxWriter writer{"heat", GENERATE(Options{}, Options{.placement = {.stack_bytes = 0},
                                                        .linearisation = {.macros = true}})};
  CHECK(writer.add({"a", inside + outside}) == "form_heat_a");
  CHECK(writer.add({"flux", grad(kappa), {3, 1, {0.2, 0.3, 0.15}}}) == "expression_heat_flux");
  CHECK_THAT(writer.header(), has("form_heat_a;"));
  const backends::SharedLibrary library{backends::build_library(
      writer.source(), {.flags = {"-I", GEMCUT_TEST_UFCX_FOLDER, "-Wall", "-Werror"}})};

  const ufcx_form& form = **static_cast<ufcx_form**>(library.symbol("form_heat_a"));
  REQUIRE(form.form_integral_offsets[2] == 2);
  CHECK(form.rank == 2);
  CHECK(form.form_integral_ids[1] == 7);
  CHECK(std::string{form.coefficient_name_map[0]} == "kappa");
  const Reals values = random_reals(10);
  const double constant = 3;
  const int facet = 2;
  Reals matrix(100);
  for (int k = 0; k < 2; ++k) {
    form.form_integrals[k]->tabulate_tensor_float64(
        matrix.data(), values.data(), &constant, cell.coordinates.data(), &facet, nullptr, nullptr);
  }
  CHECK(distance(matrix, added(cell.tensor(inside, {{kappa, values}}), 1,
                               cell.tensor(outside, {{c, constant}}, {{facet}}))) < 1e-13);

  const auto& flux = **static_cast<ufcx_expression**>(library.symbol("expression_heat_flux"));
  Reals gradient(3);
  flux.tabulate_tensor_float64(gradient.data(), values.data(), nullptr, cell.coordinates.data(),
                               nullptr, nullptr, nullptr);
  CHECK(distance(gradient, cell.at_probe(grad(kappa), {{kappa, values}})) < 1e-13);
}

TEST_CASE("A UFCx kernel that cannot get its memory gives NaN", "[forms]") {
  const SampleCell cell{Cell::triangle, bent, 2};
  const auto [u, v] = arguments(Space{cell.mesh, lagrange(2)});
  UfcxWriter writer{"starved", {.placement = {.stack_bytes = 0}}};
  const std::string name = writer.add({"a", inner(grad(u), grad(v)) * dx({.degree = 6})});
  const backends::SharedLibrary library{backends::build_library(
      "#include <stdlib.h>\n#define aligned_alloc(alignment, bytes) NULL\n" + writer.source(),
      {.flags = {"-I", GEMCUT_TEST_UFCX_FOLDER}})};
  Reals matrix(36);
  (*static_cast<ufcx_form**>(library.symbol(name.c_str())))
      ->form_integrals[0]
      ->tabulate_tensor_float64(matrix.data(), nullptr, nullptr, cell.coordinates.data(), nullptr,
                                nullptr, nullptr);
  CHECK(std::ranges::all_of(matrix, [](double entry) { return std::isnan(entry); }));
}

}  // namespace
}  // namespace gemcut::test::forms_ufcx
