// Identifiers: checking them, and making distinct ones from any text.
#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

#include <gemcut/coffee/names.hpp>

namespace gemcut::coffee {
namespace {

// Not <cctype>, whose answers follow the locale.
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_letter(char c) { return is_lower(c) || (c >= 'A' && c <= 'Z'); }
bool is_word(char c) { return is_letter(c) || is_digit(c) || c == '_'; }
bool is_word_in_utf8(char c) { return is_word(c) || static_cast<unsigned char>(c) >= 0x80; }

bool is_reserved(std::string_view name) {
  // Numbers at the end are dropped before the look-up, which covers `float4` and `vload8`.
  constexpr std::string_view words =
      " alignas alignof asm auto bool break case char complex const constant constexpr continue"
      " default do double else enum errno extern false float for generic global goto half if"
      " imaginary inline int kernel linux local long math_errhandling noreturn nullptr pipe private"
      " quad read_only read_write register restrict return short signed sizeof static static_assert"
      " struct switch thread_local true typedef typeof typeof_unqual uchar uint ulong uniform union"
      " unix unsigned ushort vec_step vload void volatile vstore while write_only"
      // Those of C++, and so of CUDA.
      " and and_eq bitand bitor catch class co_await co_return co_yield compl concept const_cast"
      " consteval constinit decltype delete dynamic_cast explicit export friend mutable namespace"
      " new noexcept not not_eq operator or or_eq protected public reinterpret_cast requires"
      " static_cast template this throw try typeid typename using virtual xor xor_eq"
      " stderr stdin stdout ";
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const bool like_a_macro = stem.size() > 2 && std::ranges::none_of(stem, is_lower);
  const auto begins = [&](std::string_view prefix) { return name.starts_with(prefix); };
  constexpr std::array macro_prefixes{"CLK_",  "L_c", "L_tmp", "M_",
                                      "P_tmp", "cl_", "cles_", "cuda"};
  const bool like_a_type = name.size() > 4 && name.ends_with("_t");
  return like_a_macro || like_a_type || std::ranges::any_of(macro_prefixes, begins) ||
         words.contains(" " + std::string(stem) + " ");
}

/// The bytes of the first character, if C11 lets an identifier hold it (Annex D), or else 0. Those
/// that are invisible or are mostly pictures are left out.
std::size_t identifier_character_bytes(std::string_view text) {
  constexpr std::array<std::pair<char32_t, char32_t>, 17> allowed{{{0xaa, 0xaa},
                                                                   {0xb2, 0xb5},
                                                                   {0xb7, 0xba},
                                                                   {0xc0, 0xd6},
                                                                   {0xd8, 0xf6},
                                                                   {0xf8, 0x167f},
                                                                   {0x1681, 0x180d},
                                                                   {0x180f, 0x1fff},
                                                                   {0x2070, 0x218f},
                                                                   {0x2c00, 0x2dff},
                                                                   {0x3004, 0x3007},
                                                                   {0x3031, 0xd7ff},
                                                                   {0xf900, 0xfd3d},
                                                                   {0xfd40, 0xfdcf},
                                                                   {0xfe47, 0xfffd},
                                                                   {0x10000, 0x1efff},
                                                                   {0x20000, 0x2fffd}}};
  const auto first = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(first));
  if (bytes < 2 || bytes > std::min<std::size_t>(text.size(), 4)) return is_word(text[0]) ? 1 : 0;
  char32_t point = first & (0x7fU >> bytes);
  for (const char c : text.substr(1, bytes - 1)) {
    if (std::countl_one(static_cast<unsigned char>(c)) != 1) return 0;
    point = point << 6 | (static_cast<unsigned char>(c) & 0x3fU);
  }
  const bool is_shortest = bytes == (point < 0x800 ? 2U : point < 0x10000 ? 3U : 4U);
  const auto holds = [&](auto range) { return range.first <= point && point <= range.second; };
  return is_shortest && std::ranges::any_of(allowed, holds) ? bytes : 0;
}

/// `kept` gives the number of bytes to keep from the start of some text.
std::string keeping(std::size_t (*kept)(std::string_view), std::string_view text) {
  std::string result;
  for (bool replacing = false; !text.empty();) {
    const std::size_t bytes = kept(text);
    result += bytes > 0 ? text.substr(0, bytes) : replacing ? "" : "_";
    replacing = bytes == 0;
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return result;
}

}  // namespace

void require_identifier(std::string_view text) {
  if (text.empty() || is_digit(text.front()) || !std::ranges::all_of(text, is_word_in_utf8)) {
    throw std::invalid_argument("'" + std::string(text) + "' is not a C identifier");
  }
}

std::string identifier_characters(std::string_view text) {
  return keeping([](std::string_view rest) -> std::size_t { return is_word(rest[0]) ? 1 : 0; },
                 text);
}

std::string symbol_characters(std::string_view text) {
  return keeping(identifier_character_bytes, text);
}

std::string Names::fresh(std::string_view wish) {
  std::string name = identifier_characters(wish);
  if (name.empty() || !is_letter(name.front())) name.insert(0, "v");
  if (is_reserved(name)) name += '_';
  if (taken_.insert(name).second) return name;
  return numbered(name.ends_with('_') ? name : name + '_');
}

std::string Names::numbered(const std::string& stem) {
  for (int& number = next_number_[stem];;) {
    std::string name = stem + std::to_string(number++);
    if (taken_.insert(name).second) return name;
  }
}

}  // namespace gemcut::coffee
