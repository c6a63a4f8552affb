target_sources(gemcut_tests PRIVATE syntax.cpp)
