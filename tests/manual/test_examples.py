"""Every fenced block of the manual is run or checked, and prints what the manual shows."""

import re

import manual
import pytest
from run_examples import run_program, run_scripts, scripts_of, shows

PROGRAMS = {name: b for page in manual.PAGES for name, b in manual.programs_of(page).items()}
SCRIPTS = {p.name: blocks for p in manual.PAGES if (blocks := scripts_of(p, with_dolfinx=False))}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_runs(name, tmp_path):
    run_program(name, PROGRAMS[name], tmp_path)


@pytest.mark.parametrize("page", SCRIPTS)
def test_the_scripts_of_a_page_run(page, tmp_path):
    run_scripts(SCRIPTS[page], tmp_path)


def is_used(file, blocks):
    """Whether a script names it, or it is in the project that tests/install/run.sh builds."""
    users = [b for b in blocks if b.is_script]
    if file.page == manual.PROJECT_PAGE:
        users += [b for b in blocks if b.file_name == "CMakeLists.txt"]
    stem = file.file_name.split(".")[0]
    return any(re.search(rf"\b{stem}\b", user.text) for user in users)


def fault_of(block, blocks):
    if block.is_statements:
        in_program = any(block in program for program in PROGRAMS.values())
        return None if in_program else "no block that opens with an #include comes before it"
    if block.file_name:
        return None if is_used(block, blocks) else "nothing uses this file"
    if block.quoted_file:
        return None if shows(block, block.quoted_file.read_text()) else "the file has other text"
    if block.marks == ["ci"]:
        ci = (manual.ROOT / ".ci/run").read_text().splitlines()
        commands = [line.split("#")[0].strip() for line in block.text.splitlines()]
        is_run = all(any(line.startswith(command) for line in ci) for command in commands)
        return None if is_run else ".ci/run does not run this"
    if block.is_script or (block.language, block.marks) == ("text", ["diagram"]):
        return None
    return "nothing runs or checks it; see docs/extending.md"


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_no_block_goes_unchecked(page):
    blocks = manual.blocks_of(page)
    assert [f"{block}: {fault}" for block in blocks if (fault := fault_of(block, blocks))] == []
    prose = manual.FENCE.sub("", page.read_text(encoding="utf-8"))
    assert not re.findall(r"^\W*(?:```|~~~).*|\n\n {4}.*", prose, re.MULTILINE), "unread blocks"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("```\nx\n```", "nothing runs"),
        ("```c\nint x;\n```", "nothing runs"),
        ("```sh dolfin\ntrue\n```", "nothing runs"),
        ("```text output\nx\n```", "nothing runs"),
        ("```cpp\nint x;\n```", "#include"),
        ("```python\n# idle.py\n```", "nothing uses"),
        ("```cmake\n# CMakeLists.txt\n```", "nothing uses"),
        ("```text from=LICENSE\n...\nNo such line\n...\n```", "other text"),
        ("```sh ci\n./run away\n```", "does not run"),
    ],
)
def test_an_unchecked_block_is_found(text, fault, tmp_path):
    (tmp_path / "page.md").write_text(text)
    blocks = manual.blocks_of(tmp_path / "page.md")
    assert fault in fault_of(blocks[0], blocks)
