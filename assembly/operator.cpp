// A bilinear form as a matrix-free operator.
#include <algorithm>
#include <array>
#include <mutex>

#include <gemcut/assembly/constraints.hpp>
#include <gemcut/assembly/mesh_kernel.hpp>
#include <gemcut/assembly/operator.hpp>
#include <gemcut/assembly/product.hpp>
#include <gemcut/assembly/threads.hpp>
#include <gemcut/assembly/transform_dofs.hpp>
#include <gemcut/forms/form_operators.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::assembly {
namespace {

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

std::unique_ptr<Product> product_for(const forms::Form& form, const Assembler& assembler,
                                     const Dofs& rows, const Dofs& columns) {
  return (is_accelerator(assembler.options().device) ? product_on_device : product_on_host)(
      form, assembler, rows, columns);
}

}  // namespace

struct Operator::State {
  std::mutex mutex;
  std::array<std::unique_ptr<Product>, 2> products;  // The second is the transpose's.
  std::optional<std::vector<MeshKernel>> diagonal;
};

Operator::Operator(const forms::Form& form, Domain domain, Dofs rows, Dofs columns,
                   const Inputs& inputs, Options options)
    : Assembler(form, std::move(domain), {rows, columns}, inputs, std::move(options), true),
      form_(form),
      rows_(std::move(rows)),
      columns_(std::move(columns)),
      state_(std::make_shared<State>()) {
  state_->products[0] = product_for(form_, *this, rows_, columns_);
}

void Operator::apply(bool transposed, const Buffer& x, const Buffer& y) const {
  const bool may_be_on_device = is_accelerator(options().device);
  require_input(x, transposed ? rows() : cols(), "the vector", may_be_on_device);
  require_output(y, transposed ? cols() : rows(), "the product", {x}, may_be_on_device);
  const std::lock_guard lock{state_->mutex};
  std::unique_ptr<Product>& product = state_->products.at(transposed ? 1 : 0);
  if (!product) product = product_for(transpose(form_), *this, columns_, rows_);
  product->apply(arrays(x), y, true);
}

void Operator::diagonal(const Buffer& diagonal) const {
  if (rows_.cell_nodes() != columns_.cell_nodes() || rows_.space() != columns_.space()) {
    throw InputError("a diagonal needs the same DoFs for the rows and the columns");
  }
  require_output(diagonal, rows(), "the diagonal");
  const std::lock_guard lock{state_->mutex};
  if (!state_->diagonal) state_->diagonal = diagonal_kernels(form_, *this, rows_);
  std::vector<OnHost> copies;
  for (const Buffer& array : arrays()) copies.emplace_back(array);
  const std::vector<Buffer> on_host(copies.begin(), copies.end());
  fill_with_zeros(diagonal, options().threads.count);
  for (const MeshKernel& kernel : *state_->diagonal) {
    kernel.run(on_host, diagonal.data, options().threads.count);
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
    state_->products[0]->apply(arrays(x), y, false);
    zero_constrained(rows_, y);
    for (std::size_t k = 0; k < y.size(); ++k) static_cast<T*>(b.data)[k] -= y[k];
  });
  if (rows_ == columns_) apply_identity(rows_, values.data, b);
}

std::size_t Operator::stored_bytes() const {
  const std::lock_guard lock{state_->mutex};
  return state_->products[0]->bytes();
}

std::string Operator::source() const { return state_->products[0]->source(); }

}  // namespace gemcut::assembly
