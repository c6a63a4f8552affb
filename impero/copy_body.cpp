// Copies a loop's body, for the passes that split or unroll loops.
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/copy_body.hpp>

namespace gemcut::impero {

Block copy_body(const Loop& loop, const Expr& position, Kernel& kernel,
                const std::optional<Lanes>& lanes, const gem::ExprMap<Expr>& redirected) {
  Block body = loop.body;
  gem::ExprMap<Expr> renamed;
  for_each<Allocate>(body, [&](Allocate& allocate) {
    const Expr old = allocate.array;
    gem::Shape shape = old.shape();
    if (lanes) {
      shape.emplace_back(lanes->width);
      allocate.padded = is_real(old.dtype());
      if (!allocate.padded) allocate.space = Allocate::Space::stack;
    }
    allocate.array = renamed[old] = kernel.new_temporary(old.symbol().name, shape, old.dtype());
  });
  const Exprs lane = lanes ? Exprs{lanes->index} : Exprs{};
  const Expr index = loop.index;
  const auto rule = [&](const Expr& node) {
    if (node == index) return position;
    if (!is_access(node)) return node;
    if (const auto image = redirected.find(node); image != redirected.end()) return image->second;
    const auto found = renamed.find(gem::array_of(node));
    return found == renamed.end() ? node : redirect(node, found->second, {}, lane);
  };
  for_each<Store>(body, [&](Store& store) {
    const Exprs parts = gem::rewrite({store.target, store.value}, rule);
    store = {parts[0], parts[1], store.mode, lanes ? lanes : store.lanes};
  });
  return body;
}

}  // namespace gemcut::impero
