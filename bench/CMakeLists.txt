add_executable(gemcut_bench_coffee EXCLUDE_FROM_ALL coffee.cpp)
target_link_libraries(gemcut_bench_coffee PRIVATE gemcut::coffee)
gemcut_warnings(gemcut_bench_coffee)

if(GEMCUT_FORMS)
  add_executable(gemcut_bench_cache EXCLUDE_FROM_ALL cache.cpp)
  target_link_libraries(gemcut_bench_cache PRIVATE gemcut::forms fmt::fmt)
  gemcut_warnings(gemcut_bench_cache)
endif()
