// Lays statements out on indented lines.
#include <algorithm>
#include <cstring>

#include <gemcut/coffee/print.hpp>
#include <gemcut/coffee/print_expression.hpp>

namespace gemcut::coffee {
namespace {

constexpr std::size_t line_width = 100;

/// One line of a comment, with nothing in it that could end the comment or carry it on.
void append_comment_line(Output& out, std::string_view line, bool is_block) {
  const auto is_blank = [](unsigned char c) { return c <= ' '; };
  while (!line.empty() && is_blank(line.back())) line.remove_suffix(1);
  if (!line.empty()) out << ' ';
  char last = ' ';
  for (const char c : line) {
    if (is_block && ((last == '*' && c == '/') || (last == '/' && c == '*'))) out << ' ';
    out << (is_blank(c) ? ' ' : c);
    last = c;
  }
  // A backslash at the end, or its trigraph, would join the next line to this one.
  if (last == '\\' || line.ends_with("?\?/")) out << '.';
}

bool ends_in_jump(const Statements& body) {
  if (body.empty()) return false;
  const Statement& last = body.back();
  return node_if<Return>(last) != nullptr || node_if<Break>(last) != nullptr ||
         node_if<Continue>(last) != nullptr || node_if<Goto>(last) != nullptr;
}

/// Prints at one level of indentation.
class StatementPrinter {
 public:
  StatementPrinter(Output& out, std::size_t indent) : out_(out), indent_(indent) {}

  void print(const Statement& statement) {
    // A compound statement is built after its body, so only a simple one marks the place.
    if (node_if<Expr>(statement) != nullptr || node_if<Initializer>(statement) != nullptr) {
      out_.read_ahead.past(&statement.node());
    }
    std::visit(*this, statement.node().value);
  }

  void operator()(const Declarator& declarator) {
    append(begin_line(), declarator);
    out_ << ";\n";
  }

  void operator()(const Expr& expression) {
    append(begin_line(), expression);
    out_ << ";\n";
  }

  void operator()(const Initializer& initializer) {
    append(begin_line(), initializer.declarator);
    out_ << " = ";
    initial_value(initializer.value);
    out_ << ";\n";
  }

  void operator()(const Return& statement) {
    begin_line() << "return";
    if (statement.value) append(out_ << ' ', *statement.value);
    out_ << ";\n";
  }

  void operator()(const Break&) { begin_line() << "break;\n"; }
  void operator()(const Continue&) { begin_line() << "continue;\n"; }
  void operator()(const Goto& jump) { begin_line() << "goto " << jump.label.text << ";\n"; }
  void operator()(const Label& label) { begin_line() << label.name.text << ":;\n"; }

  void operator()(const Block& block) {
    begin_line();
    braced(block.statements) << '\n';
  }

  void operator()(const For& loop) {
    begin_line() << "for (";
    if (loop.start.declarator) append(out_, *loop.start.declarator);
    if (loop.start.declarator && loop.start.value) out_ << " = ";
    if (loop.start.value) {
      append(out_, *loop.start.value, loop.start.declarator ? Level::assignment : Level::comma);
    }
    out_ << ';';
    if (loop.condition) append(out_ << ' ', *loop.condition, Level::ternary);
    out_ << ';';
    if (loop.step) append(out_ << ' ', *loop.step);
    out_ << ") ";
    braced(loop.body) << '\n';
  }

  void operator()(const While& loop) {
    begin_line();
    condition("while (", loop.condition) << ' ';
    braced(loop.body) << '\n';
  }

  void operator()(const DoWhile& loop) {
    begin_line() << "do ";
    braced(loop.body);
    condition(" while (", loop.condition) << ";\n";
  }

  void operator()(const CustomLoop& loop) {
    append(begin_line(), loop.head);
    out_ << ' ';
    braced(loop.body);
    if (loop.tail) append(out_ << ' ', *loop.tail);
    out_ << (loop.tail ? ";\n" : "\n");
  }

  void operator()(const If& first) {
    begin_line();
    for (const If* branch = &first; branch != nullptr;) {
      condition("if (", branch->condition) << ' ';
      braced(branch->then);
      const Statements& otherwise = branch->otherwise;
      if (otherwise.empty()) break;
      out_ << " else ";
      branch = otherwise.size() == 1 ? node_if<If>(otherwise.front()) : nullptr;
      if (branch == nullptr) braced(otherwise);
    }
    out_ << '\n';
  }

  void operator()(const Switch& choice) {
    begin_line();
    condition("switch (", choice.value) << " {\n";
    for (const Switch::Case& one : choice.cases) inner().print(one);
    begin_line() << "}\n";
  }

  void operator()(const IspcLaunch& launch) {
    begin_line() << "launch";
    if (!launch.grid.empty()) {
      append_list(out_ << '[', launch.grid);
      out_ << ']';
    }
    append(out_ << ' ', launch.call);
    out_ << ";\n";
  }

  void operator()(const FunctionBody& function) {
    append(begin_line(), function.declaration, Role::definition);
    out_ << ' ';
    braced(function.body) << '\n';
  }

  void operator()(const Struct& type) {
    begin_line() << (type.alias.empty() ? "" : "typedef ") << (type.is_union ? "union" : "struct");
    if (!type.attributes.empty()) append_attributes(out_ << ' ', type.attributes);
    word(type.name);
    if (!type.template_arguments.empty()) append_template_arguments(out_, type.template_arguments);
    if (!type.bases.empty()) append_list(out_ << " : ", type.bases);
    out_ << " {\n";
    for (const Declarator& field : type.fields) inner()(field);
    inner().print(type.methods);
    begin_line() << '}';
    word(type.alias + type.variable) << ";\n";
  }

  void operator()(const Enum& type) {
    begin_line() << (type.alias.empty() ? "" : "typedef ")
                 << (type.is_class ? "enum class" : "enum");
    word(type.name);
    if (type.underlying) append(out_ << " : ", *type.underlying, Role::type);
    out_ << " {\n";
    for (const Enum::Enumerator& enumerator : type.enumerators) {
      inner().begin_line() << enumerator.name;
      if (enumerator.value) append(out_ << " = ", *enumerator.value, Level::ternary);
      out_ << ",\n";
    }
    begin_line() << '}';
    word(type.alias) << ";\n";
  }

  void operator()(const Namespace& scope) {
    begin_line() << "namespace";
    word(scope.name) << " {\n";
    print(scope.statements);
    begin_line() << "}  // namespace";
    word(scope.name) << '\n';
  }

  void operator()(const ExternCBlock& block) {
    out_ << "#ifdef __cplusplus\nextern \"C\" {\n#endif\n";
    print(block.statements);
    out_ << "#ifdef __cplusplus\n}\n#endif\n";
  }

  void operator()(const Template& generic) {
    append_list(begin_line() << "template <", generic.parameters);
    out_ << ">\n";
    out_.descend([&generic, indent = indent_](Output& out) {
      StatementPrinter{out, indent}.print(generic.declaration);
    });
  }

  void operator()(const Comment& comment) {
    const std::string_view text = comment.text;
    const bool is_block = comment.style != Comment::Style::line;
    if (is_block) begin_line() << (comment.style == Comment::Style::block ? "/*" : "/**");
    if (is_block && !text.contains('\n')) {
      append_comment_line(out_, text, is_block);
      out_ << " */\n";
      return;
    }
    if (is_block) out_ << '\n';
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.find('\n', start), text.size());
      append_comment_line(begin_line() << (is_block ? " *" : "//"), text.substr(start, end - start),
                          is_block);
      out_ << '\n';
    }
    if (is_block) begin_line() << " */\n";
  }

  void operator()(const Line& line) {
    (line.text.empty() ? out_ : begin_line()) << line.text << '\n';
  }

  void operator()(const Include& include) {
    out_ << "#include " << (include.system ? '<' : '"') << include.path
         << (include.system ? '>' : '"') << '\n';
  }

  void operator()(const Define& define) {
    constexpr std::string_view variadic = "__VA_ARGS__)";
    std::string head = to_string(define.head);
    if (head.ends_with(variadic)) {
      head.replace(head.size() - variadic.size(), variadic.size(), "...)");
    }
    out_ << "#define " << head;
    if (define.value) {
      append(out_ << (define.parenthesised ? " (" : " "), *define.value);
      if (define.parenthesised) out_ << ')';
    }
    out_ << '\n';
  }

  void operator()(const Undef& undef) { out_ << "#undef " << undef.macro.text << '\n'; }

  void operator()(const Pragma& pragma) {
    begin_line() << "#pragma " << pragma.text;
    for (const Clause& clause : pragma.clauses) {
      word(clause.name);
      if (clause.arguments.empty()) continue;
      out_ << '(' << clause.modifier << (clause.modifier.empty() ? "" : ": ");
      append_list(out_, clause.arguments);
      out_ << ')';
    }
    out_ << '\n';
  }

  void operator()(const IfDef& branch) {
    out_ << "#ifdef " << branch.macro.text;
    alternatives(branch.then, branch.otherwise);
  }

  void operator()(const IfNDef& branch) {
    out_ << "#ifndef " << branch.macro.text;
    alternatives(branch.then, branch.otherwise);
  }

  void operator()(const IfDirective& branch) {
    append(out_ << "#if ", branch.condition);
    alternatives(branch.then, branch.otherwise);
  }

  void operator()(const Module& module) { print(module.statements); }

 private:
  StatementPrinter inner() const { return {out_, indent_ + 2}; }

  Output& begin_line() {
    std::memset(out_.extend(indent_), ' ', indent_);
    return out_;
  }

  /// After a space, if there is any text.
  Output& word(const std::string& text) { return text.empty() ? out_ : out_ << ' ' << text; }

  /// Compilers take a bare assignment here for a mistyped comparison.
  Output& condition(std::string_view opening, const Expr& value) {
    append(out_ << opening, value, Level::ternary);
    return out_ << ')';
  }

  void print(const Statements& statements) {
    out_.descend([&statements, indent = indent_](Output& out) {
      StatementPrinter printer{out, indent};
      for (const Statement& statement : statements) printer.print(statement);
    });
  }

  void print(const Switch::Case& one) {
    if (one.values.empty()) begin_line() << "default";
    for (const Expr& value : one.values) {
      if (&value != one.values.data()) out_ << ":\n";
      append(begin_line() << "case ", value, Level::logical_or);
    }
    out_ << ": {\n";
    inner().print(one.body);
    if (!ends_in_jump(one.body)) inner()(Break{});
    begin_line() << "}\n";
  }

  void alternatives(const Statements& then, const Statements& otherwise) {
    out_ << '\n';
    print(then);
    if (!otherwise.empty()) out_ << "#else\n";
    print(otherwise);
    out_ << "#endif\n";
  }

  Output& braced(const Statements& statements) {
    out_ << "{\n";
    inner().print(statements);
    return begin_line() << '}';
  }

  static bool is_simple(const Expr& element) {
    return node_if<Braces>(element) == nullptr && node_if<Designated>(element) == nullptr;
  }

  /// A long list is wrapped. Rows of a nested list, and designated fields, start their own lines.
  void initial_value(const Expr& value) {
    const auto* braces = node_if<Braces>(value);
    if (braces == nullptr || indent_ >= line_width ||
        (braces->elements.size() <= 4 && std::ranges::all_of(braces->elements, is_simple))) {
      append(out_, value, Level::assignment);
      return;
    }
    out_ << '{';
    std::size_t line_start = 0;
    for (const Expr& element : braces->elements) {
      constexpr std::size_t widest_number = 26;
      if (line_start == 0 || !is_simple(element) ||
          out_.size() - line_start + widest_number > line_width) {
        line_start = (out_ << '\n').size();
        inner().begin_line();
      } else {
        out_ << ' ';
      }
      inner().initial_value(element);
      out_ << ',';
    }
    out_ << '\n';
    begin_line() << '}';
  }

  Output& out_;
  std::size_t indent_;
};

}  // namespace

std::string to_source(const Statement& statement) {
  return Output::text_of([&](Output& out) { StatementPrinter{out, 0}.print(statement); });
}

}  // namespace gemcut::coffee
