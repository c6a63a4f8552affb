# Only `./run bench contractions` builds it. That and `./run lint` install LIBXSMM.
find_path(LIBXSMM_INCLUDE_DIR libxsmm.h)
find_library(LIBXSMM_LIBRARY xsmm)
find_library(LIBXSMM_NO_BLAS_LIBRARY xsmmnoblas)
if(NOT LIBXSMM_LIBRARY)
  return()
endif()

add_executable(gemcut_bench_contractions EXCLUDE_FROM_ALL
  cases.cpp compiler.cpp eigen.cpp libxsmm.cpp main.cpp memory.cpp)
target_include_directories(gemcut_bench_contractions SYSTEM PRIVATE "${LIBXSMM_INCLUDE_DIR}")
target_link_libraries(gemcut_bench_contractions PRIVATE gemcut::backends Eigen3::Eigen fmt::fmt
  "${LIBXSMM_LIBRARY}" "${LIBXSMM_NO_BLAS_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS})
gemcut_warnings(gemcut_bench_contractions)

# The rivals get the best flags.
set_source_files_properties(eigen.cpp libxsmm.cpp memory.cpp PROPERTIES COMPILE_OPTIONS
  "-O3;-march=native;-DNDEBUG")
