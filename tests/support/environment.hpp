// The environment variables and the folders in which the tests run.
//
// Kernels are cached in the build tree, unless $GEMCUT_CACHE_DIR or $POCL_CACHE_DIR says otherwise.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gemcut::test {

/// The seeds of a random test: `usual` times $GEMCUT_TEST_ROUNDS of them, counting from
/// $GEMCUT_TEST_FIRST_SEED.
std::vector<std::uint64_t> seeds(int usual);

/// An empty folder in the build tree.
std::filesystem::path empty_folder(const std::string& name);

/// Sets an environment variable for as long as it lives.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> old_;
};

/// Makes the kernel cache an empty folder for as long as it lives.
class ScopedCache {
 public:
  explicit ScopedCache(const std::string& name);

  /// What it holds of kernels, drafts included, each with its inode. A miss changes them.
  std::map<std::filesystem::path, std::uint64_t> entries() const;

 private:
  std::filesystem::path root_;
  ScopedVariable variable_;
};

}  // namespace gemcut::test
