// The layouts of the types that a language itself defines, taken from the compiler of this file.
#include <algorithm>
#include <bit>
#include <limits>
#include <set>
#include <sstream>
#include <stdexcept>

#include <gemcut/coffee/built_in_layout.hpp>

namespace gemcut::coffee {
namespace {

template <class T>
Layout scalar() {
  std::optional<DType> dtype;
  if constexpr (std::same_as<T, bool>) {
    dtype = DType::boolean;
  } else if constexpr (std::integral<T>) {
    dtype = static_cast<DType>(static_cast<int>(DType::int8) + 2 * std::countr_zero(sizeof(T)) +
                               std::unsigned_integral<T>);
  } else if constexpr (sizeof(T) <= sizeof(double)) {
    dtype = std::same_as<T, float> ? DType::float32 : DType::float64;
  }
  return {.size = sizeof(T), .alignment = alignof(T), .dtype = dtype};
}

/// By their words in alphabetical order, less an `int` that is implied.
const std::map<std::string, Layout>& c_scalars() {
  static const std::map<std::string, Layout> all{
      {"_Bool", scalar<bool>()},
      {"bool", scalar<bool>()},
      {"char", scalar<char>()},
      {"char signed", scalar<signed char>()},
      {"char unsigned", scalar<unsigned char>()},
      {"short", scalar<short>()},
      {"short signed", scalar<short>()},
      {"short unsigned", scalar<unsigned short>()},
      {"int", scalar<int>()},
      {"signed", scalar<int>()},
      {"unsigned", scalar<unsigned>()},
      {"long", scalar<long>()},
      {"long signed", scalar<long>()},
      {"long unsigned", scalar<unsigned long>()},
      {"long long", scalar<long long>()},
      {"long long signed", scalar<long long>()},
      {"long long unsigned", scalar<unsigned long long>()},
      {"float", scalar<float>()},
      {"double", scalar<double>()},
      {"double long", scalar<long double>()},
      {"int8_t", scalar<std::int8_t>()},
      {"uint8_t", scalar<std::uint8_t>()},
      {"int16_t", scalar<std::int16_t>()},
      {"uint16_t", scalar<std::uint16_t>()},
      {"int32_t", scalar<std::int32_t>()},
      {"uint32_t", scalar<std::uint32_t>()},
      {"int64_t", scalar<std::int64_t>()},
      {"uint64_t", scalar<std::uint64_t>()},
      {"intptr_t", scalar<std::intptr_t>()},
      {"uintptr_t", scalar<std::uintptr_t>()},
      {"ptrdiff_t", scalar<std::ptrdiff_t>()},
      {"size_t", scalar<std::size_t>()}};
  return all;
}

/// A vector is aligned to its size, and three lanes take the room of four.
std::optional<Layout> opencl_layout(const std::string& type) {
  static const std::map<std::string, std::string> in_c{
      {"char", "int8_t"}, {"uchar", "uint8_t"}, {"short", "int16_t"}, {"ushort", "uint16_t"},
      {"int", "int32_t"}, {"uint", "uint32_t"}, {"long", "int64_t"},  {"ulong", "uint64_t"},
      {"float", "float"}, {"double", "double"}};
  for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) {
    const std::string suffix = lanes == 1 ? "" : std::to_string(lanes);
    const auto lane = in_c.find(type.substr(0, type.size() - suffix.size()));
    if (!type.ends_with(suffix) || lane == in_c.end()) continue;
    Layout layout = c_scalars().at(lane->second);
    if (lanes > 1) layout = array_layout(layout, lanes);
    layout.size = layout.alignment = std::bit_ceil(layout.size);
    return layout;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Layout> built_in_layout(const std::string& type, Layouts::Language language) {
  if (language == Layouts::Language::opencl) {
    if (auto layout = opencl_layout(type)) return layout;
  }
  std::multiset<std::string> words;
  std::istringstream stream{type};
  for (std::string word; stream >> word;) words.insert(word);
  const bool is_complex = words.erase("_Complex") > 0;
  if (words.size() > 1) words.erase("int");
  std::string key;
  for (const std::string& word : words) key += (key.empty() ? "" : " ") + word;
  const auto found = c_scalars().find(key);
  if (found == c_scalars().end()) return std::nullopt;
  return is_complex ? array_layout(found->second, 2) : found->second;
}

Layout array_layout(Layout element, std::size_t count) {
  constexpr std::size_t largest = std::numeric_limits<std::ptrdiff_t>::max();
  if (element.size != 0 && count > largest / element.size) {
    throw std::invalid_argument("an array of " + std::to_string(count) + " elements is too large");
  }
  if (element.size % element.alignment != 0) {
    throw std::invalid_argument("an array's elements are aligned to more than their size");
  }
  Layout array{.size = element.size * count, .alignment = element.alignment, .count = count};
  if (element.data_size) array.data_size = array.size;
  array.element = std::make_shared<const Layout>(std::move(element));
  return array;
}

}  // namespace gemcut::coffee
