"""Every example in the manual runs as printed, and prints what the manual says.

A page's `sh` blocks run in order, in a folder that has the samples and the files that the page shows. The `text` block
below each is an excerpt of its output, in which `…` stands for anything. See `Block` for how to name a file, and how to
excuse a block that cannot run here.
"""

import re
import shlex
import subprocess

import pytest

from dispatch.core.fleet.dispatchers.registry import DISPATCHERS
from tests.builders import configuration, manager, replay
from tests.fleets.fleet import jobs, workers
from tests.manual.pages import PAGES, blocks
from tests.support.programs import find_program
from tests.support.server import MANAGE, ROOT

AS_INSTALLED = f'kueueui() {{ {shlex.join(MANAGE)} "$@"; }}\n'


def runs(block):
    return block.language == "sh" and not block.excuse


def first_missing(excerpt, output):
    rest = " ".join(output.split())
    for part in filter(None, map(str.split, re.split("[…\n]", excerpt))):
        _, found, rest = rest.partition(" ".join(part))
        if not found:
            return " ".join(part)
    return None


@pytest.mark.parametrize("page", [page for page in PAGES if any(map(runs, blocks(page)))], ids=lambda page: page.name)
def test_the_commands_print_what_the_page_shows(page, server, tmp_path):
    for program in ("curl", "jq"):
        find_program(program, package=program)
    (tmp_path / "kueueui").mkdir()
    (tmp_path / "kueueui/samples").symlink_to(ROOT / "kueueui/samples")
    environment = server.environment | {"server": server.url, "no_proxy": "127.0.0.1"}
    for block in blocks(page):
        if block.language in ("yaml", "csv"):
            (tmp_path / block.file).parent.mkdir(exist_ok=True)
            (tmp_path / block.file).write_text(block.code)
        elif runs(block):
            shell = ["bash", "-eo", "pipefail", "-c", f"exec 2>&1\n{AS_INSTALLED}{block.code}"]
            done = subprocess.run(shell, cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert (done.returncode, first_missing(block.output, done.stdout)) == (0, None), block.code + done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_escapes(page):
    commands = "".join(block.code for block in blocks(page) if runs(block))
    for block in blocks(page):
        assert block.language in ("sh", "yaml", "csv", "python", ""), block.code
        if runs(block):
            assert block.output.strip("…\n "), f"Show the output of, or excuse: {block.code}"
        elif block.language in ("yaml", "csv"):
            assert block.file and block.file.partition("/")[0] in commands, f"No command reads: {block.code}"
        elif not block.language:
            assert not re.search(r"^(\$|kueueui|curl|python|make) ", block.code, re.MULTILINE), block.code


def test_the_example_dispatcher_needs_only_its_module_and_a_name(monkeypatch):
    (code,) = [block.code for page in PAGES for block in blocks(page) if block.language == "python"]
    exec(code, module := {})
    monkeypatch.setitem(DISPATCHERS, "kueueui/last-first", module["LastFirst"])
    chosen = configuration(multiKueue={"dispatcherName": "kueueui/last-first"})
    result = replay(manager("team", ["a", "b", "c"]), chosen, jobs(2), workers=workers(a=1, b=1, c=1))
    assert [(each.starts, each.clusters) for each in result.values()] == [([0], ["c"]), ([60], ["b"])]
    assert result.caveats.keys() == {"ProposedStrategy"}
