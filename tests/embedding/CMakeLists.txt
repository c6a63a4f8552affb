target_sources(gemcut_tests PRIVATE
  names.cpp
  process.cpp
  repeatable.cpp
)
