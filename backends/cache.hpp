// The disk cache, which any number of threads and processes of one user share without locks.
//
// An entry is a file: its value, then its whole key, then a checksum. A hash of the key only names
// the file. So a hit is for exactly that key, and a damaged entry is a miss.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace gemcut::backends {

class Cache {
 public:
  /// Entries lie in a subfolder of `root` that only this user can enter. If `root` is empty, it is
  /// `$GEMCUT_CACHE_DIR`, or `gemcut` in `$XDG_CACHE_HOME` or in `~/.cache`.
  explicit Cache(const std::filesystem::path& root = {});

  const std::filesystem::path& folder() const { return folder_; }

  /// `kind` is the file's extension.
  std::filesystem::path path(std::string_view kind, std::string_view key) const;

  /// The value, if the entry is whole. It then counts as just used.
  std::optional<std::string> find(std::string_view kind, std::string_view key) const;

  /// `make` writes the value to the file that it is given, in a folder that it may use as it likes.
  /// The entry then appears atomically. Those least recently used go, to keep the cache within
  /// `$GEMCUT_CACHE_MB`. Throws an EnvironmentError if the cache cannot be written.
  using Make = std::function<void(const std::filesystem::path&)>;
  void add(std::string_view kind, std::string_view key, const Make& make) const;

  /// The path of a whole entry, which is added if need be.
  std::filesystem::path file(std::string_view kind, std::string_view key, const Make& make) const;

 private:
  bool is_private() const;
  void make_room(std::uintmax_t added) const;

  std::filesystem::path folder_;
};

/// What `compute` gave when this build of gemcut was last asked for `key`, or else what it gives
/// now. If it throws, nothing is kept. A cache that cannot be written is passed over.
std::string remembered(std::string_view kind, std::string key,
                       const std::function<std::string()>& compute,
                       const std::filesystem::path& root = {});

/// A digest of gemcut's sources, and of the compiler, flags and libraries that they were built
/// with.
std::string_view build_identity();

}  // namespace gemcut::backends
