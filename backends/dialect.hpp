// All that differs between the languages that the one lowering writes.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <gemcut/coffee/statement.hpp>
#include <gemcut/gem/expr.hpp>

namespace gemcut::backends {

/// A vector of reals, named as in OpenCL C.
struct VectorType {
  gem::DType dtype;
  int lanes;

  std::string name() const { return (is_single() ? "float" : "double") + std::to_string(lanes); }
  /// Of the same vector, where it is aligned only as its lanes are.
  std::string unaligned_name() const { return name() + "_unaligned"; }
  /// Of the integer vector that a comparison gives.
  std::string mask_name() const { return (is_single() ? "int" : "long") + std::to_string(lanes); }
  bool is_single() const { return dtype == gem::DType::float32; }
  bool operator==(const VectorType&) const = default;
};

/// The directives with which a function of the host runs its loops on a device.
struct Directives {
  std::string compiler_flag;
  std::string header;
  std::string data_region;
  std::string parallel_loop;
  std::string device_function;  ///< Precedes a function that a region calls, unless it is empty.
  /// The clauses, without arguments, that map an array: by whether to the device, and whether back.
  std::array<std::array<coffee::Clause, 2>, 2> transfer;
  coffee::Clause present;
  coffee::Clause device_pointer;
  coffee::Expr (*allocate)(coffee::Expr bytes);
  coffee::Expr (*release)(coffee::Expr memory);
};

/// How the functions of a language run on groups of work-items.
struct GroupSyntax {
  coffee::Expr group_id;
  coffee::Expr local_id;
  coffee::Expr barrier;          ///< It orders a group's accesses to local and to global memory.
  std::string local_space;       ///< Of an array that a group shares.
  std::string local_pointer;     ///< The address space of a pointer to one, if there is one.
  std::string helper_specifier;  ///< Of a function that a kernel calls, if there is one.
  /// Of a table in global memory. Empty if the language has none.
  std::vector<std::string> global_table_specifiers;
  std::vector<std::string> reserved_names;
  /// Says of a kernel how many work-items each of its groups has.
  coffee::Declarator (*sized)(coffee::Declarator kernel, int group_size);
  /// Of a function that adds `term` to what `entry` points to.
  coffee::Statements (*atomic_add)(gem::DType, const coffee::Expr& entry, const coffee::Expr& term);
};

struct Dialect {
  using Expr = coffee::Expr;
  using Exprs = std::vector<coffee::Expr>;

  coffee::Statements preamble;
  std::array<std::string, 5> scalar_types;  ///< By DType, up to float64.
  std::string kernel_specifier;
  std::string parameter_space;  ///< The address space of array parameters, if there is one.
  std::vector<std::string> table_specifiers;
  std::string single_precision_suffix;  ///< As in `sinf`.

  // Vectors. An `entry` is the array entry in lane 0; it need not be aligned.
  coffee::Statements (*define_types)(const std::vector<VectorType>&);
  Expr (*load)(VectorType, Expr entry) = nullptr;
  coffee::Statement (*store)(VectorType, Expr entry, Expr value, bool add) = nullptr;
  Expr (*broadcast)(VectorType, Expr scalar) = nullptr;
  Expr (*from_lanes)(VectorType, Exprs lanes) = nullptr;
  Expr (*lane)(Expr vector, int lane) = nullptr;
  Expr (*select)(VectorType, Expr mask, Expr then, Expr otherwise) = nullptr;
  Expr (*absolute)(VectorType, Expr vector) = nullptr;
  /// Defines a function of vectors under a name. Null if the scalar function's name serves.
  coffee::Statement (*define_function)(const std::string& name, gem::Function,
                                       VectorType) = nullptr;
  /// Picks lanes of `a`, and of `b` numbered after them. Null if `from_lanes` serves as well.
  Expr (*shuffle)(VectorType, Expr a, Expr b, const std::vector<int>& picks) = nullptr;

  /// The vector that starts at an entry of a private array, as something to read or assign to. Null
  /// if `load` and `store` serve as well.
  Expr (*private_vector)(VectorType, Expr entry) = nullptr;

  std::string prefetch{};  ///< The function that takes an address, if there is one.
  std::optional<Directives> directives{};
  std::optional<GroupSyntax> groups{};
  std::string restrict_keyword = "restrict";
  coffee::Statements backward_preamble{};  ///< For a file with a loop that runs down an array.
  /// The same, if a product takes a vector that is held in a temporary.
  coffee::Statements held_factor_preamble{};
};

/// C11. Vectors, if the kernel has any, are those of GCC and Clang.
const Dialect& host_c();

/// The same, with the directives of OpenMP 4.5 or of OpenACC 2.6.
const Dialect& openmp_target_c();
const Dialect& openacc_c();

/// OpenCL C 1.2.
const Dialect& opencl_c();

/// CUDA C++, which needs no header. It has no vectors.
const Dialect& cuda_c();

}  // namespace gemcut::backends
