# gemcut's kernels as MFEM's integrators. It is a project of its own, which finds both libraries.
cmake_minimum_required(VERSION 4.4)
project(gemcut_in_mfem LANGUAGES C CXX)

find_package(gemcut 0.1 REQUIRED)

# conda-forge's MFEM has no CMake package, and is built for MPI and hypre.
find_path(MFEM_INCLUDE_DIR mfem.hpp REQUIRED)
find_library(MFEM_LIBRARY mfem REQUIRED)
find_library(HYPRE_LIBRARY HYPRE REQUIRED)
find_library(MPI_LIBRARY mpi REQUIRED)
add_library(mfem INTERFACE)
target_include_directories(mfem SYSTEM INTERFACE "${MFEM_INCLUDE_DIR}")
target_link_libraries(mfem INTERFACE "${MFEM_LIBRARY}" "${HYPRE_LIBRARY}" "${MPI_LIBRARY}")

gemcut_add_kernels(kernels GENERATOR generator.cpp LIBRARIES mfem ARCH native)

add_executable(gemcut_in_mfem main.cpp)
target_link_libraries(gemcut_in_mfem PRIVATE kernels mfem)
target_compile_features(gemcut_in_mfem PRIVATE cxx_std_23)
