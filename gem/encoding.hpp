// Expressions and programs as bytes, for the keys and the entries of a cache.
//
// The bytes hold all that a pass can see, and are the same in every process: an index is known by
// its place in the order of creation. They are for one build of gemcut, and are no file format.
//
// Whoever encodes a struct unpacks it with a structured binding. A new member then stops the build,
// until it is encoded too.
#pragma once

#include <cstring>
#include <string_view>

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

template <class T>
concept PlainValue = std::is_arithmetic_v<T> || std::is_enum_v<T>;

class Encoder {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

  /// Encodes a variable, whose Meaning the caller undertakes to encode next.
  void explain(const Expr& variable);

  /// Says that something has no encoding, as a function has none.
  void give_up() { is_complete_ = false; }

  /// Nothing, if it has given up or has met a Meaning that was not explained.
  std::optional<std::string> finish();

 private:
  template <PlainValue T>
  void put(T value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }
  template <class T>
  void put(const std::optional<T>& item) {
    put(item.has_value());
    if (item) put(*item);
  }
  void put(std::string_view text);
  void put(const std::string& text) { put(std::string_view{text}); }
  void put(const Expr& expr) { roots_.push_back(expr); }
  void put(const Index& index) { roots_.emplace_back(index); }
  void put(const Program& program);

  Indices find_indices();
  void put_node(const Expr& expr, const ExprMap<std::uint32_t>& numbers, const Indices& indices);

  std::string bytes_;
  Exprs roots_;
  ExprSet explained_;
  bool is_complete_ = true;
};

/// Reads values back in the order in which they were encoded, with new indices. It restores no
/// Meaning.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes);

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

 private:
  template <PlainValue T>
  void get(T& value) {
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
  }
  template <class T>
  void get(std::vector<T>& items) {
    items.resize(next<std::size_t>());
    for (T& item : items) get(item);
  }
  template <class T>
  void get(std::optional<T>& item) {
    item = next<bool>() ? std::optional{next<T>()} : std::nullopt;
  }
  void get(std::string& text) { text = take(next<std::size_t>()); }
  void get(Expr& expr) { expr = roots_.at(next_root_++); }
  void get(Program& program);

  std::string_view take(std::size_t count);
  Expr next_node(const Exprs& nodes, const Indices& indices);

  std::string_view bytes_;
  Exprs roots_;
  std::size_t next_root_ = 0;
};

}  // namespace gemcut::gem
