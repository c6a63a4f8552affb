// What each node holds: the one list that the visitor and the rewriter both follow. Private.
#pragma once

#include <tuple>
#include <type_traits>

#include <gemcut/coffee/statement.hpp>

namespace gemcut::coffee {

template <class T, class... Types>
concept OneOf = (std::same_as<std::remove_const_t<T>, Types> || ...);

auto parts(OneOf<Name, Integer, Floating, String, Character, Break, Continue, Goto, Label, Comment,
                 Line, Include, Undef> auto&) {
  return std::tie();
}

auto parts(OneOf<Unary> auto& n) { return std::tie(n.operand); }
auto parts(OneOf<Postfix> auto& n) { return std::tie(n.operand); }
auto parts(OneOf<Binary> auto& n) { return std::tie(n.left, n.right); }
auto parts(OneOf<Assign> auto& n) { return std::tie(n.target, n.value); }
auto parts(OneOf<Ternary> auto& n) { return std::tie(n.condition, n.then, n.otherwise); }
auto parts(OneOf<Call> auto& n) { return std::tie(n.function, n.arguments); }
auto parts(OneOf<CudaLaunch> auto& n) { return std::tie(n.kernel, n.configuration); }
auto parts(OneOf<Subscript> auto& n) { return std::tie(n.array, n.index); }
auto parts(OneOf<Section> auto& n) { return std::tie(n.array, n.first, n.count); }
auto parts(OneOf<Member> auto& n) { return std::tie(n.object); }
auto parts(OneOf<Arrow> auto& n) { return std::tie(n.pointer); }
auto parts(OneOf<Scoped> auto& n) { return std::tie(n.scope); }
auto parts(OneOf<Instance> auto& n) { return std::tie(n.name, n.arguments); }
auto parts(OneOf<TypeName> auto& n) { return std::tie(n.type); }
auto parts(OneOf<SizeOf, AlignOf> auto& n) { return std::tie(n.operand); }
auto parts(OneOf<Cast> auto& n) { return std::tie(n.type, n.operand); }
auto parts(OneOf<Tuple, Braces> auto& n) { return std::tie(n.elements); }
auto parts(OneOf<Designated> auto& n) { return std::tie(n.value); }

auto parts(OneOf<Declarator> auto& n) {
  return std::tie(n.extensions, n.derivations, n.attributes);
}
auto parts(OneOf<Declarator::Derivation> auto& n) { return std::tie(n.extent, n.parameters); }
auto parts(OneOf<Declarator::Extensions> auto& n) {
  return std::tie(n.annotations, n.type, n.scope, n.template_arguments);
}

auto parts(OneOf<Initializer, For::Start> auto& n) { return std::tie(n.declarator, n.value); }
auto parts(OneOf<Return, Enum::Enumerator> auto& n) { return std::tie(n.value); }
auto parts(OneOf<Block, Namespace, ExternCBlock, Module> auto& n) { return std::tie(n.statements); }
auto parts(OneOf<For> auto& n) { return std::tie(n.start, n.condition, n.step, n.body); }
auto parts(OneOf<While> auto& n) { return std::tie(n.condition, n.body); }
auto parts(OneOf<DoWhile> auto& n) { return std::tie(n.body, n.condition); }
auto parts(OneOf<CustomLoop> auto& n) { return std::tie(n.head, n.body, n.tail); }
auto parts(OneOf<If, IfDirective> auto& n) { return std::tie(n.condition, n.then, n.otherwise); }
auto parts(OneOf<Switch> auto& n) { return std::tie(n.value, n.cases); }
auto parts(OneOf<Switch::Case> auto& n) { return std::tie(n.values, n.body); }
auto parts(OneOf<IspcLaunch> auto& n) { return std::tie(n.grid, n.call); }
auto parts(OneOf<FunctionBody> auto& n) { return std::tie(n.declaration, n.body); }
auto parts(OneOf<Struct> auto& n) {
  return std::tie(n.attributes, n.template_arguments, n.bases, n.fields, n.methods);
}
auto parts(OneOf<Enum> auto& n) { return std::tie(n.underlying, n.enumerators); }
auto parts(OneOf<Template> auto& n) { return std::tie(n.parameters, n.declaration); }
auto parts(OneOf<Define> auto& n) { return std::tie(n.head, n.value); }
auto parts(OneOf<Pragma> auto& n) { return std::tie(n.clauses); }
auto parts(OneOf<Clause> auto& n) { return std::tie(n.arguments); }
auto parts(OneOf<IfDef, IfNDef> auto& n) { return std::tie(n.then, n.otherwise); }

template <class T, class F>
void for_each_child(T& node, const F& f);

/// Calls `f` on `part` if it is an Expr, a Statement or a Declarator, or else on those that it
/// holds. If `part` is not const, `f` may change them; whatever is shared is copied first.
template <class T, class F>
void for_each_in(T& part, const F& f) {
  if constexpr (OneOf<T, Expr, Statement, Declarator>) {
    f(part);
  } else if constexpr (requires { part.begin(); }) {
    for (auto& element : part) for_each_in(element, f);
  } else if constexpr (requires { part.use_count(); } && !std::is_const_v<T>) {
    if (!part) return;
    auto copy = std::make_shared<std::remove_const_t<typename T::element_type>>(*part);
    for_each_in(*copy, f);
    part = std::move(copy);
  } else if constexpr (requires { *part; }) {
    if (part) for_each_in(*part, f);
  } else if constexpr (OneOf<T, Expr::Node, Statement::Node>) {
    std::visit([&](auto& node) { for_each_in(node, f); }, part.value);
  } else {
    for_each_child(part, f);
  }
}

template <class T, class F>
void for_each_child(T& node, const F& f) {
  std::apply([&](auto&... each) { (for_each_in(each, f), ...); }, parts(node));
}

}  // namespace gemcut::coffee
