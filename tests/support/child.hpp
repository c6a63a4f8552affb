// A copy of this process that runs one function, for tests of races, kills and limits.
#pragma once

#include <csignal>
#include <functional>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace gemcut::test {

class Child {
 public:
  explicit Child(const std::function<bool()>& job) : id_(fork()) {
    if (id_ > 0) setpgid(id_, id_);  // Both do it, so that it is done whichever runs first.
    if (id_ != 0) return;
    setpgid(0, 0);
    try {
      _exit(job() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }

  /// Ends it at once, with any compiler that it has started.
  void kill() const {
    if (id_ > 0) ::kill(-id_, SIGKILL);
  }

  /// Waits for it, and says whether the function returned true.
  [[nodiscard]] bool succeeded() const {
    int status = 0;
    return id_ > 0 && waitpid(id_, &status, 0) == id_ && WIFEXITED(status) &&
           WEXITSTATUS(status) == 0;
  }

 private:
  pid_t id_;
};

/// Caps a resource of this process.
inline void cap(decltype(RLIMIT_AS) resource, rlim_t most) {
  const rlimit limit{most, most};
  setrlimit(resource, &limit);
}

}  // namespace gemcut::test
