// What is made from forms, through the disk cache.
#include <algorithm>

#include <gemcut/backends/cache.hpp>
#include <gemcut/forms/cached.hpp>
#include <gemcut/forms/form_key.hpp>

namespace gemcut::forms {
namespace {

/// `make(options)`, or what `read` makes of the entry that `write` once made of it.
template <class Make, class Write, class Read>
auto through_cache(std::string_view kind, FormKey& key, const Options& options,
                   const std::filesystem::path& root, Make make, Write write, Read read) {
  std::optional<std::string> bytes = key.finish();
  if (!bytes) return make(options);
  const auto make_entry = [&] {
    std::vector<std::string> warnings;
    Options listening = options;
    listening.warn = [&](const std::string& warning) {
      warnings.push_back(warning);
      if (options.warn) options.warn(warning);  // At once, since it may foretell a long wait.
    };
    gem::Encoder entry;
    write(entry, make(listening));
    entry(warnings);
    return entry.finish().value();
  };
  bool is_hit = true;
  const std::string value = backends::remembered(
      kind, std::move(*bytes),
      [&] {
        is_hit = false;
        return make_entry();
      },
      root);
  gem::Decoder entry{value};
  auto result = read(entry);
  if (is_hit && options.warn) {
    for (const auto& warning : entry.next<std::vector<std::string>>()) options.warn(warning);
  }
  return result;
}

template <class Make>
ElementProgram cached_program(std::string_view kind, FormKey& key, const Options& options,
                              Make make) {
  const auto function_of = [](const gem::Expr& variable) {
    return to_expr(terminal_of(variable)->base());
  };
  const auto write = [&](gem::Encoder& entry, const ElementProgram& element) {
    const auto& [program, functions, mesh, entity_cell, sides, needs_permutations, no_tables] =
        element;
    std::vector<std::ptrdiff_t> places;
    for (const Expr& function : functions) {
      const auto is_of_it = [&](auto& t) { return function_of(t).value() == function.value(); };
      places.push_back(std::ranges::find_if(key.terminals(), is_of_it) - key.terminals().begin());
    }
    entry(program, entity_cell, sides, needs_permutations, places, mesh.has_value());
    if (mesh) entry(std::ranges::find(key.meshes(), *mesh) - key.meshes().begin());
  };
  const auto read = [&](gem::Decoder& entry) {
    ElementProgram element{};
    entry(element.program, element.entity_cell, element.sides, element.needs_permutations);
    for (const auto place : entry.next<std::vector<std::ptrdiff_t>>()) {
      element.functions.push_back(function_of(key.terminals().at(place)));
    }
    if (entry.next<bool>()) element.mesh = key.meshes().at(entry.next<std::ptrdiff_t>());
    return element;
  };
  return through_cache(kind, key, options, {}, make, write, read);
}

void add(FormKey& key, const Declared& declared) {
  const auto& [coefficients, constants] = declared;
  key(coefficients, constants);
}

void add(FormKey& key, const NamedForm& named) {
  const auto& [name, form, declared] = named;
  key(name, form);
  add(key, declared);
}

void add(FormKey& key, const NamedExpression& named) {
  const auto& [name, expr, points, mesh, argument, declared] = named;
  key(name, expr, points, mesh, std::optional<Expr>{argument});
  add(key, declared);
}

}  // namespace

ElementProgram cached_integral_program(const Form& form, const Options& options,
                                       const Convention& convention) {
  FormKey key{options, convention};
  key(form);
  return cached_program("integral", key, options, [&](const Options& how) {
    return integral_program(form, how, convention);
  });
}

ElementProgram cached_expression_program(const Expr& expr, const Points& points,
                                         const Options& options, const Convention& convention) {
  FormKey key{options, convention};
  key(expr, points);
  return cached_program("expression", key, options, [&](const Options& how) {
    return expression_program(expr, points, std::nullopt, how, convention);
  });
}

UfcxFiles cached_ufcx(const std::string& prefix, const std::vector<UfcxItem>& items,
                      const Options& options, const std::filesystem::path& root) {
  FormKey key{options, ufcx_convention};
  key(prefix, items.size());
  for (const UfcxItem& item : items) {
    key(item.index());
    std::visit([&](const auto& named) { add(key, named); }, item);
  }
  const auto make = [&](const Options& how) {
    UfcxWriter writer{prefix, how};
    std::vector<std::string> symbols;
    symbols.reserve(items.size());
    for (const UfcxItem& item : items) {
      symbols.push_back(std::visit([&](const auto& named) { return writer.add(named); }, item));
    }
    return UfcxFiles{std::move(symbols), writer.header(), writer.source()};
  };
  const auto write = [](gem::Encoder& entry, const UfcxFiles& files) {
    entry(files.symbols, files.header, files.source);
  };
  const auto read = [](gem::Decoder& entry) {
    UfcxFiles files;
    entry(files.symbols, files.header, files.source);
    return files;
  };
  return through_cache("ufcx", key, options, root, make, write, read);
}

}  // namespace gemcut::forms
