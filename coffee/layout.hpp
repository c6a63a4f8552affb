// Where the compiler puts the fields of a struct, by the rules that GCC and Clang share on this
// host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <gemcut/coffee/statement.hpp>

namespace gemcut::coffee {

/// A type's size and alignment in bytes, and its parts.
struct Layout {
  struct Field {
    std::string name;
    std::size_t offset;
    std::shared_ptr<const Layout> layout;
  };

  std::size_t size = 0;
  std::size_t alignment = 1;
  std::optional<DType> dtype{};  ///< Of a real number or an integer. A pointer is an unsigned one.
  std::shared_ptr<const Layout> element{};  ///< Of an array, a vector or a complex number.
  std::size_t count = 0;                    ///< Of those elements.
  std::vector<Field> fields{};              ///< Of a struct or a union, with those it inherits.
  /// Where a derived struct's own fields may start, if this one is not plain old data.
  std::optional<std::size_t> data_size{};

  /// The part at a path such as `cell.x[2]`, with its offset from the start of the whole.
  Field at(std::string_view path) const;
};

/// The types that a module defines outside functions, templates and conditional directives.
class Layouts {
 public:
  /// Only in OpenCL C are `uint`, `float3` and the like built in. CUDA's differ, and are unknown.
  enum class Language : std::uint8_t { c, opencl };

  explicit Layouts(const Statement& module, Language language = Language::c);

  /// Throws std::invalid_argument for a type that is unknown, or on which compilers disagree.
  Layout of(const Declarator& declarator) const;
  Layout of(const Struct& type) const;

  /// `type` aligned to `bytes`, and padded until its size in that unit shares no factor with any of
  /// `prime_to`. An array of such structs is spread over all of a GPU's memory banks.
  Struct padded(Struct type, std::size_t bytes,
                const std::vector<std::size_t>& prime_to = {}) const;

 private:
  void add(const Statement& statement);
  void add(const Struct& type);
  void add(const Enum& type);
  void add(const Define& macro);
  void heed_directives(const Statement& statement);
  void add_typedef(const Declarator& declarator);
  void define(const std::string& name, const auto& compute);
  Layout named(const std::string& name) const;
  Layout type_of(const Declarator& declarator) const;
  std::size_t requested_alignment(const std::vector<Expr>& attributes) const;
  std::optional<std::int64_t> try_evaluate(const Expr& constant) const;
  std::size_t positive(const Expr& constant) const;

  Language language_;
  std::string scope_;  ///< `a::b::`, while the module is being read.
  bool is_repacked_ = false;
  std::map<std::string, std::variant<Layout, std::string>> types_;  ///< Or why there is none.
  std::multimap<std::string, Declarator> early_typedefs_;  ///< By the tag that they wait for.
  std::map<std::string, std::int64_t> constants_;
};

}  // namespace gemcut::coffee
