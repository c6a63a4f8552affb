// A driver that writes down what it is asked.
#include "recorder.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace bench {
namespace {

/// Objects have made-up addresses, so far apart that no two arrays seem to overlap.
constexpr int spacing_bits = 40;

void* address_of(std::uintptr_t number) {
  return reinterpret_cast<void*>(number << spacing_bits);  // NOLINT(performance-no-int-to-ptr)
}

std::uintptr_t number_of(void* object) {
  return reinterpret_cast<std::uintptr_t>(object) >> spacing_bits;
}

struct Periodic {
  std::size_t word;
  std::size_t length;  ///< In words, without the zeros at the end.
  std::size_t kept;    ///< In bytes: the first two periods.
};

/// The shortest period from which each word follows by `a[i] = 2 a[i - p] - a[i - 2 p]`.
template <class Word>
Periodic as_periodic(const void* data, std::size_t bytes) {
  std::span a{static_cast<const Word*>(data), bytes / sizeof(Word)};
  while (!a.empty() && a.back() == 0) a = a.first(a.size() - 1);
  for (std::size_t p = 1; 2 * p < a.size() && bytes % sizeof(Word) == 0; ++p) {
    std::size_t i = 2 * p;
    while (i < a.size() && a[i] == 2 * a[i - p] - a[i - 2 * p]) ++i;
    if (i == a.size()) return {sizeof(Word), a.size(), 2 * p * sizeof(Word)};
  }
  return {sizeof(Word), 0, bytes};
}

}  // namespace

Recorder::Recorder(gemcut::backends::Device kind, std::filesystem::path folder)
    : folder_(std::move(folder)) {
  info = {kind, "a GPU", true, {}};
  std::filesystem::create_directories(folder_ / "data");
  script_.exceptions(std::ios::failbit);
  script_.open(folder_ / "script.txt");
}

void Recorder::add(const Trial& trial, void* result, const std::function<void()>& queue) const {
  script_ << fmt::format("trial {} {} {} {} {} {} {} {}\n", number_of(result), trial.units,
                         trial.bytes, trial.flops, trial.result_size, trial.expected.sum,
                         trial.expected.scale, trial.name);
  queue();
  script_ << "end\n" << std::flush;
}

Recorder::Memory Recorder::allocate(std::size_t bytes) const {
  script_ << fmt::format("allocate {} {}\n", ++last_number_, bytes);
  return {address_of(last_number_),
          [this](void* memory) { script_ << fmt::format("free {}\n", number_of(memory)); }};
}

Recorder::Memory Recorder::adopt(void* memory, std::size_t /*bytes*/) const {
  return {Memory{}, memory};
}

void Recorder::zero(void* memory, std::size_t bytes) const {
  script_ << fmt::format("zero {} {}\n", number_of(memory), bytes);
}

void Recorder::write(void* memory, const void* from, std::size_t bytes) const {
  Periodic best = as_periodic<std::uint32_t>(from, bytes);
  if (best.kept == bytes) best = as_periodic<double>(from, bytes);
  script_ << fmt::format("write {} {} {} {} {}\n", number_of(memory), bytes,
                         save({static_cast<const char*>(from), best.kept}, "bin"), best.word,
                         best.length);
}

/// A recording has no values. Zeros tell an operator that its arrays have not changed.
void Recorder::read(void* memory, void* to, std::size_t bytes) const {
  script_ << fmt::format("read {} {}\n", number_of(memory), bytes);
  std::fill_n(static_cast<char*>(to), bytes, 0);
}

Recorder::Module Recorder::load(const std::string& source) const {
  script_ << fmt::format("load {} {}\n", ++last_number_,
                         save(source, info.kind == gemcut::backends::Device::cuda ? "cu" : "cl"));
  return {Module{}, address_of(last_number_)};
}

void Recorder::launch(void* module, const std::string& function, std::span<Operand> operands,
                      std::int64_t groups, std::array<int, 3> shape) const {
  script_ << fmt::format("launch {} {} {} {}", number_of(module), function, groups,
                         fmt::join(shape, " "));
  for (const auto& [memory, size] : operands) script_ << ' ' << number_of(memory) << ' ' << size;
  script_ << '\n';
}

std::string Recorder::save(const std::string& contents, const char* suffix) const {
  const auto [entry, is_new] =
      files_.try_emplace(contents, fmt::format("data/{}.{}", files_.size(), suffix));
  if (is_new) {
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(folder_ / entry->second, std::ios::binary);
    file << contents << std::flush;
  }
  return entry->second;
}

}  // namespace bench
