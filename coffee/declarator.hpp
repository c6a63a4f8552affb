// C declarators. Each wrapper derives a new type from the one inside it, so
// Pointer{ArrayOf{Value{"double", "x"}, 3}} is a pointer to an array: `double (*x)[3]`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gemcut/coffee/expression.hpp>

namespace gemcut::coffee {

/// A name with its type. Build one from the types below.
class Declarator {
 public:
  /// One step from a type to a pointer or reference to it, an array or a function.
  struct Derivation {
    enum class Kind : std::uint8_t { pointer, reference, array, function };
    Kind kind;
    std::vector<std::string> qualifiers{};  ///< Of a pointer.
    std::optional<Expr> extent{};           ///< Of an array.
    std::vector<Declarator> parameters{};   ///< Of a function.
    bool variadic = false;                  ///< Of a function.
  };

  /// The parts that few declarators have.
  struct Extensions {
    bool c_linkage = false;
    std::vector<Expr> annotations{};  ///< `alignas(8)` and the like, before the specifiers.
    std::optional<Expr> type{};       ///< In place of the base type.
    std::optional<Expr> scope{};      ///< Before the name.
    std::optional<std::vector<Expr>> template_arguments{};  ///< After the name.
  };

  std::vector<std::string> specifiers;  ///< `static`, `const` and so on, before the base type.
  std::string base_type;
  std::string name;                              ///< Empty in a cast.
  std::vector<Derivation> derivations;           ///< From the base type outwards.
  std::vector<Expr> attributes;                  ///< The contents of `__attribute__((...))`.
  std::shared_ptr<const Extensions> extensions;  ///< Null if there are none.

  /// Whether the name is that of a pointer, a reference, an array or a function.
  bool is(Derivation::Kind kind) const {
    return !derivations.empty() && derivations.back().kind == kind;
  }
  bool has(std::string_view specifier) const;

 protected:
  Declarator(std::string base_type, std::string name);
  void derive(Derivation derivation);
  Extensions& extend();
};

/// `type name`, where the type is one or more words, or in C++ a Scoped name or an Instance.
struct Value : Declarator {
  explicit Value(std::string type, std::string name = "");
  explicit Value(Expr type, std::string name = "");
};

enum class DType : std::uint8_t {
  boolean,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64,
  complex64,
  complex128
};

/// A value of a plain type, spelt as in <stdbool.h> and <stdint.h>, or with `_Complex`.
struct POD : Value {
  explicit POD(DType dtype, std::string name = "");
};

/// A template only so that `Pointer{Pointer{x}}` is of a new type, and so is not a copy.
template <int Depth = 1>
struct Pointer : Declarator {
  explicit Pointer(Declarator pointee) : Declarator(std::move(pointee)) {
    derive({.kind = Derivation::Kind::pointer});
  }
};
template <int Depth>
explicit Pointer(Pointer<Depth>) -> Pointer<Depth + 1>;

struct Reference : Declarator {
  explicit Reference(Declarator referee);
};

/// A template for the same reason as Pointer.
template <int Depth = 1>
struct ArrayOf : Declarator {
  explicit ArrayOf(Declarator element, const std::optional<Expr>& extent = std::nullopt)
      : Declarator(std::move(element)) {
    derive({.kind = Derivation::Kind::array, .extent = extent});
  }
};
template <int Depth>
explicit ArrayOf(ArrayOf<Depth>) -> ArrayOf<Depth + 1>;

/// If it is variadic, the parameters end in `...`.
struct FunctionDeclaration : Declarator {
  FunctionDeclaration(Declarator result, std::vector<Declarator> parameters, bool variadic = false);
};

/// A type qualifier. It applies to the outermost pointer if there is one, as `restrict` does in
/// `double *restrict x`, and otherwise to the base type.
struct Qualified : Declarator {
  Qualified(std::string qualifier, Declarator inner);
};

struct Const : Qualified {
  explicit Const(Declarator inner) : Qualified("const", std::move(inner)) {}
};

struct Volatile : Qualified {
  explicit Volatile(Declarator inner) : Qualified("volatile", std::move(inner)) {}
};

/// Of a pointer. C++ and CUDA spell it `__restrict__`.
struct Restrict : Qualified {
  explicit Restrict(Declarator pointer, std::string spelling = "restrict");
};

/// A word that leads the declaration: `static`, `extern`, `typedef`, `__kernel`.
struct Specified : Declarator {
  Specified(std::string specifier, Declarator inner);
};

struct Static : Specified {
  explicit Static(Declarator inner) : Specified("static", std::move(inner)) {}
};

struct Inline : Specified {
  explicit Inline(Declarator inner) : Specified("inline", std::move(inner)) {}
};

struct Extern : Specified {
  explicit Extern(Declarator inner) : Specified("extern", std::move(inner)) {}
};

struct Typedef : Specified {
  explicit Typedef(Declarator inner) : Specified("typedef", std::move(inner)) {}
};

/// A GNU attribute, such as `Call{"aligned", {64}}`. It leads a function's definition, and follows
/// any other declarator.
struct Attributed : Declarator {
  Attributed(Declarator inner, Expr attribute);
};

/// The object lies at a multiple of `bytes`, a power of two.
struct Aligned : Attributed {
  Aligned(Declarator inner, std::int64_t bytes);
};

/// The pointer's value is a multiple of `bytes`. Clang takes this promise; GCC warns of it.
struct AlignValue : Attributed {
  AlignValue(Declarator pointer, std::int64_t bytes);
};

struct MaybeUnused : Attributed {
  explicit MaybeUnused(Declarator inner) : Attributed(std::move(inner), Name{"unused"}) {}
};

/// An expression that leads the declaration, such as `Call{"alignas", {8}}`.
struct Annotated : Declarator {
  Annotated(Declarator inner, Expr annotation);
};

/// `extern "C" declarator`
struct ExternC : Declarator {
  explicit ExternC(Declarator inner);
};

/// Declares `scope::name`.
struct InScope : Declarator {
  InScope(Expr scope, Declarator inner);
};

/// Declares `name<arguments>`.
struct Specialisation : Declarator {
  Specialisation(Declarator inner, std::vector<Expr> arguments);
};

}  // namespace gemcut::coffee
