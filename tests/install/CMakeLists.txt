# A project of a user's, which has gemcut in a subfolder.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

add_subdirectory(../.. gemcut)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE gemcut::forms)
