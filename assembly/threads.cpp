// Work that is shared among OpenMP's threads.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <numeric>

#include <gemcut/assembly/threads.hpp>
#include <gemcut/backends/runtime.hpp>

namespace gemcut::assembly {
namespace {

/// Calls `action` with the start and the length of each piece of some bytes.
template <class Action>
void in_pieces(std::size_t bytes, int threads, Action action) {
  constexpr std::size_t piece = 256 << 10;
  std::vector<int> pieces((bytes + piece - 1) / piece);
  std::iota(pieces.begin(), pieces.end(), 0);
  run_in_rounds({pieces}, threads,
                [&](int k) { action(k * piece, std::min(piece, bytes - k * piece)); });
}

}  // namespace

void run_in_rounds(const std::vector<std::vector<int>>& rounds, int threads,
                   const std::function<void(int task)>& run) {
  if (threads == 1 || !backends::may_start_threads() ||
      std::ranges::all_of(rounds, [](auto& tasks) { return tasks.size() < 2; })) {
    for (const std::vector<int>& tasks : rounds) std::ranges::for_each(tasks, std::cref(run));
    return;
  }
  std::exception_ptr failure;
  const auto take_part = [&] {
    for (const std::vector<int>& tasks : rounds) {
#pragma omp for schedule(guided)
      for (const int task : tasks) {
        try {
          run(task);
        } catch (...) {
#pragma omp critical(gemcut_failure)
          failure = std::current_exception();
        }
      }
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
