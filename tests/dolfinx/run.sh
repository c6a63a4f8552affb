#!/usr/bin/env bash
# Runs the tests in this folder under DOLFINx. Its arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."
prefix=$PWD/build/dolfinx

if [[ ! -x $prefix/bin/mpiexec ]] && ! command -v micromamba >/dev/null; then
  echo "Skipping the DOLFINx tests: they need micromamba, to install DOLFINx from conda-forge."
  exit 0
fi
bash tests/dolfinx/install.sh

unset PYTHONPATH
# FFCx's kernels are built by the environment's compiler, which must be on the path.
PATH=$prefix/bin:$PATH
"$prefix/bin/python" -m pytest tests/dolfinx "$@"

on_opencl() {
  GEMCUT_TEST_TARGET=opencl GEMCUT_MAPPING=$1 \
    "$prefix/bin/python" -m pytest -q tests/dolfinx/test_operator.py
}
if (($# == 0)); then
  on_opencl cpu &
  on_opencl gpu
  wait $!
fi
