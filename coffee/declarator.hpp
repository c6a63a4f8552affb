// C declarators. Each wrapper derives a new type from the one inside it, so
// Pointer{ArrayOf{Value{"double", "x"}, 3}} is a pointer to an array: `double (*x)[3]`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gemcut/coffee/expression.hpp>

namespace gemcut::coffee {

/// A name with its type. Build one from the types below.
class Declarator {
 public:
  /// One step from a type to a pointer to it, an array of it or a function that returns it.
  struct Derivation {
    enum class Kind : std::uint8_t { pointer, array, function };
    Kind kind;
    std::vector<std::string> qualifiers{};  ///< Of a pointer.
    std::optional<Expr> extent{};           ///< Of an array.
    std::vector<Declarator> parameters{};   ///< Of a function.
  };

  std::vector<std::string> specifiers;  ///< `static`, `const` and so on, before the base type.
  std::string base_type;
  std::string name;                     ///< Empty in a cast.
  std::vector<Derivation> derivations;  ///< From the base type outwards.
  std::vector<Expr> attributes;         ///< The contents of `__attribute__((...))`.

 protected:
  Declarator(std::string base_type, std::string name);
};

/// `type name`, where the type is one or more words.
struct Value : Declarator {
  explicit Value(std::string type, std::string name = "");
};

enum class DType : std::uint8_t { boolean, uint8, int32, int64, uint64, float32, float64 };

/// A value of a plain type, spelt as in <stdbool.h> and <stdint.h>.
struct POD : Value {
  explicit POD(DType dtype, std::string name = "");
};

struct Pointer : Declarator {
  explicit Pointer(Declarator pointee);
};

struct ArrayOf : Declarator {
  explicit ArrayOf(Declarator element, std::optional<Expr> extent = std::nullopt);
};

struct FunctionDeclaration : Declarator {
  FunctionDeclaration(Declarator result, std::vector<Declarator> parameters);
};

/// A type qualifier. It applies to the outermost pointer if there is one, as `restrict` does in
/// `double *restrict x`, and otherwise to the base type.
struct Qualified : Declarator {
  Qualified(std::string qualifier, Declarator inner);
};

struct Const : Qualified {
  explicit Const(Declarator inner) : Qualified("const", std::move(inner)) {}
};

/// A word that leads the declaration: `static`, `extern`, `typedef`, `__kernel`.
struct Specified : Declarator {
  Specified(std::string specifier, Declarator inner);
};

struct Static : Specified {
  explicit Static(Declarator inner) : Specified("static", std::move(inner)) {}
};

/// A GNU attribute after the declarator, such as `Call{"aligned", {64}}`.
struct Attributed : Declarator {
  Attributed(Declarator inner, Expr attribute);
};

}  // namespace gemcut::coffee
