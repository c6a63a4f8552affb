"""The `gemcut` command."""

import ctypes as ct
import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from compare import assert_alike
from compilers import INCLUDE, compile_c, with_ffcx
from descriptors import SCALAR_TYPES, Expression, Form

from gemcut.cli import main

PRELUDE = """\
from basix.ufl import element
from ufl import *
mesh = Mesh(element("P", "triangle", 1, shape=(2,)))
V = FunctionSpace(mesh, element("P", "triangle", 2))
u, v, f, kappa = TrialFunction(V), TestFunction(V), Coefficient(V), Constant(mesh)
"""
POISSON = PRELUDE + "a = kappa * inner(grad(u), grad(v)) * dx\nL = inner(f, v) * dx\n"
EVERYTHING = (
    PRELUDE
    + """\
x = SpatialCoordinate(mesh)
a = exp(f) * inner(grad(u), grad(v)) * dx + inner(jump(grad(u)), avg(grad(v))) * dS
L = inner(conditional(x[0] < 0.5, sqrt(f), abs(f)), v) * ds(1) + inner(kappa, v) * dP
M = derivative(f * dx, Coefficient(V), f)
J = bessel_K(1, x[0]) * erf(x[1]) * dx
flux = kappa * grad(f)
forms, expressions = [a, L, M, J], [(flux, [[0.25, 0.25]])]
"""
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    Path("poisson.py").write_text(POISSON)


def gemcut(line):
    assert main(line.split()) == 0


def in_a_process(*arguments, **environment):
    command = [sys.executable, "-m", "gemcut", *arguments]
    paths = os.pathsep.join(sys.path)
    variables = os.environ | {"PYTHONPATH": paths} | environment
    return subprocess.run(command, capture_output=True, text=True, env=variables)


def outputs():
    return sorted(str(path) for path in Path().rglob("*") if path.suffix not in (".py", ""))


def load(stem, symbol, struct=Form):
    library = Path(f"{stem}.so").resolve()
    compile_c(Path(f"{stem}.c").read_text(), library, "-O1")
    return ct.POINTER(struct).in_dll(ct.CDLL(str(library)), symbol).contents


def test_it_writes_a_header_and_a_source_with_the_names_of_the_file():
    gemcut("poisson.py")
    assert outputs() == ["poisson.c", "poisson.h"]
    assert load("poisson", "form_poisson_a").description()["constant names"] == [b"kappa"]
    assert load("poisson", "form_poisson_L").description()["coefficient names"] == [b"f"]


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("F = f * f * v * dx\nJ = derivative(F, f)", ["form_p_F", "form_p_J"]),
        ("M = f * dx\nunused = f * ds", ["form_p_M"]),
        ("energy = f * dx\nforms = [energy, f * ds]", ["form_p_energy", "form_p_1"]),
        ("flux = grad(f)\nexpressions = [(flux, [[0.1, 0.1]])]", ["expression_p_flux"]),
        ("F = (u - f) * v * dx\na, L = system(F)", ["form_p_a", "form_p_L"]),
        ("elements = [V.ufl_element()]", []),
        ("θ = f * dx\nλ = f * ds\nforms = [θ, λ]", ["form_p_θ", "form_p_λ"]),
        ("M = f * dx\nforms = None", ["form_p_M"]),
        ("M = sum(sin(k * f) for k in range(1500)) * dx(degree=1)", ["form_p_M"]),
    ],
)
def test_it_exports_what_ffcx_does(text, symbols):
    Path("p.py").write_text(PRELUDE + text)
    gemcut("p.py")
    lines = Path("p.h").read_text().splitlines()
    assert [line.split()[-1].strip("*;") for line in lines if "extern ufcx" in line] == symbols


def test_an_expression_has_the_names_of_the_file():
    Path("p.py").write_text(EVERYTHING)
    gemcut("p.py")
    found = load("p", "expression_p_flux", Expression).description()
    assert (found["coefficient names"], found["constant names"]) == ([b"f"], [b"kappa"])


def test_several_files_with_a_folder_stems_and_prefixes():
    shutil.copy("poisson.py", "other.py")
    gemcut("poisson.py other.py -d new/folder")
    gemcut("-o one two -n first second -i poisson.py other.py")
    stems = ("new/folder/other", "new/folder/poisson", "one", "two")
    assert outputs() == [f"{stem}.{suffix}" for stem in stems for suffix in "ch"]
    assert load("two", "form_second_a").rank == 2


@pytest.mark.parametrize("arch", ["native", "avx512", "avx2", "sse2", "neon", "iso"])
def test_code_for_any_architecture_is_right_here(arch):
    Path("p.py").write_text(PRELUDE + "a = inner(exp(Coefficient(V)) * grad(u), grad(v)) * dx")
    gemcut(f"p.py --arch {arch}")
    form = runpy.run_path("p.py")["a"]
    assert_alike(form, load("p", "form_p_a"), with_ffcx([form])[0])


@pytest.mark.parametrize("scalar_type", SCALAR_TYPES)
def test_the_scalar_type_picks_the_one_kernel(scalar_type):
    gemcut(f"poisson.py --scalar_type {scalar_type}")
    ((_, integral),) = load("poisson", "form_poisson_a").table()
    assert [name for name in SCALAR_TYPES if getattr(integral, name)] == [scalar_type]


def test_the_diagonal_has_rank_one():
    gemcut("poisson.py --part diagonal")
    assert load("poisson", "form_poisson_a").rank == 1


def test_the_other_options_of_ffcx_change_nothing():
    gemcut("poisson.py -d plain")
    tolerances = "--table_rtol 1e-3 --table_atol 1e-3 --epsilon 1e-3"
    gemcut(f"poisson.py --sum_factorization {tolerances} --verbosity 20 --language C")
    assert Path("poisson.c").read_text() == Path("plain/poisson.c").read_text()


def test_the_command_line_overrides_the_folders_options_and_those_the_users():
    def scalar_type(line="poisson.py"):
        gemcut(line)
        return [name for name in SCALAR_TYPES if f"_{name} =" in Path("poisson.c").read_text()]

    Path("config/ffcx").mkdir(parents=True)
    Path("config/ffcx/ffcx_options.json").write_text(json.dumps({"scalar_type": "complex64"}))
    assert scalar_type() == ["complex64"]
    Path("ffcx_options.json").write_text('{"scalar_type": "float32"}', encoding="utf-8-sig")
    assert scalar_type() == ["float32"]
    assert scalar_type("poisson.py --scalar_type float64") == ["float64"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "ffcx_options.json"),
        ("[1]", "ffcx_options.json"),
        ('{"scalar_type": "quad"}', "unknown scalar type 'quad'"),
        ('{"scalar_type": "int32"}', "unknown scalar type 'int32'"),
        ('{"part": "upper"}', "unknown part 'upper'"),
        ('{"arch": 3}', "'3'"),
        ('{"language": "numba"}', "numba"),
    ],
)
def test_bad_options_are_named(text, message, capsys):
    Path("ffcx_options.json").write_text(text)
    assert main(["poisson.py"]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("stage", "word"), [("algebra", "sum"), ("loops", "for"), ("cost", "operations")]
)
def test_show_prints_a_stage_of_each_form(stage, word, capsys):
    gemcut(f"poisson.py --show {stage}")
    text = capsys.readouterr().out
    assert "# poisson.py: a\n" in text
    assert "# poisson.py: L\n" in text
    assert word in text


def test_an_unknown_stage_lists_the_known(capsys):
    assert main(["poisson.py", "--show", "nothing"]) == 1
    assert "expected one of algebra, loops, " in capsys.readouterr().err
    assert outputs() == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = u * v *", "bad.py:6: SyntaxError"),
        ("\na = missing * dx", "bad.py:7: NameError: name 'missing'"),
        ("a = inner(grad(u), v) * dx", "bad.py:6: ValueError"),
        ("def form():\n    return 1 / 0\na = form()", "bad.py:7: ZeroDivisionError"),
        ("L = v * dx\na = u * u * v * dx", "bad.py:7: in 'a': the form is not linear in the trial"),
        ("forms = [sin(v) * dx]", "bad.py:6: in '0': the form is not linear"),
        ("forms = [f]", "bad.py:6: `forms` must be a list of forms"),
        ("expressions = [f]", "bad.py:6: `expressions` must be a list of (expression, points)"),
        ("expressions = [(2 * f, [0.1, 0.2])]", "bad.py:6: in '0': points must be an array"),
        ("M = f * dx(degree='two')", "bad.py:6: in 'M': the quadrature degree 'two'"),
        ("M = f * dx(2**40)", "bad.py:6: in 'M': the subdomain id"),
        ("M = f ** 10**400 * dx", "bad.py:6: in 'M'"),
        (
            "g = Coefficient(FunctionSpace(Mesh(element('Q', 'hexahedron', 1, shape=(3,))),"
            " element('Q', 'hexahedron', 2)))\nM = g.dx(0, 0, 0, 0, 0, 0) * dx",
            "is differentiated past the limit of order 5",
        ),
        ("a = u * v", "no form is named a"),
        ("raise SystemExit(0)", "bad.py:6: SystemExit"),
    ],
)
def test_an_error_is_one_line_with_its_place_and_leaves_no_output(text, message, capsys):
    Path("bad.py").write_text(PRELUDE + text)
    assert main(["poisson.py", "bad.py"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert outputs() == []


@pytest.mark.parametrize(
    ("line", "message"),
    [("absent.py", "absent.py: No such file"), ("poisson.py -d poisson.py", "cannot write")],
)
def test_files_that_cannot_be_read_or_written(line, message, capsys):
    assert main(line.split()) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("line", ["", "-o a b -i poisson.py", "poisson.py sub/poisson.py"])
def test_a_wrong_command_line_prints_the_usage(line, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(line.split())
    assert "usage: gemcut" in capsys.readouterr().err


def test_thousands_of_points_get_one_warning_with_the_remedy():
    forms = "M = sin(f)**12 * dx(1) + sin(f)**13 * dx(2)\nL = sin(f)**12 * v * dx"
    Path("p.py").write_text(PRELUDE.replace("2))", "4))") + forms)
    done = in_a_process("p.py")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 0
    assert line.startswith("gemcut: warning: the estimated quadrature degree")
    assert "dx(degree=4)" in line


@pytest.mark.parametrize(
    "content",
    [
        POISSON.encode("utf-8-sig"),
        POISSON.replace("\n", "\r\n").encode(),
        f"# Équation\n{POISSON}".encode(),
        f"# coding: latin-1\n# Équation\n{POISSON}".encode("latin-1"),
    ],
    ids=["bom", "crlf", "accents", "latin-1"],
)
def test_files_as_other_editors_save_them(content):
    gemcut("poisson.py -d plain")
    Path("mes données").mkdir()
    Path("mes données/poisson.py").write_bytes(content)
    assert main(["mes données/poisson.py", "-d", "le résultat"]) == 0
    assert Path("le résultat/poisson.c").read_bytes() == Path("plain/poisson.c").read_bytes()


@pytest.mark.parametrize(
    ("name", "stem"), [("heat 2-D.v1.py", "heat_2_D_v1"), ("a - b.py", "a_b"), ("3é.py", "3_")]
)
def test_a_files_name_is_cleaned_as_ffcx_cleans_it(name, stem):
    shutil.copy("poisson.py", name)
    assert main([name]) == 0
    assert load(stem, f"form_{stem}_a").rank == 2


@pytest.mark.parametrize("target", ["host", "opencl", "cuda"])
def test_paths_and_names_may_hold_anything(target):
    odd = "é \"'* {0}\n#error"
    Path(odd).mkdir()
    names = f"globals()[{odd + '*/'!r}], globals()['kernel'] = f, kappa\ndel f, kappa\n"
    Path(odd, f"{odd}.py").write_text(POISSON + names + "forms = [λ := a, L]\ndel a")
    options = ["--target", target, "-d", f"{odd}/out put", "-o", "a stem", "-n", odd + "*/"]
    assert main([*options, "-i", f"{odd}/{odd}.py"]) == 0
    sources = sorted(Path(odd, "out put").glob("a stem*.c*"))
    assert len(sources) == (1 if target == "host" else 2)
    for source in sources:  # A name that left its comment or its string would end the run.
        command = [INCLUDE, "-fsyntax-only"] if target == "host" else ["-E", "-x", "c"]
        subprocess.run(["cc", *command, source], check=True, capture_output=True)


def test_functions_may_have_names_that_mean_something_in_c():
    names = ["A", "I", "NULL", "c", "coordinates", "double", "entity", "exp", "free", "i", "int"]
    names += ["q", "restrict", "scratch", "w", "λ", "μ"]
    lines = [f"{name} = Coefficient(V)" for name in names]
    text = "\n".join([PRELUDE, *lines, f"L = sin({' + '.join(names)}) * v * ds(degree=2)"])
    Path("p.py").write_text(text, encoding="utf-8")
    gemcut("p.py")
    found = load("p", "form_p_L").description()["coefficient names"]
    assert [name.decode() for name in found] == names


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ("", "-O2 -march=native"),
        ("--arch avx512 --scalar_type complex64", "-O0"),
        ("--arch iso", "-std=c11 -pedantic-errors"),
        ("--arch iso --scalar_type complex128", "-std=c11 -pedantic-errors"),
    ],
)
def test_the_source_compiles_without_a_warning(compiler, options, flags):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    Path("p.py").write_text(EVERYTHING)
    gemcut(f"p.py {options}")
    command = [compiler, INCLUDE, "-Wall", "-Wextra", "-Werror", *flags.split(), "-c", "p.c"]
    subprocess.run(command, check=True)


def test_the_header_serves_cpp():
    gemcut("poisson.py")
    lines = ['#include "poisson.h"'] * 2 + ["int main() { return form_poisson_a->rank != 2; }"]
    Path("main.cpp").write_text("\n".join(lines))
    subprocess.run(["cc", INCLUDE, "-c", "poisson.c"], check=True)
    subprocess.run(["c++", INCLUDE, "-Wall", "-Werror", "main.cpp", "poisson.o"], check=True)
    subprocess.run(["./a.out"], check=True)


def test_the_same_file_gives_the_same_bytes():
    Path("p.py").write_text(EVERYTHING)
    gemcut("poisson.py p.py")
    for seed in "12":
        assert in_a_process("p.py", "-d", seed, PYTHONHASHSEED=seed).returncode == 0
        assert Path(seed, "p.c").read_bytes() == Path("p.c").read_bytes()


def test_the_version():
    assert in_a_process("--version").stdout.startswith("gemcut 0.")


@pytest.mark.parametrize(
    ("target", "suffix", "word"), [("opencl", "cl", "__kernel"), ("cuda", "cu", "__global__")]
)
def test_a_device_gets_a_source_for_each_kernel(target, suffix, word):
    Path("all.py").write_text(EVERYTHING.replace("bessel_K(1, x[0])", "x[0]"))
    gemcut(f"--target {target} all.py")
    parts = ["J_cell", "L_exterior_facet_1", "L_vertex", "a_cell", "a_interior_facet"]
    assert outputs() == [f"all_{part}.{suffix}" for part in [*parts, "flux"]]  # M has vanished.
    for name in outputs():
        assert word in Path(name).read_text()
        assert "Launch " in Path(name).read_text()
    assert "kappa: float64" in Path(f"all_flux.{suffix}").read_text()
