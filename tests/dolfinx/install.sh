#!/usr/bin/env bash
# Installs gemcut into build/dolfinx, a conda-forge environment with DOLFINx.
set -euo pipefail
cd "$(dirname "$0")/../.."
prefix=$PWD/build/dolfinx

if [[ ! -x $prefix/bin/mpiexec ]]; then
  echo "Installing DOLFINx from conda-forge into build/dolfinx (2 GB)"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    python=3.12 'fenics-dolfinx=0.11' gxx=16 mpich scipy pytest pip
fi

unset PYTHONPATH
if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi
# It is set up as build/dev is, for ccache to have most of its objects.
CXX=${CXX:-c++} "$prefix/bin/python" -m pip install --quiet --disable-pip-version-check \
  --config-settings build-dir=build/dolfinx-wheel \
  --config-settings "cmake.define.GEMCUT_WERROR=${CI:-false}" .
