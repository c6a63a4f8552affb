// Builders of the trees that most generators need.
#include <algorithm>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include <gemcut/coffee/idioms.hpp>
#include <gemcut/coffee/traversal.hpp>

namespace gemcut::coffee {
namespace {

Expr step(const Name& counter, const Expr& stride, Prefix by_one, Infix by_more) {
  const auto* number = node_if<Integer>(stride);
  if (number != nullptr && static_cast<std::int64_t>(number->bits) <= 0) {
    throw std::invalid_argument("the stride of '" + counter.text + "' is not positive");
  }
  if (number != nullptr && number->bits == 1) return Unary{by_one, counter};
  return Assign{counter, stride, by_more};
}

bool is_unsigned(const std::string& type) {
  return type.contains("unsigned") || type.starts_with("uint") || type == "size_t" ||
         type == "uchar" || type == "ushort" || type == "ulong";
}

}  // namespace

For count_up(const Declarator& counter, Expr first, Expr end, Statements body, const Expr& stride) {
  const Name i{counter.name};
  return {{counter, std::move(first)},
          i < std::move(end),
          step(i, stride, Prefix::increment, Infix::add),
          std::move(body)};
}

For count_down(const Declarator& counter, Expr first, Expr last, Statements body,
               const Expr& stride) {
  const Name i{counter.name};
  if (counter.derivations.empty() && is_unsigned(counter.base_type)) {
    throw std::invalid_argument("count_down: the counter '" + i.text + "' is unsigned");
  }
  return {{counter, std::move(first)},
          i >= std::move(last),
          step(i, stride, Prefix::decrement, Infix::subtract),
          std::move(body)};
}

Statement if_chain(std::vector<Branch> branches, Statements otherwise) {
  if (branches.empty()) return Block{std::move(otherwise)};
  for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch) {
    const Statement rest =
        If{std::move(branch->condition), std::move(branch->body), std::move(otherwise)};
    otherwise = {rest};
  }
  return otherwise.front();
}

Expr shaped_braces(std::vector<Expr> entries, const std::vector<std::int64_t>& extents) {
  const auto mismatch = [&extents, count = entries.size()] {
    return std::invalid_argument(fmt::format("shaped_braces: {} entries do not fill the shape ({})",
                                             count, fmt::join(extents, ", ")));
  };
  for (auto extent = extents.rbegin(); extent != extents.rend(); ++extent) {
    if (*extent <= 0 || std::ssize(entries) % *extent != 0) throw mismatch();
    std::vector<Expr> rows;
    for (auto row = entries.begin(); row != entries.end(); row += *extent) {
      rows.emplace_back(Braces{{row, row + *extent}});
    }
    entries = std::move(rows);
  }
  if (entries.size() != 1) throw mismatch();
  return entries.front();
}

Define function_macro(std::string name, const std::vector<std::string>& parameters,
                      const Expr& value) {
  std::vector<Expr> head;
  for (const std::string& parameter : parameters) head.emplace_back(Name{parameter});
  const auto protect = [&](const Expr& expr) -> std::optional<Expr> {
    const auto* use = node_if<Name>(expr);
    if (use == nullptr || use->text == "__VA_ARGS__" ||
        !std::ranges::contains(parameters, use->text)) {
      return std::nullopt;
    }
    return Tuple{{expr}};
  };
  return {Call{std::move(name), std::move(head)}, rewrite(value, {.expression = protect})};
}

Statements literal_lines(std::string_view text) {
  std::vector<std::string> lines;
  std::size_t margin = std::string::npos;
  std::istringstream stream{std::string{text}};
  for (std::string line; std::getline(stream, line);) {
    line.erase(line.find_last_not_of(" \t\r") + 1);
    margin = std::min(margin, line.find_first_not_of(" \t"));
    if (!line.empty() || !lines.empty()) lines.push_back(std::move(line));
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  Statements result;
  for (std::string& line : lines) result.emplace_back(Line{line.erase(0, margin)});
  return result;
}

}  // namespace gemcut::coffee
