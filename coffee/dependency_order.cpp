// A depth-first topological sort of declarations, by the names that they define and use.
#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include <gemcut/coffee/dependency_order.hpp>
#include <gemcut/coffee/traversal.hpp>

namespace gemcut::coffee {
namespace {

using Kind = Declarator::Derivation::Kind;
using Rank = HeaderItem::Rank;

/// Each name that is used, and whether its type must be complete there.
using Uses = std::map<std::string, bool>;

Uses uses_in(const Statement& root) {
  Uses uses;
  const auto note_type = [&](const Declarator& declarator) {
    const auto& steps = declarator.derivations;
    uses[declarator.base_type] |=
        steps.empty() ? !declarator.has("typedef") : steps.front().kind == Kind::array;
    return true;
  };
  const auto note_name = [&](const Expr& expr) {
    if (const auto* name = node_if<Name>(expr)) uses[name->text] = true;
    return true;
  };
  walk(root, {.declarator = note_type, .expression = note_name});
  return uses;
}

class Sorter {
 public:
  explicit Sorter(std::vector<HeaderItem> items)
      : items_(std::move(items)), defined_(items_.size()), states_(items_.size()) {
    std::ranges::stable_sort(items_, {}, &HeaderItem::rank);
    for (std::size_t k = 0; k < items_.size(); ++k) {
      walk(items_[k].declaration,
           {.statement = [&](const Statement& part) { return note(part, k); }});
    }
  }

  Statements run() {
    for (std::size_t k = 0; k < items_.size(); ++k) {
      if (states_[k] == State::waiting) emit_with_needs(k);
    }
    return std::move(lines_);
  }

 private:
  enum class State : std::uint8_t { waiting, open, done };

  /// Records what a statement defines, and returns whether it only groups others.
  bool note(const Statement& statement, std::size_t item) {
    const auto define = [&](const std::string& name) {
      if (!name.empty() && defined_[item].insert(name).second) definers_[name].push_back(item);
    };
    if (const auto* type = node_if<Struct>(statement)) {
      if (!type->name.empty()) define(type->tag());
      define(type->alias);
    } else if (const auto* choices = node_if<Enum>(statement)) {
      if (!choices->name.empty()) define("enum " + choices->name);
      define(choices->alias);
      for (const Enum::Enumerator& enumerator : choices->enumerators) define(enumerator.name);
    } else if (const auto* declarator = node_if<Declarator>(statement)) {
      define(declarator->name);
      if (declarator->has("typedef") && declarator->derivations.empty()) {
        stands_for_[declarator->name][declarator->base_type] = true;
      }
    } else if (const auto* constant = node_if<Initializer>(statement)) {
      define(constant->declarator.name);
    } else if (const auto* macro = node_if<Define>(statement)) {
      const auto* call = node_if<Call>(macro->head);
      if (macro->value) {
        stands_for_[node_if<Name>(call != nullptr ? call->function : macro->head)->text] =
            uses_in(*macro->value);
      }
    } else if (const auto* function = node_if<FunctionBody>(statement)) {
      define(function->declaration.name);
    } else {
      if (const auto* scope = node_if<Namespace>(statement)) define(scope->name);
      return true;
    }
    return false;
  }

  /// With those that hide behind macros and typedefs.
  Uses all_uses(const Statement& declaration) const {
    if (node_if<Define>(declaration) != nullptr) return {};
    Uses uses = uses_in(declaration);
    std::vector<std::string> pending;
    for (const auto& [name, is_complete] : uses) {
      if (is_complete) pending.push_back(name);
    }
    while (!pending.empty()) {
      const auto hidden = stands_for_.find(pending.back());
      pending.pop_back();
      if (hidden == stands_for_.end()) continue;
      for (const auto& [name, is_complete] : hidden->second) {
        if (!uses[name] && is_complete) pending.push_back(name);
        uses[name] |= is_complete;
      }
    }
    return uses;
  }

  /// In C++, a tag serves as a name.
  auto find_definers(const std::string& name) const {
    auto found = definers_.end();
    for (const char* keyword : {"", "struct ", "union ", "enum "}) {
      if (found == definers_.end()) found = definers_.find(keyword + name);
    }
    return found;
  }

  /// Whether the item is a struct that could be, and now is, declared ahead of its definition.
  bool declare_ahead(std::size_t item) {
    const auto* type = node_if<Struct>(items_[item].declaration);
    if (type == nullptr || type->name.empty()) return false;
    if (declared_.insert(item).second) {
      const Value tag{type->tag(), type->alias};
      lines_.emplace_back(type->alias.empty() ? Declarator{tag} : Typedef{tag});
    }
    return true;
  }

  /// The items that must come before this one, last first.
  std::vector<std::size_t> needs_of(std::size_t item) {
    std::set<std::size_t> needs;
    Uses uses = all_uses(items_[item].declaration);
    // The specialisations of a template keep their order.
    for (const std::string& name : defined_[item]) uses.try_emplace(name, true);
    for (const auto& [name, is_complete] : uses) {
      const auto found = find_definers(name);
      if (found == definers_.end()) continue;
      for (const std::size_t other : found->second) {
        if (states_[other] == State::done || (!is_complete && declare_ahead(other))) continue;
        const bool keeps_its_place =
            defined_[item].contains(found->first) ||
            (items_[item].rank == Rank::other && items_[other].rank == Rank::other);
        if (!keeps_its_place || other < item) needs.insert(other);
      }
    }
    return {needs.rbegin(), needs.rend()};
  }

  void emit_with_needs(std::size_t first) {
    std::vector<std::pair<std::size_t, std::vector<std::size_t>>> path;
    const auto enter = [&](std::size_t item) {
      if (states_[item] == State::open) {
        throw std::invalid_argument("split: '" + *defined_[item].begin() +
                                    "' needs itself to be defined first");
      }
      if (states_[item] == State::done) return;
      states_[item] = State::open;
      path.emplace_back(item, needs_of(item));
    };
    for (enter(first); !path.empty();) {
      auto& [item, needs] = path.back();
      if (needs.empty()) {
        states_[item] = State::done;
        lines_.append_range(items_[item].lines);
        path.pop_back();
      } else {
        const std::size_t next = needs.back();
        needs.pop_back();
        enter(next);
      }
    }
  }

  std::vector<HeaderItem> items_;
  std::vector<std::set<std::string>> defined_;
  std::vector<State> states_;
  std::map<std::string, std::vector<std::size_t>> definers_;
  std::map<std::string, Uses> stands_for_;
  std::set<std::size_t> declared_;
  Statements lines_;
};

}  // namespace

Statements in_dependency_order(std::vector<HeaderItem> items) {
  return Sorter{std::move(items)}.run();
}

}  // namespace gemcut::coffee
