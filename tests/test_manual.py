import re
import shlex
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ON_SAMPLES = [
    line
    for page in (ROOT / "README.md", ROOT / "docs/commands.md")
    for line in re.findall(r"^kueueui (\w+ kueueui/samples/.*)", page.read_text(), re.MULTILINE)
]


@pytest.mark.parametrize("command", ON_SAMPLES)
def test_a_command_runs_as_printed(command, monkeypatch):
    monkeypatch.chdir(ROOT)
    call_command(*shlex.split(command, comments=True), stdout=(output := StringIO()))
    assert "llm-70b" in output.getvalue()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
