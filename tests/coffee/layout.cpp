// Computed layouts are the compilers' own, and a host can pack a struct by them.
#include <cstring>
#include <set>

#include <gemcut/coffee.hpp>

#include "coffee/compilers.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/random.hpp"

namespace gemcut::test::coffee_layout {
namespace {

using namespace coffee;

/// Declarations that fail to compile unless a type has this layout.
Module assertions(const Value& type, const Layout& layout) {
  Module all;
  const auto same = [&](const Expr& actual, std::size_t expected) {
    all.statements.emplace_back(Call{"ASSERT", {actual == expected, String{to_string(actual)}}});
  };
  same(SizeOf{type}, layout.size);
  same(Call{"__alignof__", {TypeName{type}}}, layout.alignment);
  for (const Layout::Field& field : layout.fields) {
    same(Call{"__builtin_offsetof", {TypeName{type}, Name{field.name}}}, field.offset);
  }
  return all;
}

const Statement assert_macro = IfDef{Name{"__cplusplus"},
                                     {Define{Name{"ASSERT"}, Name{"static_assert"}, false}},
                                     {Define{Name{"ASSERT"}, Name{"_Static_assert"}, false}}};

class RandomStructs {
 public:
  RandomStructs(std::uint64_t seed, Language language) : random_(seed), language_(language) {}

  Struct next() {
    const std::string name = "S" + std::to_string(made_.size());
    Struct type{.name = name, .fields = {}, .alias = name, .is_union = random_.one_in(8)};
    Made made{name, {name}, type.is_union};
    for (int k = 0; k < 3 && language_ == Language::cpp && !type.is_union && !made_.empty(); ++k) {
      const Made base = random_.pick(made_);
      const bool repeats = std::ranges::any_of(
          base.family, [&](const auto& one) { return made.family.contains(one); });
      if (base.is_union || repeats || random_.one_in(2)) continue;
      type.bases.emplace_back(Name{base.name});
      made.family.insert(base.family.begin(), base.family.end());
      made.is_plain = false;
    }
    const bool is_packed = random_.one_in(5);
    if (is_packed) type.attributes.emplace_back(Name{"packed"});
    if (random_.one_in(6)) {
      type.attributes.emplace_back(Call{"aligned", {1 << random_.between(0, 6)}});
    }
    for (int k = random_.between(type.bases.empty() ? 1 : 0, 4); k > 0; --k) {
      type.fields.push_back(field(made, is_packed));
    }
    made_.push_back(made);
    return type;
  }

 private:
  struct Made {
    std::string name;
    std::set<std::string> family;
    bool is_union;
    bool is_plain = true;
  };

  Declarator field(Made& owner, bool in_packed) {
    const std::string name = "f" + std::to_string(fields_++);
    const bool is_packed = random_.one_in(8);
    Declarator field = POD{static_cast<DType>(random_.between(0, 12)), name};
    if (random_.one_in(3)) {
      field = Value{random_.pick({"char", "long double", "unsigned long long int", "size_t",
                                  "Loose", "Lanes", "enum Colour"}),
                    name};
    } else if (!made_.empty() && random_.one_in(4)) {
      const Made inner = random_.pick(made_);
      if (inner.is_plain || !(is_packed || in_packed)) {
        field = Value{inner.name, name};
        owner.is_plain = owner.is_plain && inner.is_plain;
      }
    } else if (random_.one_in(6)) {
      field = Pointer{ArrayOf{field, 5}};
    }
    while (random_.one_in(4)) {
      field = ArrayOf{field, random_.pick<Expr>({1, 3, Name{"TWO"} + 1, Name{"blue"}})};
    }
    if (is_packed) field = Attributed{field, Name{"packed"}};
    return random_.one_in(8) ? Aligned{field, 1 << random_.between(0, 5)} : field;
  }

  Random random_;
  Language language_;
  std::vector<Made> made_;
  int fields_ = 0;
};

TEST_CASE("Random structs are laid out as the compilers do it", "[coffee]") {
  for (const Language language : {Language::c, Language::cpp}) {
    for (const std::uint64_t seed : seeds(4)) {
      CAPTURE(seed);
      Module module{{Include{"stdbool.h"}, Include{"stddef.h"}, Include{"stdint.h"}, assert_macro,
                     Define{Name{"TWO"}, 2}, Enum{"Colour", {{"red", 1}, {"blue"}}},
                     Typedef{Aligned{Value{"double", "Loose"}, 2}},
                     Typedef{Attributed{Value{"float", "Lanes"}, Call{"vector_size", {16}}}}}};
      RandomStructs structs{seed, language};
      std::vector<Value> types;
      for (int k = 0; k < 100; ++k) {
        const Struct type = structs.next();
        types.emplace_back(type.alias);
        module.statements.emplace_back(type);
      }
      const Layouts layouts{module};
      for (const Value& type : types) {
        module.statements.emplace_back(assertions(type, layouts.of(type)));
      }
      check_compiles(language, to_source(module), {"-w"});
    }
  }
}

TEST_CASE("OpenCL's vectors are laid out as its compiler does it", "[coffee]") {
  const Struct type{"S",
                    {CLValue{DType::uint8, "a"}, CLValue{DType::float32, "b", 3},
                     CLValue{DType::int16, "c", 2}, CLValue{DType::uint64, "d", 8}}};
  const Value name{"struct S"};
  const Layout layout = Layouts{type, Layouts::Language::opencl}.of(name);
  CHECK(layout.at("b[2]").offset == 24);
  check_opencl_builds(to_source(Module{{assert_macro, type, assertions(name, layout)}}));
  CHECK_REFUSED(std::invalid_argument, "'uchar': it is not defined", Layouts{type}.of(name));
}

TEST_CASE("Types are found through namespaces and early typedefs", "[coffee]") {
  const Layouts layouts{
      Module{{Typedef{Value{"struct A", "Early"}}, Struct{"A", {Value{"char", "c"}}},
              Namespace{"n",
                        {Struct{"A", {Value{"double", "d"}}},
                         Struct{"B", {Value{"A", "a"}, Value{"Early", "e"}}}}}}}};
  const Layout layout = layouts.of(Value{Scoped{Name{"n"}, "B"}});
  CHECK(layout.at("e.c").offset == 8);
  CHECK(layout.size == 16);
  CHECK(layouts.of(Value{"A"}).size == 1);
}

TEST_CASE("Padding makes a size prime to the number of banks", "[coffee]") {
  const Layouts layouts{Module{}};
  const Struct padded = layouts.padded({"S", {ArrayOf{Value{"char", "c"}, 7}}}, 4, {2, 3});
  const Layout layout = layouts.of(padded);
  CHECK(layout.size == 20);
  check_compiles(Language::c,
                 to_source(Module{{assert_macro, padded, assertions(Value{"struct S"}, layout)}}));
  CHECK_REFUSED(std::invalid_argument, "no multiple",
                layouts.padded({"S", {Value{"double", "x"}}}, 4, {2}));
}

TEST_CASE("A layout that cannot be known is refused", "[coffee]") {
  const Value x{"int", "x"};
  const auto layout = [](const Statement& module) { return Layouts{module}.of(Value{"S"}); };
  CHECK_REFUSED(std::invalid_argument, "it is empty", layout(Struct{"S", {}}));
  CHECK_REFUSED(std::invalid_argument, "'n': it is not known",
                layout(Struct{"S", {ArrayOf{x, Name{"n"}}}}));
  const Name n{"N"};
  CHECK_REFUSED(std::invalid_argument, "'N': it is not known",
                layout(Module{{Define{n, 2}, IfDef{Name{"A"}, {Undef{n}, Define{n, 3}}},
                               Struct{"S", {ArrayOf{x, n}}}}}));
  CHECK_REFUSED(std::invalid_argument, "too large", layout(Struct{"S", {ArrayOf{x, INT64_MAX}}}));
  CHECK_REFUSED(std::invalid_argument, "#pragma pack",
                layout(Module{{Pragma{"pack(1)"}, Struct{"S", {x}}}}));
  CHECK_REFUSED(std::invalid_argument, "not defined", layout(IfDef{Name{"A"}, {Struct{"S", {x}}}}));
  CHECK_REFUSED(std::invalid_argument, "effect is unknown",
                layout(Struct{"S", {Attributed{x, Call{"mode", {Name{"QI"}}}}}}));
}

TEST_CASE("A record has the bytes of the host's own struct", "[coffee]") {
  struct Inner {
    bool flag;
    float x[3];
  };
  struct Outer {
    std::int8_t small;
    Inner inner[2];
    std::uint64_t large;
    const void* pointer;
  };
  const Module module{
      {Struct{"Inner", {POD{DType::boolean, "flag"}, ArrayOf{Value{"float", "x"}, 3}}},
       Struct{"Outer",
              {POD{DType::int8, "small"}, ArrayOf{Value{"Inner", "inner"}, 2},
               POD{DType::uint64, "large"}, Pointer{Value{"void", "pointer"}}}}}};
  Record record{Layouts{module}.of(Value{"Outer"})};
  record.set("small", -128.0).set("inner[1].x[2]", 0.5).set("inner[1].flag", true);
  record.set("large", UINT64_MAX).set("pointer", &module);
  Outer outer{};
  REQUIRE(record.bytes().size() == sizeof outer);
  std::memcpy(&outer, record.bytes().data(), sizeof outer);
  CHECK((outer.small == -128 && outer.inner[1].x[2] == 0.5F && outer.inner[1].flag));
  CHECK((outer.large == UINT64_MAX && outer.pointer == &module && outer.inner[0].x[2] == 0));
  CHECK(record.get<int>("small") == -128);
  CHECK(record.get<std::uint64_t>("large") == UINT64_MAX);

  CHECK_REFUSED(std::invalid_argument, "'small' cannot hold 128", record.set("small", 128));
  CHECK_REFUSED(std::invalid_argument, "'small' cannot hold 0.5", record.set("small", 0.5));
  CHECK_REFUSED(std::invalid_argument, "'large' cannot hold -1", record.set("large", -1));
  CHECK_REFUSED(std::invalid_argument, "out of range", record.set("inner[2].flag", 0));
  CHECK_REFUSED(std::invalid_argument, "malformed index", record.set("inner[", 0));
  CHECK_REFUSED(std::invalid_argument, "names no field", record.set("inner[0].y", 0));
  CHECK_REFUSED(std::invalid_argument, "is not an integer", record.set("inner", 0));
}

}  // namespace
}  // namespace gemcut::test::coffee_layout
