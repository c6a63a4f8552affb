#!/usr/bin/env bash
# Installs gemcut into a conda-forge environment with DOLFINx, and runs the tests in this folder.
# Its arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."
prefix=$PWD/build/dolfinx

if [[ ! -x $prefix/bin/mpiexec ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "Skipping the DOLFINx tests: they need micromamba, to install DOLFINx from conda-forge."
    exit 0
  fi
  echo "Installing DOLFINx from conda-forge into build/dolfinx (2 GB)"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    python=3.12 'fenics-dolfinx=0.11' mpich scipy pytest pip
fi

unset PYTHONPATH
if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi
"$prefix/bin/python" -m pip install --quiet --disable-pip-version-check \
  --config-settings build-dir=build/dolfinx-wheel .
# FFCx's kernels are built by the environment's compiler, which must be on the path.
PATH=$prefix/bin:$PATH "$prefix/bin/python" -m pytest tests/dolfinx "$@"
