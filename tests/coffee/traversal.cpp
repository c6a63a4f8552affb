// The visitor and the rewriter reach every part of a tree, and no depth overflows the stack.
#include <gemcut/coffee.hpp>

#include "support/catch.hpp"

namespace gemcut::test::coffee_traversal {
namespace {

using namespace coffee;

const Expr x = Name{"x"}, y = Name{"y"};

std::optional<Expr> x_to_y(const Expr& expr) {
  const auto* name = node_if<Name>(expr);
  return name != nullptr && name->text == "x" ? std::optional{y} : std::nullopt;
}

std::string names_in(const Statement& root) {
  std::string names;
  walk(root, {.expression = [&](const Expr& expr) {
         if (const auto* name = node_if<Name>(expr)) names += name->text;
         return true;
       }});
  return names;
}

/// Every kind of node, with `e` in each place that takes an expression.
Statement everything(const Expr& e) {
  const Declarator d = Annotated{Attributed{ArrayOf{Value{Scoped{e, "T"}, "v"}, e}, e}, e};
  const FunctionDeclaration f{Specialisation{InScope{e, Value{"int", "f"}}, {e}}, {d}};
  const Statements s{e};
  const Name m{"M"};
  const Tuple expressions{{-e, Postfix{Suffix::increment, e}, e + e, Assign{e, e}, Ternary{e, e, e},
                           Call{e, {e}}, CudaLaunch{e, {e}}, e[e], Section{e, e, e}, Member{e, "m"},
                           Arrow{e, "m"}, Instance{e, {e}}, SizeOf{e}, AlignOf{d}, Cast{d, e},
                           Braces{{Designated{"m", e}}}}};
  return Module{{expressions,
                 d,
                 Initializer{d, e},
                 Return{e},
                 Block{s},
                 For{{d, e}, e, e, s},
                 While{e, s},
                 DoWhile{s, e},
                 CustomLoop{e, s, e},
                 If{e, s, s},
                 Switch{e, {{{e}, s}}},
                 IspcLaunch{{e}, e},
                 FunctionBody{f, s},
                 Struct{"S", {d}, "", "", {e}, {e}, s, {e}},
                 Enum{"E", {{"a", e}}, "", d},
                 Namespace{"n", s},
                 ExternCBlock{s},
                 Template{{d}, d},
                 Define{e, e},
                 Pragma{"p", {{"c", {e}}}},
                 IfDef{m, s, s},
                 IfNDef{m, s, s},
                 IfDirective{e, s, s}}};
}

TEST_CASE("The visitor and the rewriter reach all that is printed", "[coffee]") {
  const Statement tree = everything(Name{"Q"});
  CHECK(names_in(tree) == std::string(occurrences(to_source(tree), "Q"), 'Q'));
  CHECK(to_source(rewrite(everything(x), {.expression = x_to_y})) == to_source(everything(y)));
}

TEST_CASE("The visitor goes left to right, and can skip children", "[coffee]") {
  const Statement tree = If{x, {Assign{Name{"a"}, Name{"b"} * y}}, {Return{Name{"c"}}}};
  CHECK(names_in(tree) == "xabyc");
  int seen = 0;
  walk(tree, {.statement = [&](const Statement&) { return ++seen < 1; }});
  CHECK(seen == 1);
}

TEST_CASE("The rewriter changes declarators and statements, and shares the rest", "[coffee]") {
  const Statement untouched = Return{x};
  const Statement result = rewrite(
      Module{{Initializer{Value{"double", "v"}, Cast{Value{"double"}, x}}, Break{}, untouched}},
      {.statement =
           [](const Statement& s) {
             return node_if<Break>(s) != nullptr ? std::optional<Statement>{Continue{}}
                                                 : std::nullopt;
           },
       .declarator =
           [](Declarator d) {
             d.base_type = "float";
             return d;
           }});
  CHECK(to_source(result) == "float v = (float)x;\ncontinue;\nreturn x;\n");
  CHECK(&node_if<Module>(result)->statements.back().node() == &untouched.node());

  Expr doubled = x;
  for (int k = 0; k < 100; ++k) doubled = doubled + doubled;
  int calls = 0;
  rewrite(doubled, {.expression = [&](const Expr& expr) { return ++calls, x_to_y(expr); }});
  CHECK(calls == 101);
}

TEST_CASE("Trees 100,000 deep are printed, visited, rewritten and freed", "[coffee]") {
  constexpr int depth = 100'000;
  const auto repeated = [](const std::string& text) {
    std::string all;
    for (int k = 0; k < depth; ++k) all += text;
    return all;
  };
  const auto check = [&](auto tree, const auto& wrap, const char* before, const std::string& middle,
                         const char* after, const char* end) {
    for (int k = 0; k < depth; ++k) tree = wrap(tree);
    const Statement renamed = rewrite(tree, {.expression = x_to_y});
    const std::string expected = repeated(before) + middle + repeated(after) + end;
    CAPTURE(before, after);
    CHECK((to_source(renamed) == expected));
    CHECK(std::ssize(names_in(renamed)) == occurrences(expected, "y"));
  };
  check(x, [](const Expr& e) { return e + 1; }, "", "y", " + 1", ";\n");
  check(x - 1, [](const Expr& e) { return x - e; }, "y - (", "y - 1", ")", ";\n");
  check(
      x, [](const Expr& e) { return Cast{ArrayOf{Value{"int"}, e}, x}; }, "(int [", "y", "])y",
      ";\n");
  check(
      Statement{If{x, {}}}, [](const Statement& s) { return If{x, {}, {s}}; }, "if (y) {\n} else ",
      "if (y) {\n}", "", "\n");
  check(
      Statement{x}, [](const Statement& s) { return Module{{s, Break{}}}; }, "", "y;\n", "break;\n",
      "");
}

}  // namespace
}  // namespace gemcut::test::coffee_traversal
