// Constructors of declarators, which refuse the types that C lacks.
#include <array>
#include <sstream>
#include <stdexcept>

#include <gemcut/coffee/declarator.hpp>
#include <gemcut/coffee/names.hpp>

namespace gemcut::coffee {
namespace {

using Kind = Declarator::Derivation::Kind;

bool is(const Declarator& declarator, Kind kind) {
  return !declarator.derivations.empty() && declarator.derivations.back().kind == kind;
}

std::string spelling(DType dtype) {
  constexpr std::array names{"bool",     "uint8_t", "int32_t", "int64_t",
                             "uint64_t", "float",   "double"};
  return names.at(static_cast<std::size_t>(dtype));
}

}  // namespace

Declarator::Declarator(std::string base_type, std::string name)
    : base_type(std::move(base_type)), name(std::move(name)) {
  std::istringstream words{this->base_type + ' '};
  for (std::string word; std::getline(words, word, ' ');) require_identifier(word);
  if (!this->name.empty()) require_identifier(this->name);
}

Value::Value(std::string type, std::string name) : Declarator(std::move(type), std::move(name)) {}

POD::POD(DType dtype, std::string name) : Value(spelling(dtype), std::move(name)) {}

Pointer::Pointer(Declarator pointee) : Declarator(std::move(pointee)) {
  derivations.push_back({.kind = Kind::pointer});
}

ArrayOf::ArrayOf(Declarator element, std::optional<Expr> extent) : Declarator(std::move(element)) {
  if (is(*this, Kind::function)) {
    throw std::invalid_argument("ArrayOf: '" + name + "' would be an array of functions");
  }
  derivations.push_back({.kind = Kind::array, .extent = std::move(extent)});
}

FunctionDeclaration::FunctionDeclaration(Declarator result, std::vector<Declarator> parameters)
    : Declarator(std::move(result)) {
  if (is(*this, Kind::function) || is(*this, Kind::array)) {
    throw std::invalid_argument("FunctionDeclaration: '" + name +
                                "' would return an array or a function");
  }
  derivations.push_back({.kind = Kind::function, .parameters = std::move(parameters)});
}

Qualified::Qualified(std::string qualifier, Declarator inner) : Declarator(std::move(inner)) {
  require_identifier(qualifier);
  // Qualifying an array qualifies its elements.
  auto outer = derivations.rbegin();
  while (outer != derivations.rend() && outer->kind == Kind::array) ++outer;
  if (outer == derivations.rend()) {
    specifiers.push_back(std::move(qualifier));
  } else if (outer->kind == Kind::pointer) {
    outer->qualifiers.push_back(std::move(qualifier));
  } else {
    throw std::invalid_argument("Qualified: the function '" + name + "' cannot be " + qualifier);
  }
}

Specified::Specified(std::string specifier, Declarator inner) : Declarator(std::move(inner)) {
  require_identifier(specifier);
  specifiers.insert(specifiers.begin(), std::move(specifier));
}

Attributed::Attributed(Declarator inner, Expr attribute) : Declarator(std::move(inner)) {
  attributes.push_back(std::move(attribute));
}

}  // namespace gemcut::coffee
