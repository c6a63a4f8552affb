// Goes from the readers to what they read. By the time that an intermediate's turn comes, every
// place at which it is read is known, so the cost of each choice is too.
#include <algorithm>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/passes/place_intermediates.hpp>
#include <gemcut/gem/reduction.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

/// The most nodes that the copies of one intermediate's entry may have, and that all forced ones
/// may.
constexpr double most_copied_nodes = 256;
constexpr double most_forced_nodes = 1e5;
/// Past these, inlining would make the subscripts and the guards too much for the bounds proof.
constexpr std::uint32_t largest_subscript = 48;
constexpr int most_nested_guards = 2;

/// What one entry costs, if the arrays that it reads are at hand.
struct Entry {
  explicit Entry(const Expr& array) {
    constexpr double slow_operation = 8;
    constexpr double unknown_routine = 1000;
    const auto varies = [](const Expr& node) { return !node.free_indices().empty(); };
    for (const Expr& node : post_order(array.operands(), varies)) {
      const Op op = node.op();
      if (!varies(node) || op == Op::index) continue;
      ++nodes;
      is_guarded = is_guarded || compares_integers(node);
      longest_sum =
          std::max(longest_sum, is_reduction(node) ? expected_volume(node.bound_indices()) : 0);
      if (is_floating(array.dtype()) && is_integer(node.dtype()) && op != Op::external) continue;
      const double each = op == Op::external                   ? unknown_routine
                          : op == Op::call || op == Op::divide ? slow_operation
                                                               : 1;
      work += each * expected_volume(without(node.free_indices(), array.bound_indices()));
    }
  }

  static bool compares_integers(const Expr& node) {
    const Op op = node.op();
    return (op == Op::less || op == Op::less_equal || op == Op::equal) &&
           is_integer(node.operand(0).dtype());
  }

  double work = 0;  ///< Operations and loads.
  double nodes = 0;
  double longest_sum = 0;
  bool is_guarded = false;
};

/// The distinct accesses to one intermediate.
struct Uses {
  Exprs accesses;
  int guards = 0;  ///< How many inlined conditions lie between them and the nearest store.
};

class Placer {
 public:
  explicit Placer(const Exprs& roots) : roots_(roots.begin(), roots.end()) {
    Exprs arrays = post_order(roots);
    std::erase_if(arrays, [](const Expr& node) {
      return node.op() != Op::intermediate || !node.free_indices().empty() ||
             node.storage() == Storage::stored || node.storage() == Storage::function;
    });
    for (const Expr& array : arrays) uses_[array];
    for (const Expr& root : roots) note_accesses(root, 0);
    std::for_each(arrays.rbegin(), arrays.rend(), [&](const Expr& array) { place(array); });
  }

  Exprs rewritten(const Exprs& roots) const {
    const auto inputs = [&](const Expr& node) {
      const auto found = replacements_.find(node);
      return found == replacements_.end() ? node.operands() : Exprs{found->second};
    };
    ExprMap<Expr> done;
    const auto images = [&](Exprs nodes) {
      for (Expr& node : nodes) node = done.at(node);
      return nodes;
    };
    walk<ExprHash>(roots, inputs, [&](const Expr& node) {
      const Exprs operands = images(inputs(node));
      done.emplace(node, replacements_.contains(node) ? operands.front() : rebuild(node, operands));
    });
    return images(roots);
  }

 private:
  void note_accesses(const Expr& root, int guards) {
    const auto is_open = [&](const Expr& node) {
      return !uses_.contains(node) && !seen_.contains(node);
    };
    for (const Expr& node : post_order({root}, is_open)) {
      if (!seen_.insert(node).second || node.op() != Op::indexed) continue;
      if (const auto uses = uses_.find(node.operand(0)); uses != uses_.end()) {
        uses->second.accesses.push_back(node);
        uses->second.guards = std::max(uses->second.guards, guards);
      }
    }
  }

  static double evaluations(const Exprs& accesses) {
    double count = 0;
    for (const Expr& access : accesses) count += expected_volume(access.free_indices());
    return count;
  }

  /// A product of large matrices is best run in loops of its own, with its own tiles.
  static bool is_large_product(const Expr& array, const Entry& entry) {
    constexpr double large = 96;
    const auto is_large = [&](const Index& axis) { return expected_extent(axis) >= large; };
    return entry.longest_sum >= large &&
           std::ranges::count_if(array.bound_indices(), is_large) >= 2;
  }

  static bool is_deeply_guarded(const Entry& entry, const Uses& uses) {
    return entry.is_guarded && uses.guards >= most_nested_guards;
  }

  Storage cheapest(const Expr& array, const Entry& entry, const Uses& uses) const {
    const Exprs& accesses = uses.accesses;
    if (index_arithmetic(accesses.front())) return Storage::inlined;
    const auto is_intricate = [](const Expr& access) {
      return std::ranges::any_of(subscripts_of(access), [](const Expr& subscript) {
        return subscript.tree_size() > largest_subscript;
      });
    };
    if (is_deeply_guarded(entry, uses) ||
        (entry.nodes > 1 && std::ranges::any_of(accesses, is_intricate)) ||
        (is_large_product(array, entry) &&
         !(accesses.size() == 1 && roots_.contains(accesses[0])))) {
      return Storage::stored;
    }
    constexpr double store_cost = 2;
    constexpr double call_cost = 20;
    const double reads = evaluations(accesses);
    const double storing =
        expected_volume(array.bound_indices()) * (entry.work + store_cost) + reads;
    // A comparison in a register is a mask for a vector, but one in memory is read lane by lane.
    constexpr double longest_repeated_sum = 16;
    const bool is_mask =
        array.dtype() == DType::boolean && entry.longest_sum <= longest_repeated_sum;
    if (!is_mask && reads * entry.work > storing) return Storage::stored;
    if (double(accesses.size() - 1) * (entry.nodes - 1) <= most_copied_nodes) {
      return Storage::inlined;
    }
    return 2 * reads * (entry.work + call_cost) < storing ? Storage::function : Storage::stored;
  }

  /// How many of the first axes every access sweeps with the same indices.
  static std::size_t shared_axes(const Expr& array, const Exprs& accesses) {
    Indices shared;
    for (const Expr& subscript : subscripts_of(accesses.front())) {
      const auto agrees = [&](const Expr& access) {
        return access.operand(shared.size() + 1) == subscript;
      };
      if (subscript.op() != Op::index || contains(shared, subscript.index()) ||
          subscript.index().extent() != array.shape()[shared.size()] ||
          !std::ranges::all_of(accesses, agrees)) {
        break;
      }
      shared.push_back(subscript.index());
    }
    return shared.size();
  }

  /// The entry, with the first axes at the subscripts of `access` and the others at `rest`.
  static Expr entry_at(const Expr& access, const Indices& rest) {
    const Expr& array = access.operand(0);
    const std::size_t fixed = array.shape().size() - rest.size();
    Substitution substitution;
    for (const Index& axis : array.bound_indices()) {
      const std::size_t k = substitution.size();
      substitution.emplace_back(
          axis, k < fixed ? Affine{access.operand(k + 1)}.to_expr() : rest[k - fixed]);
    }
    std::erase_if(substitution, [](const auto& entry) { return entry.second == entry.first; });
    return substitute(array.operand(0), substitution);
  }

  void replace_with(const Expr& access, const Expr& replacement, int guards) {
    replacements_.emplace(access, replacement);
    note_accesses(replacement, guards);
  }

  void place(const Expr& array) {
    const Uses uses = uses_.at(array);
    const Exprs& accesses = uses.accesses;
    if (accesses.empty()) return;
    const Entry entry{array};
    const bool is_forced = array.storage() == Storage::inlined;
    const Storage storage = is_forced ? Storage::inlined : cheapest(array, entry, uses);
    if (is_forced) forced_nodes_ += double(accesses.size() - 1) * entry.nodes;
    if (forced_nodes_ > most_forced_nodes) {
      throw UnsupportedError(
          "the arrays that are marked as inlined would be copied to more than 100,000 nodes");
    }
    if (storage == Storage::inlined) {
      for (const Expr& access : accesses) {
        replace_with(access, entry_at(access, {}), uses.guards + int{entry.is_guarded});
      }
      return;
    }
    const bool in_parts = storage == Storage::stored && !is_large_product(array, entry) &&
                          !is_deeply_guarded(entry, uses);
    const std::size_t fixed = in_parts ? shared_axes(array, accesses) : 0;
    Indices rest;
    for (const Index& axis : std::span{array.bound_indices()}.subspan(fixed)) {
      rest.emplace_back(axis.extent(), axis.name());
    }
    const Expr kept =
        intermediate(rest, entry_at(accesses.front(), rest), storage, array.symbol().name);
    note_accesses(kept, (fixed > 0 ? uses.guards : 0) + int{entry.is_guarded});
    for (const Expr& access : accesses) {
      const auto subscripts = subscripts_of(access).subspan(fixed);
      replace_with(access, indexed(kept, Exprs(subscripts.begin(), subscripts.end())), 0);
    }
  }

  ExprSet roots_;
  ExprSet seen_;
  ExprMap<Uses> uses_;
  ExprMap<Expr> replacements_;
  double forced_nodes_ = 0;
};

}  // namespace

bool has_intermediates(const Program& program) {
  return std::ranges::contains(post_order(roots_of(program)), Op::intermediate, &Expr::op);
}

Program place_intermediates(const Program& program) {
  const Exprs roots = roots_of(program);
  return with_roots(program, Placer{roots}.rewritten(roots));
}

}  // namespace gemcut::gem
