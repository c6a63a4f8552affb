// Wraps an element program in the stages that tie it to a mesh: a gather before, and DOF
// transformations and a scatter after.
//
//     A[i] = f(w)   ==>   w[k] = values[map[k]];   A[i] = f(w);   result[rows[i]] += A[i]
#pragma once

#include <functional>

#include <gemcut/assembly/part.hpp>
#include <gemcut/backends/item_loop.hpp>

namespace gemcut::assembly {

/// Where a parameter of a kernel over a mesh comes from.
struct Operand {
  enum class Kind : std::uint8_t {
    size,   ///< `number` is its value.
    input,  ///< `number` is its slot.
    result,
    per_item,  ///< Indices, with a row for each item.
    per_run,   ///< The same, but the rows of a run are equal, so only its first is read.
    stored,    ///< Values that are computed ahead, for each item.
  };
  Kind kind;
  std::int64_t number = 0;
  std::function<IndexArray()> make_indices{};
};

/// The part and the assembler must outlive it.
class MeshProgram {
 public:
  /// `trial` stands for the array in the trial slot, if the element program reads that. It is
  /// either one of the program's functions, or its last parameter.
  MeshProgram(const Part& part, const Assembler& assembler, const forms::ElementProgram& element,
              const Dofs* trial_dofs = nullptr,
              const std::optional<forms::Expr>& trial = std::nullopt);

  /// The element program, which now transforms the DoFs of its coefficients first.
  const gem::Program& body() const { return body_; }
  /// The cell's part of the trial array.
  const gem::Expr& trial() const { return trial_; }

  // Each of these gives the stages that add the element tensor to the result.
  std::vector<gem::Program> add_to_total();
  std::vector<gem::Program> add_to_vector(const Dofs& rows);
  /// Of an element matrix, the entries whose row and column are the same DoF.
  std::vector<gem::Program> add_to_diagonal(const Dofs& dofs);
  /// `positions` has, for each item, row and node of a column, the place of the node's first entry.
  std::vector<gem::Program> add_to_matrix(const Dofs& rows, const Dofs& columns,
                                          IndexArray positions, std::int64_t entry_count);

  /// Makes the outputs of `setup` arrays that are kept between runs.
  void store(const gem::Program& setup);

  /// The stages, after one that gathers what they read.
  backends::ItemLoop loop(std::vector<gem::Program> stages, int lanes) const;

  const Items& items() const { return part_.items; }
  const Options& options() const { return assembler_.options(); }
  const Operand& operand(const std::string& name) const { return operands_.at(name); }

  /// A name that no variable's name begins with, so it may be used with numbers after it too.
  std::string fresh(std::string wish);

 private:
  gem::Expr declare(gem::Expr variable, Operand operand);
  gem::Expr size(const std::string& wish, std::int64_t value);
  /// The nodes of each item, and the size that bounds them.
  gem::Expr map(const IndexArray& cell_nodes, int width, std::int64_t node_count);
  gem::Expr map(const Dofs& dofs) {
    return map(dofs.cell_nodes(), dofs.nodes_per_cell(), dofs.node_count());
  }
  const gem::Expr& orientation_bits();
  void gather_coordinates(const gem::Expr& local);
  void gather(const gem::Expr& local, const Dofs& dofs, int slot);
  void declare_selectors(std::span<const gem::Expr> selectors);
  /// Adds a stage for each axis of the tensor whose DoFs are transformed, and gives the last's
  /// output.
  gem::Expr transformed_tensor(std::initializer_list<const Dofs*> axes,
                               std::vector<gem::Program>& stages);
  gem::Expr result(gem::Shape shape);

  const Part& part_;
  const Assembler& assembler_;
  gem::Program body_;
  gem::Expr tensor_;
  gem::Expr trial_;
  std::optional<gem::Expr> bits_;
  std::vector<gem::Output> gathers_;
  std::vector<std::pair<IndexArray, gem::Expr>> maps_;
  std::map<std::string, Operand> operands_;
  std::set<std::string> names_;
  gem::Expr count_;
};

}  // namespace gemcut::assembly
