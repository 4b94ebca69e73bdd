"""The pages' links lead somewhere, and their lists are as long as the things that they list."""

import re

import pytest
from snippets import FENCE, ROOT, pages

PAGES = [*pages(), ROOT / "THIRD_PARTY_NOTICES.md"]


def text(path):
    return (ROOT / path).read_text(encoding="utf-8")


def prose(page):
    return FENCE.sub("", text(page))


def links(page):
    """The file and anchor of each link within the checkout."""
    outside_code = re.sub(r"`.*?`", "", prose(page))
    for target in re.findall(r"\]\((?!https?:)(.*?)\)", outside_code):
        path, _, anchor = target.partition("#")
        yield ((page.parent / path).resolve() if path else page), anchor


def anchors(page):
    """As GitHub names them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_a_heading(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_lists_each_page():
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", text("README.md"), re.MULTILINE)
    assert sorted(listed) == sorted(page.name for page in ROOT.glob("docs/*.md"))


def test_each_target_of_make_help_is_described():
    targets = set(re.findall(r"^([a-z-]+):.*## ", text("Makefile"), re.MULTILINE))
    described = set(re.findall(r"`make ([a-z-]+)`", text("docs/building.md")))
    assert targets - described == {"all"}


def test_the_knobs_described_are_those_of_the_planner():
    knobs = re.findall(r'\[DRX_KNOB_\w+\] = \{"(.*?)"', text("src/ml/tuning.c"))
    cells = re.findall(r"^\| (`.*?) \|", text("docs/operator-kernels.md"), re.MULTILINE)
    assert sorted(re.findall(r"`(.*?)`", " ".join(cells))) == sorted(knobs)
