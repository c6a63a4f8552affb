# Finds what the chosen parts need, and lists all that is missing in one message.

set(missing "")
macro(gemcut_need found description)
  if(NOT ${found})
    string(APPEND missing "\n  ${description}")
  endif()
endmacro()

find_package(Threads REQUIRED)

find_package(fmt 8 QUIET)
gemcut_need(fmt_FOUND "fmt (libfmt-dev)")

find_package(Boost CONFIG QUIET)
gemcut_need(Boost_FOUND "the Boost headers (libboost-dev)")

find_package(Eigen3 QUIET NO_MODULE)
gemcut_need(Eigen3_FOUND "Eigen 3.4 (libeigen3-dev)")

find_path(ISL_INCLUDE_DIR isl/set.h)
find_library(ISL_LIBRARY isl)
gemcut_need(ISL_INCLUDE_DIR "isl (libisl-dev)")

if(GEMCUT_OPENCL)
  find_package(OpenCL QUIET)
  find_path(OPENCL_HPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
  if(GEMCUT_OPENCL STREQUAL AUTO AND NOT (OpenCL_FOUND AND OPENCL_HPP_DIR))
    set(GEMCUT_OPENCL OFF)
  endif()
endif()
if(GEMCUT_OPENCL)
  gemcut_need(OpenCL_FOUND "OpenCL (ocl-icd-opencl-dev), or -DGEMCUT_OPENCL=OFF")
  gemcut_need(OPENCL_HPP_DIR "OpenCL's C++ header (opencl-clhpp-headers), or -DGEMCUT_OPENCL=OFF")
endif()

# Only CUDA's headers are needed to build. Its libraries are loaded at run time.
if(GEMCUT_CUDA)
  find_package(CUDAToolkit 11.1 QUIET)
  find_path(CUDA_HEADER_DIR nvrtc.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  if(GEMCUT_CUDA STREQUAL AUTO AND NOT (CUDA_nvrtc_LIBRARY AND CUDA_HEADER_DIR))
    set(GEMCUT_CUDA OFF)
  else()
    gemcut_need(CUDA_nvrtc_LIBRARY "the CUDA toolkit, or -DGEMCUT_CUDA=OFF")
  endif()
endif()

if(GEMCUT_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
elseif(GEMCUT_FORMS)
  find_package(Python QUIET COMPONENTS Interpreter)
endif()

if(GEMCUT_FORMS)
  find_package(OpenMP QUIET COMPONENTS CXX)  # Without it, assembly runs on one thread.
  gemcut_find_basix()
  gemcut_need(Basix_FOUND "Basix 0.11 (pip install 'fenics-basix==0.11.*'), or -DGEMCUT_FORMS=OFF")
endif()

if(GEMCUT_PYTHON)
  gemcut_python_folders(nanobind_wheel nanobind)
  find_package(nanobind CONFIG QUIET HINTS ${nanobind_wheel})
  gemcut_need(nanobind_FOUND "nanobind (pip install nanobind)")
endif()

if(GEMCUT_TESTS)
  find_package(Catch2 QUIET)
  gemcut_need(Catch2_FOUND "Catch2 2.13 or 3 (catch2)")
endif()

if(missing)
  message(FATAL_ERROR "gemcut needs these, with Debian's names in brackets:${missing}")
endif()
