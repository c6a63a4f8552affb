// Builds C source into a shared library with the host's compiler, through a disk cache.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace gemcut::backends {

struct BuildOptions {
  /// They follow the default flags, which tune for this processor, and so override them.
  std::vector<std::string> flags{};
  std::vector<std::string> libraries{};
  std::filesystem::path cache{};  ///< The root of the Cache, if not the usual one.
};

/// The path of the library in the cache. The compiler is `$CC`, which may hold flags, or `cc`.
///
/// An entry is keyed on the source, the command, the compiler and the processor, but not on the
/// contents of the headers that the source includes. Load it at once, since it may be deleted.
std::filesystem::path build_library(const std::string& source, const BuildOptions& options = {});

/// Whether the compiler can build a library with this flag, such as `-fopenmp`, and link what the
/// flag needs.
bool compiler_has(const std::string& flag);

/// A loaded library, which is unloaded with its last copy. An OpenMP runtime that it brought in
/// stays, since that one's threads live on.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::filesystem::path& path);
  void* symbol(const char* name) const;

 private:
  std::shared_ptr<void> handle_;
};

/// The SHA-1 of `text`, as far as a UUID holds it.
std::string digest(const std::string& text);

}  // namespace gemcut::backends
