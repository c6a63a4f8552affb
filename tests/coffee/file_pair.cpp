// A module splits into a header and a source that build, whatever order its types come in.
#include <gemcut/coffee.hpp>

#include "coffee/compilers.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/random.hpp"

namespace gemcut::test::coffee_file_pair {
namespace {

using namespace coffee;

const Expr x = Name{"x"};

Struct record(const char* name, std::vector<Declarator> fields) {
  return {name, std::move(fields), name};
}

FunctionDeclaration function(const char* name, std::vector<Declarator> parameters = {}) {
  return {Value{"int", name}, std::move(parameters)};
}

TEST_CASE("Two headers that share types serve one program", "[coffee]") {
  for (const std::uint64_t seed : seeds(3)) {
    Statements types{
        record("Node", {Pointer{Value{"Node", "next"}}, Pointer{Value{"List", "owner"}},
                        Value{"Row", "row"}}),
        record("List", {Value{"Node", "first"}, Value{"Callback", "call"}, Value{"Late", "late"}}),
        Typedef{ArrayOf{Value{"int", "Row"}, Name{"WIDTH"}}},
        Typedef{Pointer{function("Callback", {Pointer{Value{"struct List"}}})}},
        Typedef{Value{"struct Tail", "Late"}},
        Struct{"Tail", {Pointer{Value{"Late", "self"}}}},
        Define{Name{"WIDTH"}, Name{"last"} + 1},
        Enum{"", {{"none"}, {"last"}}}};
    Random random{seed};
    for (int k = 1; k < std::ssize(types); ++k) std::swap(types[k], types[random.between(0, k)]);
    const Module module{
        {Initializer{Static{Value{"int", "secret"}}, 4}, Initializer{Value{"int", "shared"}, 3},
         FunctionBody{Static{Inline{function("twice", {Value{"int", "x"}})}}, {Return{2 * x}}},
         Comment{"Adds the secret."},
         IfNDef{Name{"ABSENT"},
                {FunctionBody{function("peek", {Pointer{Value{"Node", "x"}}}),
                              {Return{Name{"secret"} + Subscript{Arrow{x, "row"}, 1}}}}}},
         Module{types}, Include{"stdio.h"}}};
    const FilePair a = split(module, "a.h"), b = split(Module{types}, "b.h");
    CHECK_THAT(to_source(a.header), has("// Adds the secret.") && !has("secret ="));
    const Files files{{"a.h", to_source(a.header)},
                      {"a", to_source(a.source)},
                      {"b.h", to_source(b.header)},
                      {"main", R"(#include "b.h"
#include "a.h"
#include "a.h"
int main(void) {
  static List list;
  list.first.row[1] = 1;
  printf("%d %d", peek(&list.first), twice(shared));
}
)"}};
    check_prints(seed % 3 == 0 ? Language::cpp : Language::c, files, "5 6");
  }
}

TEST_CASE("Namespaces, bases and templates are split too", "[coffee]") {
  const Value parameter{"typename", "T"};
  const Expr of_int = Instance{Name{"Box"}, {TypeName{Value{"int"}}}};
  const FilePair pair = split(
      Module{
          {Namespace{
               "n",
               {Struct{.name = "Derived", .fields = {}, .bases = {of_int}},
                Template{{parameter}, Struct{"Box", {Value{"T", "x"}}}},
                Template{{parameter}, FunctionBody{function("f"), {Return{1}}}},
                Template{{}, FunctionBody{Specialisation{function("f"), {of_int}}, {Return{2}}}}}},
           ExternCBlock{{FunctionBody{function("g"), {Return{3}}}}}, Include{"stdio.h"}}},
      "a.h");
  check_prints(Language::cpp,
               {{"a.h", to_source(pair.header)},
                {"a", to_source(pair.source)},
                {"main",
                 "#include \"a.h\"\nint main() { printf(\"%d%d%d\", n::f<n::Derived>(), "
                 "n::f<n::Box<int>>(), g()); }\n"}},
               "123");
}

TEST_CASE("A guard does not hide a different type of the same name", "[coffee]") {
  const auto header = [](const char* type) {
    return to_source(split(record("S", {Value{type, "x"}}), "s.h").header);
  };
  const auto guards = [](const std::string& text) {
    return text.substr(text.find("DEFINED_S_"), 26);
  };
  CHECK(guards(header("int")) != guards(header("float")));
}

TEST_CASE("What a split would change is refused", "[coffee]") {
  CHECK_REFUSED(
      std::invalid_argument, "needs itself",
      split(Module{{record("A", {Value{"B", "b"}}), record("B", {Value{"A", "a"}})}}, "a.h"));
  CHECK_REFUSED(std::invalid_argument, "'x', which is static",
                split(Module{{Static{Value{"int", "x"}},
                              FunctionBody{Static{Inline{function("f")}}, {Return{x}}}}},
                      "a.h"));
  CHECK_REFUSED(std::invalid_argument, "would undefine", split(Undef{Name{"A"}}, "a.h"));
  CHECK_REFUSED(std::invalid_argument, "parted from its structs", split(Pragma{"pack(1)"}, "a.h"));
}

}  // namespace
}  // namespace gemcut::test::coffee_file_pair
