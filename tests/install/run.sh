#!/usr/bin/env bash
# Uses gemcut in the two ways that the README gives: installed by pip, and as a CMake subproject.
# It also builds coffee alone. Its arguments are a Python that has Basix, and the number of jobs.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
python=$1
export CMAKE_BUILD_PARALLEL_LEVEL=$2 CMAKE_CXX_COMPILER_LAUNCHER=ccache
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$python" -m venv venv
venv/bin/python -m pip install --quiet --disable-pip-version-check "$root"
env -u PYTHONPATH venv/bin/gemcut "$here/mass.py"
grep -q 'form_mass_a' mass.h
cc -std=c17 -Wall -Werror -c mass.c \
  -I "$("$python" -c 'import ffcx.codegeneration as c; print(c.get_include_path())')"

# Without optimisation, which would only make the build longer.
cmake -S "$here" -B consumer -G Ninja --log-level=WARNING "-DPython_EXECUTABLE=$python"
cmake --build consumer
GEMCUT_CACHE_DIR=$work/cache consumer/consumer

# coffee alone must look for none of the other libraries.
cmake -S "$root" -B coffee -G Ninja --log-level=WARNING --no-warn-unused-cli \
  -DGEMCUT_COFFEE_ONLY=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_DISABLE_FIND_PACKAGE_{Boost,Eigen3,OpenCL}=ON
cmake --build coffee
