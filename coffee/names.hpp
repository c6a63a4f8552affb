// Identifiers: checking them, and making distinct ones from any text.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace gemcut::coffee {

/// Throws std::invalid_argument unless `text` is an identifier. Letters beyond ASCII count.
void require_identifier(std::string_view text);

/// `text` with each run of characters that an identifier cannot hold replaced by one underscore.
std::string identifier_characters(std::string_view text);

/// The same for a symbol that users link to, which keeps the letters beyond ASCII.
std::string symbol_characters(std::string_view text);

/// Hands out identifiers that differ from each other, from the keywords of C, OpenCL C and
/// CUDA, and from the macros and types of their standard headers.
class Names {
 public:
  /// An unused identifier as close to `wish` as may be.
  std::string fresh(std::string_view wish);

  /// `stem0`, `stem1` and so on, skipping those in use.
  std::string numbered(const std::string& stem);

  /// Keeps `name` from being handed out.
  void reserve(std::string name) { taken_.insert(std::move(name)); }

 private:
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, int> next_number_;
};

}  // namespace gemcut::coffee
