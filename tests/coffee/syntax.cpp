// The C syntax tree prints what it means, whatever text it is given.
#include <bit>
#include <cmath>
#include <cstdlib>
#include <set>

#include <gemcut/coffee.hpp>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace gemcut::test::coffee_syntax {
namespace {

using namespace coffee;

const Expr a = Name{"a"}, b = Name{"b"}, c = Name{"c"};

TEST_CASE("Declarators read inside out as in C", "[coffee]") {
  const Value x{"double", "x"};
  CHECK(to_string(Pointer{ArrayOf{x, 3}}) == "double (*x)[3]");
  CHECK(to_string(ArrayOf{Pointer{x}, 3}) == "double *x[3]");
  CHECK(to_string(ArrayOf{ArrayOf{x, 3}, 2}) == "double x[2][3]");
  CHECK(to_string(Pointer{Const{x}}) == "const double *x");
  CHECK(to_string(Const{Pointer{x}}) == "double *const x");
  CHECK(to_string(Static{Const{ArrayOf{x}}}) == "static const double x[]");
  CHECK(to_string(FunctionDeclaration{Pointer{x}, {}}) == "double *x(void)");
  CHECK(to_string(Pointer{FunctionDeclaration{x, {POD{DType::int32}}}}) == "double (*x)(int32_t)");
  CHECK(to_string(Attributed{x, Call{"aligned", {64}}}) == "double x __attribute__((aligned(64)))");
  CHECK(to_string(Cast{Pointer{ArrayOf{x, 3}}, a}) == "(double (*)[3])a");
}

TEST_CASE("Types that C lacks are refused", "[coffee]") {
  const FunctionDeclaration f{Value{"int", "f"}, {}};
  CHECK_REFUSED(std::invalid_argument, "array of functions", ArrayOf(f, 2));
  CHECK_REFUSED(std::invalid_argument, "would return an array",
                FunctionDeclaration(ArrayOf{Value{"int", "f"}, 2}, {}));
  CHECK_REFUSED(std::invalid_argument, "cannot be const", Const{f});
  CHECK_REFUSED(std::invalid_argument, "'x[3]' is not a C identifier", Value("int", "x[3]"));
  CHECK_REFUSED(std::invalid_argument, "'int*' is not a C identifier", Value("int*", "x"));
}

TEST_CASE("Expressions keep their grouping with few parentheses", "[coffee]") {
  CHECK(to_string(a + b * c) == "a + b * c");
  CHECK(to_string((a + b) * c) == "(a + b) * c");
  CHECK(to_string(a - b - c) == "a - b - c");
  CHECK(to_string(a + (b + c)) == "a + (b + c)");
  CHECK(to_string(a / (b * c)) == "a / (b * c)");
  CHECK(to_string(-(-a)) == "-(-a)");
  CHECK(to_string(-Expr{-1.5}) == "-(-1.5)");
  CHECK(to_string(a - Expr{-1}) == "a - -1");
  CHECK(to_string((a + b)[c]) == "(a + b)[c]");
  CHECK(to_string(Member{Unary{Prefix::dereference, a}, "x"}) == "(*a).x");
  CHECK(to_string(Ternary{Ternary{a, b, c}, a, Ternary{a, b, c}}) == "(a ? b : c) ? a : a ? b : c");
}

TEST_CASE("Parentheses are added where compilers would warn", "[coffee]") {
  CHECK(to_string(Binary{Infix::logical_or, Binary{Infix::logical_and, a, b}, c}) ==
        "(a && b) || c");
  CHECK(to_string(Binary{Infix::bit_and, a < b, c}) == "(a < b) & c");
  CHECK(to_string(Binary{Infix::equal, a < b, Unary{Prefix::logical_not, c}}) == "(a < b) == (!c)");
}

TEST_CASE("Floating-point literals read back as the same bits", "[coffee]") {
  Random random{0};
  int wrong = 0;
  for (int i = 0; i < 20000; ++i) {
    const auto wide = std::bit_cast<double>(random.bits());
    const auto narrow = std::bit_cast<float>(static_cast<std::uint32_t>(random.bits()));
    wrong += std::isfinite(wide) && std::strtod(to_string(Expr{wide}).c_str(), nullptr) != wide;
    wrong +=
        std::isfinite(narrow) && std::strtof(to_string(Expr{narrow}).c_str(), nullptr) != narrow;
  }
  CHECK(wrong == 0);
  CHECK(to_string(Expr{0.1}) == "0.1");
  CHECK(to_string(Expr{2.0}) == "2.0");
  CHECK(to_string(Expr{2.0F}) == "2.0f");
  CHECK(to_string(Expr{-0.0}) == "-0.0");
  CHECK(to_string(Expr{5e-324}) == "5e-324");
  CHECK(to_string(Expr{-HUGE_VAL}) == "-(double)INFINITY");
  CHECK(to_string(Expr{INT64_MIN}) == "(-9223372036854775807 - 1)");
}

TEST_CASE("Statements are indented and always braced", "[coffee]") {
  const Name i{"i"};
  const For loop{{Value{"int", "i"}, 0},
                 i < 3,
                 Unary{Prefix::increment, i},
                 {If{i < 1, {Assign{a[i], 0}}, {Assign{a[i], i, Infix::add}}}}};
  const FunctionDeclaration f{Value{"void", "f"}, {Pointer{Value{"int", "a"}}}};
  CHECK(to_source(Module{{Include{"math.h"}, FunctionBody{f, {loop, Return{}}}}}) ==
        R"(#include <math.h>
void f(int *a) {
  for (int i = 0; i < 3; ++i) {
    if (i < 1) {
      a[i] = 0;
    } else {
      a[i] += i;
    }
  }
  return;
}
)");
}

TEST_CASE("No text escapes from a comment or a string", "[coffee]") {
  const std::string text =
      "\"); */ \\\n#error\r#error ?\?/\n\x01"
      "7 \xff %s \\ ";
  const std::string name = Names{}.fresh(text);
  const Initializer variable{ArrayOf{Const{Value{"char", name}}}, String{text}};
  const backends::SharedLibrary library{backends::build_library(
      to_source(Module{{Comment{text}, variable}}), {.flags = {"-std=c11", "-Wall", "-Werror"}})};
  CHECK(static_cast<const char*>(library.symbol(name.c_str())) == text);
  CHECK_REFUSED(std::invalid_argument, "cannot be a header's name", to_source(Include{"a>\nb"}));
}

TEST_CASE("Fresh names are distinct identifiers and never keywords", "[coffee]") {
  Names names;
  names.reserve("sin");
  std::set<std::string> seen{"sin", "int", "float4", "kernel", "NAN", "int64_t", "M_PI"};
  for (const char* wish : {"x", "x", "x_0", "x", "", "2d", "_Bool", "κ", "a b", "a-b", "sin", "int",
                           "int_", "float4", "kernel", "NAN", "int64_t", "M_PI"}) {
    const std::string name = names.fresh(wish);
    CAPTURE(wish, name);
    CHECK_NOTHROW(require_identifier(name));
    CHECK(seen.insert(name).second);
  }
  CHECK(names.fresh("kappa") == "kappa");
  CHECK(symbol_characters("λ×é 質量\xff\xce") == "λ_é_質量_");
}

}  // namespace
}  // namespace gemcut::test::coffee_syntax
