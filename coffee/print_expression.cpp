// Appends expressions to a text, with the parentheses that they need.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <gemcut/coffee/print.hpp>
#include <gemcut/coffee/print_expression.hpp>

namespace gemcut::coffee {
namespace {

using enum Level;

struct InfixSyntax {
  std::string_view text;
  Level level;
};

const InfixSyntax& syntax(Infix op) {
  static constexpr std::array<InfixSyntax, 19> table{{{" * ", product},
                                                      {" / ", product},
                                                      {" % ", product},
                                                      {" + ", sum},
                                                      {" - ", sum},
                                                      {" << ", shift},
                                                      {" >> ", shift},
                                                      {" < ", relation},
                                                      {" <= ", relation},
                                                      {" > ", relation},
                                                      {" >= ", relation},
                                                      {" == ", equality},
                                                      {" != ", equality},
                                                      {" & ", bit_and},
                                                      {" ^ ", bit_xor},
                                                      {" | ", bit_or},
                                                      {" && ", logical_and},
                                                      {" || ", logical_or},
                                                      {", ", comma}}};
  return table.at(std::to_underlying(op));
}

std::string_view spelling(Prefix op) {
  static constexpr std::array<std::string_view, 8> table{"-", "!", "~", "*", "&", "++", "--", "+"};
  return table.at(std::to_underlying(op));
}

bool is_negative(const Integer& n) {
  return !n.is_unsigned && static_cast<std::int64_t>(n.bits) < 0;
}

Level level_of(const Binary& node) { return syntax(node.op).level; }
Level level_of(const Assign&) { return assignment; }
Level level_of(const Ternary&) { return ternary; }
Level level_of(const Unary&) { return prefix; }
Level level_of(const Cast&) { return prefix; }
Level level_of(const SizeOf&) { return prefix; }
Level level_of(const AlignOf&) { return prefix; }
Level level_of(const Integer& node) { return is_negative(node) ? prefix : postfix; }
Level level_of(const Floating& node) { return std::signbit(node.value) ? prefix : postfix; }
Level level_of(const auto&) { return postfix; }

/// The sign or prefix operator with which an expression begins, or zero.
char first_sign(const Expr& expr) {
  if (const auto* unary = node_if<Unary>(expr)) return spelling(unary->op).front();
  if (const auto* n = node_if<Floating>(expr)) return std::signbit(n->value) ? '-' : '\0';
  const auto* n = node_if<Integer>(expr);
  return n != nullptr && is_negative(*n) ? '-' : '\0';
}

/// Whether -Wparentheses would ask for parentheses that the grammar does not need.
bool is_easily_misread(Level outer, const Expr& operand) {
  if (outer >= sum) return false;
  const bool compares = outer == equality || outer == relation;
  if (const auto* unary = node_if<Unary>(operand)) {
    return unary->op == Prefix::logical_not && (compares || outer == bit_and || outer == bit_or);
  }
  const auto* binary = node_if<Binary>(operand);
  if (binary == nullptr) return false;
  const Level inner = level_of(*binary);
  if (outer == ternary) return inner >= shift || inner == bit_and || inner == bit_or;
  if (outer == shift) return inner == sum;
  if (outer >= bit_or && outer <= bit_and) {
    return inner != outer && inner != shift && inner != product;
  }
  if (compares) return inner == equality || inner == relation;
  return outer == logical_or && inner == logical_and;
}

Level tighter(Level level) { return static_cast<Level>(static_cast<int>(level) + 1); }

void append_operand(Output& out, const Expr& operand, Level outer, Level loosest) {
  append(out, operand, is_easily_misread(outer, operand) ? postfix : loosest);
}

void append_quoted(Output& out, std::string_view text, char quote) {
  out << quote;
  for (const char c : text) {
    if (c == quote || c == '\\' || c == '?') {  // A question mark could begin a trigraph.
      out << '\\' << c;
    } else if (c >= ' ' && c <= '~') {
      out << c;
    } else {
      out << fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
  }
  out << quote;
}

void print(Output& out, const Name& name) { out << name.text; }

void print(Output& out, const Integer& integer) {
  const auto value = static_cast<std::int64_t>(integer.bits);
  if (!integer.is_unsigned && value == std::numeric_limits<std::int64_t>::min()) {
    out << "(-9223372036854775807 - 1)";  // Its magnitude is no signed literal.
    return;
  }
  const fmt::format_int digits{is_negative(integer) ? -integer.bits : integer.bits};
  if (is_negative(integer)) out << '-';
  out << std::string_view{digits.data(), digits.size()};
  if (integer.is_unsigned) out << 'u';
}

void print(Output& out, const Floating& number) {
  if (!std::isfinite(number.value)) {
    if (std::signbit(number.value)) out << '-';
    if (!number.single) out << "(double)";
    out << (std::isnan(number.value) ? "NAN" : "INFINITY");
    return;
  }
  std::array<char, 32> buffer{};
  char* end = number.single ? fmt::format_to(buffer.data(), FMT_COMPILE("{}"), float(number.value))
                            : fmt::format_to(buffer.data(), FMT_COMPILE("{}"), number.value);
  const std::string_view digits(buffer.data(), end);
  out << digits;
  if (std::ranges::none_of(digits, [](char c) { return c == '.' || c == 'e'; })) out << ".0";
  if (number.single) out << 'f';
}

void print(Output& out, const String& string) { append_quoted(out, string.text, '"'); }
void print(Output& out, const Character& c) { append_quoted(out, {&c.value, 1}, '\''); }

void print(Output& out, const Unary& unary) {
  const std::string_view op = spelling(unary.op);
  // Two of these in a row would read as one token.
  const bool doubled = (op == "-" || op == "+" || op == "&") && first_sign(unary.operand) == op[0];
  append(out << op, unary.operand, doubled ? postfix : prefix);
}

void print(Output& out, const Postfix& node) {
  append(out, node.operand, postfix);
  out << (node.op == Suffix::increment ? "++" : "--");
}

void print(Output& out, const Binary& binary) {
  const auto& [text, level] = syntax(binary.op);
  append_operand(out, binary.left, level, level);
  append_operand(out << text, binary.right, level, tighter(level));
}

void print(Output& out, const Assign& assign) {
  append(out, assign.target, prefix);
  const std::string_view op = assign.op ? syntax(*assign.op).text : "  ";
  append(out << op.substr(0, op.size() - 1) << "= ", assign.value, assignment);
}

void print(Output& out, const Ternary& choice) {
  append_operand(out, choice.condition, ternary, logical_or);
  append(out << " ? ", choice.then, logical_or);
  append(out << " : ", choice.otherwise, ternary);
}

void print(Output& out, const Call& call) {
  append(out, call.function, postfix);
  append_list(out << '(', call.arguments);
  out << ')';
}

void print(Output& out, const CudaLaunch& launch) {
  append(out, launch.kernel, postfix);
  append_list(out << "<<<", launch.configuration, sum);
  out << ">>>";
}

void print(Output& out, const Subscript& subscript) {
  append(out, subscript.array, postfix);
  append(out << '[', subscript.index, assignment);  // C++20 deprecates a bare comma here.
  out << ']';
}

void print(Output& out, const Section& section) {
  append(out, section.array, postfix);
  append(out << '[', section.first, logical_or);
  append(out << ':', section.count, logical_or);
  out << ']';
}

void print(Output& out, const Member& member) {
  append(out, member.object, postfix);
  out << '.' << member.field.text;
}

void print(Output& out, const Arrow& arrow) {
  append(out, arrow.pointer, postfix);
  out << "->" << arrow.field.text;
}

void print(Output& out, const Scoped& scoped) {
  append(out, scoped.scope, postfix);
  out << "::" << scoped.name.text;
}

void print(Output& out, const Instance& instance) {
  append(out, instance.name, postfix);
  append_template_arguments(out, instance.arguments);
}

void print(Output& out, const TypeName& name) { append(out, *name.type, Role::type); }

void print(Output& out, const SizeOf& size) {
  append(out << "sizeof(", size.operand);
  out << ')';
}

void print(Output& out, const AlignOf& alignment) {
  append(out << "alignof(", alignment.operand);
  out << ')';
}

void print(Output& out, const Cast& cast) {
  append(out << '(', *cast.type, Role::type);
  append(out << ')', cast.operand, prefix);
}

void print(Output& out, const Tuple& tuple) {
  append_list(out << '(', tuple.elements);
  out << ')';
}

void print(Output& out, const Braces& braces) {
  append_list(out << '{', braces.elements);
  out << '}';
}

void print(Output& out, const Designated& designated) {
  append(out << '.' << designated.field.text << " = ", designated.value, assignment);
}

/// Out of line, so that the dispatch to it needs no stack frame.
template <class T>
[[gnu::noinline, gnu::flatten]] void print_at(Output& out, const T& node, Level loosest) {
  if (level_of(node) < loosest) {
    print_at(out << '(', node, comma);
    out << ')';
  } else {
    out.descend([&node](Output& to) { print(to, node); });
  }
}

}  // namespace

[[gnu::noinline]] void append(Output& out, const Expr& expr, Level loosest) {
  // The commonest nodes skip the visit's indirect call.
  if (const auto* name = node_if<Name>(expr)) return print(out, *name);
  if (const auto* binary = node_if<Binary>(expr)) return print_at(out, *binary, loosest);
  if (const auto* entry = node_if<Subscript>(expr)) return print_at(out, *entry, loosest);
  std::visit([&out, loosest](const auto& node) { print_at(out, node, loosest); },
             expr.node().value);
}

void append_list(Output& out, const std::vector<Expr>& elements, Level loosest) {
  for (const Expr& element : elements) {
    if (&element != elements.data()) out << ", ";
    append(out, element, loosest);
  }
}

void append_template_arguments(Output& out, const std::vector<Expr>& arguments) {
  append_list(out << '<', arguments, sum);  // Anything looser could hold a bare `>`.
  out << '>';
}

std::string to_string(const Expr& expr) {
  return Output::text_of([&](Output& out) { append(out, expr); });
}

}  // namespace gemcut::coffee
