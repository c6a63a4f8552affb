"""The manual's links lead somewhere, and its lists are complete."""

import re

import manual
import pytest


def prose_of(page):
    return manual.FENCE.sub("", page.read_text(encoding="utf-8"))


def links_of(page):
    without_code = re.sub(r"`[^`]*`", "code", prose_of(page))
    return re.findall(r"\]\((?!https?://)([^)]*)\)", without_code)


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def is_broken(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return not target.exists() or (anchor and anchor not in anchors_of(target))

    assert [link for link in links_of(page) if is_broken(link)] == []


def test_the_readme_has_a_row_for_each_page():
    rows = re.findall(r"^\| \[.*?\]\((docs/\w+\.md)\)", prose_of(manual.ROOT / "README.md"), re.M)
    assert sorted(manual.ROOT / row for row in rows) == sorted(manual.ROOT.glob("docs/*.md"))


def test_the_design_lists_the_passes_of_the_pipeline():
    pipeline = (manual.ROOT / "backends/pipeline.cpp").read_text()
    passes = set(re.findall(r'(?:record|offer)\(\s*"(\w+)"', pipeline)) - {"input"}
    section = prose_of(manual.ROOT / "docs/design.md").split("## The passes")[1].split("\n## ")[0]
    first_column = " ".join(re.findall(r"^\|(.*?)\|", section, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_column)) == passes
