# A DOLFINx C++ program on gemcut's kernels. It is a project of its own, which finds both libraries.
cmake_minimum_required(VERSION 4.4)
project(gemcut_in_dolfinx LANGUAGES C CXX)

find_package(DOLFINX 0.11 REQUIRED)
find_package(gemcut 0.1 REQUIRED COMPONENTS kernels)

gemcut_add_kernels(helmholtz UFL helmholtz.py)

add_executable(gemcut_in_dolfinx main.cpp)
target_link_libraries(gemcut_in_dolfinx PRIVATE helmholtz dolfinx)
target_compile_features(gemcut_in_dolfinx PRIVATE cxx_std_23)
