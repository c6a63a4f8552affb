target_sources(gemcut_tests PRIVATE eigen.cpp kernels.cpp language.cpp long_loops.cpp random_programs.cpp)
