// Lays structs out as the System V ABI does, and their bases as the Itanium C++ ABI does.
#include <algorithm>
#include <charconv>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include <gemcut/coffee/built_in_layout.hpp>
#include <gemcut/coffee/layout.hpp>
#include <gemcut/coffee/print.hpp>
#include <gemcut/coffee/traversal.hpp>

namespace gemcut::coffee {
namespace {

using Kind = Declarator::Derivation::Kind;

[[noreturn]] void refuse(const std::string& what, const std::string& reason) {
  throw std::invalid_argument(fmt::format("no layout for '{}': {}", what, reason));
}

std::size_t round_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// `aligned` for `aligned(8)` and for `__aligned__(8)`.
std::string attribute_name(const Expr& attribute) {
  const auto* call = node_if<Call>(attribute);
  const std::string name = to_string(call != nullptr ? call->function : attribute);
  return name.size() > 4 && name.starts_with("__") && name.ends_with("__")
             ? name.substr(2, name.size() - 4)
             : name;
}

const Expr* find_attribute(const std::vector<Expr>& attributes, const char* name) {
  const auto found = std::ranges::find(attributes, name, attribute_name);
  return found == attributes.end() ? nullptr : &*found;
}

const Expr& only_argument(const Expr& attribute) {
  const auto* call = node_if<Call>(attribute);
  if (call == nullptr || call->arguments.size() != 1) {
    refuse(to_string(attribute), "it needs one argument");
  }
  return call->arguments.front();
}

std::vector<Expr> attributes_of(const Declarator& declarator) {
  std::vector<Expr> all =
      declarator.extensions ? declarator.extensions->annotations : std::vector<Expr>{};
  all.append_range(declarator.attributes);
  return all;
}

bool takes_no_room(const Declarator& member) {
  return !member.has("virtual") && !member.has("typedef") &&
         (member.is(Kind::function) || member.has("static"));
}

/// Looks in `scope`, and then in each scope around it.
template <class Map>
auto look_up(const Map& map, std::string scope, const std::string& name) {
  while (!scope.empty() && !map.contains(scope + name)) {
    scope.erase(scope.find_last_of(':', scope.size() - 3) + 1);
  }
  return map.find(scope + name);
}

/// Nothing unless the result is a natural number that an `int` holds, on which all of C's integer
/// types agree.
std::optional<Expr> fold(const Binary& binary) {
  constexpr std::uint64_t largest = std::numeric_limits<int>::max();
  const auto* left = node_if<Integer>(binary.left);
  const auto* right = node_if<Integer>(binary.right);
  if (left == nullptr || right == nullptr || left->bits > largest || right->bits > largest) {
    return std::nullopt;
  }
  const std::uint64_t a = left->bits, b = right->bits;
  std::uint64_t result = largest + 1;
  if (binary.op == Infix::add) result = a + b;
  if (binary.op == Infix::subtract) result = a - b;
  if (binary.op == Infix::multiply) result = a * b;
  if (binary.op == Infix::divide && b != 0) result = a / b;
  if (binary.op == Infix::shift_left && b < 32) result = a << b;
  if (binary.op == Infix::bit_or) result = a | b;
  return result <= largest ? std::optional<Expr>{static_cast<int>(result)} : std::nullopt;
}

}  // namespace

Layout::Field Layout::at(std::string_view path) const {
  const auto missing = [&](const char* reason) {
    return std::invalid_argument(fmt::format("the path '{}' {}", path, reason));
  };
  if (path.empty()) throw missing("is empty");
  Field part{std::string{path}, 0, nullptr};
  for (std::string_view rest = path; !rest.empty();) {
    const Layout& whole = part.layout ? *part.layout : *this;
    if (rest.starts_with('[')) {
      std::size_t index = 0;
      const auto [end, error] = std::from_chars(rest.data() + 1, rest.data() + rest.size(), index);
      rest.remove_prefix(end - rest.data());
      if (error != std::errc{} || !rest.starts_with(']')) throw missing("has a malformed index");
      if (index >= whole.count) throw missing("has an index that is out of range");
      rest.remove_prefix(1);
      part.offset += index * whole.element->size;
      part.layout = whole.element;
    } else {
      if (rest.starts_with('.')) rest.remove_prefix(1);
      const std::string_view name = rest.substr(0, rest.find_first_of(".["));
      const auto matches = std::ranges::count(whole.fields, name, &Field::name);
      if (matches != 1) throw missing(matches == 0 ? "names no field" : "is ambiguous");
      const Field& field = *std::ranges::find(whole.fields, name, &Field::name);
      rest.remove_prefix(name.size());
      part.offset += field.offset;
      part.layout = field.layout;
    }
  }
  return part;
}

Layouts::Layouts(const Statement& module, Language language) : language_(language) { add(module); }

/// A type that has no layout is an error only when it is asked for.
void Layouts::define(const std::string& name, const auto& compute) {
  if (name.empty()) return;
  try {
    types_.insert_or_assign(scope_ + name, compute());
  } catch (const std::invalid_argument& error) {
    types_.insert_or_assign(scope_ + name, error.what());
  }
}

void Layouts::add(const Statement& statement) {
  const auto read = [this](const Statement& next) {
    if (const auto* type = node_if<Struct>(next)) {
      add(*type);
    } else if (const auto* choices = node_if<Enum>(next)) {
      add(*choices);
    } else if (const auto* declarator = node_if<Declarator>(next)) {
      if (declarator->has("typedef")) add_typedef(*declarator);
    } else if (const auto* macro = node_if<Define>(next)) {
      add(*macro);
    } else if (const auto* inner = node_if<Namespace>(next)) {
      const std::string outer = scope_;
      if (!inner->name.empty()) scope_ += inner->name + "::";
      add(Module{inner->statements});
      scope_ = outer;
    } else if (node_if<Module>(next) == nullptr && node_if<ExternCBlock>(next) == nullptr) {
      heed_directives(next);
    }
    return node_if<Module>(next) != nullptr || node_if<ExternCBlock>(next) != nullptr;
  };
  walk(statement, {.statement = read});
}

/// Those in a statement that is otherwise passed over, which may or may not take effect.
void Layouts::heed_directives(const Statement& statement) {
  const auto read = [this](const Statement& next) {
    if (const auto* macro = node_if<Define>(next)) constants_.erase(to_string(macro->head));
    if (const auto* undef = node_if<Undef>(next)) constants_.erase(undef->macro.text);
    if (node_if<Pragma>(next) != nullptr) {
      is_repacked_ |= to_source(next).contains(" pack");
    }
    return node_if<Expr>(next) == nullptr;
  };
  walk(statement, {.statement = read});
}

void Layouts::add(const Struct& type) {
  const auto layout = [&] { return of(type); };
  const std::string tag = type.tag();
  if (!type.name.empty()) define(tag, layout);
  if (!types_.contains(scope_ + type.name)) define(type.name, layout);
  define(type.alias, layout);
  while (const auto early = early_typedefs_.extract(scope_ + tag)) {
    define(early.mapped().name, [&] { return of(early.mapped()); });
  }
}

void Layouts::add_typedef(const Declarator& declarator) {
  define(declarator.name, [&] { return of(declarator); });
  if (look_up(types_, scope_, declarator.base_type) == types_.end()) {
    early_typedefs_.emplace(scope_ + declarator.base_type, declarator);
  }
}

void Layouts::add(const Define& macro) {
  const auto* name = node_if<Name>(macro.head);
  if (name == nullptr) return;
  constants_.erase(name->text);
  if (!macro.value || (!macro.parenthesised && node_if<Integer>(*macro.value) == nullptr)) return;
  if (const auto value = try_evaluate(*macro.value)) constants_[name->text] = *value;
}

void Layouts::add(const Enum& type) {
  bool fits_int = true;
  std::int64_t value = -1;
  for (const Enum::Enumerator& enumerator : type.enumerators) {
    constexpr std::int64_t unknown = std::numeric_limits<std::int64_t>::max();
    value = enumerator.value ? try_evaluate(*enumerator.value).value_or(unknown) : value + 1;
    fits_int = std::in_range<int>(value);
    if (!fits_int) break;
    if (!type.is_class) constants_[scope_ + enumerator.name] = value;
  }
  const auto layout = [&] {
    if (type.underlying) return of(*type.underlying);
    if (!fits_int && !type.is_class) {
      refuse(type.name + type.alias, "its values are not known to fit an int");
    }
    return named("int");
  };
  if (!type.name.empty()) define("enum " + type.name, layout);
  if (!types_.contains(scope_ + type.name)) define(type.name, layout);
  define(type.alias, layout);
}

std::optional<std::int64_t> Layouts::try_evaluate(const Expr& constant) const {
  const auto step = [this](const Expr& expr) -> std::optional<Expr> {
    if (const auto* binary = node_if<Binary>(expr)) return fold(*binary);
    const auto* name = node_if<Name>(expr);
    const auto found = name == nullptr ? constants_.end() : look_up(constants_, scope_, name->text);
    return found == constants_.end() ? std::nullopt : std::optional<Expr>{found->second};
  };
  const Expr folded = rewrite(constant, {.expression = step});
  const auto* value = node_if<Integer>(folded);
  if (value == nullptr || (value->is_unsigned && !std::in_range<std::int64_t>(value->bits))) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(value->bits);
}

std::size_t Layouts::positive(const Expr& constant) const {
  const std::int64_t value = try_evaluate(constant).value_or(0);
  if (value <= 0) refuse(to_string(constant), "it is not known to be a positive constant");
  return static_cast<std::size_t>(value);
}

/// Zero if there is none.
std::size_t Layouts::requested_alignment(const std::vector<Expr>& attributes) const {
  std::size_t bytes = 0;
  for (const Expr& attribute : attributes) {
    const std::string name = attribute_name(attribute);
    if (name == "aligned" || name == "alignas" || name == "_Alignas" || name == "align") {
      bytes = std::max(bytes, positive(only_argument(attribute)));
    } else if (name != "packed" && name != "vector_size" && name != "unused" &&
               name != "may_alias" && name != "deprecated" && name != "align_value") {
      refuse(to_string(attribute), "its effect is unknown");
    }
  }
  return bytes;
}

Layout Layouts::named(const std::string& name) const {
  const auto found = look_up(types_, scope_, name);
  if (found == types_.end()) {
    if (auto layout = built_in_layout(name, language_)) return *layout;
    refuse(name, "it is not defined before its use");
  }
  if (const auto* layout = std::get_if<Layout>(&found->second)) return *layout;
  throw std::invalid_argument(std::get<std::string>(found->second));
}

/// Without the alignment that the declarator asks for.
Layout Layouts::type_of(const Declarator& declarator) const {
  const auto& steps = declarator.derivations;
  auto first_axis = steps.end();
  while (first_axis != steps.begin() && first_axis[-1].kind == Kind::array) --first_axis;
  Layout layout;
  if (first_axis == steps.begin()) {
    std::string name = declarator.base_type;
    for (const std::string& word : declarator.specifiers) {
      if (word == "unsigned" || word == "signed" || word == "long" || word == "short" ||
          word == "_Complex") {
        name += ' ' + word;
      }
    }
    layout = named(declarator.extensions && declarator.extensions->type
                       ? to_string(*declarator.extensions->type)
                       : name);
  } else if (first_axis[-1].kind == Kind::pointer) {
    layout = named("uintptr_t");
  } else {
    refuse(to_string(declarator), "it is a function or a reference");
  }
  if (const Expr* vector = find_attribute(declarator.attributes, "vector_size")) {
    const std::size_t bytes = positive(only_argument(*vector));
    const bool is_aligned =
        declarator.has("typedef") && requested_alignment(declarator.attributes) != 0;
    if (!steps.empty() || (bytes > 16 && !is_aligned)) {
      refuse(to_string(declarator),
             "a vector must be a typedef with its own alignment, or at most 16 bytes");
    }
    layout = array_layout(layout, bytes / layout.size);
    layout.alignment = bytes;
  }
  for (auto axis = first_axis; axis != steps.end(); ++axis) {
    layout = array_layout(std::move(layout), axis->extent ? positive(*axis->extent) : 0);
  }
  return layout;
}

Layout Layouts::of(const Declarator& declarator) const {
  Layout layout = type_of(declarator);
  const std::size_t requested = requested_alignment(attributes_of(declarator));
  // Only a typedef can lower an alignment.
  const bool replaces = requested != 0 && declarator.has("typedef");
  layout.alignment = replaces ? requested : std::max(layout.alignment, requested);
  return layout;
}

Layout Layouts::of(const Struct& type) const {
  const std::string& name = type.name.empty() ? type.alias : type.name;
  if (is_repacked_) refuse(name, "it follows a #pragma pack");
  for (const Statement& method : type.methods) {
    const auto* function = node_if<FunctionBody>(method);
    const auto* member = function != nullptr ? &function->declaration : node_if<Declarator>(method);
    if (member != nullptr ? !takes_no_room(*member) : node_if<Comment>(method) == nullptr) {
      refuse(name, "its methods are not all plain functions");
    }
  }
  Layout whole{.alignment = std::max<std::size_t>(1, requested_alignment(type.attributes))};
  std::size_t end = 0;
  const auto place = [&](std::size_t size, std::size_t alignment) {
    const std::size_t offset = type.is_union ? 0 : round_up(end, alignment);
    end = std::max(end, offset + size);
    if (!std::in_range<std::ptrdiff_t>(end)) refuse(name, "it is too large");
    whole.alignment = std::max(whole.alignment, alignment);
    return offset;
  };
  for (const Expr& base : type.bases) {
    const Layout layout = named(to_string(base));
    const std::size_t start = place(layout.data_size.value_or(layout.size), layout.alignment);
    for (const Layout::Field& field : layout.fields) {
      if (std::ranges::contains(type.fields, field.name, &Declarator::name)) continue;  // Hidden.
      whole.fields.push_back({field.name, start + field.offset, field.layout});
    }
  }
  bool is_plain = type.bases.empty();
  for (const Declarator& field : type.fields) {
    if (takes_no_room(field)) continue;
    if (field.name.empty() || field.has("typedef")) {
      refuse(name, "'" + to_string(field) + "' is not a field");
    }
    const auto layout = std::make_shared<const Layout>(type_of(field));
    const bool is_packed = find_attribute(type.attributes, "packed") != nullptr ||
                           find_attribute(field.attributes, "packed") != nullptr;
    if (is_packed && layout->data_size) {
      refuse(name, "compilers differ on packing '" + field.name + "', whose type has a base");
    }
    is_plain = is_plain && !layout->data_size;
    const std::size_t alignment =
        std::max(is_packed ? 1 : layout->alignment, requested_alignment(attributes_of(field)));
    whole.fields.push_back({field.name, place(layout->size, alignment), layout});
  }
  if (end == 0) refuse(name, "it is empty, on which C and C++ differ");
  whole.size = round_up(end, whole.alignment);
  if (!is_plain) whole.data_size = end;
  return whole;
}

Struct Layouts::padded(Struct type, std::size_t bytes,
                       const std::vector<std::size_t>& prime_to) const {
  type.attributes.push_back(
      Aligned{Value{"char"}, static_cast<std::int64_t>(bytes)}.attributes.front());
  const Layout layout = of(type);
  const auto shares_a_factor = [&](std::size_t size) {
    return std::ranges::any_of(prime_to,
                               [&](std::size_t n) { return std::gcd(size / bytes, n) != 1; });
  };
  if (std::ranges::contains(prime_to, 0) || shares_a_factor(layout.alignment)) {
    refuse(type.name + type.alias, "no multiple of its alignment is prime to those numbers");
  }
  std::size_t size = layout.size;
  while (shares_a_factor(size)) size += layout.alignment;
  if (size == layout.size) return type;
  type.fields.push_back(ArrayOf{Value{"unsigned char", "padding_"}, 1});
  const std::size_t start = of(type).fields.back().offset;
  type.fields.back().derivations.back().extent = static_cast<std::int64_t>(size - start);
  return type;
}

}  // namespace gemcut::coffee
