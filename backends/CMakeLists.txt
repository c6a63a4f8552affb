gemcut_library(backends
  accelerator.cpp
  array/einsum_cache.cpp
  array/einsum_layout.cpp
  array/kernel.cpp
  array/last_call.cpp
  array/view.cpp
  cache.cpp
  code.cpp
  compiler.cpp
  device_array.cpp
  device_code.cpp
  device_runtime.cpp
  executable.cpp
  file_scope.cpp
  jit.cpp
  limits.cpp
  lower.cpp
  lower_expression.cpp
  options.cpp
  pipeline.cpp
  routines.cpp
  strided.cpp
  system.cpp
  ALONE
  cuda_c.cpp
  host_c.cpp
  host_runtime.cpp
  lower_groups.cpp
  lower_memory.cpp
  lower_region.cpp
  offload_c.cpp
  opencl_c.cpp
  support_functions.cpp
  vector_math.cpp
)
target_link_libraries(gemcut_backends PUBLIC gemcut::coffee gemcut::impero
                                      PRIVATE Boost::headers Threads::Threads ${CMAKE_DL_LIBS})
gemcut_add_identity(gemcut_backends)
set_source_files_properties(opencl_driver.cpp opencl_absent.cpp cuda_driver.cpp cuda_absent.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(GEMCUT_OPENCL)
  target_sources(gemcut_backends PRIVATE opencl_driver.cpp)
  target_include_directories(gemcut_backends SYSTEM PRIVATE "${OPENCL_HPP_DIR}")
  target_link_libraries(gemcut_backends PRIVATE OpenCL::OpenCL)
  target_compile_definitions(gemcut_backends PRIVATE
    CL_HPP_ENABLE_EXCEPTIONS CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120)
else()
  target_sources(gemcut_backends PRIVATE opencl_absent.cpp)
endif()

if(GEMCUT_CUDA)
  target_sources(gemcut_backends PRIVATE cuda_driver.cpp)
  set_source_files_properties(cuda_driver.cpp PROPERTIES
    COMPILE_OPTIONS "-isystem;${CUDA_HEADER_DIR}"
    COMPILE_DEFINITIONS GEMCUT_NVRTC_LIBRARY="${CUDA_nvrtc_LIBRARY}")
else()
  target_sources(gemcut_backends PRIVATE cuda_absent.cpp)
endif()
