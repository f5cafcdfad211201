import doctest
import re
import runpy
import subprocess
import sys

import pytest
from support.paths import ROOT

import mtprep

PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_doctests_pass_and_links_resolve(page):
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        headings = re.findall(
            r"^#+ (.*)", (page.parent / target if target else page).read_text("utf-8"), re.MULTILINE
        )
        anchors = [
            re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
        ]
        assert anchor in ["", *anchors]


@pytest.mark.parametrize("name", mtprep.__all__)
def test_public_name_is_documented(name):
    assert getattr(mtprep, name).__name__ == name
    assert re.search(f"`{name}[`(]", (ROOT / "docs/api.md").read_text("utf-8"))


def test_api_page_matches_the_code():
    generated = runpy.run_path(ROOT / "docs/generate_api.py")["generate_page"]()
    actual = (ROOT / "docs/api.md").read_text("utf-8")
    assert actual == generated, "run python docs/generate_api.py"


def test_the_command_starts_without_the_heavy_libraries():
    code = "import sys, mtprep.cli; print({'numba', 'numpy', 'sacrebleu'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
