// Hash-consing: the table of live nodes, and the order on them.
#include <algorithm>
#include <atomic>
#include <limits>
#include <mutex>

#include <gemcut/gem/expr.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::gem {
namespace {

std::uint64_t mix_text(std::uint64_t seed, const std::string& text) {
  for (const char c : text) seed = mix(seed, static_cast<unsigned char>(c));
  return seed;
}

std::strong_ordering compare_meanings(const Symbol& a, const Symbol& b) {
  if (a.meaning && b.meaning) return a.meaning->compare(*b.meaning);
  return (a.meaning != nullptr) <=> (b.meaning != nullptr);
}

bool same_symbol(const Symbol& a, const Symbol& b) {
  return a.name == b.name && a.kind == b.kind && a.serial == b.serial && a.bound == b.bound &&
         std::is_eq(compare_meanings(a, b));
}

bool same_node(const Node& a, const Node& b) {
  return a.op == b.op && a.dtype == b.dtype && a.function == b.function &&
         a.reduction == b.reduction && a.storage == b.storage && a.operands == b.operands &&
         a.shape == b.shape && a.indices == b.indices &&
         std::ranges::equal(a.values, b.values, {}, bits_of, bits_of) &&
         (!a.symbol || same_symbol(*a.symbol, *b.symbol));
}

void derive_hashes(Node& node) {
  std::uint64_t hash = mix(mix(static_cast<std::uint64_t>(node.op), std::uint64_t(node.dtype)),
                           static_cast<std::uint64_t>(node.function));
  hash += mix(std::uint64_t(node.reduction), std::uint64_t(node.storage)) - mix(0, 0);
  for (const Expr& extent : node.shape) hash = mix(hash, extent.structural_hash());
  for (const Number& value : node.values) {
    const auto [real, imaginary] = bits_of(value);
    hash = mix(hash + imaginary, real);
  }
  if (const auto& symbol = node.symbol) {
    hash = mix(mix_text(hash, symbol->name), mix(symbol->serial, std::uint64_t(symbol->kind)));
    if (symbol->bound) hash = mix(hash, symbol->bound->structural_hash());
  }
  std::uint64_t identity = hash;
  for (const Index& index : node.indices) {
    hash = mix(mix_text(hash, index.name()), index.extent().structural_hash());
    identity = mix(identity, index.serial());
  }
  for (const Expr& operand : node.operands) {
    hash = mix(hash, operand.structural_hash());
    identity = mix(identity, ExprHash{}(operand));
  }
  node.structural_hash = hash;
  node.identity_hash = identity;
}

void derive_from_operands(Node& node) {
  std::uint64_t size = 1;
  for (const Expr& operand : node.operands) {
    node.free_indices = unite(node.free_indices, operand.free_indices());
    size += operand.tree_size();
  }
  node.free_indices =
      node.op == Op::index ? node.indices : without(node.free_indices, node.indices);
  node.tree_size = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(size, std::numeric_limits<std::uint32_t>::max()));
}

class LiveNodes {
 public:
  /// Never destroyed, because handles with static storage may be dropped after it would be.
  static LiveNodes& instance() {
    static auto* const nodes = new LiveNodes;
    return *nodes;
  }

  std::shared_ptr<const Node> find_or_insert(Node& node) {
    std::shared_ptr<const Node> result;  // Outlives the lock, which dropping it would take.
    const std::lock_guard lock{mutex_};
    for (auto [it, end] = table_.equal_range(node.identity_hash); it != end; ++it) {
      // An entry that cannot be locked is on its way out, in another thread.
      if (same_node(*it->second.node, node) && (result = it->second.handle.lock())) return result;
    }
    derive_from_operands(node);
    result = {new Node(std::move(node)), release};
    table_.emplace(result->identity_hash, Entry{result.get(), result});
    return result;
  }

 private:
  struct Entry {
    const Node* node;
    std::weak_ptr<const Node> handle;
  };

  void erase(const Node* node) {
    const std::lock_guard lock{mutex_};
    const auto [first, end] = table_.equal_range(node->identity_hash);
    const auto it =
        std::find_if(first, end, [&](auto& entry) { return entry.second.node == node; });
    if (it != end) table_.erase(it);
  }

  /// Deleting a node may release its operands. They wait in a list, so that dropping a long chain
  /// does not recurse.
  static void release(const Node* node) {
    thread_local std::vector<const Node*>* waiting = nullptr;
    instance().erase(node);
    if (waiting != nullptr) {
      waiting->push_back(node);
      return;
    }
    std::vector<const Node*> list;
    waiting = &list;
    delete node;
    while (!list.empty()) {
      const Node* next = list.back();
      list.pop_back();
      delete next;
    }
    waiting = nullptr;
  }

  std::recursive_mutex mutex_;  // A failed allocation calls `release` under the lock.
  std::unordered_multimap<std::uint64_t, Entry> table_;
};

const Expr& float64_zero() {
  static const Expr zero{0.0};
  return zero;
}

}  // namespace

Expr Expr::intern(Node node) {
  derive_hashes(node);
  return Expr{LiveNodes::instance().find_or_insert(node)};
}

Expr::Expr() : Expr(float64_zero()) {}

Expr::Expr(double value) : Expr(literal(value, DType::float64)) {}

Expr::Expr(Complex value) : Expr(literal(value, DType::complex128)) {}

Expr::Expr(const Index& index)
    : Expr(intern({.op = Op::index, .dtype = DType::int64, .indices = {index}})) {}

Expr Expr::integer(std::int64_t value) {
  // Subscripts and extents ask for these all the time.
  static const Exprs small = [] {
    Exprs numbers;
    for (std::int64_t n = 0; n < 256; ++n) numbers.push_back(literal(n, DType::int64));
    return numbers;
  }();
  return value >= 0 && value < std::ssize(small) ? small[value] : literal(value, DType::int64);
}

bool Expr::depends_on(const Index& index) const { return contains(free_indices(), index); }

std::optional<Number> Expr::number() const {
  if (op() != Op::literal || !is_scalar()) return std::nullopt;
  return values().front();
}

std::optional<std::int64_t> Expr::as_integer() const {
  if (op() != Op::literal || !is_scalar() || !is_integer(dtype())) return std::nullopt;
  return std::get<std::int64_t>(values().front());
}

bool Expr::is_filled_with(double value) const {
  return op() == Op::literal && std::ranges::all_of(values(), [&](const Number& entry) {
           return as_complex(entry) == value;
         });
}

Index::Index(const Expr& extent, std::string name)
    : Index(ragged(checked_extent(extent), std::move(name))) {}

Index Index::ragged(const Expr& extent, std::string name) {
  static std::atomic<std::uint64_t> count = 0;
  Index index;
  index.data_ = std::make_shared<const Data>(Data{extent, std::move(name), count++});
  return index;
}

bool precedes(const Expr& a, const Expr& b) {
  const auto key = [](const Expr& e) { return std::pair{!e.number(), e.structural_hash()}; };
  // Equal hashes mean look-alikes. Descend to the first place where they differ.
  for (const Expr *x = &a, *y = &b; *x != *y;) {
    if (key(*x) != key(*y)) return key(*x) < key(*y);
    const Node &p = *x->address(), &q = *y->address();
    if (p.indices != q.indices) return std::ranges::lexicographical_compare(p.indices, q.indices);
    if (p.symbol && q.symbol) return std::is_lt(compare_meanings(*p.symbol, *q.symbol));
    const auto [left, right] = std::ranges::mismatch(p.operands, q.operands);
    if (left == p.operands.end() || right == q.operands.end()) break;
    x = &*left;
    y = &*right;
  }
  return false;
}

}  // namespace gemcut::gem
