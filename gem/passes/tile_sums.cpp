// Cuts a long sum into tiles that are run one after another.
#include <map>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/passes/tile_sums.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {

std::optional<Index> busiest_sum(const Program& program) {
  const Exprs nodes = post_order(roots_of(program));
  std::map<Index, double> work;
  for (const Expr& node : nodes) {
    for (const Index& index : node.op() == Op::index_sum ? node.bound_indices() : Indices{}) {
      if (index.extent().as_integer() > 1) work[index] = 0;
    }
  }
  for (const Expr& node : nodes) {
    if (node.op() != Op::add && node.op() != Op::index_sum) continue;
    for (const Index& index : node.free_indices()) {
      if (work.contains(index)) work[index] += expected_extent(index);
    }
  }
  if (work.empty()) return std::nullopt;
  return std::ranges::max_element(work, {}, &std::pair<const Index, double>::second)->first;
}

std::int64_t tile_size_for(std::int64_t extent, double wanted) {
  constexpr std::int64_t widest_vector = 16;
  const auto most = std::max<std::int64_t>(static_cast<std::int64_t>(wanted), 1);
  for (std::int64_t size = most; 2 * size > most; --size) {
    if (extent % size == 0) return size;
  }
  const std::int64_t half = (most + 1) / 2;
  return half > widest_vector ? half / widest_vector * widest_vector : half;
}

Program tile_sums(const Program& program, const Index& index, std::int64_t tile_size) {
  const std::int64_t extent = *index.extent().as_integer();
  const Index tile{extent / tile_size, "tile"};
  const Index inside{tile_size, index.name()};
  const Index left_over{extent % tile_size, index.name()};

  // The sums share their terms' graph, so it is rewritten for all of them at once.
  const auto is_tiled = [&](const Expr& node) {
    return node.op() == Op::index_sum && contains(node.bound_indices(), index);
  };
  Exprs sums = post_order(roots_of(program), std::not_fn(is_tiled));
  std::erase_if(sums, std::not_fn(is_tiled));
  Exprs terms;
  for (const Expr& sum : sums) terms.push_back(sum.operand(0));
  const Exprs tiled = substitute(terms, {{index, Expr{tile} * tile_size + inside}});
  const Exprs rests =
      left_over.extent().is_zero()
          ? terms
          : substitute(terms, {{index, Expr{extent / tile_size * tile_size} + left_over}});
  ExprMap<Expr> replacements;
  for (std::size_t k = 0; k < sums.size(); ++k) {
    const Indices others = without(sums[k].bound_indices(), {index});
    replacements.emplace(sums[k],
                         index_sum(tile, index_sum(concatenate({inside}, others), tiled[k])) +
                             index_sum(concatenate({left_over}, others), rests[k]));
  }
  Program result = with_roots(program, replace(roots_of(program), replacements));
  result.tile = tile;
  return result;
}

}  // namespace gemcut::gem
