"""The examples of the manual that need DOLFINx run, and print what it shows."""

import shlex

import manual
import pytest
from run_examples import run_scripts, scripts_of
from test_scripts import MPIEXEC

SCRIPTS = {p.name: blocks for p in manual.PAGES if (blocks := scripts_of(p, with_dolfinx=True))}


@pytest.mark.parametrize("page", SCRIPTS)
def test_the_scripts_of_a_page_run(page, tmp_path):
    run_scripts(SCRIPTS[page], tmp_path, f'mpiexec() {{ {shlex.join(map(str, MPIEXEC))} "$@"; }}')
