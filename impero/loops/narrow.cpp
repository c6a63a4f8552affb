// Lets a loop count in 32 bits, where that is proved safe.
#include <limits>
#include <set>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/domain.hpp>
#include <gemcut/impero/loops/narrow.hpp>

namespace gemcut::impero {
namespace {

/// Whether a sum of indices with positive weights stays below the largest int32.
bool fits(const Expr& sum) {
  constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max();
  if (const auto range = gem::range_of(sum)) return range->high < limit;
  return !Domain{sum.free_indices()}.escape(sum, limit);
}

class WideIndices {
 public:
  void survey(const Block& block, const Indices& loops) {
    for (const Statement& statement : block) {
      if (const auto* loop = std::get_if<Loop>(&statement)) {
        survey_value(loop->index.extent());
        const bool is_in_group = loop->role == Loop::Role::work_item && !loops.empty();
        if ((loop->role != Loop::Role::serial && !is_in_group) || !fits(loop->index)) {
          found.insert(loop->index);
        }
        survey(loop->body, gem::concatenate(loops, {loop->index}));
      } else if (const auto* store = std::get_if<Store>(&statement)) {
        survey_value(store->target);
        survey_value(store->value);
      } else if (const auto [reads, writes] = effects_of(statement);
                 !reads.empty() || !writes.empty()) {
        found.insert(loops.begin(), loops.end());
      }
    }
  }

  std::set<Index> found;

 private:
  /// As a value, an index is an int64, in arithmetic that is not bounded here.
  void survey_value(const Expr& value) {
    for (const Expr& node : gem::post_order({value}, std::not_fn(is_access))) {
      if (node.op() == gem::Op::index) found.insert(node.index());
      if (node.op() != gem::Op::indexed || !is_access(node)) continue;
      for (const Expr& subscript : gem::subscripts_of(node)) survey_subscript(subscript);
    }
  }

  /// The sum of the terms' magnitudes bounds every partial sum, in whichever order they are added.
  void survey_subscript(const Expr& subscript) {
    const gem::Affine affine{subscript};
    Expr magnitude = std::abs(affine.constant);
    for (const auto& [atom, coefficient] : affine.terms) {
      if (atom.op() != gem::Op::index) {
        survey_value(atom);
      } else if (!found.contains(atom.index())) {
        magnitude = magnitude + std::abs(coefficient) * atom;
      }
    }
    const Indices& indices = magnitude.free_indices();
    if (!fits(magnitude)) found.insert(indices.begin(), indices.end());
  }
};

}  // namespace

Kernel narrow_counters(Kernel kernel) {
  WideIndices wide;
  wide.survey(kernel.body, {});
  for_each<Loop>(kernel.body, [&](Loop& loop) {
    if (!wide.found.contains(loop.index)) loop.counter = gem::DType::int32;
  });
  return kernel;
}

}  // namespace gemcut::impero
