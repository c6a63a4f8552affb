// The cache finds a form's kernel from the form alone, and never another form's.
#include <set>

#include <gemcut/forms/cached.hpp>
#include <gemcut/forms/form_key.hpp>

#include "forms/sample_cell.hpp"
#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/environment.hpp"

namespace gemcut::test::forms_cache {
namespace {

using namespace forms;

std::optional<std::string> key_of(const Form& form, const Options& options = {},
                                  const Convention& convention = ufcx_convention) {
  FormKey key{options, convention};
  key(form);
  return key.finish();
}

/// A constant function, under one signature whatever its value.
class Flat final : public Basis {
 public:
  explicit Flat(double value)
      : Basis({.signature = "flat", .cell = Cell::interval, .dof_count = 1, .degree = 0}),
        value_(value) {}
  Reals tabulate(int /*order*/, const Points& points) const override {
    return Reals(points.count, value_);
  }

 private:
  double value_;
};

TEST_CASE("Forms that differ at all have different keys", "[forms]") {
  const auto all_keys = [] {
    const Mesh mesh{Cell::triangle}, twin{Cell::triangle};
    const Space V{mesh, lagrange(2)};
    const auto [u, v] = arguments(V);
    const Coefficient f{V}, g{V};
    const Constant a, b;
    const auto mass = [](const Mesh& on, const Element& element) {
      const auto [trial, test] = arguments(Space{on, element});
      return inner(trial, test) * dx;
    };
    const Rule rule = make_rule(Cell::triangle, 2);
    Rule other = rule;
    other.weights[1] *= 2;
    std::vector<std::optional<std::string>> keys;
    for (const Form& form : {u * v * dx,
                             u * v * ds,
                             u * v * dx(1),
                             u * v * dx({.degree = 3}),
                             u * v * dx({.degree = 3, .scheme = Scheme::gauss_jacobi}),
                             u * v * dx({.rule = rule}),
                             u * v * dx({.rule = other}),
                             grad(u)[0] * v * dx,
                             u * grad(v)[0] * dx,
                             f * exp(g) * v * dx,
                             g * exp(f) * v * dx,
                             f * exp(f) * v * dx,
                             a / b * v * dx,
                             b / a * v * dx,
                             f * v * dx(mesh),
                             Coefficient{V, "f"} * v * dx,
                             Coefficient{Space{twin, lagrange(2)}} * v * dx(mesh),
                             plus(f) * minus(v) * dS,
                             minus(f) * plus(v) * dS,
                             cell_avg(f) * v * dx,
                             cell_avg(f * f) * v * dx,
                             cell_volume(mesh) * v * dx,
                             circumradius(mesh) * v * dx,
                             mass(mesh, lagrange(3)),
                             mass(mesh, lagrange(3, {.variant = Variant::equispaced})),
                             mass(mesh, lagrange(2, {.dof_ordering = {1, 0, 2, 3, 4, 5}})),
                             mass(mesh, nedelec(1)),
                             mass(mesh, vector(lagrange(2))),
                             mass(mesh, mixed({lagrange(2), lagrange(2)})),
                             mass(Mesh{Cell::triangle, 2}, lagrange(2)),
                             mass(Mesh{Cell::triangle, 1, 3}, lagrange(2)),
                             mass(mesh, quadrature_element(rule)),
                             mass(mesh, quadrature_element(other))}) {
      keys.push_back(key_of(form));
    }
    for (const Options& options : std::vector<Options>{{.scalar_type = DType::float32},
                                                       {.diagonal = true},
                                                       {.entity_cell = Cell::triangle},
                                                       {.arch = Arch::iso}}) {
      keys.push_back(key_of(u * v * dx, options));
    }
    const auto overwrite = gem::Output::Mode::overwrite;
    for (const Convention& convention :
         std::vector<Convention>{{overwrite, true},
                                 {overwrite, false},
                                 {overwrite, false, true},
                                 {overwrite, false, true, gem::variable("x", {6})}}) {
      keys.push_back(key_of(u * v * dx, {}, convention));
    }
    return keys;
  };
  const auto keys = all_keys();
  CHECK(!std::ranges::contains(keys, std::optional<std::string>{}));
  CHECK(std::set(keys.begin(), keys.end()).size() == keys.size());
  CHECK((all_keys() == keys));
}

TEST_CASE("A form that another process compiled is a hit, for this one's functions", "[forms]") {
  const ScopedCache cache{"forms"};
  const auto is_right = [] {
    const SampleCell cell{Cell::interval, unmoved};
    const Space V{cell.mesh, lagrange(1)};
    const Coefficient f{V}, g{V};
    const Constant c;
    const Reals twos{2, 2}, fives{5, 5};
    return distance({cell.value(c * g / f * dx, {{f, twos}, {g, fives}, {c, 3.0}})}, {7.5}) <
               1e-14 &&
           distance(cell.at_probe(f - g, {{f, twos}, {g, fives}}), {-3}) < 1e-14;
  };
  REQUIRE(Child{is_right}.succeeded());
  const auto before = cache.entries();
  CHECK(before.size() == 6);  // A program, code and a library for each.
  const Constant shifts_the_numbers;
  const Index shifts_the_serials{2};
  CHECK(is_right());
  CHECK(cache.entries() == before);
}

TEST_CASE("A toolkit's basis that changes under one signature gets a new kernel", "[forms]") {
  const SampleCell cell{Cell::interval, unmoved};
  for (const double value : {2.0, 3.0}) {
    const Space V{cell.mesh, Element{std::make_shared<Flat>(value)}};
    CHECK(distance(cell.tensor(test_function(V) * dx), {value}) < 1e-14);
  }
}

TEST_CASE("Cached UFCx is the writer's, with its warnings", "[forms]") {
  const ScopedCache cache{"ufcx"};
  const Space V{Mesh{Cell::tetrahedron}, lagrange(1)};
  const Coefficient f{V, "f"};
  const NamedForm form{"m", pow(f, 22) * dx};
  const NamedExpression expression{"e", grad(f), {3, 1, {0.1, 0.2, 0.3}}};
  UfcxWriter writer{"p"};
  const std::vector symbols{writer.add(form), writer.add(expression)};
  int warnings = 0;
  const auto check = [&] {
    const UfcxFiles files =
        cached_ufcx("p", {form, expression}, {.warn = [&](auto&) { ++warnings; }});
    CHECK((files.source == writer.source() && files.header == writer.header()));
    CHECK(files.symbols == symbols);
  };
  check();
  const auto before = cache.entries();
  check();
  CHECK((before.size() == 1 && cache.entries() == before));
  CHECK(warnings == 2);
  CHECK(cached_ufcx("q", {form}, {}).symbols == std::vector<std::string>{"form_q_m"});
}

}  // namespace
}  // namespace gemcut::test::forms_cache
