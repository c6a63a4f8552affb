// Identifiers: checking them, and making distinct ones from any text.
#include <algorithm>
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
      " static_cast template this throw try typeid typename using virtual xor xor_eq ";
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const bool like_a_macro = stem.size() > 2 && std::ranges::none_of(stem, is_lower);
  const bool like_a_type = name.size() > 4 && name.ends_with("_t");
  return like_a_macro || like_a_type || name.starts_with("M_") || name.starts_with("cl_") ||
         words.find(" " + std::string(stem) + " ") != std::string_view::npos;
}

std::string keeping(bool (*is_kept)(char), std::string_view text) {
  std::string result;
  bool replacing = false;
  for (const char c : text) {
    if (is_kept(c) || !replacing) result += is_kept(c) ? c : '_';
    replacing = !is_kept(c);
  }
  return result;
}

}  // namespace

void require_identifier(std::string_view text) {
  if (text.empty() || is_digit(text.front()) || !std::ranges::all_of(text, is_word_in_utf8)) {
    throw std::invalid_argument("'" + std::string(text) + "' is not a C identifier");
  }
}

std::string identifier_characters(std::string_view text) { return keeping(is_word, text); }

std::string symbol_characters(std::string_view text) { return keeping(is_word_in_utf8, text); }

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
