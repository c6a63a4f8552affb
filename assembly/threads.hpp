// Work that is shared among OpenMP's threads. A count of zero threads means OpenMP's default.
#pragma once

#include <functional>
#include <vector>

#include <gemcut/assembly/buffers.hpp>

namespace gemcut::assembly {

/// For each task, the earlier ones that must have finished before it starts.
using TaskGraph = std::vector<std::vector<int>>;

/// It rethrows what a task throws.
void run_tasks(const TaskGraph& tasks, int threads, const std::function<void(int task)>& run);

// These take dense buffers of one size.
void fill_with_zeros(const Buffer& buffer, int threads);
void copy(const Buffer& from, void* to, int threads);
bool equal(const Buffer& buffer, const void* other, int threads);

}  // namespace gemcut::assembly
