// Every node, through the compilers of its language, and run where the host can run it.
#include <gemcut/coffee.hpp>

#include "coffee/compilers.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"

namespace gemcut::test::coffee_nodes {
namespace {

using namespace coffee;

const Expr i = Name{"i"}, n = Name{"n"}, a = Name{"a"}, x = Name{"x"};

Value integer(const char* name = "") { return Value{"int", name}; }
Statement show(const Expr& value) {
  return Call{"printf", {String{"%d "}, Cast{integer(), value}}};
}
Expr address(const Expr& object) { return Unary{Prefix::address, object}; }
std::string object_file(const char* test) { return empty_folder(test) / "f.o"; }

FunctionDeclaration procedure(const char* name, std::vector<Declarator> parameters = {}) {
  return {Value{"void", name}, std::move(parameters)};
}

void check_main(Language language, Statements definitions, Statements body, const char* expected) {
  const FunctionBody main{FunctionDeclaration{integer("main"), {}}, std::move(body)};
  const Module module{{Include{"stdio.h"}, Module{std::move(definitions)}, main}};
  check_prints(language, {{"main", to_source(module)}}, expected);
}

TEST_CASE("Control flow takes the path that the tree says", "[coffee]") {
  const Statement next = Postfix{Suffix::increment, n};
  const Statements body{
      count_up(integer("i"), 0, 3, {show(i)}),
      count_up(integer("i"), 1, 8, {show(i)}, 3),
      count_down(integer("i"), 2, 0, {show(i)}),
      count_down(integer("i"), 9, 1, {show(i)}, 4),
      Initializer{integer("n"), 0},
      For{{}, {}, {}, {next, If{n == 1, {Continue{}}}, If{n > 2, {Break{}}}, show(10 * n)}},
      For{Assign{n, 5}, n != 7, Unary{Prefix::increment, n}, {}},
      While{Assign{n, 4, Infix::remainder}, {show(n), Unary{Prefix::decrement, n}}},
      DoWhile{{show(n - 1)}, n},
      If{n, {If{n, {show(98)}}}, {show(30)}},  // Without braces, this `else` would dangle.
      count_up(integer("i"), 0, 3,
               {if_chain({{i == 0, {show(40)}}, {i == 1, {show(41)}}}, {show(42)})}),
      count_up(integer("i"), 0, 4,
               {Switch{i,
                       {{{0, 1}, {Initializer{integer("x"), 50}, show(x)}},
                        {{2}, {Continue{}}},
                        {{}, {show(51)}}}}}),
      Block{{Goto{Name{"done"}}, show(99), Label{Name{"done"}}}},
      CustomLoop{Call{"TWICE", {i}}, {show(60 + i)}},
      CustomLoop{Name{"do"}, {show(70)}, Name{"ONCE"}},
      Return{0}};
  const Statements macros = literal_lines(R"(
      #define TWICE(i) for (int i = 0; i < 2; ++i)
      #define ONCE while (0)
  )");
  for (const Language language : {Language::c, Language::cpp}) {
    check_main(language, macros, body,
               "0 1 2 1 4 7 2 1 0 9 5 1 20 3 2 1 -1 30 40 41 42 50 50 51 60 61 70 ");
  }
}

TEST_CASE("C's declarations and initialisers mean what they say", "[coffee]") {
  const Name pair{"pair"}, table{"table"}, pointer{"pointer"};
  const FunctionDeclaration first{integer("first"), {Restrict{Pointer{Const{integer("a")}}}}, true};
  Statements definitions{
      Include{"stdalign.h"},
      Include{"stdbool.h"},
      Include{"stdint.h"},
      Struct{
          .name = "Pair", .fields = {integer("left"), Volatile{integer("right")}}, .alias = "Pair"},
      Struct{.name = "",
             .fields = {integer("x"), Value{"char", "c"}},
             .variable = "either",
             .is_union = true},
      Enum{.name = "", .enumerators = {{"red"}, {"green", 5}, {"blue"}}, .alias = "Colour"},
      Typedef{Pointer{FunctionDeclaration{integer("Picker"), {Pointer{Const{integer()}}}, true}}},
      Extern{integer("elsewhere")},
      FunctionBody{MaybeUnused{Static{Inline{first}}}, {Return{a[0]}}},
      Initializer{Aligned{Static{Const{ArrayOf{ArrayOf{integer("table"), 3}, 2}}}, 256},
                  shaped_braces({1, 2, 3, 4, 5, 6}, {2, 3})},
      Annotated{Value{"char", "wide"}, Call{"alignas", {128}}}};
  Statements body{
      Initializer{Value{"Pair", "pair"}, Braces{{Designated{"right", 8}, Designated{"left", 7}}}},
      Initializer{Const{Pointer{Value{"Pair", "pointer"}}}, address(pair)},
      Initializer{Value{"Picker", "pick"}, Name{"first"}},
      Initializer{Pointer{Pointer{Value{"Pair", "a"}}},
                  Cast{ArrayOf{Pointer{Value{"Pair"}}}, Braces{{pointer}}}},
      MaybeUnused{integer("idle")},
      show(Member{pair, "left"}),
      show(Arrow{a[0], "right"}),
      show(Name{"blue"}),
      show(Call{Unary{Prefix::dereference, Name{"pick"}}, {Expr{table}[1], 0}}),
      show(SizeOf{table}),
      show(SizeOf{Name{"either"}}),
      show(AlignOf{POD{DType::int16}}),
      show(Cast{Value{"uintptr_t"}, table} % 256),
      show(Cast{Value{"uintptr_t"}, address(Name{"wide"})} % 128),
      show(Character{'\''}),
      show(Character{'\n'})};
  for (int k = 0; k <= static_cast<int>(DType::complex128); ++k) {
    body.push_back(show(SizeOf{POD{static_cast<DType>(k)}}));
  }
  check_main(Language::c, definitions, body,
             "7 8 6 4 24 4 2 0 0 39 10 1 1 1 2 2 4 4 8 8 4 8 8 16 ");

  const Declarator promise = procedure("f", {AlignValue{Pointer{integer("a")}, 64}});
  if (is_installed("clang")) {
    check_accepts({"clang", "-Wall", "-Werror", "-fsyntax-only"}, {{"f.c", to_source(promise)}});
  }
}

TEST_CASE("C++'s declarations mean what they say", "[coffee]") {
  const Value parameter{"typename", "T"};
  const auto of = [](const char* name, const char* type) {
    return Instance{Name{name}, {TypeName{Value{type}}}};
  };
  const auto constant = [](const Declarator& name, const Expr& value) {
    return FunctionBody{FunctionDeclaration{name, {}}, {Return{value}}};
  };
  const Statements definitions{
      Namespace{"outer",
                {Enum{.name = "Side",
                      .enumerators = {{"left"}, {"right"}},
                      .underlying = Value{"char"},
                      .is_class = true},
                 FunctionDeclaration{integer("later"), {}}}},
      constant(InScope{Name{"outer"}, integer("later")}, 1),
      Namespace{"", {constant(integer("hidden"), 2)}},
      Template{{parameter}, constant(integer("pick"), 3)},
      Template{{}, constant(Specialisation{integer("pick"), {TypeName{Value{"char"}}}}, 4)},
      Template{{Value{"bool", "x"}}, constant(integer("truth"), x)},
      Template{{parameter}, Struct{.name = "Box", .fields = {Value{"T", "x"}}}},
      Template{{},
               Struct{.name = "Box",
                      .fields = {},
                      .bases = {of("Box", "int")},
                      .methods = {constant(integer("twice"), 2 * x)},
                      .template_arguments = {TypeName{Value{"void"}}}}},
      FunctionBody{ExternC{procedure("fill", {Reference{ArrayOf{integer("a"), 2}}})},
                   {Assign{a[1], 7}}},
      ExternCBlock{{procedure("plain", {Restrict{Pointer{integer()}, "__restrict__"}})}}};
  const Statements body{show(Call{Scoped{Name{"outer"}, "later"}, {}}),
                        show(Call{"hidden", {}}),
                        show(Call{of("pick", "int"), {}}),
                        show(Call{of("pick", "char"), {}}),
                        show(Call{Instance{Name{"truth"}, {Expr{2} > 1}}, {}}),
                        Initializer{Value{of("Box", "void"), "x"}, Braces{{Braces{{3}}}}},
                        show(Call{Member{x, "twice"}, {}}),
                        ArrayOf{integer("a"), 2},
                        Call{"fill", {a}},
                        show(a[1]),
                        show(SizeOf{Value{Scoped{Name{"outer"}, "Side"}}})};
  check_main(Language::cpp, definitions, body, "1 2 3 4 1 6 7 1 ");
}

TEST_CASE("Directives mean what they say", "[coffee]") {
  const Name flag{"FLAG"}, rest{"__VA_ARGS__"};
  const Statements macros{Define{flag},
                          Define{Name{"THREE"}, Expr{1} + 2},
                          Define{Name{"WHOLE"}, TypeName{integer()}, false},
                          function_macro("SQUARE", {"x"}, x * x),
                          function_macro("PRINT", {rest.text}, Call{"printf", {rest}}),
                          Pragma{"GCC diagnostic ignored \"-Wunused-variable\""}};
  const Statements body{Value{"WHOLE", "unused"},
                        Call{"PRINT", {String{"%d "}, Call{"SQUARE", {Name{"THREE"} * 2 + 1}}}},
                        IfDef{flag, {show(1)}, {show(2)}},
                        Undef{flag},
                        IfNDef{flag, {show(3)}, {show(4)}},
                        IfDirective{Name{"THREE"} > 3, {show(5)}, {show(6)}},
                        Initializer{integer("n"), 0},
                        Pragma{"omp simd", {{"reduction", {n}, "+"}, {"simdlen", {4}}}},
                        count_up(integer("i"), 0, 5, {Assign{n, i, Infix::add}}),
                        show(n)};
  check_main(Language::c, macros, body, "49 1 3 6 10 ");

  const Section part{a, Ternary{n, 1, 2}, n - 2};
  const Statement loop = count_up(integer("i"), 2, n, {Assign{a[i], 0}});
  const auto offload = [&](const Pragma& pragma) {
    return to_source(
        FunctionBody{procedure("f", {Pointer{integer("a")}, integer("n")}), {pragma, loop}});
  };
  check_compiles(
      Language::c,
      offload(
          {"omp target parallel for",
           {{"map", {part}, "always, from"}, {"if", {n > 9}}, {"num_threads", {n}}, {"nowait"}}}),
      {"-fopenmp", "-Wall", "-Werror"});
  if (is_installed("gcc")) {
    check_accepts({"gcc", "-fopenacc", "-Wall", "-Werror", "-fsyntax-only"},
                  {{"f.c", offload({"acc parallel loop", {{"copyout", {part}}}})}});
  }
}

TEST_CASE("OpenCL builds its qualifiers and attributes", "[coffee]") {
  const CLValue vector{DType::float32, "a", 4};
  const CLKernel head{procedure(
      "f", {Restrict{Pointer{CLGlobal{vector}}}, Pointer{CLLocal{CLValue{DType::uint8, "x"}}},
            CLImage{2, CLImage::Access::read, "in"}, CLImage{2, CLImage::Access::write, "out"}})};
  const Statement kernel = FunctionBody{
      CLRequiredWorkGroupSize{CLWorkGroupSizeHint{CLVecTypeHint{head, vector}, 8}, 4, 2},
      {Initializer{CLPrivate{CLValue{DType::uint64, "i"}}, Call{"get_global_id", {0}}},
       Assign{a[i], Cast{vector, Tuple{{x[0], 1.0F, 2.0F, Name{"weight"}}}}}}};
  check_opencl_builds(
      to_source(Module{{Initializer{CLConstant{Value{"float", "weight"}}, 0.5F}, kernel}}));
  CHECK_THAT(to_source(kernel),
             has("work_group_size_hint(8, 1, 1), reqd_work_group_size(4, 2, 1)"));
  CHECK_REFUSED(std::invalid_argument, "has no float5", CLValue(DType::float32, "x", 5));
}

TEST_CASE("nvcc compiles CUDA's qualifiers, attributes and launches", "[coffee]") {
  const Declarator parameter = Restrict{Pointer{integer("a")}, "__restrict__"};
  const Module module{
      {CudaConstant{integer("n")},
       FunctionBody{CudaHost{CudaDevice{FunctionDeclaration{integer("twice"), {integer("x")}}}},
                    {Return{2 * x}}},
       FunctionBody{
           ExternC{CudaLaunchBounds{CudaGlobal{procedure("f", {parameter})}, 256, 2}},
           {CudaShared{ArrayOf{integer("x"), 256}}, Assign{x[Member{Name{"threadIdx"}, "x"}], n},
            Call{"__syncthreads", {}}, Assign{a[0], Call{"twice", {x[1]}}}}},
       FunctionBody{procedure("launch", {parameter, integer("i")}),
                    {Call{CudaLaunch{Name{"f"}, {i >> 8, 256}}, {a}}}}}};
  CHECK_THAT(to_source(module), has("f<<<(i >> 8), 256>>>(a);"));
  if (is_installed("nvcc")) {
    check_accepts({"nvcc", "-Werror", "all-warnings", "-c", "-o", object_file("coffee-cuda")},
                  {{"f.cu", to_source(module)}});
  }
}

TEST_CASE("ISPC's qualifiers and launches are as its grammar has them", "[coffee]") {
  const Declarator array = IspcUniform{Pointer{IspcVarying{integer("a")}}};
  const std::string source = to_source(
      Module{{FunctionBody{IspcTask{procedure("work", {array})}, {Assign{a[0], 1}}},
              FunctionBody{IspcExport{procedure("run", {IspcUniform{integer("n")}})},
                           {ArrayOf{integer("a"), 1}, IspcLaunch{{n, 2}, Call{"work", {a}}}}}}});
  CHECK_THAT(source,
             has("task void work(varying int *uniform a) {") && has("launch[n, 2] work(a);"));
  if (is_installed("ispc")) {
    check_accepts({"ispc", "--target=host", "--werror", "-o", object_file("coffee-ispc")},
                  {{"f.ispc", source}});
  }
}

TEST_CASE("Malformed statements are refused as they are built", "[coffee]") {
  const auto matrix = [](std::vector<Expr> rows) {
    return Statement{Initializer{ArrayOf{ArrayOf{integer("m"), 2}}, Braces{std::move(rows)}}};
  };
  CHECK(to_source(matrix({Braces{{1, 2}}})) == "int m[][2] = {\n  {1, 2},\n};\n");
  CHECK_REFUSED(std::invalid_argument, "'m' are ragged", matrix({Braces{{1, 2}}, Braces{{3}}}));
  CHECK_REFUSED(std::invalid_argument, "'m' are ragged", matrix({Braces{{1, 2}}, 3}));
  CHECK_REFUSED(std::invalid_argument, "3 entries along an axis of 2", matrix({Braces{{1, 2, 3}}}));
  CHECK_REFUSED(std::invalid_argument, "do not fill the shape (2, 2)",
                shaped_braces({1, 2}, {2, 2}));
  CHECK_REFUSED(std::invalid_argument, "neither arithmetic nor bitwise", Assign(a, x, Infix::less));
  CHECK_REFUSED(std::invalid_argument, "is not a function",
                Statement{FunctionBody{integer("f"), {}}});
  CHECK_REFUSED(std::invalid_argument, "cannot be a macro's head", Statement{Define{a + 1, 2}});
  CHECK_REFUSED(std::invalid_argument, "is unsigned", count_down(Value{"size_t", "i"}, n, 0, {}));
  CHECK_REFUSED(std::invalid_argument, "is not positive", count_up(integer("i"), 0, n, {}, 0));
  CHECK_REFUSED(std::invalid_argument, "is not a pointer", Restrict{integer("x")});
  CHECK_REFUSED(std::invalid_argument, "references", Pointer{Reference{integer("x")}});
  CHECK_REFUSED(std::invalid_argument, "not a power of two", Aligned(integer("x"), 24));
  for (const char* text :
       {"a\nint x;", "a\rb", "a \\", "a ?\?/", "a /* b", "a // b", "a \"", "a R\"(\""}) {
    CAPTURE(text);
    CHECK_REFUSED(std::invalid_argument, "stay on its line", Statement{Pragma{text}});
    CHECK_REFUSED(std::invalid_argument, "stay on its line",
                  Statement{Pragma{"omp", {{"map", {a}, text}}}});
    CHECK_REFUSED(std::invalid_argument, "a header's name", Statement{Include{text}});
    CHECK_REFUSED(std::invalid_argument, "not a C identifier", Statement{Struct{text, {}}});
  }
}

}  // namespace
}  // namespace gemcut::test::coffee_nodes
