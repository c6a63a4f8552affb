// Appends declarators to a text. C reads them from the name outwards, so the derivation nearest to
// the base type stands furthest from the name.
#include <gemcut/coffee/print.hpp>
#include <gemcut/coffee/print_expression.hpp>

namespace gemcut::coffee {
namespace {

using Derivation = Declarator::Derivation;
using Kind = Derivation::Kind;

bool is_prefix(const Derivation& step) {
  return step.kind == Kind::pointer || step.kind == Kind::reference;
}

/// A suffix binds more tightly than a prefix, so a pointer to an array needs parentheses.
bool needs_parentheses(const std::vector<Derivation>& steps, std::size_t k) {
  return !is_prefix(steps[k]) && k + 1 < steps.size() && is_prefix(steps[k + 1]);
}

void append_type(Output& out, const Declarator& declarator, Role role) {
  const Declarator::Extensions* extensions = declarator.extensions.get();
  if (extensions != nullptr) {
    if (extensions->c_linkage) out << "extern \"C\" ";
    for (const Expr& annotation : extensions->annotations) {
      append(out, annotation);
      out << ' ';
    }
  }
  if (role == Role::definition && !declarator.attributes.empty()) {
    append_attributes(out, declarator.attributes);
    out << ' ';
  }
  for (const std::string& specifier : declarator.specifiers) out << specifier << ' ';
  if (extensions != nullptr && extensions->type) {
    append(out, *extensions->type);
  } else {
    out << declarator.base_type;
  }
}

void append_name(Output& out, const Declarator& declarator) {
  const Declarator::Extensions* extensions = declarator.extensions.get();
  if (extensions != nullptr && extensions->scope) {
    append(out, *extensions->scope);
    out << "::";
  }
  out << declarator.name;
  if (extensions != nullptr && extensions->template_arguments) {
    append_template_arguments(out, *extensions->template_arguments);
  }
}

void append_suffix(Output& out, const Derivation& step) {
  if (step.kind == Kind::array) {
    out << '[';
    if (step.extent) append(out, *step.extent, Level::assignment);
    out << ']';
  } else if (step.kind == Kind::function) {
    out << '(';
    append_list(out, step.parameters);
    if (step.variadic) out << (step.parameters.empty() ? "..." : ", ...");
    out << (step.parameters.empty() && !step.variadic ? "void)" : ")");
  }
}

}  // namespace

void append(Output& out, const Declarator& declarator, Role role) {
  const std::vector<Derivation>& steps = declarator.derivations;
  const bool is_named = role != Role::type && !declarator.name.empty();
  append_type(out, declarator, role);
  if (is_named || !steps.empty()) out << ' ';
  for (std::size_t k = 0; k < steps.size(); ++k) {
    if (needs_parentheses(steps, k)) out << '(';
    if (is_prefix(steps[k])) out << (steps[k].kind == Kind::pointer ? '*' : '&');
    for (const std::string& qualifier : steps[k].qualifiers) {
      out << qualifier;
      if (is_named || k + 1 < steps.size() || &qualifier != &steps[k].qualifiers.back()) out << ' ';
    }
  }
  if (is_named) append_name(out, declarator);
  for (std::size_t k = steps.size(); k-- > 0;) {
    if (needs_parentheses(steps, k)) out << ')';
    append_suffix(out, steps[k]);
  }
  if (role != Role::definition && !declarator.attributes.empty()) {
    append_attributes(out << ' ', declarator.attributes);
  }
}

void append_list(Output& out, const std::vector<Declarator>& parameters) {
  for (const Declarator& parameter : parameters) {
    if (&parameter != parameters.data()) out << ", ";
    append(out, parameter);
  }
}

void append_attributes(Output& out, const std::vector<Expr>& attributes) {
  append_list(out << "__attribute__((", attributes);
  out << "))";
}

std::string to_string(const Declarator& declarator) {
  return Output::text_of([&](Output& out) { append(out, declarator); });
}

}  // namespace gemcut::coffee
