# A user's project, which fetches gemcut from the git repository at URL.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES C CXX)

include(FetchContent)
FetchContent_Declare(gemcut GIT_REPOSITORY "${URL}" GIT_TAG main)
FetchContent_MakeAvailable(gemcut)

find_package(Threads REQUIRED)
add_executable(concurrent concurrent.cpp)
target_link_libraries(concurrent PRIVATE gemcut::assembly Threads::Threads)

gemcut_add_kernels(heat GENERATOR "${EXAMPLES}/generator.cpp")
add_executable(shipped "${EXAMPLES}/shipped.c")
target_link_libraries(shipped PRIVATE heat)
