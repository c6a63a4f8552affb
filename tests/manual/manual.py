"""Reads the fenced blocks of the README and docs/, and writes out those that must be built.

docs/extending.md says what each kind of block is. `manual.py programs FOLDER` writes the C++
programs and lists them for CMake. `manual.py project FOLDER` writes the files of a user's project.
"""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
PROJECT_PAGE = ROOT / "docs/embedding.md"
FENCE = re.compile(r"^```([^\n`]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
END_OF_BLOCK = "\f"  # A C++ program prints this after each of its blocks.


@dataclass
class Block:
    page: Path
    line: int
    language: str
    marks: list[str]
    text: str
    outputs: list["Block"] = field(default_factory=list)

    def __str__(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    @property
    def file_name(self):
        """The name in a comment on its first line, if it is a file."""
        found = re.match(r"(?:#|//) (\w+\.\w+)\n", self.text)
        return found[1] if found and not self.marks else None

    @property
    def quoted_file(self):
        return next((ROOT / m[5:] for m in self.marks if m.startswith("from=")), None)

    @property
    def is_statements(self):
        return self.language == "cpp" and not self.marks and not self.file_name

    @property
    def is_script(self):
        marks_allow = set(self.marks) <= {"dolfinx", "fails"}
        return self.language in ("sh", "python") and marks_allow and not self.file_name


def blocks_of(page):
    """In order. An output is not among them, but with the block that prints it."""
    text, blocks = page.read_text(encoding="utf-8"), []
    for fence in FENCE.finditer(text):
        language, *marks = fence[1].split() or [""]
        block = Block(page, text.count("\n", 0, fence.start()) + 1, language, marks, fence[2])
        has_printer = blocks and (blocks[-1].is_statements or blocks[-1].is_script)
        (blocks[-1].outputs if "output" in marks and has_printer else blocks).append(block)
    return blocks


def programs_of(page):
    """The blocks of each C++ program, by its name. One that opens with an include begins one."""
    programs = []
    for block in blocks_of(page):
        if block.is_statements and block.text.startswith("#include"):
            programs.append([block])
        elif block.is_statements and programs:
            programs[-1].append(block)
    return {f"{page.stem.lower()}_{k}": blocks for k, blocks in enumerate(programs, 1)}


def source_of(blocks):
    """Each block's scope lies in that of the one before, so it may use a name or take it over."""
    include = re.compile(r"^#include .*", re.MULTILINE)
    lines = [f"#include <{header}>" for header in ("cassert", "fstream", "iostream")]
    lines += [line for block in blocks for line in include.findall(block.text)]
    lines += ["int main()"]
    for block in blocks:
        lines += ["{", f'#line {block.line + 1} "{block.page.relative_to(ROOT)}"']
        lines += [include.sub("", block.text), f"std::cout << char({ord(END_OF_BLOCK)});"]
    return "\n".join([*lines, "}" * len(blocks), ""])


def write_programs(folder):
    """Prints each one's name, and the libraries whose headers it includes."""
    for page in PAGES:
        for name, blocks in programs_of(page).items():
            path, source = folder / f"{name}.cpp", source_of(blocks)
            if not path.exists() or path.read_text(encoding="utf-8") != source:
                path.write_text(source, encoding="utf-8")
            print(name, *re.findall(r"#include <(gemcut/\w+|Eigen)", source))


def write_files(page, folder):
    """Blocks with one name are the parts of one file."""
    for block in blocks_of(page):
        if block.file_name:
            with (folder / block.file_name).open("a", encoding="utf-8") as file:
                file.write(block.text)


if __name__ == "__main__":
    commands = {"programs": write_programs, "project": lambda to: write_files(PROJECT_PAGE, to)}
    commands[sys.argv[1]](Path(sys.argv[2]))
