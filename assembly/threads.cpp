// Work that is shared among OpenMP's threads.
#include <algorithm>
#include <atomic>
#include <cstring>

#include <gemcut/assembly/threads.hpp>
#include <gemcut/backends/runtime.hpp>

namespace gemcut::assembly {
namespace {

/// Calls `action` with the start and the length of each piece of some bytes.
template <class Action>
void in_pieces(std::size_t bytes, int threads, Action action) {
  constexpr std::size_t piece = 256 << 10;
  run_tasks(TaskGraph((bytes + piece - 1) / piece), threads,
            [&](int k) { action(k * piece, std::min(piece, bytes - k * piece)); });
}

}  // namespace

void run_tasks(const TaskGraph& tasks, int threads, const std::function<void(int task)>& run) {
  const auto count = static_cast<int>(tasks.size());
  if (threads == 1 || count < 2 || !backends::may_start_threads()) {
    for (int task = 0; task < count; ++task) run(task);
    return;
  }
  // Tasks are taken in order, so each that is waited for has a thread already.
  std::atomic<int> next = 0;
  std::vector<std::atomic<int>> is_done(count);
  std::exception_ptr failure;
  const auto take_part = [&] {
    for (int task = next++; task < count; task = next++) {
      for (const int earlier : tasks[task]) is_done[earlier].wait(0);
      try {
        run(task);
      } catch (...) {
#pragma omp critical(gemcut_failure)
        failure = std::current_exception();
      }
      is_done[task] = 1;
      is_done[task].notify_all();
    }
  };
  if (threads == 0) {
#pragma omp parallel
    take_part();
  } else {
#pragma omp parallel num_threads(threads)
    take_part();
  }
  if (failure) std::rethrow_exception(failure);
}

void fill_with_zeros(const Buffer& buffer, int threads) {
  in_pieces(bytes_of(buffer), threads, [&](std::size_t start, std::size_t length) {
    std::memset(static_cast<char*>(buffer.data) + start, 0, length);
  });
}

void copy(const Buffer& from, void* to, int threads) {
  in_pieces(bytes_of(from), threads, [&](std::size_t start, std::size_t length) {
    std::memcpy(static_cast<char*>(to) + start, static_cast<const char*>(from.data) + start,
                length);
  });
}

bool equal(const Buffer& buffer, const void* other, int threads) {
  std::atomic<bool> differs = false;
  in_pieces(bytes_of(buffer), threads, [&](std::size_t start, std::size_t length) {
    if (!differs && std::memcmp(static_cast<const char*>(buffer.data) + start,
                                static_cast<const char*>(other) + start, length) != 0) {
      differs = true;
    }
  });
  return !differs;
}

}  // namespace gemcut::assembly
