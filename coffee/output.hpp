// The text that the printer appends to. Private.
#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <gemcut/coffee/read_ahead.hpp>

namespace gemcut::coffee {

/// The printer recurses, which is quick and plain. So that no tree can overflow the stack, a part
/// that lies too deep leaves a gap in the text, and is printed once the stack has unwound.
class Output {
 public:
  using Part = std::function<void(Output&)>;

  Output(const Output&) = delete;

  /// All that `whole` prints, with the gaps filled.
  static std::string text_of(const Part& whole);

  /// Calls `part(*this)`, now or later. What it refers to must last as long as the tree.
  template <class F>
  void descend(const F& part) {
    constexpr int deepest = 100;
    if (depth_ == deepest) {
      [[unlikely]] return postpone(part);
    }
    ++depth_;
    part(*this);
    --depth_;
  }

  /// Lengthens the text, and returns where to write the new characters.
  char* extend(std::size_t count) {
    if (count > std::size_t(end_ - next_)) {
      [[unlikely]] grow(count);
    }
    char* const start = next_;
    next_ += count;
    return start;
  }

  Output& operator<<(char c) {
    *extend(1) = c;
    return *this;
  }

  /// Most pieces are a few characters, for which a call of memcpy would take longer than the copy.
  [[gnu::always_inline]] Output& operator<<(std::string_view piece) {
    const std::size_t n = piece.size();
    const char* from = piece.data();
    char* to = extend(n);
    if (n > 8) {
      std::memcpy(to, from, n);
    } else if (n >= 4) {
      std::memcpy(to, from, 4);
      std::memcpy(to + n - 4, from + n - 4, 4);
    } else if (n > 0) {
      to[0] = from[0];
      to[n / 2] = from[n / 2];
      to[n - 1] = from[n - 1];
    }
    return *this;
  }

  std::size_t size() const { return std::size_t(next_ - text_.data()); }

  ReadAhead read_ahead;

 private:
  struct Gap {
    std::size_t position;
    Part part;
  };

  Output() = default;
  void grow(std::size_t count);
  void postpone(Part part);

  std::string text_;
  char* next_ = text_.data();
  char* end_ = next_;
  int depth_ = 0;
  std::vector<Gap> gaps_;
};

}  // namespace gemcut::coffee
