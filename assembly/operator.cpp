// A bilinear form as a matrix-free operator.
#include <algorithm>
#include <array>
#include <mutex>

#include <gemcut/assembly/action.hpp>
#include <gemcut/assembly/constraints.hpp>
#include <gemcut/assembly/operator.hpp>
#include <gemcut/assembly/threads.hpp>
#include <gemcut/assembly/transform_dofs.hpp>
#include <gemcut/forms/form_operators.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::assembly {
namespace {

/// The actions of a form's parts, with a copy of each array that their stored values come from.
class Product {
 public:
  Product(const forms::Form& form, const Assembler& assembler, const Dofs& rows,
          const Dofs& columns) {
    for (const Part& part : parts_of(form, assembler, &rows)) {
      actions_.emplace_back(part, assembler, rows, columns);
    }
    is_stale_.assign(actions_.size(), true);
  }

  void add_to(const Buffer& y, std::span<const Buffer> arrays, int threads) {
    for (int slot = 0; slot < std::ssize(arrays); ++slot) {
      notice_change(slot, arrays[slot], threads);
    }
    for (std::size_t k = 0; k < actions_.size(); ++k) {
      if (actions_[k].setup && is_stale_[k]) actions_[k].setup->run(arrays, nullptr, threads);
      is_stale_[k] = false;
      actions_[k].product->run(arrays, y.data, threads);
    }
  }

  std::size_t bytes() const {
    std::size_t total = 0;
    for (const Action& action : actions_) total += action.store.bytes();
    for (const auto& entry : copies_) total += entry.second.size();
    return total;
  }

  const std::vector<Action>& actions() const { return actions_; }

 private:
  void notice_change(int slot, const Buffer& array, int threads) {
    const auto depends = [&](const Action& action) {
      return action.setup && action.setup->reads(slot);
    };
    if (std::ranges::none_of(actions_, depends)) return;
    std::vector<std::byte>& old = copies_[slot];
    if (old.size() == bytes_of(array) && equal(array, old.data(), threads)) return;
    for (std::size_t k = 0; k < actions_.size(); ++k) {
      is_stale_[k] = is_stale_[k] || depends(actions_[k]);
    }
    old.resize(bytes_of(array));
    copy(array, old.data(), threads);
  }

  std::vector<Action> actions_;
  std::vector<bool> is_stale_;
  std::map<int, std::vector<std::byte>> copies_;
};

/// Whether the diagonals of the element matrices are all that reaches the matrix's diagonal.
bool has_plain_diagonal(const Part& part, const Dofs& dofs) {
  if (transforms_dofs(dofs.space())) return false;
  const auto& blocks = dofs.space().layout().blocks;
  if (part.items.sides() == 2 &&
      std::ranges::any_of(blocks, [](auto& b) { return b.basis->traits().shares_dofs; })) {
    return false;
  }
  // A periodic numbering can give one item the same DoF twice.
  const IndexArray nodes = part.items.rows_of(dofs.cell_nodes(), dofs.nodes_per_cell());
  const std::int64_t width = part.items.sides() * dofs.nodes_per_cell();
  std::vector<std::int32_t> last_item(dofs.node_count(), -1);
  for (std::int64_t k = 0; k < std::ssize(*nodes); ++k) {
    if (std::exchange(last_item[(*nodes)[k]], k / width) == k / width) return false;
  }
  return true;
}

std::vector<MeshKernel> diagonal_kernels(const forms::Form& form, const Assembler& assembler,
                                         const Dofs& dofs) {
  std::vector<MeshKernel> kernels;
  for (const Part& part : parts_of(form, assembler, &dofs)) {
    Options options = assembler.options();
    const bool is_plain = options.diagonal = has_plain_diagonal(part, dofs);
    const std::int64_t rows = dofs.space().dof_count();
    const int lanes = part.lanes(options, is_plain ? rows : rows * rows);
    MeshProgram program{part, assembler, part.element_program(part.form, options, lanes)};
    kernels.emplace_back(program, program.body(),
                         is_plain ? program.add_to_vector(dofs) : program.add_to_diagonal(dofs),
                         lanes);
  }
  return kernels;
}

/// A buffer like `like` over `bytes`, which grow to fit.
Buffer over(std::vector<gem::Complex>& memory, Buffer like) {
  memory.resize(std::max(memory.size(), bytes_of(like) / sizeof(gem::Complex) + 1));
  like.data = memory.data();
  return like;
}

}  // namespace

struct Operator::State {
  std::mutex mutex;
  std::array<std::optional<Product>, 2> products;  // The second is the transpose's.
  std::optional<std::vector<MeshKernel>> diagonal;
  std::vector<gem::Complex> masked;
};

Operator::Operator(const forms::Form& form, Domain domain, Dofs rows, Dofs columns,
                   const Inputs& inputs, Options options)
    : Assembler(form, std::move(domain), {rows, columns}, inputs, std::move(options)),
      form_(form),
      rows_(std::move(rows)),
      columns_(std::move(columns)),
      state_(std::make_shared<State>()) {
  state_->products[0].emplace(form_, *this, rows_, columns_);
}

void Operator::multiply(bool transposed, const Buffer& x, const Buffer& y) const {
  std::optional<Product>& product = state_->products.at(transposed ? 1 : 0);
  if (!product) product.emplace(transpose(form_), *this, columns_, rows_);
  fill_with_zeros(y, options().threads.count);
  product->add_to(y, arrays(x), options().threads.count);
}

void Operator::apply(bool transposed, const Buffer& x, const Buffer& y) const {
  const Dofs& from = transposed ? rows_ : columns_;
  const Dofs& to = transposed ? columns_ : rows_;
  require_input(x, from.count(), "the vector");
  require_output(y, to.count(), "the product", {x});
  const std::lock_guard lock{state_->mutex};
  Buffer masked = x;
  if (!from.constraints().empty()) {
    masked = over(state_->masked, x);
    copy(x, masked.data, options().threads.count);
    zero_constrained(from, masked);
  }
  multiply(transposed, masked, y);
  if (from == to) {
    apply_identity(to, x.data, y);
  } else {
    zero_constrained(to, y);
  }
}

void Operator::diagonal(const Buffer& diagonal) const {
  if (rows_.cell_nodes() != columns_.cell_nodes() || rows_.space() != columns_.space()) {
    throw InputError("a diagonal needs the same DoFs for the rows and the columns");
  }
  require_output(diagonal, rows(), "the diagonal");
  const std::lock_guard lock{state_->mutex};
  if (!state_->diagonal) state_->diagonal = diagonal_kernels(form_, *this, rows_);
  fill_with_zeros(diagonal, options().threads.count);
  for (const MeshKernel& kernel : *state_->diagonal) {
    kernel.run(arrays(), diagonal.data, options().threads.count);
  }
  zero_constrained(rows_, diagonal);
  zero_constrained(columns_, diagonal);
  if (rows_ == columns_) apply_identity(rows_, nullptr, diagonal);
}

void Operator::lift(const Lifting& lifting) const {
  const Buffer &b = lifting.b, &values = lifting.values;
  require_input(values, cols(), "the array of Dirichlet values");
  require_output(b, rows(), "the right-hand side", {values});
  const std::lock_guard lock{state_->mutex};
  with_scalar_type(b.dtype, [&]<class T>(T*) {
    std::vector<T> x(cols());
    std::vector<T> y(rows());
    for (const std::int32_t dof : columns_.constraints()) {
      x[dof] = static_cast<const T*>(values.data)[dof];
    }
    multiply(false, x, y);
    zero_constrained(rows_, y);
    for (std::size_t k = 0; k < y.size(); ++k) static_cast<T*>(b.data)[k] -= y[k];
  });
  if (rows_ == columns_) apply_identity(rows_, values.data, b);
}

std::size_t Operator::stored_bytes() const {
  const std::lock_guard lock{state_->mutex};
  return state_->products[0]->bytes();
}

std::string Operator::source() const {
  std::string text;
  for (const Action& action : state_->products[0]->actions()) text += action.product->source();
  return text;
}

}  // namespace gemcut::assembly
