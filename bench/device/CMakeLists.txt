add_executable(gemcut_bench_device EXCLUDE_FROM_ALL
  jobs.cpp main.cpp recorder.cpp table.cpp ../contractions/cases.cpp
  "${PROJECT_SOURCE_DIR}/demos/solvers/box.cpp")
target_include_directories(gemcut_bench_device PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(gemcut_bench_device PRIVATE gemcut::assembly Basix::basix fmt::fmt)
gemcut_warnings(gemcut_bench_device)

# An exported folder builds this by itself. The target is for the linters.
add_library(gemcut_bench_replay OBJECT EXCLUDE_FROM_ALL replay.cpp)
target_link_libraries(gemcut_bench_replay PRIVATE gemcut::backends fmt::fmt)
