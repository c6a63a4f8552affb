// Runs gemcut's kernels beside hand-written ones, on the host and under OpenCL.
#pragma once

namespace demo {

/// Prints each kernel's error and, if `timed`, its time. Says whether all errors are round-off.
bool show_timings(bool timed);

}  // namespace demo
