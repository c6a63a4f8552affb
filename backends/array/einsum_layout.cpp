// Restates an einsum in terms of how its operands lie in memory.
#include <algorithm>
#include <limits>

#include <gemcut/backends/array/einsum_layout.hpp>
#include <gemcut/gem/array/elementwise.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::arrays {
namespace {

struct Step {
  std::size_t label;
  std::int64_t stride;
};

/// The axes of an operand or of the result, from the longest stride to the shortest.
using Term = std::vector<Step>;

Term::iterator find(Term& term, std::size_t label) {
  return std::ranges::find(term, label, &Step::label);
}

/// A diagonal is one axis. The axis of a batch of one stays, so that it needs no kernel of its own.
Term term_of(const Labels& labels, const View& view, std::optional<std::size_t> batch_of_one) {
  Term term;
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    const auto [extent, stride] = view.axes()[axis];
    if (const auto twin = find(term, labels[axis]); twin != term.end()) {
      twin->stride += stride;
    } else if (extent != 1 || labels[axis] == batch_of_one) {
      term.push_back({labels[axis], stride});
    }
  }
  std::ranges::stable_sort(term, std::greater{}, [&](const Step& step) {
    return step.label == batch_of_one ? std::numeric_limits<std::int64_t>::max()
                                      : std::abs(step.stride);
  });
  return term;
}

/// Drops the axes that only repeat their entries, where another operand gives their extent.
void drop_repeats(std::vector<Term>& operands) {
  for (Term& term : operands) {
    std::erase_if(term, [&](const Step& step) {
      return step.stride == 0 && std::ranges::any_of(operands, [&](Term& other) {
               return &other != &term && find(other, step.label) != other.end();
             });
    });
  }
}

/// Whether `inner` follows on from `outer` in each term that has either.
bool go_together(std::vector<Term>& terms, std::size_t outer, std::size_t inner,
                 std::int64_t inner_extent) {
  return std::ranges::all_of(terms, [&](Term& term) {
    const auto a = find(term, outer);
    const auto b = find(term, inner);
    if (a == term.end() || b == term.end()) return a == b;
    return b == a + 1 && a->stride == b->stride * inner_extent;
  });
}

void merge_neighbours(std::vector<Term>& terms, std::vector<std::int64_t>& extents,
                      std::optional<std::size_t>& tracked) {
  for (Term& term : terms) {
    for (std::size_t k = term.size(); k-- > 1;) {
      const std::size_t outer = term[k - 1].label;
      const std::size_t inner = term[k].label;
      if (!go_together(terms, outer, inner, extents[inner])) continue;
      extents[inner] *= extents[outer];
      if (tracked == outer) tracked = inner;
      for (Term& each : terms) {
        std::erase_if(each, [&](const Step& step) { return step.label == outer; });
      }
    }
  }
}

bool prefers_column_major(std::span<const View> operands) {
  bool any = false;
  for (const View& operand : operands) {
    View reversed{nullptr, operand.dtype, false};
    std::for_each(operand.axes().rbegin(), operand.axes().rend(),
                  [&](View::Axis axis) { reversed.add_axis(axis); });
    if (!reversed.is_row_major()) return false;
    any = any || !operand.is_row_major();
  }
  return any;
}

}  // namespace

EinsumLayout lay_out_einsum(std::string_view text, std::span<const View> operands) {
  std::vector<std::size_t> ranks;
  std::vector<Shape> shapes;
  Arrays types;
  for (const View& operand : operands) {
    ranks.push_back(operand.axes().size());
    shapes.emplace_back();
    for (const View::Axis& axis : operand.axes()) shapes.back().emplace_back(axis.extent);
    types.push_back(placeholder("", {}, operand.dtype));
  }
  const Subscripts given = parse_subscripts(text, ranks);
  std::vector<std::int64_t> extents = *gem::constant_extents(extents_of_labels(given, shapes));

  EinsumLayout layout{.result = {nullptr, result_type(types), true}};
  double entries = 1;
  for (const std::size_t label : given.output) {
    layout.result.add_axis({extents[label], 0});
    entries *= double(std::max<std::int64_t>(extents[label], 1));
  }
  if (entries >= 0x1p58) throw InputError("einsum(): the result is too large to address");
  layout.result.make_dense(!prefers_column_major(operands));

  std::optional<std::size_t> first;
  if (!given.output.empty()) first = given.output.front();
  const auto batch_of_one = first && extents[*first] == 1 ? first : std::nullopt;
  std::vector<Term> terms;
  for (const View& operand : operands) {
    terms.push_back(term_of(given.operands[terms.size()], operand, batch_of_one));
  }
  drop_repeats(terms);
  terms.push_back(term_of(given.output, layout.result, batch_of_one));
  merge_neighbours(terms, extents, first);

  // The labels are numbered and lettered anew, so that equal einsums share a kernel.
  Labels originals;
  for (const Term& term : terms) {
    const bool is_result = &term == &terms.back();
    Labels& labels =
        is_result ? layout.subscripts.output : layout.subscripts.operands.emplace_back();
    if (!is_result) {
      layout.operands.emplace_back(nullptr, operands[layout.operands.size()].dtype, false);
    }
    for (const auto& [label, stride] : term) {
      labels.push_back(std::size_t(std::ranges::find(originals, label) - originals.begin()));
      if (labels.back() == originals.size()) {
        layout.subscripts.letters += char('i' + originals.size() % 8);
        layout.extents.push_back(extents[label]);
        originals.push_back(label);
      }
      if (label == first) layout.first_of_result = labels.back();
      if (!is_result) layout.operands.back().add_axis({extents[label], stride});
    }
  }
  return layout;
}

}  // namespace gemcut::arrays
