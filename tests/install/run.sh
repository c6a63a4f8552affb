#!/usr/bin/env bash
# Uses gemcut from outside the checkout, in each way that docs/embedding.md gives. It needs build/dev
# to be built. Its arguments are a Python that has Basix and FFCx, the number of jobs, and the steps
# to take if not all.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
python=$1
export CMAKE_BUILD_PARALLEL_LEVEL=$2 CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_GENERATOR=Ninja
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export TMPDIR=$work CCACHE_BASEDIR=$work GEMCUT_CACHE_DIR=$work/cache PIP_DISABLE_PIP_VERSION_CHECK=1
unset PYTHONPATH
prefix="$work/a prefix" examples="$work/the examples" url=file://$work/repository

fail() { echo "$*" >&2 && exit 1; }

# build SOURCE FOLDER [OPTION...]
build() {
  cmake -S "$1" -B "$2" --log-level=WARNING -Wno-unused-cli "${@:3}" >/dev/null
  cmake --build "$2" >"$2/log" || fail "$(cat "$2/log")"
}

# Runs a program that may need neither gemcut, nor what gemcut links, nor a compiler.
run_shipped() {
  [[ $(nm -C "$1") != *gemcut::* ]] || fail "$1 holds a part of gemcut"
  [[ $(ldd "$1") != *@(libbasix|libisl|libfmt)* ]] || fail "$1 links what gemcut does"
  env -i CC=false "$1"
}

mkdir "$examples"
"$python" "$root/tests/manual/manual.py" project "$examples"

# The working tree, as a repository to clone.
mkdir repository
tar -C "$root" --exclude=./build --exclude=./.git -cf - . | tar -C repository -xf -
git -C repository init --quiet --initial-branch=main
git -C repository add .
git -C repository -c user.name=test -c user.email=test@localhost commit --quiet -m test

cmake --install "$root/build/dev" --prefix installed >/dev/null
mv installed "$prefix"  # It must not mind being moved.

step_headers() {
  local header all=all.cpp
  (cd "$prefix/include" && find gemcut -name '*.hpp' ! -name eigen.hpp | sort) |
    while read -r header; do echo "#include <$header>"; done >"$all"
  c++ -std=c++23 -fsyntax-only -I "$prefix/include" -MD -MF all.d "$all"
  grep -q gemcut/forms/kernel.hpp all.d
  ! grep -E '/(fmt|isl|boost|Eigen|CL|basix|nanobind)/|/omp\.h' all.d ||
    fail "A public header includes a private dependency"
  ! grep -F "$root" "$prefix"/lib*/cmake/gemcut/gemcut-targets*.cmake ||
    fail "The installed targets refer to the checkout"
}

# build_examples PREFIX FOLDER [OPTION...]
build_examples() {
  build "$examples" "$2" "-DCMAKE_PREFIX_PATH=$1" -DCMAKE_DISABLE_FIND_PACKAGE_{Boost,Eigen3}=ON "${@:3}"
  for source in "$examples"/*.cpp; do
    ! grep -q 'int main' "$source" || "$2/$(basename "$source" .cpp)"
  done
  run_shipped "$2/shipped"
  run_shipped "$2/shipped_from_ufl"
}

with_built_package() { PYTHONPATH=$root/build/dev/python "$@"; }

step_install() {
  with_built_package build_examples "$prefix" "from install" "-DPython_EXECUTABLE=$python"
}

step_archive() {
  cpack --config "$root/build/dev/CPackConfig.cmake" -B packed >/dev/null
  mkdir unpacked
  tar -C unpacked --strip-components=1 -xf packed/gemcut-*.tar.gz
  with_built_package build_examples "$work/unpacked" from_archive "-DPython_EXECUTABLE=$python"
}

# pip keeps the wheel that it builds from a commit, so one build serves both ways. That is set up as
# build/dev is, for ccache to have most of its objects.
step_pip() {
  "$python" -m venv from_git
  "$python" -m venv from_wheel
  CXX=c++ from_git/bin/pip install --quiet --cache-dir pip --config-settings build-dir=build/wheel \
    --config-settings "cmake.define.GEMCUT_WERROR=${CI:-false}" \
    "git+$url@$(git -C repository rev-parse HEAD)"
  from_wheel/bin/pip install --quiet --cache-dir pip "$(find pip -name 'gemcut-*.whl')"
  local ufcx
  ufcx=$("$python" -c 'import ffcx.codegeneration as c; print(c.get_include_path())')
  for venv in from_git from_wheel; do
    $venv/bin/gemcut --dir $venv "$examples/heat.py"
    cc -std=c23 -Wall -Werror -I "$ufcx" -I $venv "$examples/shipped.c" $venv/heat.c -lm -o $venv/shipped
    run_shipped $venv/shipped
  done
}

# This build is also the one for ThreadSanitizer. OpenMP is off, since its runtime is not instrumented.
step_fetch() {
  build "$root/tests/install" fetched "-DURL=$url" "-DEXAMPLES=$examples" \
    "-DPython_EXECUTABLE=$python" -DCMAKE_CXX_FLAGS=-fsanitize=thread -DGEMCUT_OPENCL=OFF \
    -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON
  run_shipped fetched/shipped
  for _ in misses hits; do
    CC="cc -fsanitize=thread" OPENBLAS_NUM_THREADS=1 TSAN_OPTIONS=halt_on_error=1 fetched/concurrent
  done
}

# The kernel cache is keyed on this file, which must change with a source and with the flags.
step_identity() {
  identity() {
    cmake -S repository -B identity "-DPython_EXECUTABLE=$python" "$@" >/dev/null
    ninja -C identity -t commands -s backends/identity.cpp | sh  # Without building any library.
    cksum <identity/backends/identity.cpp
  }
  local all
  all=$(identity; echo >>repository/forms/cell.hpp; identity; identity -DCMAKE_CXX_FLAGS=-ffast-math)
  [[ $(sort -u <<<"$all" | wc -l) == 3 ]] || fail "A rebuild kept its identity"
  [[ $(ninja -C identity -t query backends/identity.cpp) == *forms/cell.hpp* ]]
}

# coffee alone must look for none of the other libraries.
step_coffee() {
  build repository coffee -DGEMCUT_COFFEE_ONLY=ON -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_DISABLE_FIND_PACKAGE_{Boost,Eigen3,OpenCL}=ON
  cmake --install coffee --prefix coffee/installed >/dev/null
  [[ $(ls coffee/installed/lib*/*.a) == */libgemcut_coffee.a ]]
}

has_micromamba() { command -v micromamba >/dev/null || { echo "Skipped: it needs micromamba" && false; }; }

step_mfem() {
  local mfem=$root/build/mfem
  if [[ ! -x $mfem/bin/mpiexec ]]; then
    has_micromamba || return 0
    echo "Installing MFEM from conda-forge into build/mfem"
    micromamba create --yes --quiet --prefix "$mfem" --override-channels --channel conda-forge mfem=4.8
  fi
  build "$root/demos/mfem" mfem -DCMAKE_BUILD_TYPE=Release "-DPython_EXECUTABLE=$python" \
    "-DCMAKE_PREFIX_PATH=$prefix" "-DCMAKE_INCLUDE_PATH=$mfem/include" \
    "-DCMAKE_LIBRARY_PATH=$mfem/lib"
  run_shipped mfem/gemcut_in_mfem
}

step_dolfinx() {
  local dolfinx=$root/build/dolfinx
  if [[ ! -x $dolfinx/bin/mpiexec ]]; then
    has_micromamba || return 0
    bash "$root/tests/dolfinx/install.sh"
  fi
  # The environment's libraries name its own sysroot, which only its own compiler can link with.
  CC=$dolfinx/bin/gcc CXX=$dolfinx/bin/g++ PATH=$PATH:$dolfinx/bin \
    PKG_CONFIG_PATH=$dolfinx/lib/pkgconfig with_built_package build "$root/demos/dolfinx" dolfinx \
    "-DCMAKE_PREFIX_PATH=$prefix;$dolfinx" "-DPython_EXECUTABLE=$python"
  dolfinx/gemcut_in_dolfinx
}

steps=("${@:3}")
((${#steps[@]})) || steps=(headers install archive pip fetch identity coffee mfem dolfinx)
for step in "${steps[@]}"; do
  echo "--> $step, after $SECONDS s"
  "step_$step"
done
