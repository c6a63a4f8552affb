#!/usr/bin/env bash
# Builds this folder, and checks and times its kernels on the device. It needs a C++20 compiler and
# the device's driver, and for CUDA the toolkit in $CUDA_HOME. $GEMCUT_DEVICE picks a device by name.
set -euo pipefail
cd "$(dirname "$0")"

sources=(replay.cpp table.cpp gemcut/backends/accelerator.cpp)
if compgen -G 'data/*.cu' >/dev/null; then
  target=cuda toolkit=${CUDA_HOME:-/usr/local/cuda}
  sources+=(gemcut/backends/{cuda_driver,opencl_absent}.cpp -I"$toolkit/include" -ldl
    -DGEMCUT_NVRTC_LIBRARY="\"$toolkit/lib64/libnvrtc.so\"")
else
  target=opencl
  sources+=(gemcut/backends/{opencl_driver,cuda_absent}.cpp -l:libOpenCL.so.1
    -DCL_HPP_ENABLE_EXCEPTIONS -DCL_HPP_{MINIMUM,TARGET}_OPENCL_VERSION=120)
fi
"${CXX:-c++}" -std=c++20 -O1 -pthread -DFMT_HEADER_ONLY -I. -o replay "${sources[@]}"
./replay $target
