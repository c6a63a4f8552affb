// Sparse matrices over a whole domain.
#include <array>
#include <mutex>

#include <gemcut/assembly/constraints.hpp>
#include <gemcut/assembly/matrix.hpp>
#include <gemcut/assembly/mesh_kernel.hpp>
#include <gemcut/assembly/pattern.hpp>
#include <gemcut/assembly/threads.hpp>
#include <gemcut/forms/form_operators.hpp>

namespace gemcut::assembly {

/// A form's matrix by rows.
class Matrix::Compressed {
 public:
  Compressed(const forms::Form& form, const Assembler& assembler, const Dofs& rows,
             const Dofs& columns) {
    const std::vector<Part> parts = parts_of(form, assembler, &rows, &columns);
    auto [planned, positions] = plan_insertion(parts, rows, columns);
    pattern = std::move(planned);
    Options options = assembler.options();
    options.diagonal = false;
    for (const Part& part : parts) {
      const int lanes =
          part.lanes(options, std::int64_t{rows.space().dof_count()} * columns.space().dof_count());
      MeshProgram program{part, assembler, part.element_program(part.form, options, lanes)};
      kernels.emplace_back(program, program.body(),
                           program.add_to_matrix(rows, columns, positions[kernels.size()],
                                                 std::ssize(pattern.columns)),
                           lanes);
    }
    find_constrained(rows, columns);
  }

  struct Entry {
    std::int32_t position, row, column;
    bool has_constrained_row, has_constrained_column;
  };

  Pattern pattern;
  std::vector<MeshKernel> kernels;
  std::vector<Entry> constrained;

 private:
  static std::vector<bool> mask_of(const Dofs& dofs) {
    std::vector<bool> mask(dofs.count());
    for (const std::int32_t dof : dofs.constraints()) mask[dof] = true;
    return mask;
  }

  void find_constrained(const Dofs& rows, const Dofs& columns) {
    if (rows.constraints().empty() && columns.constraints().empty()) return;
    const std::vector<bool> in_rows = mask_of(rows);
    const std::vector<bool> in_columns = mask_of(columns);
    for (std::int32_t row = 0; row < rows.count(); ++row) {
      for (std::int32_t k = pattern.row_starts[row]; k < pattern.row_starts[row + 1]; ++k) {
        const std::int32_t column = pattern.columns[k];
        if (in_rows[row] || in_columns[column]) {
          constrained.push_back({k, row, column, in_rows[row], in_columns[column]});
        }
      }
    }
  }
};

struct Matrix::Plans {
  std::mutex mutex;
  std::array<std::optional<Compressed>, 2> by_order;
};

Matrix::Matrix(const forms::Form& form, Domain domain, Dofs rows, Dofs columns,
               const Inputs& inputs, Options options)
    : Assembler(form, std::move(domain), {rows, columns}, inputs, std::move(options)),
      form_(form),
      rows_(std::move(rows)),
      columns_(std::move(columns)),
      plans_(std::make_shared<Plans>()) {
  for (const auto& [type, subdomain] : form.parts()) this->domain().entities(type, subdomain);
}

const Matrix::Compressed& Matrix::compressed(bool by_columns) const {
  const std::lock_guard lock{plans_->mutex};
  std::optional<Compressed>& plan = plans_->by_order.at(by_columns ? 1 : 0);
  if (!plan && by_columns) plan.emplace(transpose(form_), *this, columns_, rows_);
  if (!plan) plan.emplace(form_, *this, rows_, columns_);
  return *plan;
}

const Pattern& Matrix::pattern(bool by_columns) const { return compressed(by_columns).pattern; }

void Matrix::assemble(bool by_columns, const Buffer& values,
                      const std::optional<Lifting>& lifting) const {
  const Compressed& plan = compressed(by_columns);
  if (lifting) {
    require_input(lifting->values, columns_.count(), "the array of Dirichlet values");
    require_output(lifting->b, rows_.count(), "the right-hand side", {lifting->values, values});
  }
  require_output(values, std::ssize(plan.pattern.columns), "the array of the matrix's values",
                 {lifting ? lifting->values : Buffer{}});
  fill_with_zeros(values, options().threads.count);
  for (const MeshKernel& kernel : plan.kernels) {
    kernel.run(arrays(), values.data, options().threads.count);
  }

  const bool has_identity = rows_ == columns_;
  with_scalar_type(values.dtype, [&]<class T>(T*) {
    for (Compressed::Entry entry : plan.constrained) {
      if (by_columns) {
        std::swap(entry.row, entry.column);
        std::swap(entry.has_constrained_row, entry.has_constrained_column);
      }
      T& value = static_cast<T*>(values.data)[entry.position];
      if (lifting && !entry.has_constrained_row) {
        static_cast<T*>(lifting->b.data)[entry.row] -=
            value * static_cast<const T*>(lifting->values.data)[entry.column];
      }
      value = has_identity && entry.row == entry.column && rows_.owns(entry.row) ? 1 : 0;
    }
  });
  if (lifting && has_identity) apply_identity(rows_, lifting->values.data, lifting->b);
}

}  // namespace gemcut::assembly
