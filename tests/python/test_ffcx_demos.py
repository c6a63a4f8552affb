"""Every form and expression in the demos of FFCx's source distribution, which pip downloads."""

import ctypes as ct
import subprocess
import sys
import tarfile

import ffcx
import ffcx.main
import pytest
import ufl.algorithms
from compare import assert_alike, compared
from compilers import BUILD, compile_c, is_form
from descriptors import Expression, Form

import gemcut.cli

# In complex mode, MathFunctions gives complex values to functions that take only reals.
REAL_ONLY = ("BiharmonicHHJ", "BiharmonicRegge", "MathFunctions", "StabilisedStokes")
COMPLEX_ONLY = ("ComplexPoisson",)


@pytest.fixture(scope="module")
def demos(tmp_path_factory):
    downloads, folder = BUILD / f"ffcx-{ffcx.__version__}", tmp_path_factory.mktemp("demos")
    if not any(downloads.glob("*.tar.gz")):
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--dest", downloads]
        command += ["--no-binary", "fenics-ffcx", f"fenics-ffcx=={ffcx.__version__}"]
        subprocess.run(command, check=True)
    with tarfile.open(next(downloads.glob("*.tar.gz"))) as archive:
        for member in archive:
            parts = member.name.split("/")
            if len(parts) == 3 and parts[1] == "demo" and not parts[2].startswith("test_"):
                (folder / parts[2]).write_bytes(archive.extractfile(member).read())
    return sorted(folder.glob("*.py"))


def build(main, demo, folder, options):
    folder.mkdir(exist_ok=True)
    assert main([str(demo), "-d", str(folder), *options]) == 0
    compile_c((folder / f"{demo.stem}.c").read_text(), folder / f"{demo.stem}.so", "-O0")
    return ct.CDLL(str(folder / f"{demo.stem}.so"))


@pytest.mark.slow
@pytest.mark.parametrize("scalar_type", ["float64", "complex128"])
def test_the_demos_agree(demos, scalar_type, tmp_path):
    assert len(demos) > 20
    options = ["--scalar_type", scalar_type, "--table_rtol", "1e-14", "--table_atol", "1e-14"]
    for demo in demos:
        if demo.stem in (COMPLEX_ONLY if scalar_type == "float64" else REAL_ONLY):
            continue
        ours = build(gemcut.cli.main, demo, tmp_path / "gemcut", options)
        theirs = build(ffcx.main.main, demo, tmp_path / "ffcx", options)
        loaded = ufl.algorithms.load_ufl_file(str(demo))
        for k, item in [*enumerate(loaded.forms), *enumerate(loaded.expressions)]:
            kind, struct = ("form", Form) if is_form(item) else ("expression", Expression)
            name = loaded.object_names.get(id(item if is_form(item) else item[0]), k)
            symbol = f"{kind}_{demo.stem}_{name}"
            print(symbol)
            pair = (ct.POINTER(struct).in_dll(lib, symbol).contents for lib in (ours, theirs))
            # These keep the arguments of MathFunctions between 0 and 1.
            assert_alike(item, *pair, scalar_type, amplitude=0.02, step=0.125)
            compared.append(symbol)
