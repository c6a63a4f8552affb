// Compiled forms that are called from C++.
#pragma once

#include <array>
#include <cstring>
#include <initializer_list>

#include <gemcut/backends/executable.hpp>
#include <gemcut/forms/element_program.hpp>

namespace gemcut::forms {

/// A contiguous range, an Eigen matrix or vector, or one number.
using backends::Buffer;

/// The DoFs of a coefficient on the cell, or the value of a constant. It refers to the caller's
/// array or variable, which is read at each call; it keeps a copy only of a temporary number.
class Binding {
 public:
  Binding(const Expr& function, Buffer values)
      : key_(function.value().address()), values_(values) {}

  template <backends::FloatingNumber T>
    requires(!std::is_reference_v<T>)
  Binding(const Expr& function, T&& number) : Binding(function, Buffer{number}) {
    std::memcpy(number_.data(), &number, sizeof number);
    values_.data = number_.data();
  }

  Binding(const Binding& other) { *this = other; }
  Binding& operator=(const Binding& other) {
    if (this == &other) return *this;
    key_ = other.key_;
    values_ = other.values_;
    if (values_.data == other.number_.data()) {
      number_ = other.number_;
      values_.data = number_.data();
    }
    return *this;
  }

  bool is_for(const gem::Expr& function) const { return function.address() == key_; }
  const Buffer& values() const { return values_; }

 private:
  const gem::Node* key_ = nullptr;  // Never followed. Counting a reference would slow each call.
  Buffer values_;
  alignas(gem::Complex) std::array<std::byte, sizeof(gem::Complex)> number_{};
};

/// Throws, calling the function by `name`, if it has no binding.
const Buffer& values_in(std::span<const Binding> bindings, const gem::Expr& function,
                        const std::string& name);

/// A parameter that takes a contiguous range, or a list in braces.
template <class T>
struct List : std::span<const T> {
  List() = default;
  List(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.size()) {}
  template <std::convertible_to<std::span<const T>> Range>
  List(const Range& items) : std::span<const T>(items) {}
};

/// An entity of a cell, by its number in the reference cell. On an interior facet, and for
/// functions on a mesh of facets, the permutation is as in UFCx.
struct Entity {
  std::int32_t number;
  std::int32_t permutation = 0;
};

class Checker;

/// What the two kinds of kernel share. Copies share the compiled code, and any number of threads
/// may call it at once. A call overwrites its tensor, or throws before it has written anything;
/// only a NumericalError comes after.
class KernelBase {
 public:
  /// The generated C, OpenCL C or CUDA.
  const std::string& source() const { return executable_.source(); }

 protected:
  KernelBase(const ElementProgram& element, const Options& options, std::optional<int> batch_lanes,
             std::shared_ptr<const Checker> checker);

  /// `entities` has a number and a permutation for each side of each item.
  void call(const Buffer& tensor, const Buffer& coordinates, std::span<const Binding> bindings,
            std::span<const Entity> entities, std::optional<std::int64_t> count) const;
  /// The same for one item, without allocating. False if it takes `call` to do it or to refuse it.
  bool try_call(const Buffer& tensor, const Buffer& coordinates, std::span<const Binding> bindings,
                const List<Entity>& entities) const;

 private:
  const Buffer& values_for(std::size_t function, std::span<const Binding> bindings) const;
  void check(std::span<const Entity> entities, bool may_be_empty) const;

  backends::Executable executable_;
  gem::Exprs functions_;
  std::size_t selector_count_;
  std::vector<Cell> entity_cells_;
  Cell entity_cell_;
  std::shared_ptr<const Checker> checker_;
};

/// Computes the element tensor of one cell or entity.
class Kernel : public KernelBase {
 public:
  Kernel(const ElementProgram& program, const Options& options,
         std::shared_ptr<const Checker> checker = {})
      : KernelBase(program, options, std::nullopt, std::move(checker)) {}

  /// `tensor` is test DoFs by trial DoFs, and `coordinates` is nodes by geometric dimension. A
  /// binding for a function that the form lacks is ignored. On an interior facet, give two
  /// entities, and in each array the plus cell's entries and then the minus cell's.
  void operator()(const Buffer& tensor, const Buffer& coordinates,
                  const List<Binding>& bindings = {}, const List<Entity>& entities = {}) const {
    if (!try_call(tensor, coordinates, bindings, entities)) {
      call(tensor, coordinates, bindings, entities, std::nullopt);
    }
  }
};

/// Computes the element tensors of many cells or entities in one call.
class BatchKernel : public KernelBase {
 public:
  BatchKernel(const ElementProgram& program, const Options& options,
              std::shared_ptr<const Checker> checker = {}, int lanes = 1)
      : KernelBase(program, options, lanes, std::move(checker)) {}

  /// Each array, constants aside, holds what a Kernel takes for each of `count` items in turn.
  void operator()(std::int64_t count, const Buffer& tensors, const Buffer& coordinates,
                  List<Binding> bindings = {}, List<Entity> entities = {}) const {
    call(tensors, coordinates, bindings, entities, count);
  }
};

/// The form's integrals must have one type and one subdomain; `Form::part` picks those. The kernel
/// of a form that has vanished, as a derivative may, writes zeros.
Kernel compile(const Form& form, const Options& options = {});
BatchKernel compile_batch(const Form& form, const Options& options = {});

/// An expression at points of the reference cell or facet. The tensor has shape (points, entries
/// of the value), and a last axis for the DoFs of an argument.
Kernel compile(const Expr& expr, const Points& points, const Options& options = {});
BatchKernel compile_batch(const Expr& expr, const Points& points, const Options& options = {});

}  // namespace gemcut::forms
