// The bytes of a generated struct, for a host that has no C++ type for it.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include <gemcut/coffee/layout.hpp>

namespace gemcut::coffee {

/// It starts as zeros. A path is as in Layout::at: `record.set("x[2]", 0.5)`.
class Record {
 public:
  explicit Record(Layout layout) : layout_(std::move(layout)), bytes_(layout_.size) {}

  /// Converts to the field's type. An integer field refuses a number that it cannot hold exactly.
  template <class T>
    requires std::integral<T> || std::floating_point<T>
  Record& set(std::string_view path, T value) {
    return store(path, static_cast<Wide<T>>(value));
  }

  Record& set(std::string_view path, const void* pointer) {
    return set(path, reinterpret_cast<std::uintptr_t>(pointer));
  }

  /// Converts from the field's type, as `static_cast` does.
  template <class T>
  T get(std::string_view path) const {
    return std::visit([](auto value) { return static_cast<T>(value); }, load(path));
  }

  /// Copy them to memory that is aligned as the layout says.
  std::span<std::byte> bytes() { return bytes_; }
  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  using Number = std::variant<std::int64_t, std::uint64_t, double>;
  template <class T>
  using Wide =
      std::conditional_t<std::floating_point<T>, double,
                         std::conditional_t<std::signed_integral<T>, std::int64_t, std::uint64_t>>;

  Record& store(std::string_view path, Number value);
  Number load(std::string_view path) const;

  Layout layout_;
  std::vector<std::byte> bytes_;
};

}  // namespace gemcut::coffee
