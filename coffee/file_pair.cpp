// Deals a module's statements out to a header and a source file.
#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include <gemcut/coffee/dependency_order.hpp>
#include <gemcut/coffee/file_pair.hpp>
#include <gemcut/coffee/names.hpp>
#include <gemcut/coffee/print.hpp>
#include <gemcut/coffee/traversal.hpp>

namespace gemcut::coffee {
namespace {

using Rank = HeaderItem::Rank;

Statement guarded(const std::string& name, const std::string& scope, Statements body) {
  const std::size_t hash = std::hash<std::string>{}(scope + to_source(Module{body}));
  const Name guard{fmt::format("DEFINED_{}_{:016x}", identifier_characters(name), hash)};
  body.insert(body.begin(), Define{guard});
  return IfNDef{guard, std::move(body)};
}

/// What a function's definition, a variable's or a plain declaration declares.
const Declarator* declared_by(const Statement& statement) {
  if (const auto* function = node_if<FunctionBody>(statement)) return &function->declaration;
  if (const auto* variable = node_if<Initializer>(statement)) return &variable->declarator;
  return node_if<Declarator>(statement);
}

/// Splits the statements of one file, namespace or branch.
class Splitter {
 public:
  Splitter(const Statements& statements, std::string scope) : scope_(std::move(scope)) {
    const auto next = [this](const Statement& statement) {
      if (node_if<Module>(statement) != nullptr) return true;
      std::visit([&](const auto& node) { add(node, statement); }, statement.node().value);
      return false;
    };
    for (const Statement& statement : statements) walk(statement, {.statement = next});
    source.append_range(comments_);
    for (const HeaderItem& item : items_) {
      rank = std::min(rank, item.rank);
      refuse_private_names(item.declaration);
    }
    header = in_dependency_order(std::move(items_));
  }

  Statements header, source;
  Rank rank = Rank::other;  ///< The lowest in the header.

 private:
  /// A comment goes with the statement after it, into the header if that has a part there.
  void add(const Comment&, const Statement& statement) { comments_.push_back(statement); }

  void add(const Include&, const Statement& statement) { to_header(Rank::directive, statement); }
  void add(const Define&, const Statement& statement) { to_header(Rank::directive, statement); }

  void add(const Undef& undef, const Statement&) {
    throw std::invalid_argument("split: the source would miss the macro '" + undef.macro.text +
                                "', which the header would undefine");
  }

  void add(const Pragma& pragma, const Statement& statement) {
    if (to_source(statement).starts_with("#pragma pack")) {
      throw std::invalid_argument("split: '#pragma " + pragma.text +
                                  "' would be parted from its structs; use the attribute `packed`");
    }
    to_source_file(statement);
  }

  void add(const Struct& type, const Statement& statement) {
    if (!type.variable.empty()) {
      throw std::invalid_argument("split: declare the variable '" + type.variable +
                                  "' apart from its struct");
    }
    add_type(type.name.empty() ? type.alias : type.name, statement);
  }

  void add(const Enum& type, const Statement& statement) {
    add_type(type.name.empty() ? type.alias : type.name, statement);
  }

  void add(const Template& generic, const Statement& statement) {
    const auto* function = node_if<FunctionBody>(generic.declaration);
    if (const auto* type = node_if<Struct>(generic.declaration)) {
      add_type(type->name, statement);
    } else if (function != nullptr && generic.parameters.empty() &&
               !function->declaration.has("inline")) {
      to_header(Rank::other, Template{{}, function->declaration});
      to_source_file(statement);
    } else {
      to_header(Rank::other, statement);
    }
  }

  void add(const Namespace& scope, const Statement& statement) {
    if (scope.name.empty()) return to_source_file(statement);
    add_group(scope.statements, {}, scope.name + "::", [&](Statements body, const Statements&) {
      return Namespace{scope.name, std::move(body)};
    });
  }

  void add(const ExternCBlock& block, const Statement&) {
    add_group(block.statements, {}, "",
              [](Statements body, const Statements&) { return ExternCBlock{std::move(body)}; });
  }

  template <class Node>
  void add(const Node& node, const Statement& statement) {
    if constexpr (std::same_as<Node, IfDef> || std::same_as<Node, IfNDef> ||
                  std::same_as<Node, IfDirective>) {
      add_group(node.then, node.otherwise, "",
                [&](const Statements& then, const Statements& otherwise) {
                  Node part = node;
                  part.then = then;
                  part.otherwise = otherwise;
                  return part;
                });
    } else if (const Declarator* declarator = declared_by(statement)) {
      add_declaration(*declarator, statement);
    } else {
      to_source_file(statement);
    }
  }

  void add_declaration(const Declarator& declarator, const Statement& statement) {
    const bool is_function = declarator.is(Declarator::Derivation::Kind::function);
    const bool is_extern =
        declarator.has("extern") || (declarator.extensions && declarator.extensions->c_linkage);
    const bool only_declares =
        node_if<Declarator>(statement) != nullptr && (is_function || is_extern);
    if (declarator.has("typedef") || declarator.name.empty()) {
      return add_type(declarator.name, statement);
    }
    if (declarator.has("inline") || declarator.has("constexpr")) {
      return to_header(Rank::other, statement);
    }
    if (declarator.has("static")) {
      private_.insert(declarator.name);
    } else if (only_declares) {
      return to_header(Rank::other, statement);
    } else if (!declarator.extensions || !declarator.extensions->scope) {
      to_header(Rank::other, is_function || is_extern ? declarator : Extern{declarator});
    }
    to_source_file(statement);
  }

  void add_group(const Statements& then, const Statements& otherwise, const std::string& name,
                 const auto& wrap) {
    Splitter first{then, scope_ + name}, second{otherwise, scope_};
    private_.merge(first.private_);
    private_.merge(second.private_);
    if (!first.header.empty() || !second.header.empty()) {
      to_header(std::min(first.rank, second.rank),
                wrap(std::move(first.header), std::move(second.header)));
    }
    if (!first.source.empty() || !second.source.empty()) {
      to_source_file(wrap(std::move(first.source), std::move(second.source)));
    }
  }

  void add_type(const std::string& name, const Statement& statement) {
    to_header(Rank::type, statement);
    items_.back().lines.back() = guarded(name, scope_, {statement});
    items_.back().lines.insert(items_.back().lines.begin(), Line{});
  }

  void to_header(Rank kind, const Statement& statement) {
    comments_.push_back(statement);
    if (kind == Rank::other) comments_.insert(comments_.begin(), Line{});
    items_.push_back({kind, statement, std::exchange(comments_, {})});
  }

  void to_source_file(const Statement& statement) {
    source.append_range(comments_);
    comments_.clear();
    source.push_back(statement);
  }

  /// A name that the statement itself declares is taken for a local one.
  void refuse_private_names(const Statement& statement) const {
    if (private_.empty() || node_if<Define>(statement) != nullptr) return;
    std::set<std::string> locals;
    const auto declare = [&](const Declarator& declarator) {
      locals.insert(declarator.name);
      return true;
    };
    const auto use = [&](const Expr& expr) {
      const auto* name = node_if<Name>(expr);
      if (name != nullptr && private_.contains(name->text) && !locals.contains(name->text)) {
        throw std::invalid_argument("split: the header would use '" + name->text +
                                    "', which is static and not inline");
      }
      return true;
    };
    walk(statement, {.declarator = declare, .expression = use});
  }

  std::string scope_;
  Statements comments_;
  std::vector<HeaderItem> items_;
  std::set<std::string> private_;
};

}  // namespace

FilePair split(const Statement& module, const std::string& header_name) {
  Splitter parts{{module}, ""};
  parts.header.emplace_back(Line{});
  parts.source.insert(parts.source.begin(), Include{header_name, false});
  return {{{guarded(header_name, "", std::move(parts.header))}}, {std::move(parts.source)}};
}

}  // namespace gemcut::coffee
