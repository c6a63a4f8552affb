// The main() of a generator: `GENERATOR NAME ARCH SCALAR_TYPE` writes NAME.h and NAME.c.
#include <filesystem>
#include <iostream>

#include <gemcut/backends/system.hpp>
#include <gemcut/forms/generator.hpp>

int main(int count, char** words) try {
  using namespace gemcut;
  if (count != 4) throw InputError("expected the arguments NAME ARCH SCALAR_TYPE");
  const std::string name = words[1];
  const auto warn = [](const std::string& text) {
    std::cerr << "gemcut: warning: " << text << '\n';
  };
  forms::UfcxWriter writer{name,
                           {.scalar_type = forms::parse_scalar_type(words[3]),
                            .arch = backends::parse_arch(words[2]),
                            .warn = warn}};
  add_kernels(writer);
  for (const auto& [file, text] :
       {std::pair{name + ".h", writer.header()}, std::pair{name + ".c", writer.source()}}) {
    const std::string draft = file + ".draft";
    std::filesystem::remove(draft);
    backends::append_to_file(draft, text);
    std::filesystem::rename(draft, file);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "gemcut: error: " << error.what() << '\n';
  return 1;
}
