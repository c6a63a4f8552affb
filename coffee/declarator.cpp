// Constructors of declarators, which refuse the types that C lacks.
#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>
#include <utility>

#include <gemcut/coffee/declarator.hpp>
#include <gemcut/coffee/names.hpp>

namespace gemcut::coffee {
namespace {

using Kind = Declarator::Derivation::Kind;

std::string spelling(DType dtype) {
  constexpr std::array names{"bool",    "int8_t",         "uint8_t",        "int16_t",  "uint16_t",
                             "int32_t", "uint32_t",       "int64_t",        "uint64_t", "float",
                             "double",  "float _Complex", "double _Complex"};
  return names.at(std::to_underlying(dtype));
}

/// C++ refuses `const const`.
void add_once(std::vector<std::string>& words, std::string word) {
  if (!std::ranges::contains(words, word)) words.push_back(std::move(word));
}

Expr alignment(const char* attribute, std::int64_t bytes) {
  if (bytes <= 0 || !std::has_single_bit(static_cast<std::uint64_t>(bytes))) {
    throw std::invalid_argument("an alignment of " + std::to_string(bytes) +
                                " is not a power of two");
  }
  return Call{attribute, {bytes}};
}

Declarator pointer_for(const std::string& wrapper, Declarator declarator) {
  auto outer = declarator.derivations.rbegin();
  while (outer != declarator.derivations.rend() && outer->kind == Kind::array) ++outer;
  if (outer == declarator.derivations.rend() || outer->kind != Kind::pointer) {
    throw std::invalid_argument(wrapper + ": '" + declarator.name + "' is not a pointer");
  }
  return declarator;
}

}  // namespace

Declarator::Declarator(std::string base_type, std::string name)
    : base_type(std::move(base_type)), name(std::move(name)) {
  const std::string_view words = this->base_type;
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = words.find(' ', start);
    require_identifier(words.substr(start, end - start));
  }
  if (!this->name.empty()) require_identifier(this->name);
}

bool Declarator::has(std::string_view specifier) const {
  return std::ranges::contains(specifiers, specifier);
}

void Declarator::derive(Derivation derivation) {
  const auto refuse = [&](const char* reason) {
    throw std::invalid_argument("'" + name + "' would " + reason);
  };
  if (derivation.kind == Kind::function) {
    if (is(Kind::function) || is(Kind::array)) refuse("return an array or a function");
  } else if (is(Kind::reference)) {
    refuse("point to, refer to or be an array of references");
  } else if (derivation.kind == Kind::array) {
    if (is(Kind::function)) refuse("be an array of functions");
    if (is(Kind::array) && !derivations.back().extent) refuse("have rows of unknown length");
  }
  derivations.push_back(std::move(derivation));
}

/// Copies of a declarator share their extensions until one changes them.
Declarator::Extensions& Declarator::extend() {
  const auto own = std::make_shared<Extensions>(extensions ? *extensions : Extensions{});
  extensions = own;
  return *own;
}

Value::Value(std::string type, std::string name) : Declarator(std::move(type), std::move(name)) {}

Value::Value(Expr type, std::string name) : Declarator("auto", std::move(name)) {
  if (const auto* word = node_if<Name>(type)) {
    base_type = word->text;
  } else {
    base_type.clear();
    extend().type = std::move(type);
  }
}

POD::POD(DType dtype, std::string name) : Value(spelling(dtype), std::move(name)) {}

Reference::Reference(Declarator referee) : Declarator(std::move(referee)) {
  derive({.kind = Kind::reference});
}

FunctionDeclaration::FunctionDeclaration(Declarator result, std::vector<Declarator> parameters,
                                         bool variadic)
    : Declarator(std::move(result)) {
  derive({.kind = Kind::function, .parameters = std::move(parameters), .variadic = variadic});
}

Qualified::Qualified(std::string qualifier, Declarator inner) : Declarator(std::move(inner)) {
  require_identifier(qualifier);
  // Qualifying an array qualifies its elements.
  auto outer = derivations.rbegin();
  while (outer != derivations.rend() && outer->kind == Kind::array) ++outer;
  if (outer == derivations.rend()) {
    add_once(specifiers, std::move(qualifier));
  } else if (outer->kind == Kind::pointer) {
    add_once(outer->qualifiers, std::move(qualifier));
  } else {
    throw std::invalid_argument("the function or reference '" + name + "' cannot be " + qualifier);
  }
}

Restrict::Restrict(Declarator pointer, std::string spelling)
    : Qualified(std::move(spelling), pointer_for("Restrict", std::move(pointer))) {}

Specified::Specified(std::string specifier, Declarator inner) : Declarator(std::move(inner)) {
  require_identifier(specifier);
  specifiers.insert(specifiers.begin(), std::move(specifier));
}

Attributed::Attributed(Declarator inner, Expr attribute) : Declarator(std::move(inner)) {
  attributes.push_back(std::move(attribute));
}

Aligned::Aligned(Declarator inner, std::int64_t bytes)
    : Attributed(std::move(inner), alignment("aligned", bytes)) {}

AlignValue::AlignValue(Declarator pointer, std::int64_t bytes)
    : Attributed(pointer_for("AlignValue", std::move(pointer)), alignment("align_value", bytes)) {}

Annotated::Annotated(Declarator inner, Expr annotation) : Declarator(std::move(inner)) {
  extend().annotations.push_back(std::move(annotation));
}

ExternC::ExternC(Declarator inner) : Declarator(std::move(inner)) { extend().c_linkage = true; }

InScope::InScope(Expr scope, Declarator inner) : Declarator(std::move(inner)) {
  extend().scope = std::move(scope);
}

Specialisation::Specialisation(Declarator inner, std::vector<Expr> arguments)
    : Declarator(std::move(inner)) {
  extend().template_arguments = std::move(arguments);
}

}  // namespace gemcut::coffee
