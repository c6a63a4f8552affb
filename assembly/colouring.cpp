// Colours blocks of cells, so that those of one colour can be assembled at once.
#include <boost/graph/adjacency_matrix.hpp>
#include <boost/graph/sequential_vertex_coloring.hpp>

#include <gemcut/assembly/colouring.hpp>
#include <gemcut/gem/number.hpp>

namespace gemcut::assembly {

Colouring colour_blocks(std::span<const std::int32_t> rows, std::int64_t block_length,
                        std::int64_t row_count) {
  const auto count = static_cast<int>(gem::ceil_divide(std::ssize(rows), block_length));
  if (count == 0) return {};
  boost::adjacency_matrix<boost::undirectedS> conflicts(count);

  // The blocks so far that have each row, as linked lists with the latest first.
  struct Link {
    int block = -1;
    std::int64_t earlier = -1;
  };
  std::vector<Link> latest(row_count);
  std::vector<Link> links;
  for (int block = 0; block < count; ++block) {
    const auto own = rows.subspan(block * block_length);
    for (const std::int32_t row : own.first(std::min(block_length, std::ssize(own)))) {
      Link& head = latest[row];
      if (head.block == block) continue;
      if (head.block >= 0) {
        links.push_back(head);
        head.earlier = std::ssize(links) - 1;
      }
      head.block = block;
      for (std::int64_t k = head.earlier; k >= 0; k = links[k].earlier) {
        add_edge(block, links[k].block, conflicts);
      }
    }
  }

  Colouring colouring{std::vector<int>(count), {}};
  boost::sequential_vertex_coloring(conflicts, colouring.colours.data());
  for (int block = 0; block < count; ++block) {
    const auto [first, last] = adjacent_vertices(block, conflicts);
    colouring.neighbours.emplace_back(first, last);
  }
  return colouring;
}

}  // namespace gemcut::assembly
