// Appends expressions and declarators to a text.
#include <array>
#include <cmath>
#include <limits>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <gemcut/coffee/print.hpp>
#include <gemcut/coffee/print_expression.hpp>

namespace gemcut::coffee {
namespace {

/// C's precedence levels, loosest first.
enum Level : int {
  any,
  ternary,
  logical_or,
  logical_and,
  bit_or,
  bit_and,
  equality,
  relation,
  sum,
  product,
  prefix,
  postfix,
};

struct InfixSyntax {
  std::string_view text;
  Level level;
};

InfixSyntax syntax(Infix op) {
  constexpr std::array<InfixSyntax, 13> table{{{"*", product},
                                               {"/", product},
                                               {"%", product},
                                               {"+", sum},
                                               {"-", sum},
                                               {"<", relation},
                                               {"<=", relation},
                                               {"==", equality},
                                               {"!=", equality},
                                               {"&", bit_and},
                                               {"|", bit_or},
                                               {"&&", logical_and},
                                               {"||", logical_or}}};
  return table.at(static_cast<std::size_t>(op));
}

bool is_negative_number(const Expr& expr) {
  if (const auto* n = std::get_if<Floating>(&expr.node().value)) return std::signbit(n->value);
  const auto* n = std::get_if<Integer>(&expr.node().value);
  return n != nullptr && !n->is_unsigned && static_cast<std::int64_t>(n->bits) < 0;
}

Level level_of(const Expr& expr) {
  const auto& node = expr.node().value;
  if (const auto* binary = std::get_if<Binary>(&node)) return syntax(binary->op).level;
  if (std::holds_alternative<Ternary>(node)) return ternary;
  const bool prefixed = std::holds_alternative<Unary>(node) || std::holds_alternative<Cast>(node);
  return prefixed || is_negative_number(expr) ? prefix : postfix;
}

/// Whether -Wparentheses would ask for parentheses that the grammar does not need.
bool is_easily_misread(Level outer, const Expr& operand) {
  const Level inner = level_of(operand);
  const bool compares = outer == equality || outer == relation;
  if (const auto* unary = std::get_if<Unary>(&operand.node().value)) {
    return unary->op == Prefix::logical_not && (compares || outer == bit_and || outer == bit_or);
  }
  if (outer == bit_and || outer == bit_or) return inner != outer && inner < product;
  if (compares) return inner == equality || inner == relation;
  return outer == logical_or && inner == logical_and;
}

class ExpressionPrinter {
 public:
  explicit ExpressionPrinter(std::string& out) : out_(out) {}

  void print(const Expr& expr, bool parenthesise = false) {
    if (parenthesise) out_ += '(';
    std::visit(*this, expr.node().value);
    if (parenthesise) out_ += ')';
  }

  void operator()(const Name& name) { out_ += name.text; }

  void operator()(const Integer& integer) {
    const auto value = static_cast<std::int64_t>(integer.bits);
    if (integer.is_unsigned) {
      out_ += fmt::to_string(integer.bits) + 'u';
    } else if (value == std::numeric_limits<std::int64_t>::min()) {
      out_ += "(-9223372036854775807 - 1)";  // Its magnitude is no signed literal.
    } else {
      out_ += fmt::to_string(value);
    }
  }

  void operator()(const Floating& number) {
    if (!std::isfinite(number.value)) {
      if (std::signbit(number.value)) out_ += '-';
      if (!number.single) out_ += "(double)";
      out_ += std::isnan(number.value) ? "NAN" : "INFINITY";
      return;
    }
    std::array<char, 32> buffer{};
    char* end = number.single
                    ? fmt::format_to(buffer.data(), FMT_COMPILE("{}"), float(number.value))
                    : fmt::format_to(buffer.data(), FMT_COMPILE("{}"), number.value);
    const std::string_view digits(buffer.data(), end);
    out_ += digits;
    if (digits.find_first_of(".e") == std::string_view::npos) out_ += ".0";
    if (number.single) out_ += 'f';
  }

  void operator()(const String& string) {
    out_ += '"';
    for (const char c : string.text) {
      if (c == '"' || c == '\\' || c == '?') {  // A question mark could begin a trigraph.
        out_ += {'\\', c};
      } else if (c >= ' ' && c <= '~') {
        out_ += c;
      } else {
        out_ += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
      }
    }
    out_ += '"';
  }

  void operator()(const Unary& unary) {
    constexpr std::array symbols{"-", "!", "~", "*", "&", "++"};
    out_ += symbols.at(static_cast<std::size_t>(unary.op));
    // Two signs in a row would read as a decrement.
    const auto* inner = std::get_if<Unary>(&unary.operand.node().value);
    const bool doubled = unary.op == Prefix::minus && (is_negative_number(unary.operand) ||
                                                       (inner != nullptr && inner->op == unary.op));
    print(unary.operand, doubled || level_of(unary.operand) < prefix);
  }

  void operator()(const Binary& binary) {
    const auto [text, level] = syntax(binary.op);
    print(binary.left, level_of(binary.left) < level || is_easily_misread(level, binary.left));
    out_ += ' ';
    out_ += text;
    out_ += ' ';
    print(binary.right, level_of(binary.right) <= level || is_easily_misread(level, binary.right));
  }

  void operator()(const Ternary& choice) {
    const Level condition = level_of(choice.condition);
    print(choice.condition, condition == ternary || condition == sum || condition == product);
    out_ += " ? ";
    print(choice.then, level_of(choice.then) == ternary);
    out_ += " : ";
    print(choice.otherwise);
  }

  void operator()(const Call& call) {
    out_ += call.function.text;
    list('(', call.arguments, ')');
  }

  void operator()(const Subscript& subscript) {
    print(subscript.array, level_of(subscript.array) < postfix);
    out_ += '[';
    print(subscript.index);
    out_ += ']';
  }

  void operator()(const Member& member) {
    print(member.object, level_of(member.object) < postfix);
    out_ += '.' + member.field.text;
  }

  void operator()(const Cast& cast) {
    Declarator type = *cast.type;
    type.name.clear();
    out_ += '(';
    append(out_, type);
    out_ += ')';
    print(cast.operand, level_of(cast.operand) < prefix);
  }

  void operator()(const Tuple& tuple) { list('(', tuple.elements, ')'); }
  void operator()(const Braces& braces) { list('{', braces.elements, '}'); }

  void operator()(const Designated& designated) {
    out_ += '.' + designated.field.text + " = ";
    print(designated.value);
  }

 private:
  void list(char open, const std::vector<Expr>& elements, char close) {
    out_ += open;
    for (const Expr& element : elements) {
      if (&element != elements.data()) out_ += ", ";
      print(element);
    }
    out_ += close;
  }

  std::string& out_;
};

/// The name wrapped in its derivations. C reads them inside out, so the outermost comes first.
std::string decorated_name(const Declarator& declarator) {
  using Kind = Declarator::Derivation::Kind;
  std::string text = declarator.name;
  for (auto d = declarator.derivations.rbegin(); d != declarator.derivations.rend(); ++d) {
    if (d->kind == Kind::pointer) {
      const char* gap = d->qualifiers.empty() || text.empty() ? "" : " ";
      text = fmt::format("*{}{}{}", fmt::join(d->qualifiers, " "), gap, text);
      continue;
    }
    if (text.starts_with('*')) text = fmt::format("({})", text);
    if (d->kind == Kind::array) {
      text += fmt::format("[{}]", d->extent ? to_string(*d->extent) : "");
    } else {
      std::vector<std::string> parameters;
      for (const Declarator& parameter : d->parameters) parameters.push_back(to_string(parameter));
      if (parameters.empty()) parameters.emplace_back("void");
      text += fmt::format("({})", fmt::join(parameters, ", "));
    }
  }
  return text;
}

}  // namespace

std::string_view spelling(Infix op) { return syntax(op).text; }

void append(std::string& out, const Expr& expr) { ExpressionPrinter{out}.print(expr); }

void append(std::string& out, const Declarator& declarator) {
  for (const std::string& specifier : declarator.specifiers) out += specifier + ' ';
  out += declarator.base_type;
  if (const std::string name = decorated_name(declarator); !name.empty()) out += ' ' + name;
  if (!declarator.attributes.empty()) {
    out += " __attribute__(";
    append(out, Tuple{declarator.attributes});
    out += ')';
  }
}

std::string to_string(const Expr& expr) {
  std::string text;
  append(text, expr);
  return text;
}

std::string to_string(const Declarator& declarator) {
  std::string text;
  append(text, declarator);
  return text;
}

}  // namespace gemcut::coffee
