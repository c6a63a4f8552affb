// The subscripts of an einsum.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include <gemcut/gem/array/extent.hpp>
#include <gemcut/gem/array/subscripts.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/print.hpp>

namespace gemcut::arrays {
namespace {

[[noreturn]] void refuse(const std::string& fault) { throw InputError("einsum(): " + fault); }

/// The letters of one operand or of the output, and how many of them precede its ellipsis.
struct Term {
  std::string letters;
  std::optional<std::size_t> ellipsis;
};

Term parse_term(std::string_view text, const std::string& owner) {
  Term term;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) {
      term.letters += c;
    } else if (text.substr(at, 3) == "..." && !term.ellipsis) {
      term.ellipsis = term.letters.size();
      at += 2;
    } else if (c == '.') {
      refuse(fmt::format("{} has a '.' that is not part of its one '...'", owner));
    } else if (c != ' ') {
      const bool is_printable = c > ' ' && c <= '~';
      refuse(fmt::format("{} has {}, but subscripts must be letters", owner,
                         is_printable
                             ? fmt::format("'{}'", c)
                             : fmt::format("the byte {:#x}", static_cast<unsigned char>(c))));
    }
  }
  return term;
}

std::vector<Term> parse_operands(std::string_view text, const std::vector<std::size_t>& ranks) {
  const auto count = static_cast<std::size_t>(std::ranges::count(text, ',')) + 1;
  if (count != ranks.size()) {
    refuse(fmt::format("the subscripts name {} operands, but {} are given", count, ranks.size()));
  }
  std::vector<Term> terms;
  for (const std::size_t rank : ranks) {
    const std::size_t comma = std::min(text.find(','), text.size());
    const std::string owner = fmt::format("operand {}", terms.size());
    const Term& term = terms.emplace_back(parse_term(text.substr(0, comma), owner));
    if (term.letters.size() > rank || (term.letters.size() < rank && !term.ellipsis)) {
      refuse(fmt::format("{} has {} axes, but {} subscripts", owner, rank, term.letters.size()));
    }
    text.remove_prefix(std::min(comma + 1, text.size()));
  }
  return terms;
}

Term output_term(std::optional<std::string_view> text, const std::map<char, int>& uses,
                 std::size_t ellipsis_rank) {
  if (!text) {
    Term term{"", 0};
    for (const auto& [letter, count] : uses) {
      if (count == 1) term.letters += letter;
    }
    return term;
  }
  Term term = parse_term(*text, "the output");
  for (const char letter : term.letters) {
    if (!uses.contains(letter)) {
      refuse(fmt::format("the output has '{}', but no operand does", letter));
    }
    if (std::ranges::count(term.letters, letter) > 1) {
      refuse(fmt::format("the output has '{}' twice", letter));
    }
  }
  if (ellipsis_rank > 0 && !term.ellipsis) refuse("the output lacks a '...' for the operands' own");
  return term;
}

}  // namespace

Subscripts parse_subscripts(std::string_view text, const std::vector<std::size_t>& ranks) {
  const std::size_t arrow = text.find("->");
  const std::vector<Term> terms = parse_operands(text.substr(0, arrow), ranks);
  std::size_t ellipsis_rank = 0;
  std::map<char, int> uses;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    ellipsis_rank = std::max(ellipsis_rank, ranks[k] - terms[k].letters.size());
    for (const char letter : terms[k].letters) ++uses[letter];
  }
  Subscripts result{{}, {}, std::string(ellipsis_rank, '.')};
  for (const auto& use : uses) result.letters += use.first;

  // An ellipsis with fewer axes than the longest stands for the last of them.
  const auto labels_of = [&](const Term& term, std::size_t own_ellipsis_rank) {
    Labels labels;
    for (const char letter : term.letters) labels.push_back(result.letters.find(letter));
    for (std::size_t k = 1; k <= own_ellipsis_rank; ++k) {
      labels.insert(labels.begin() + std::ptrdiff_t(*term.ellipsis), ellipsis_rank - k);
    }
    return labels;
  };
  for (std::size_t k = 0; k < terms.size(); ++k) {
    result.operands.push_back(labels_of(terms[k], ranks[k] - terms[k].letters.size()));
  }
  const auto output = arrow == text.npos ? std::nullopt : std::optional{text.substr(arrow + 2)};
  result.output = labels_of(output_term(output, uses, ellipsis_rank), ellipsis_rank);
  return result;
}

gem::Shape extents_of_labels(const Subscripts& subscripts, const std::vector<gem::Shape>& shapes) {
  gem::Shape extents(subscripts.letters.size(), 1);
  for (std::size_t k = 0; k < shapes.size(); ++k) {
    const Labels& labels = subscripts.operands[k];
    for (std::size_t axis = 0; axis < labels.size(); ++axis) {
      const gem::Expr& own = shapes[k][axis];
      const gem::Expr& twin = shapes[k][std::ranges::find(labels, labels[axis]) - labels.begin()];
      gem::Expr& extent = extents[labels[axis]];
      if (extent.is_filled_with(1)) extent = own;
      const bool is_square = same_extent(own, twin);
      if (is_square && (own.is_filled_with(1) || same_extent(own, extent))) continue;
      const char letter = subscripts.letters[labels[axis]];
      refuse(fmt::format("'{}' has the extent {} in operand {}, of shape {}, but {} before",
                         letter == '.' ? "..." : std::string{letter}, to_string(own), k,
                         to_string(shapes[k]), to_string(is_square ? extent : twin)));
    }
  }
  return extents;
}

}  // namespace gemcut::arrays
