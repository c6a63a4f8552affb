// Each rewrite keeps the values that the interpreter gives, and does what its header shows.
#include <gemcut/gem/fingerprint.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/linear.hpp>
#include <gemcut/gem/passes/expand_powers.hpp>
#include <gemcut/gem/passes/order_contractions.hpp>
#include <gemcut/gem/passes/preevaluate.hpp>
#include <gemcut/gem/passes/separate.hpp>
#include <gemcut/gem/passes/split_complex.hpp>
#include <gemcut/gem/passes/unroll_short_sums.hpp>
#include <gemcut/gem/retype.hpp>
#include <gemcut/gem/scalarise.hpp>
#include <gemcut/gem/table.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/random_graph.hpp"
#include "support/run.hpp"

namespace gemcut::test::gem_passes {
namespace {

using namespace gem;

const Expr a = variable("a"), b = variable("b"), c = variable("c"), y = variable("y");
constexpr CostModel costs{32, 32 << 10, 512 << 10};

Expr value_of(const Program& program) { return roots_of(program).front(); }

/// Also checks that the pass had something to do in at least one program out of ten.
void check_on_random_programs(const std::function<Program(const Program&)>& pass) {
  std::size_t changed = 0;
  for (const std::uint64_t seed : seeds(150)) {
    CAPTURE(seed);
    RandomGraph graph{seed};
    const Program before = graph.program(3);
    const Program after = pass(before);
    if (roots_of(after) == roots_of(before)) continue;
    ++changed;
    const Values values = random_values(parameters_of(before), graph.random);
    CHECK(difference(interpret(after, values), interpret(before, values), graph.tolerance()) == "");
  }
  CHECK(10 * changed >= seeds(150).size());
}

/// How two scalars differ on random values, anywhere over the indices of either.
std::string disagreement(const Expr& found, const Expr& expected, RandomGraph& graph) {
  const Indices all = unite(found.free_indices(), expected.free_indices());
  const Exprs both{component_tensor(all, found), component_tensor(all, expected)};
  const Values values = random_values(variables_in(both), graph.random);
  return difference(evaluate(both[0], values), evaluate(both[1], values), graph.tolerance());
}

/// `values` with each complex number as its two parts.
Values in_parts(Values values) {
  for (auto& [name, entries] : values) {
    for (const Number& entry : std::exchange(entries, {})) {
      const auto* z = std::get_if<Complex>(&entry);
      entries.push_back(z != nullptr ? z->real() : entry);
      if (z != nullptr) entries.emplace_back(z->imag());
    }
  }
  return values;
}

TEST_CASE("expand_powers writes small whole powers as products", "[gem][random]") {
  CHECK(value_of(expand_powers({{assign(y, pow(a, -3))}})) == (1 / a) * ((1 / a) * (1 / a)));
  CHECK(value_of(expand_powers({{assign(y, pow(a, 2.5))}})) == call(Function::sqrt, {a}) * (a * a));
  CHECK(value_of(expand_powers({{assign(y, pow(a, -2.0 / 3) + pow(a, -2.0 / 3 - 1))}})) ==
        pow(a, -2.0 / 3) + pow(a, -2.0 / 3) * (1 / a));
  CHECK(value_of(expand_powers({{assign(y, pow(a, b))}})) == pow(a, b));
  for (const std::uint64_t seed : seeds(100)) {
    CAPTURE(seed);
    RandomGraph graph{seed};
    const DType dtype = graph.random.pick({graph.real_dtype(), DType::complex128});
    const Expr base = 2 + call(Function::fabs, {graph.scalar(dtype, {}, 2)});
    const Expr power = pow(cast(base, dtype), graph.random.between(-9, 9));
    const Program program = expand_powers({{assign(variable("y", {}, dtype), power)}});
    CHECK(disagreement(value_of(program), power, graph) == "");
  }
}

TEST_CASE("unroll_short_sums folds the zeros and ones of a table", "[gem][random]") {
  const Index k{3, "k"};
  const Expr x = variable("x", {3});
  const Expr sum = index_sum(k, list_tensor({-1.0, 0.0, 1.0})(k) * x(k));
  CHECK(value_of(unroll_short_sums({{assign(y, sum)}})) == x(2) - x(0));
  check_on_random_programs(unroll_short_sums);
}

TEST_CASE("order_contractions factorises a tensor-product sum", "[gem][random]") {
  const Index p{8}, q{8}, k{8}, l{8};
  const Expr B = variable("B", {8, 8}), w = variable("w", {8, 8});
  const Expr sum = index_sum({k, l}, B(p, k) * B(q, l) * w(k, l));
  const Program program = order_contractions({{assign(variable("u", {8, 8})(p, q), sum)}});
  CHECK(CostModel{0, 0, 0}.cost(value_of(program)) == 2 * 8 * 8 * 8);
  check_on_random_programs([](const Program& p) { return order_contractions(p); });
}

TEST_CASE("preevaluate sums products of tables at compile time", "[gem][random]") {
  const Index q{3}, i{2};
  const Expr T = literal({3, 2}, reals({1, 2, 3, 4, 5, 6}), DType::float64);
  const Program program{{assign(variable("u", {2})(i), index_sum(q, T(q, i) * T(q, 0) * a))}};
  CHECK(value_of(preevaluate(program, costs)) == a * list_tensor({35.0, 44.0})(i));
  check_on_random_programs([](const Program& random) { return preevaluate(random, costs); });
}

TEST_CASE("split_complex leaves only reals with the same values", "[gem][random]") {
  for (const std::uint64_t seed : seeds(150)) {
    CAPTURE(seed);
    RandomGraph graph{seed};
    const Program before = graph.program(3);
    const Program after = split_complex(before);
    CHECK(std::ranges::none_of(post_order(roots_of(after)), is_complex, &Expr::dtype));
    const Values values = random_values(parameters_of(before), graph.random);
    CHECK(difference(interpret(after, in_parts(values)), in_parts(interpret(before, values)),
                     graph.tolerance()) == "");
  }
  const Expr z = variable("z", {}, DType::complex128);
  CHECK_REFUSED(UnsupportedError, "a complex value is given to a comparison",
                split_complex({{assign(y, conditional(z < 1, a, b))}}));
}

TEST_CASE("Split complex functions have the branch cuts of the standard library", "[gem]") {
  std::vector<Number> points;
  for (const double re : {-30.0, -2.5, -0.5, -0.0, 0.0, 0.5, 2.5, 30.0}) {
    for (const double im : {-30.0, -2.5, -0.5, -0.0, 0.0, 0.5, 2.5, 30.0}) {
      if (re != 0 || im != 0) points.emplace_back(Complex{re, im});
    }
  }
  const Expr z = variable("z", {}, DType::complex128), w = variable("w", {}, DType::complex128);
  for (int f = 0; f <= int(Function::pow); ++f) {
    const Expr value = f == int(Function::pow) ? pow(z, Complex{0.5, -1}) : call(Function(f), {z});
    const Program program{{assign(w, value)}};
    for (const Number& point : points) {
      CAPTURE(value, as_complex(point));
      const Values values{{"z", {point}}};
      CHECK(difference(interpret(split_complex(program), in_parts(values)),
                       in_parts(interpret(program, values)), 1e-14) == "");
    }
  }
}

TEST_CASE("substitute renames a bound index that would capture", "[gem][random]") {
  for (const std::uint64_t seed : seeds(300)) {
    CAPTURE(seed);
    RandomGraph graph{seed};
    const Index i = graph.indices(1).front();
    if (!i.extent().number()) continue;
    const Expr e = graph.scalar(graph.real_dtype(), {i}, 4);
    // Most likely an index that is bound somewhere in `e`.
    const Expr k = graph.indices(1, {i}).front();
    const Expr position = conditional(k < i.extent(), i.extent() - 1 - k, 0);
    CHECK(disagreement(substitute(e, {{i, position}}), component_tensor({i}, e)(position), graph) ==
          "");
  }
  const Index i{2, "i"}, j{2, "j"};
  const Expr A = variable("A", {2, 2});
  CHECK(substitute(A(i, j), {{i, j}, {j, i}}) == A(j, i));
}

TEST_CASE("collect_linear finds coefficients that add up to the expression", "[gem][random]") {
  for (const std::uint64_t seed : seeds(200)) {
    CAPTURE(seed);
    RandomGraph graph{seed};
    const DType dtype = graph.real_dtype();
    const Exprs atoms{variable("u", {}, dtype), variable("v", {}, dtype)};
    Exprs pool = atoms;
    for (int step = 0; step < 6; ++step) {
      const Expr p = graph.random.pick(pool);
      const Expr q = graph.random.pick(pool);
      const Expr s = graph.scalar(dtype, {}, 1);
      pool.push_back(graph.random.pick({p - q, p * s + q, p + s, p / (1 + s * s),
                                        conditional(a < 0, p, q), conditional(b < 0, s, p)}));
    }
    auto [coefficients, sum] = collect_linear({pool.back()}, atoms).front();
    Exprs parts{sum};
    for (const auto& [k, coefficient] : coefficients) {
      parts.push_back(coefficient);
      sum = sum + coefficient * atoms[k];
    }
    CHECK(disagreement(sum, pool.back(), graph) == "");
    for (const Expr& atom : atoms) CHECK(!std::ranges::contains(variables_in(parts), atom));
  }
  CHECK_REFUSED(NotLinear, "is multiplied by itself", collect_linear({a * (a + b)}, {a}));
  CHECK_REFUSED(NotLinear, "is a divisor", collect_linear({b / a}, {a}));
  CHECK_REFUSED(NotLinear, "is inside exp()", collect_linear({call(Function::exp, {a})}, {a}));
  CHECK_REFUSED(NotLinear, "is compared", collect_linear({conditional(a < 0, b, c)}, {a}));
}

TEST_CASE("share_equal merges what is equal in exact arithmetic and no more", "[gem][random]") {
  const Expr first = a * (b + c);
  CHECK(share_equal({first, c * a + a * b, -a * b - a * c, a - a, a * b + c}) ==
        Exprs{first, first, -first, 0.0, a * b + c});
  for (const std::uint64_t seed : seeds(100)) {
    CAPTURE(seed);
    RandomGraph graph{seed};
    const Indices scope = graph.indices(1);
    Exprs items(8);
    for (Expr& item : items) item = graph.scalar(graph.real_dtype(), scope, 3);
    items.insert(items.end(), {items[0] * (items[1] - 2), 2 * items[0] - items[1] * items[0]});
    const Exprs shared = share_equal(items);
    for (std::size_t k = 0; k < items.size(); ++k) {
      CHECK(disagreement(shared[k], items[k], graph) == "");
    }
  }
}

TEST_CASE("separate leaves the indices to tables alone", "[gem][random]") {
  for (const std::uint64_t seed : seeds(200)) {
    CAPTURE(seed);
    RandomGraph graph{seed};
    const Indices q{Index{graph.random.between(1, 9), "q"}};
    const Expr polynomial = graph.polynomial(graph.real_dtype(), q, 2);
    Expr sum = 0;
    const auto terms = Separator{q, 64}(polynomial);
    if (!terms) continue;
    for (const auto& [table, coefficient] : *terms) {
      CHECK(is_table(table));
      CHECK(!coefficient.depends_on(q.front()));
      sum = sum + table * coefficient;
    }
    CHECK(disagreement(sum, polynomial, graph) == "");
  }
  const Index q{2};
  const Expr table = list_tensor({1.0, 2.0})(q);
  Separator separate{{q}, 64};
  CHECK(separate((table + a) * table).value().size() == 2);
  CHECK(!separate(a / table));
  CHECK(!separate(variable("x", {2})(q)));
}

TEST_CASE("scalarise gives every entry without indices", "[gem][random]") {
  const auto entry = [](const Expr& array, std::size_t position) {
    const Shape flat{*constant_size(array.shape())};
    return variable(array.symbol().name, flat, array.dtype())(position);
  };
  for (const std::uint64_t seed : seeds(100)) {
    CAPTURE(seed);
    RandomGraph graph{seed, true};
    const Indices axes = graph.indices(1);
    const Expr tensor = component_tensor(axes, graph.scalar(graph.real_dtype(), axes, 3));
    const Expr entries = list_tensor(scalarise(tensor, entry));
    CHECK(!std::ranges::contains(post_order({entries}), Op::index, &Expr::op));
    const Values values = random_values(variables_in({tensor}), graph.random);
    CHECK(difference(evaluate(entries, values), evaluate(tensor, values), graph.tolerance()) == "");
  }
  CHECK_REFUSED(UnsupportedError, "cannot unroll the run-time extent 'n'",
                scalarise(variable("x", {size("n")}), entry));
}

TEST_CASE("retype changes the precision throughout", "[gem][random]") {
  const auto doubled = [](DType dtype) {
    if (!is_floating(dtype)) return dtype;
    return is_real(dtype) ? DType::float64 : DType::complex128;
  };
  for (const std::uint64_t seed : seeds(300)) {
    CAPTURE(seed);
    RandomGraph graph{seed};
    const Indices axes = graph.indices(1);
    const Expr before = component_tensor(axes, graph.scalar(graph.real_dtype(), axes, 4));
    const Expr after = retype({before}, doubled).front();
    CHECK(std::ranges::all_of(post_order({after}),
                              [&](const Expr& e) { return e.dtype() == doubled(e.dtype()); }));
    const Values values = random_values(variables_in({before}), graph.random);
    CHECK(difference(evaluate(after, values), evaluate(before, values), graph.tolerance()) == "");
  }
  CHECK_REFUSED(InputError, "is not a value of float64", retype({a * Complex{0, 1}}, part_type));
}

}  // namespace
}  // namespace gemcut::test::gem_passes
