"""The manual's pages, and the code blocks in them."""

import re
from typing import NamedTuple

from tests.support.server import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(
    r"(?:`(?P<file>[\w./-]+)`:\n\n|<!-- not run: (?P<excuse>[^\n]+) -->\n)?"
    r"^```(?P<language>\w*)\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<output>.*?)^```\n)?",
    re.DOTALL | re.MULTILINE,
)


class Block(NamedTuple):
    file: str  # named at the end of the paragraph above it
    excuse: str  # from a `<!-- not run: … -->` on the line above it
    language: str
    code: str
    output: str  # the `text` block below it


def blocks(page):
    return [Block(**found.groupdict("")) for found in _BLOCK.finditer(page.read_text())]


def text_of(name):
    return (ROOT / "docs" / name).read_text()
