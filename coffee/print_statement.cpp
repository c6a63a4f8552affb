// Lays statements out on indented lines.
#include <algorithm>
#include <sstream>
#include <stdexcept>

#include <gemcut/coffee/print.hpp>
#include <gemcut/coffee/print_expression.hpp>

namespace gemcut::coffee {
namespace {

constexpr std::size_t line_width = 100;

class StatementPrinter {
 public:
  std::string take() { return std::move(out_); }

  void print(const Statement& statement) { std::visit(*this, statement.node().value); }

  void operator()(const Declarator& declarator) {
    append(begin_line(), declarator);
    out_ += ";\n";
  }

  void operator()(const Expr& expression) {
    append(begin_line(), expression);
    out_ += ";\n";
  }

  void operator()(const Initializer& initializer) {
    append(begin_line(), initializer.declarator);
    out_ += " = ";
    initial_value(initializer.value);
    out_ += ";\n";
  }

  void operator()(const Assign& assign) {
    if (assign.op && *assign.op > Infix::subtract) {
      throw std::invalid_argument("Assign: the operator is not an arithmetic one");
    }
    append(begin_line(), assign.target);
    out_ += ' ';
    if (assign.op) out_ += spelling(*assign.op);
    out_ += "= ";
    append(out_, assign.value);
    out_ += ";\n";
  }

  void operator()(const Return& statement) {
    begin_line() += statement.value ? "return " + to_string(*statement.value) : "return";
    out_ += ";\n";
  }

  void operator()(const Block& block) {
    begin_line();
    braced(block.statements, "\n");
  }

  void operator()(const For& loop) {
    begin_line() += "for (" + to_string(loop.start.declarator) + " = " +
                    to_string(loop.start.value) + "; " + to_string(loop.condition) + "; " +
                    to_string(loop.step) + ") ";
    braced(loop.body, "\n");
  }

  void operator()(const If& branch) {
    begin_line() += "if (" + to_string(branch.condition) + ") ";
    braced(branch.then, branch.otherwise.empty() ? "\n" : " else ");
    if (!branch.otherwise.empty()) braced(branch.otherwise, "\n");
  }

  void operator()(const FunctionBody& function) {
    append(begin_line(), function.declaration);
    out_ += ' ';
    braced(function.body, "\n");
  }

  void operator()(const Comment& comment) {
    std::istringstream lines{comment.text};
    for (std::string line; std::getline(lines, line);) {
      std::ranges::replace_if(
          line, [](unsigned char c) { return c < ' '; }, ' ');
      line.erase(line.find_last_not_of(' ') + 1);
      // A backslash at the end, or its trigraph, would draw the next line into the comment.
      if (line.ends_with('\\') || line.ends_with("?\?/")) line += '.';
      begin_line() += line.empty() ? "//\n" : "// " + line + '\n';
    }
  }

  void operator()(const Line& line) {
    (line.text.empty() ? out_ : begin_line()) += line.text + '\n';
  }

  void operator()(const Include& include) {
    if (include.path.find_first_of("\">\r\n") != std::string::npos) {
      throw std::invalid_argument("Include: '" + include.path + "' cannot be a header's name");
    }
    out_ += include.system ? "#include <" + include.path + ">\n"
                           : "#include \"" + include.path + "\"\n";
  }

  void operator()(const Define& define) {
    constexpr std::string_view variadic = "__VA_ARGS__)";
    std::string head = to_string(define.head);
    if (head.ends_with(variadic)) {
      head.replace(head.size() - variadic.size(), variadic.size(), "...)");
    }
    out_ += "#define " + head + " (" + to_string(define.value) + ")\n";
  }

  void operator()(const IfDef& branch) {
    directive("#ifdef " + branch.macro.text, branch.then, branch.otherwise);
  }

  void operator()(const IfDirective& branch) {
    directive("#if " + to_string(branch.condition), branch.then, branch.otherwise);
  }

  void operator()(const Module& module) { print(module.statements); }

 private:
  std::string& begin_line() { return out_.append(2 * depth_, ' '); }

  void print(const Statements& statements) {
    for (const Statement& statement : statements) print(statement);
  }

  void directive(const std::string& opening, const Statements& then, const Statements& otherwise) {
    out_ += opening + '\n';
    print(then);
    if (!otherwise.empty()) out_ += "#else\n";
    print(otherwise);
    out_ += "#endif\n";
  }

  void braced(const Statements& statements, const char* after) {
    out_ += "{\n";
    ++depth_;
    print(statements);
    --depth_;
    begin_line() += '}';
    out_ += after;
  }

  /// A long list is wrapped. Rows of a nested list, and designated fields, start their own lines.
  void initial_value(const Expr& value) {
    const auto* braces = std::get_if<Braces>(&value.node().value);
    const auto is_simple = [](const Expr& element) {
      return !std::holds_alternative<Braces>(element.node().value) &&
             !std::holds_alternative<Designated>(element.node().value);
    };
    if (braces == nullptr ||
        (braces->elements.size() <= 4 && std::ranges::all_of(braces->elements, is_simple))) {
      append(out_, value);
      return;
    }
    out_ += '{';
    ++depth_;
    std::size_t line_start = 0;
    for (const Expr& element : braces->elements) {
      constexpr std::size_t widest_number = 26;
      if (line_start == 0 || !is_simple(element) ||
          out_.size() - line_start + widest_number > line_width) {
        out_ += '\n';
        line_start = out_.size();
        begin_line();
      } else {
        out_ += ' ';
      }
      initial_value(element);
      out_ += ',';
    }
    --depth_;
    out_ += '\n';
    begin_line() += '}';
  }

  std::string out_;
  std::size_t depth_ = 0;
};

}  // namespace

std::string to_source(const Statement& statement) {
  StatementPrinter printer;
  printer.print(statement);
  return printer.take();
}

}  // namespace gemcut::coffee
