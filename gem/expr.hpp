// The one node type of the tensor algebra, and the handle through which it is used.
//
// A node has a shape and a set of free indices. It stands for one array of that shape for each
// value of those indices. Nodes are immutable and hash-consed: equal expressions are one node, so
// comparing them takes constant time. A node lives as long as a handle to it, and any thread may
// build, use and drop them.
#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <gemcut/gem/number.hpp>

namespace gemcut::gem {

enum class Op : std::uint8_t {
  // Leaves.
  literal,   ///< A constant scalar or table.
  variable,  ///< A named array, or a run-time size.
  index,     ///< The value of an Index, as an int64.
  // Functions of scalars. Operands of one node have one dtype unless said otherwise.
  cast,          ///< The operand, converted to the node's dtype.
  delta,         ///< 1 where two integers are equal, else 0.
  conjugate,     ///< Of a complex number.
  real_part,     ///< Of a complex number.
  imag_part,     ///< Of a complex number.
  negate,        ///< -a
  add,           ///< a + b
  multiply,      ///< a * b
  divide,        ///< a / b, for reals and complex numbers.
  floor_divide,  ///< floor(a / b), for integers; 0 where b is 0.
  call,          ///< A Function. The exponent of `pow` may be an integer literal.
  less,          ///< a < b. Complex operands must turn out to be real.
  less_equal,    ///< a <= b
  equal,         ///< a == b
  logical_and,   ///< a and b. Both are evaluated.
  logical_or,    ///< a or b. Both are evaluated.
  logical_not,   ///< not a
  conditional,   ///< b where a holds, else c. A NaN or a stray access in the other does no harm.
  // Tensors.
  indexed,           ///< The entry of operand 0 at the integer subscripts that follow it.
  component_tensor,  ///< A scalar, with the bound indices turned into axes.
  list_tensor,       ///< An array that lists its scalar entries, in row-major order.
  index_sum,         ///< The sum of a scalar over the bound indices.
  // For array programs.
  reduce,        ///< A Reduction of a scalar over the bound indices. It is never a sum.
  intermediate,  ///< As a component_tensor, with a name and a Storage. Nothing folds through it.
  scatter,   ///< Zeros, with operand 0 added at the subscripts after it, over the bound indices.
  external,  ///< One call of a Routine on the operands. Only `result` may use it.
  result,    ///< One of the arrays that the call in operand 0 gives.
};

/// Of booleans, the minimum is "all" and the maximum is "any". Of reals, a NaN wins.
enum class Reduction : std::uint8_t { product, minimum, maximum };

/// How the entries of an intermediate reach those that use them.
enum class Storage : std::uint8_t {
  automatic,  ///< Whichever of the others is cheapest.
  stored,     ///< Each is computed once, into a temporary.
  inlined,    ///< Each is computed where it is used.
  function,   ///< Each is computed where it is used, by one helper function.
};

/// The functions of <math.h> with the same names, and then Bessel's.
enum class Function : std::uint8_t {
  fabs,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  pow,
  // Of reals only.
  erf,
  asinh,
  log1p,
  atan2,
  hypot,
  copysign,
  acosh,
  atanh,
  cbrt,
  erfc,
  exp2,
  expm1,
  log2,
  log10,
  lgamma,
  tgamma,
  logb,
  ceil,
  floor,
  rint,
  round,
  trunc,
  fdim,
  fmax,
  fmin,
  fmod,
  nextafter,
  remainder,
  ldexp,  ///< Its exponent is a real too: a whole number that an int can hold.
  fma,
  // Of an order, which is a number in [0, max_bessel_order], and a real x. For x < 0 they are NaN,
  // except J and I of a whole order.
  bessel_j,
  bessel_y,
  bessel_i,
  bessel_k,
};

constexpr int max_bessel_order = 20;
constexpr bool is_bessel(Function function) { return function >= Function::bessel_j; }

struct Node;
struct Symbol;
class Expr;
class Index;

using Exprs = std::vector<Expr>;
using Indices = std::vector<Index>;

/// Extents are int64 expressions in literals and run-time sizes.
using Shape = std::vector<Expr>;

class Expr {
 public:
  /// The float64 zero.
  Expr();
  /// Scalar literals: float64, complex128 or int64.
  Expr(double value);
  Expr(Complex value);
  template <std::integral T>
  Expr(T value) : Expr(integer(static_cast<std::int64_t>(value))) {}
  Expr(const Index& index);

  /// The existing node equal to `node`, or else a new one. It neither checks nor folds: build
  /// expressions with scalar.hpp and tensor.hpp.
  static Expr intern(Node node);

  Op op() const;
  DType dtype() const;
  const Shape& shape() const;
  const Exprs& operands() const;
  const Expr& operand(std::size_t i) const { return operands()[i]; }
  /// In order of creation.
  const Indices& free_indices() const;
  /// Of a component_tensor, an index_sum, a reduce, an intermediate or a scatter.
  const Indices& bound_indices() const;
  /// Of an index node.
  const Index& index() const;
  /// Of a literal, in row-major order.
  const std::vector<Number>& values() const;
  /// Of a variable, an intermediate or an external call.
  const Symbol& symbol() const;
  /// Of a call.
  Function function() const;
  /// Of a reduce.
  Reduction reduction() const;
  /// Of an intermediate.
  Storage storage() const;
  /// The number of nodes if none were shared; it saturates.
  std::uint32_t tree_size() const;
  /// The same in every run and process. It does not tell apart indices that look alike.
  std::uint64_t structural_hash() const;

  bool is_scalar() const { return shape().empty(); }
  bool depends_on(const Index& index) const;
  /// The value of a scalar literal.
  std::optional<Number> number() const;
  /// The value of a scalar literal of an integer dtype.
  std::optional<std::int64_t> as_integer() const;
  /// Whether this is a literal whose entries all equal `value`.
  bool is_filled_with(double value) const;
  bool is_zero() const { return is_filled_with(0); }

  /// The entry at these subscripts: indices, numbers or integer expressions.
  template <class... Subscripts>
  Expr operator()(const Subscripts&... subscripts) const {
    return at({Expr(subscripts)...});
  }
  Expr at(const Exprs& subscripts) const;

  /// Whether the two are the same expression. `equal` builds a comparison of values.
  bool operator==(const Expr& other) const { return node_ == other.node_; }
  const Node* address() const { return node_.get(); }

 private:
  explicit Expr(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  static Expr integer(std::int64_t value);

  std::shared_ptr<const Node> node_;
};

/// A variable that runs over [0, extent). Each one constructed is distinct, whatever its name.
class Index {
 public:
  explicit Index(const Expr& extent, std::string name = "i");

  /// For finished loop trees only: the extent may be any int64 expression, in other indices too.
  static Index ragged(const Expr& extent, std::string name);

  const Expr& extent() const { return data_->extent; }
  const std::string& name() const { return data_->name; }
  std::uint64_t serial() const { return data_->serial; }

  bool operator==(const Index& other) const { return data_ == other.data_; }
  std::strong_ordering operator<=>(const Index& other) const { return serial() <=> other.serial(); }

 private:
  struct Data {
    Expr extent;
    std::string name;
    std::uint64_t serial;
  };
  Index() = default;

  std::shared_ptr<const Data> data_;
};

/// What a variable stands for in a language built on gem, which gem itself does not interpret.
class Meaning {
 public:
  virtual ~Meaning() = default;
  /// Tells apart variables with one name. It must not depend on addresses.
  virtual std::strong_ordering compare(const Meaning& other) const = 0;
};

/// The identity of a variable, beside its shape and dtype.
struct Symbol {
  enum class Kind : std::uint8_t { array, size, temporary };

  std::string name;
  Kind kind = Kind::array;
  std::int64_t serial = 0;      ///< Tells temporaries apart.
  std::optional<Expr> bound{};  ///< Of an index array: its entries lie in [0, bound).
  std::shared_ptr<const Meaning> meaning{};
};

struct Node {
  Op op;
  DType dtype;
  Exprs operands{};
  Shape shape{};
  Indices indices{};
  Function function{};
  Reduction reduction{};
  Storage storage{};
  std::vector<Number> values{};
  std::shared_ptr<const Symbol> symbol{};

  // Derived by Expr::intern.
  Indices free_indices{};
  std::uint64_t structural_hash = 0;
  std::uint64_t identity_hash = 0;
  std::uint32_t tree_size = 1;
};

inline Op Expr::op() const { return node_->op; }
inline DType Expr::dtype() const { return node_->dtype; }
inline const Shape& Expr::shape() const { return node_->shape; }
inline const Exprs& Expr::operands() const { return node_->operands; }
inline const Indices& Expr::free_indices() const { return node_->free_indices; }
inline const Indices& Expr::bound_indices() const { return node_->indices; }
inline const Index& Expr::index() const { return node_->indices.front(); }
inline const std::vector<Number>& Expr::values() const { return node_->values; }
inline const Symbol& Expr::symbol() const { return *node_->symbol; }
inline Function Expr::function() const { return node_->function; }
inline Reduction Expr::reduction() const { return node_->reduction; }
inline Storage Expr::storage() const { return node_->storage; }
inline std::uint32_t Expr::tree_size() const { return node_->tree_size; }
inline std::uint64_t Expr::structural_hash() const { return node_->structural_hash; }

/// A total order on expressions that is the same in every run. Scalar literals come first.
bool precedes(const Expr& a, const Expr& b);

/// Folds `value` into the hash `seed`.
constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
  std::uint64_t x = seed * 0x9e3779b97f4a7c15 + value + 1;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// Hashes by address, so iterate over neither of the containers below.
struct ExprHash {
  std::size_t operator()(const Expr& expr) const noexcept {
    return std::hash<const Node*>{}(expr.address());
  }
};
template <class T>
using ExprMap = std::unordered_map<Expr, T, ExprHash>;
using ExprSet = std::unordered_set<Expr, ExprHash>;

}  // namespace gemcut::gem
