// Random declarators, expressions and texts, against the compilers' own reading of them.
#include <array>

#include <gemcut/coffee.hpp>

#include "coffee/compilers.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/random.hpp"

namespace gemcut::test::coffee_random_syntax {
namespace {

using namespace coffee;
using Kind = Declarator::Derivation::Kind;

/// Derives each type twice: by coffee, and by a typedef for each step, in which nothing nests.
class RandomTypes {
 public:
  struct Type {
    Declarator declarator;
    std::string alias;
    bool is_qualified = false;
  };

  RandomTypes(std::uint64_t seed, Language language) : random_(seed), language_(language) {}

  Type type(int steps) {
    const std::string base = random_.pick({"int", "double", "char"});
    Type type{Value{base}, base};
    for (; steps > 0 && !type.declarator.is(Kind::reference); --steps) derive(type, steps);
    return type;
  }

  std::string typedefs;

 private:
  void derive(Type& type, int steps) {
    Declarator& d = type.declarator;
    const auto alias = [&](const std::string& before, const std::string& after, bool is_qualified) {
      const std::string name = "t" + std::to_string(count_++);
      typedefs += "typedef " + type.alias + ' ' + before + name + after + ";\n";
      type.alias = name;
      type.is_qualified = is_qualified;
    };
    const int choice = random_.between(0, 7);
    if (choice <= 1 && !d.is(Kind::function)) {
      const int extent = random_.between(1, 9);
      d = ArrayOf{d, extent};
      alias("", '[' + std::to_string(extent) + ']', type.is_qualified);
    } else if (choice <= 3 && !d.is(Kind::function) && !d.is(Kind::array) && !type.is_qualified) {
      const Type first = this->type(steps / 2), second = this->type(steps / 3);
      d = FunctionDeclaration{d, {first.declarator, second.declarator}, choice == 3};
      alias("", '(' + first.alias + ", " + second.alias + (choice == 3 ? ", ...)" : ")"), false);
    } else if (choice <= 5 && !d.is(Kind::function)) {
      d = choice == 4 ? Declarator{Const{d}} : Volatile{d};
      alias(choice == 4 ? "const " : "volatile ", "", true);
    } else if (language_ == Language::cpp && random_.one_in(8)) {
      d = Reference{d};
      alias("&", "", false);
    } else {
      const bool restricts = !d.is(Kind::function) && random_.one_in(4);
      d = restricts ? Declarator{Restrict{Pointer{d}, "__restrict__"}} : Pointer{d};
      alias(restricts ? "*__restrict__ " : "*", "", restricts);
    }
  }

  Random random_;
  Language language_;
  int count_ = 0;
};

TEST_CASE("Random declarators declare the types that typedefs build step by step", "[coffee]") {
  for (const Language language : {Language::c, Language::cpp}) {
    for (const std::uint64_t seed : seeds(1)) {
      RandomTypes types{seed, language};
      std::string checks =
          language == Language::c
              ? "#define SAME(a, b) _Static_assert(__builtin_types_compatible_p(__typeof__(a) *, b "
                "*), #b)\n"
              : "#define SAME(a, b) static_assert(__is_same(a, b))\n";
      for (int k = 0; k < 500; ++k) {
        auto [declarator, alias, is_qualified] = types.type(k % 10);
        declarator.name = "x" + std::to_string(k);
        checks += to_source(
            Module{{Typedef{declarator}, Call{"SAME", {Name{declarator.name}, Name{alias}}},
                    Call{"SAME", {TypeName{declarator}, Name{alias}}}}});
      }
      check_compiles(language, types.typedefs + checks, {"-Wall", "-Werror"});
    }
  }
}

// In the order of Infix and of Prefix.
constexpr std::array infixes{"*",  "/",  "%",  "+", "-", "<<", ">>", "<",  "<=", ">",
                             ">=", "==", "!=", "&", "^", "|",  "&&", "||", ","};
constexpr std::array prefixes{"-", "!", "~", "*", "&", "++", "--", "+"};

/// Builds each expression twice: by coffee, and as text with every operand in parentheses.
struct RandomExpressions {
  struct Both {
    Expr tree;
    std::string text;
  };

  Both operand(int depth) {
    const Both inner = make(depth);
    return {inner.tree, '(' + inner.text + ')'};
  }

  Both make(int depth) {
    if (depth <= 0) {
      const std::string name = random.pick({"a", "b", "c", "d"});
      return {Name{name}, name};
    }
    const Both a = operand(depth - random.between(1, 2)), b = operand(depth - random.between(1, 2));
    const Both target = are_integers ? operand(0) : a;
    const int op = random.between(0, infixes.size() - 1);
    const auto infix = static_cast<Infix>(op);
    switch (random.between(0, 15)) {
      case 0:
      case 1:
      case 2: {
        const int k = are_integers ? random.pick({0, 1, 2, 7}) : random.between(0, 7);
        return {Unary{static_cast<Prefix>(k), a.tree}, prefixes.at(k) + a.text};
      }
      case 3:
        if (op % 2 == 0) return {Postfix{Suffix::increment, target.tree}, target.text + "++"};
        return {Postfix{Suffix::decrement, target.tree}, target.text + "--"};
      case 4:
        if (infix > Infix::shift_right && (infix < Infix::bit_and || infix > Infix::bit_or)) {
          return {Assign{target.tree, b.tree}, target.text + '=' + b.text};
        }
        return {Assign{target.tree, b.tree, infix}, target.text + infixes.at(op) + '=' + b.text};
      case 5:
      case 6: {
        const Both c = operand(depth - 1);
        return {Ternary{a.tree, b.tree, c.tree}, a.text + '?' + b.text + ':' + c.text};
      }
      case 7:
        return {Cast{Value{"T"}, a.tree}, "(T)" + a.text};
      case 8:
        if (are_integers) return {Call{"f", {a.tree, b.tree}}, "f(" + a.text + ',' + b.text + ')'};
        if (op % 4 == 0) return {Call{a.tree, {b.tree}}, a.text + '(' + b.text + ')'};
        if (op % 4 == 1) return {Call{Member{a.tree, "m"}, {}}, a.text + ".m()"};
        if (op % 4 == 2) return {Call{Arrow{a.tree, "m"}, {}}, a.text + "->m()"};
        return {a.tree[b.tree], a.text + '[' + b.text + ']'};
      case 9:
        return {Binary{static_cast<Infix>(op % 5), a.tree, -3},
                a.text + infixes.at(op % 5) + "(-3)"};
      default:
        // GCC doubts `if ((a, b = c))`, but a loop's step `++a, b += c` should stay bare.
        if (are_integers && infix == Infix::comma && node_if<Assign>(b.tree) != nullptr) return a;
        return {Binary{infix, a.tree, b.tree}, a.text + infixes.at(op) + b.text};
    }
  }

  Random random;
  bool are_integers;  ///< Then only what C allows of an `int` is made.
};

/// A class whose operators hash their operands, so that a value tells how it was parsed.
std::string hashing_class() {
  std::string members;
  int code = 10;
  const auto define = [&](const std::string& head, const char* operand) {
    members += "S operator" + head + " const { return mix(" + std::to_string(++code) + ", " +
               operand + "); }\n";
  };
  for (const std::string op : infixes) define(op + "(const S& s)", "s.h");
  for (const std::string op : {"", "*", "/", "%", "+", "-", "<<", ">>", "&", "^", "|"}) {
    define(op + "=(const S& s)", "s.h");
  }
  for (const std::string op : {"()", "[]"}) define(op + "(const S& s)", "s.h");
  for (const std::string op : prefixes) define(op + "()", "0");
  for (const std::string op : {"++", "--"}) define(op + "(int)", "0");
  return R"(extern "C" int printf(const char*, ...);
using U = unsigned long long;
U conditions, first;
struct S {
  U h;
  S(U value) : h(value) {}
  S(const S&) = default;
  S mix(U code, U other) const {
    U x = (h * 0x9e3779b97f4a7c15 + code) ^ (other * 0xbf58476d1ce4e5b9 >> 1);
    return (x ^ x >> 29) * 0x94d049bb133111eb;
  }
  explicit operator bool() const { conditions += h; return h >> 40 & 1; }
  S m() const { return mix(1, 0); }
  const S* operator->() const { return this; }
)" + members +
         R"(};
struct T : S { using S::operator=; explicit T(const S& s) : S(s.mix(2, 0)) {} };
U reading(const S& s) { U all = s.h + conditions; conditions = 0; return all; }
const S a(1ull << 40), b(2), c(3), d(5ull << 40);
)";
}

TEST_CASE("Random expressions parse as they do with every parenthesis", "[coffee]") {
  for (const std::uint64_t seed : seeds(1)) {
    RandomExpressions expressions{Random{seed}, false};
    std::string source = hashing_class() + "int main() {\n";
    for (int k = 0; k < 600; ++k) {
      const auto [tree, text] = expressions.make(2 + k % 4);
      source += "first = " + to_string(Call{"reading", {tree}}) + ";\nif (first != reading((" +
                text + "))) printf(\"%s\\n\", " + to_string(String{text}) + ");\n";
    }
    // Whether warnings come is for the next test: they differ for overloaded operators.
    check_prints(Language::cpp, {{"main", source + "}\n"}}, "", {"-w"});
  }
}

TEST_CASE("No compiler asks for more parentheses in random expressions", "[coffee]") {
  for (const std::uint64_t seed : seeds(1)) {
    RandomExpressions expressions{Random{seed}, true};
    std::string source = "typedef long T;\nint a, b, c, d, f(int, int);\nvoid g(void) {\n";
    for (int k = 0; k < 3000; ++k) source += to_source(If{expressions.make(2 + k % 3).tree, {}});
    for (const Language language : {Language::c, Language::cpp}) {
      check_compiles(language, source + "}\n",
                     {"-Werror=parentheses", "-Werror=logical-not-parentheses"});
    }
  }
}

TEST_CASE("No random text escapes from a comment, a string or a directive", "[coffee]") {
  for (const std::uint64_t seed : seeds(1)) {
    Random random{seed};
    Statements body;
    std::string expected;
    for (int k = 0; k < 600; ++k) {
      std::string text;
      for (int length = k % 7; length > 0; --length) {
        text += random.pick({"*", "/", "*/", "/*", "\\", "?\?/", "?", "\n", "\r", "\t", " ", "\"",
                             "'", "\x01", "7", "#error"});
      }
      const Name macro{"TEXT" + std::to_string(k)};
      body.insert(body.end(),
                  {Comment{text, static_cast<Comment::Style>(k % 3)},
                   Define{macro, String{text + '|'}}, Call{"fputs", {macro, Name{"stdout"}}}});
      expected += text + '|';
    }
    const FunctionBody main{FunctionDeclaration{Value{"int", "main"}, {}}, body};
    check_prints(Language::c, {{"main", to_source(Module{{Include{"stdio.h"}, main}})}}, expected);
  }
}

}  // namespace
}  // namespace gemcut::test::coffee_random_syntax
