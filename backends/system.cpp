// The environment, files and other programs.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gemcut/backends/system.hpp>

namespace gemcut::backends {

void throw_errno() { throw std::system_error(errno, std::generic_category()); }

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string read_file(const std::filesystem::path& path) {
  std::ifstream stream{path, std::ios::binary | std::ios::ate};
  if (!stream) throw_errno();
  std::string bytes(std::max<std::streamoff>(stream.tellg(), 0), '\0');
  if (!stream.seekg(0).read(bytes.data(), std::ssize(bytes))) throw_errno();
  return bytes;
}

void append_to_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream stream{path, std::ios::binary | std::ios::app};
  stream << bytes;
  stream.close();
  if (!stream) throw_errno();
}

Finished run_process(std::vector<std::string> arguments) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv.front(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string output;
  std::array<char, 4096> chunk{};
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(ends[0], chunk.data(), chunk.size()))) {
    if (count < 0) break;
    output.append(chunk.data(), static_cast<std::size_t>(count));
  }
  close(ends[0]);
  if (failure != 0) throw std::system_error(failure, std::generic_category());
  // If the application ignores SIGCHLD, there is no status to be had, and this stays zero.
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return {WIFEXITED(status) && WEXITSTATUS(status) == 0, std::move(output)};
}

}  // namespace gemcut::backends
