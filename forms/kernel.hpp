// Compiled forms that are called from C++.
#pragma once

#include <initializer_list>

#include <gemcut/backends/executable.hpp>
#include <gemcut/forms/element_program.hpp>

namespace gemcut::forms {

/// A contiguous range, an Eigen matrix or vector, or one number.
using backends::Buffer;

/// The DoFs of a coefficient on the cell, or the value of a constant.
struct Binding {
  const Expr& function;
  Buffer values;
};

/// An entity of a cell, by its number in the reference cell. On an interior facet, and for
/// functions on a mesh of facets, the permutation is as in UFCx.
struct Entity {
  std::int32_t number;
  std::int32_t permutation = 0;
};

/// What the two kinds of kernel share. Copies share the compiled code, and any number of threads
/// may call it at once. A call overwrites its tensor, or throws before it has written anything.
class KernelBase {
 public:
  /// The generated C or OpenCL C.
  const std::string& source() const { return executable_.source(); }

 protected:
  KernelBase(const ElementProgram& program, const Options& options, bool batched);

  /// `entities` has a number and a permutation for each side of each item.
  void call(const Buffer& tensor, const Buffer& coordinates, std::span<const Binding> bindings,
            std::span<const Entity> entities, std::optional<std::int64_t> count) const;

 private:
  backends::Executable executable_;
  gem::Exprs functions_;
  std::size_t selector_count_;
  std::vector<Cell> entity_cells_;
  Cell entity_cell_;
};

/// Computes the element tensor of one cell or entity.
class Kernel : public KernelBase {
 public:
  Kernel(const ElementProgram& program, const Options& options)
      : KernelBase(program, options, false) {}

  /// `tensor` is test DoFs by trial DoFs, and `coordinates` is nodes by geometric dimension. A
  /// binding for a function that the form lacks is ignored. On an interior facet, give two
  /// entities, and in each array the plus cell's entries and then the minus cell's.
  void operator()(const Buffer& tensor, const Buffer& coordinates,
                  std::initializer_list<Binding> bindings = {},
                  std::initializer_list<Entity> entities = {}) const {
    call(tensor, coordinates, bindings, entities, std::nullopt);
  }
  void operator()(const Buffer& tensor, const Buffer& coordinates,
                  std::span<const Binding> bindings, std::span<const Entity> entities = {}) const {
    call(tensor, coordinates, bindings, entities, std::nullopt);
  }
};

/// Computes the element tensors of many cells or entities in one call.
class BatchKernel : public KernelBase {
 public:
  BatchKernel(const ElementProgram& program, const Options& options)
      : KernelBase(program, options, true) {}

  /// Each array, constants aside, holds what a Kernel takes for each of `count` items in turn.
  void operator()(std::int64_t count, const Buffer& tensors, const Buffer& coordinates,
                  std::initializer_list<Binding> bindings = {},
                  std::span<const Entity> entities = {}) const {
    call(tensors, coordinates, bindings, entities, count);
  }
  void operator()(std::int64_t count, const Buffer& tensors, const Buffer& coordinates,
                  std::span<const Binding> bindings, std::span<const Entity> entities = {}) const {
    call(tensors, coordinates, bindings, entities, count);
  }
};

/// The form's integrals must have one type and one subdomain; `Form::part` picks those.
Kernel compile(const Form& form, const Options& options = {});
BatchKernel compile_batch(const Form& form, const Options& options = {});

/// An expression at points of the reference cell or facet. The tensor has shape (points, entries
/// of the value), and a last axis for the DoFs of an argument.
Kernel compile(const Expr& expr, const Points& points, const Options& options = {});
BatchKernel compile_batch(const Expr& expr, const Points& points, const Options& options = {});

}  // namespace gemcut::forms
