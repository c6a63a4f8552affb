// The disk cache.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <vector>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gemcut/backends/cache.hpp>
#include <gemcut/backends/system.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::backends {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::size_t seal_bytes = 32;
constexpr std::uintmax_t block_bytes = 4096;
constexpr auto tally_name = "added";

std::size_t hash(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

std::string seal_of(std::string_view value) {
  return fmt::format("{:016x}{:016x}", value.size(), hash(value));
}

std::uintmax_t blocks_in(std::uintmax_t bytes) { return bytes / block_bytes + 1; }

fs::path default_root() {
  if (const fs::path chosen = environment("GEMCUT_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const fs::path base = environment("XDG_CACHE_HOME"); !base.empty()) return base / "gemcut";
  if (const fs::path home = environment("HOME"); !home.empty()) return home / ".cache" / "gemcut";
  throw EnvironmentError("there is no folder for the kernel cache; set $GEMCUT_CACHE_DIR");
}

std::uintmax_t most_blocks() {
  const std::string text = environment("GEMCUT_CACHE_MB");
  std::uint32_t megabytes = 1024;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, megabytes);
  if (!text.empty() && (stop != end || error != std::errc{})) {
    throw EnvironmentError(
        fmt::format("$GEMCUT_CACHE_MB must be a whole number of megabytes, not '{}'", text));
  }
  return (std::uintmax_t{megabytes} << 20) / block_bytes;
}

/// A new folder, which is removed with all in it.
struct WorkFolder {
  explicit WorkFolder(const fs::path& parent) {
    std::string pattern = parent / "draft-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw_errno();
    path = pattern;
  }
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

/// An entry's file, which now counts as just used. It is mapped, since most of the time to read a
/// large one would go on faults in new memory.
class Entry {
 public:
  explicit Entry(const fs::path& path) {
    // This comes first, so that no sweep takes an entry that has been found.
    if (utimensat(AT_FDCWD, path.c_str(), nullptr, 0) != 0 && errno == ENOENT) return;
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    size_ = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
    data_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    close(file);
  }
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry() {
    if (data_ != MAP_FAILED) munmap(data_, size_);
  }

  /// Nothing, unless the entry is whole and has this key.
  std::optional<std::string_view> value_for(std::string_view key) const {
    if (data_ == MAP_FAILED || size_ < key.size() + seal_bytes) return std::nullopt;
    const std::string_view all{static_cast<const char*>(data_), size_};
    const std::string_view value = all.substr(0, size_ - key.size() - seal_bytes);
    if (all.substr(value.size(), key.size()) != key || !all.ends_with(seal_of(value))) {
      return std::nullopt;
    }
    return value;
  }

 private:
  void* data_ = MAP_FAILED;
  std::size_t size_ = 0;
};

/// Keeps the most recently used entries that fit, and any that a process may be about to load.
/// Drafts that killed processes left go too. Others may be removing the same files.
void sweep(const fs::path& folder, std::uintmax_t room) {
  const auto now = fs::file_time_type::clock::now();
  std::error_code gone;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder}) {
    const auto used = entry.last_write_time(gone);
    if (gone) continue;
    if (!entry.is_directory(gone)) {
      entries.emplace_back(used, entry.path());
    } else if (used < now - 24h) {
      fs::remove_all(entry.path(), gone);
    }
  }
  std::ranges::sort(entries, std::greater{});
  std::uintmax_t taken = 0;
  for (const auto& [used, path] : entries) {
    const std::uintmax_t bytes = fs::file_size(path, gone);
    if (gone || (taken += blocks_in(bytes)) <= room) continue;
    if (fs::last_write_time(path, gone) < now - 1min) fs::remove(path, gone);
  }
}

}  // namespace

Cache::Cache(const fs::path& root)
    : folder_(fs::absolute(root.empty() ? default_root() : root) /
              fmt::format("gemcut-{}", geteuid())) {}

fs::path Cache::path(std::string_view kind, std::string_view key) const {
  return folder_ / fmt::format("{:016x}.{}", hash(key), kind);
}

bool Cache::is_private() const {
  struct stat status{};
  return lstat(folder_.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

std::optional<std::string> Cache::find(std::string_view kind, std::string_view key) const {
  if (!is_private()) return std::nullopt;
  const Entry entry{path(kind, key)};
  return std::optional<std::string>{entry.value_for(key)};
}

fs::path Cache::file(std::string_view kind, std::string_view key, const Make& make) const {
  fs::path found = path(kind, key);
  if (!is_private() || !Entry{found}.value_for(key)) add(kind, key, make);
  return found;
}

void Cache::add(std::string_view kind, std::string_view key, const Make& make) const {
  try {
    fs::create_directories(folder_.parent_path());
    if (mkdir(folder_.c_str(), S_IRWXU) != 0 && errno != EEXIST) throw_errno();
    if (!is_private()) {
      throw EnvironmentError(
          fmt::format("the kernel cache '{}' is not a folder that only you can enter; remove it, "
                      "or set $GEMCUT_CACHE_DIR",
                      folder_.string()));
    }
    const WorkFolder work{folder_};
    const fs::path draft = work.path / fmt::format("entry.{}", kind);
    make(draft);
    append_to_file(draft, std::string{key} + seal_of(read_file(draft)));
    make_room(file_size(draft));
    fs::rename(draft, path(kind, key));
  } catch (const std::system_error& error) {
    throw EnvironmentError(
        fmt::format("cannot write to the kernel cache '{}': {}; set $GEMCUT_CACHE_DIR",
                    folder_.string(), error.code().message()));
  }
}

/// Listing a large folder takes longer than a small compilation. So a sweep frees an eighth of the
/// cache, and a file grows by a byte for each block added, to show when that has been used.
void Cache::make_room(std::uintmax_t added) const {
  const std::uintmax_t most = most_blocks();
  const fs::path tally = folder_ / tally_name;
  append_to_file(tally, std::string(blocks_in(added), '.'));
  std::error_code gone;
  if (fs::file_size(tally, gone) <= most / 8 || !fs::remove(tally, gone)) return;
  sweep(folder_, most - std::min(most, most / 8 + blocks_in(added)));
}

std::string remembered(std::string_view kind, std::string key,
                       const std::function<std::string()>& compute, const fs::path& root) {
  key += build_identity();
  std::optional<Cache> cache;
  std::optional<std::string> value;
  // Whoever needs the cache to work, as the JIT does, says what is wrong with it.
  const auto at_best = [](auto attempt) {
    try {
      attempt();
    } catch (const EnvironmentError&) {
      return;
    }
  };
  at_best([&] { value = cache.emplace(root).find(kind, key); });
  if (value) return std::move(*value);
  value = compute();
  const auto write = [&](const fs::path& file) { append_to_file(file, *value); };
  if (cache) at_best([&] { cache->add(kind, key, write); });
  return std::move(*value);
}

}  // namespace gemcut::backends
