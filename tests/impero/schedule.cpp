// The scheduler: its terminals, its fusion and temporaries, and the cases that the textbook
// algorithm gets wrong.
#include <gemcut/coffee/print.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/impero.hpp>
#include <gemcut/impero/schedule/fusion_queue.hpp>
#include <gemcut/impero/schedule/order_terminals.hpp>

#include "support/catch.hpp"
#include "support/run.hpp"

namespace gemcut::test::impero_schedule {
namespace {

using namespace gem;
using impero::Allocate;
using impero::Kernel;
using impero::Loop;
using impero::schedule;
using impero::Store;
using impero::Terminal;
using Intent = impero::Parameter::Intent;

const Expr n = size("n"), a = variable("a");
const Expr x = variable("x", {5}), y = variable("y", {5}), z = variable("z", {5});
const Expr A = variable("A", {5, 5}), B = variable("B", {5, 5}), C = variable("C", {5, 5});
const Index i{5, "i"}, j{5, "j"}, k{5, "k"};

/// With and without accumulation into outputs, and for several values of `n`.
void check_values(const Program& program) {
  for (const bool accumulates : {false, true}) {
    CHECK(compiled_error(program, {.accumulate_into_outputs = accumulates},
                         {with_size("n", 0), with_size("n", 1), with_size("n", 19)}) == "");
  }
}

template <class T>
std::vector<T> all(const Kernel& kernel) {
  std::vector<T> found;
  impero::for_each<T>(kernel.body, [&](const T& statement) { found.push_back(statement); });
  return found;
}

std::vector<std::string> temporary_shapes(const Kernel& kernel) {
  std::vector<std::string> shapes;
  for (const Allocate& one : all<Allocate>(kernel)) shapes.push_back(to_string(one.array.shape()));
  std::ranges::sort(shapes);
  return shapes;
}

std::vector<Terminal::Kind> kinds(const Store& store, bool accumulate_into_outputs) {
  impero::Stager stager{impero::roots_of({store})};
  std::vector<Terminal::Kind> result;
  for (const Terminal& terminal : order_terminals({store}, stager, accumulate_into_outputs, {})) {
    result.push_back(terminal.kind);
  }
  return result;
}

TEST_CASE("Each kind of node emits its terminals", "[impero]") {
  using enum Terminal::Kind;
  const Expr sum = index_sum(j, A(i, j) * x(j));
  CHECK(kinds({y(i), x(i)}, true) == std::vector{return_value});
  CHECK(kinds({y(i), a * x(i)}, true) == std::vector{evaluate, return_value});
  CHECK(kinds({y(i), sum, Store::Mode::add}, false) ==
        std::vector{initialise, evaluate, accumulate, noop, return_value});
  CHECK(kinds({y(i), sum, Store::Mode::add}, true) == std::vector{evaluate, return_accumulate});
  // An output that is overwritten is zeroed first.
  CHECK(kinds({y(i), sum}, true) == std::vector{return_value, evaluate, return_accumulate});
}

TEST_CASE("The queue drains its loops and then takes the longest shared prefix", "[impero]") {
  impero::FusionQueue queue;
  const auto push = [&](const Indices& loops) { queue.push({Terminal::Kind::noop, a, loops}); };
  push({i, j});
  CHECK(queue.pop().loops == Indices{i, j});
  for (const Indices& loops : {Indices{k, j}, {i, k}, {i, j}}) push(loops);
  for (const Indices& loops : {Indices{i, j}, {i, k}, {k, j}}) CHECK(queue.pop().loops == loops);
  CHECK(queue.empty());
}

TEST_CASE("Outputs over the same index share a loop", "[impero]") {
  const Expr shared = call(Function::exp, {x(i)});
  const Kernel kernel = schedule({{assign(y(i), shared + 1), assign(z(i), shared * a)}});
  CHECK(all<Loop>(kernel).size() == 1);
  CHECK(occurrences(to_string(kernel), "exp(") == 1);
  CHECK(temporary_shapes(kernel) == std::vector<std::string>{"()"});
}

TEST_CASE("Two thousand independent nests stay apart", "[impero]") {
  Program program;
  for (int nest = 0; nest < 2000; ++nest) {
    const Index row{5}, column{5};
    const Expr output = variable("y" + std::to_string(nest), {5});
    program.outputs.push_back(assign(output(row), index_sum(column, A(row, column) * x(column))));
  }
  const Kernel kernel = schedule(program);
  CHECK(kernel.body.size() == 2000);
  CHECK(all<Loop>(kernel).size() == 4000);
}

TEST_CASE("A temporary has an axis only for the loops that it outlives", "[impero]") {
  const Index e{n, "e"};
  const Expr u = variable("u", {n, 5}), v = variable("v", {n, 5});
  const Expr inner = index_sum(k, B(j, k) * u(e, k));
  const Program program{{assign(v(e, i), index_sum(j, A(i, j) * inner))}};
  CHECK(temporary_shapes(schedule(program, false)) == std::vector<std::string>{"()", "(5,)"});
  check_values(program);
}

TEST_CASE("A contraction stores its operands and sums into a scalar", "[impero]") {
  const Expr left = call(Function::sin, {A(i, k)}), right = call(Function::cos, {B(k, j)});
  const Program program{{assign(C(i, j), index_sum(k, left * right))}};
  const Kernel kernel = schedule(program, false);
  CHECK(temporary_shapes(kernel) == std::vector<std::string>{"()", "(5, 5)", "(5,)"});
  for (const Store& store : all<Store>(kernel)) {
    if (store.mode == Store::Mode::add) CHECK(store.target.op() == Op::variable);
  }
  check_values(program);
}

TEST_CASE("An output may read another output", "[impero]") {
  const Expr reversed = 4 - Expr{i};
  check_values({{assign(y(i), a * x(i)), assign(z(i), y(reversed))}});
  check_values({{assign(z(i), y(reversed)), assign(y(i), a * x(i))}});
  // One node, which has different values before and after y is written.
  const Expr norm = index_sum(j, y(j) * y(j));
  check_values({{assign(z(i), norm), add_to(y(i), x(i)), assign(a, norm)}});
}

TEST_CASE("An output may read itself", "[impero]") {
  const Program program{{assign(y(i), index_sum(j, A(i, j) * y(j)))}};
  CHECK(schedule(program).parameters.front().intent == Intent::in_out);
  CHECK(schedule({{assign(y, x)}}).parameters.front().intent == Intent::out);
  check_values(program);
  check_values({{add_to(A(i, j), A(j, i)), assign(a, a * a)}});
}

TEST_CASE("A guarded division does no harm where its guard fails", "[impero]") {
  const Expr p = variable("p", {5}, DType::int64), q = variable("q", {}, DType::int64);
  const Program program{{assign(y(i), conditional(equal(a, 0), x(i), x(i) / a + 1 / a)),
                         assign(p(i), conditional(equal(q, 0), i, floor_divide(7, q)))}};
  CHECK(compiled_error(program, {},
                       {{{"a", {0.0}}, {"q", {0.0}}}, {{"a", {3.0}}, {"q", {-2.0}}}}) == "");
}

TEST_CASE("A guarded load stays under its guard", "[impero]") {
  const Index e{n, "e"};
  const Expr u = variable("u", {n}), v = variable("v", {n}), next = Expr{e} + 1;
  const Expr twice = call(Function::exp, {u(next)});
  check_values({{assign(v(e), conditional(next < n, twice * twice, 0))}});
  // Neither load depends on a loop, so scheduling moves both to the top.
  check_values({{assign(y(i), conditional(0 < n, x(i) * call(Function::exp, {u(0)}), 1)),
                 assign(v(e), u(e) * call(Function::exp, {u(n - 1)}))}});
}

TEST_CASE("A value is repeated along the indices that it lacks", "[impero]") {
  check_values(
      {{assign(C(i, j), index_sum(k, A(i, k))), add_to(y(i), index_sum(k, x(k))), assign(z, 2.5)}});
}

TEST_CASE("An empty sum is zero whatever its term", "[impero]") {
  const Index e{n, "e"};
  const Expr infinite = 1 / (a - a);  // NOLINT(misc-redundant-expression)
  const Program program{{assign(y(i), index_sum(e, variable("u", {n})(e) * x(i) * infinite)),
                         assign(z(i), index_sum(Index{0}, infinite))}};
  for (const bool accumulates : {false, true}) {
    CHECK(compiled_error(program, {.accumulate_into_outputs = accumulates}, {with_size("n", 0)}) ==
          "");
  }
}

TEST_CASE("A sum counts an index that its term lacks", "[impero]") {
  check_values({{assign(y(i), index_sum(Index{n}, x(i))), add_to(z(i), index_sum({j, k}, A(i, j))),
                 assign(a, index_sum(Index{n - 1}, 1.0))}});
}

TEST_CASE("Indirect outputs add up where their subscripts repeat", "[impero]") {
  const Index e{n, "e"};
  const Expr dofs = index_array("dofs", {n, 5}, 5), u = variable("u", {n});
  check_values({{assign(y(dofs(e, i)), u(e) * index_sum(j, A(i, j) * x(dofs(e, j)))),
                 add_to(C(dofs(e, i), dofs(e, j)), u(e) * A(i, j))}});
}

TEST_CASE("Large and run-time temporaries are kept off the stack", "[impero]") {
  for (const Expr& extent : {Expr{100}, Expr{100'000}, n}) {
    const Index e{extent, "e"};
    const Expr u = variable("u", {extent});
    const Program program{{assign(u(e), u(extent - 1 - e))}};
    const Kernel kernel = place_temporaries(schedule(program), {});
    const bool fits = extent == Expr{100};
    CHECK((impero::stack_bytes(kernel.body) > 0) == fits);
    CHECK((kernel.parameters.back().intent == Intent::scratch) == !fits);
    CHECK(compiled_error(program, {}, {with_size("n", 1000)}) == "");
  }
}

TEST_CASE("Temporaries that nothing reads are dropped", "[impero]") {
  Kernel kernel = schedule({{assign(y(i), index_sum(j, A(i, j) * index_sum(k, B(j, k))))}}, false);
  CHECK(to_string(remove_unused(kernel)) == to_string(kernel));
  impero::for_each<Store>(kernel.body, [](Store& store) {
    if (array_of(store.target) == y) store.value = 0.0;
  });
  CHECK(all<Store>(remove_unused(kernel)).size() == 1);
  CHECK(all<Allocate>(remove_unused(kernel)).empty());
}

TEST_CASE("A chain 100000 deep needs no deep stack", "[impero][slow]") {
  Expr chain = x(i);
  for (int link = 0; link < 50'000; ++link) chain = chain * a + 1;
  const Program program{{assign(y(j), substitute(chain, {{i, j}}))}};
  CHECK(occurrences(to_string(program), "*") == 50'000);
  const Values values{{"x", reals({0, 1, 2, 3, 4})}, {"a", {1.0}}};
  CHECK(interpret(program, values).at("y").back() == Number{50'004.0});
  backends::FileScope file{backends::host_c(), 0};
  const Kernel kernel = backends::run_passes(program, {});
  CHECK(occurrences(to_string(kernel), "*") == 50'000);
  CHECK(occurrences(to_source(coffee::Statement{lower(kernel, file)}), "a[0]") == 50'000);
}

}  // namespace
}  // namespace gemcut::test::impero_schedule
