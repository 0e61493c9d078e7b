import re
import shlex
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

from dispatch.core.fleet.dispatchers.registry import DISPATCHERS
from queues.manifests.reading import read_manifests
from tests.builders import configuration, manager, replay
from tests.fleets.fleet import jobs, workers

ROOT = Path(__file__).parents[2]


def blocks(language):
    text = "".join((ROOT / "docs" / name).read_text() for name in ("fleets.md", "shares.md"))
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


@pytest.mark.parametrize("command", blocks("sh"))
def test_the_commands_run(command, monkeypatch):
    monkeypatch.chdir(ROOT)
    call_command(*shlex.split(command)[1:], "--one-seed", stdout=(out := StringIO()))
    assert "As it is" in out.getvalue()


@pytest.mark.parametrize("manifest", blocks("yaml"))
def test_the_manifests_are_valid(manifest):
    assert read_manifests("docs", manifest.encode(), redact=False)


def test_the_example_dispatcher_needs_only_its_module_and_a_name(monkeypatch):
    exec(*blocks("python"), module := {})
    monkeypatch.setitem(DISPATCHERS, "kueueui/last-first", module["LastFirst"])
    chosen = configuration(multiKueue={"dispatcherName": "kueueui/last-first"})
    result = replay(manager("team", ["a", "b", "c"]), chosen, jobs(2), workers=workers(a=1, b=1, c=1))
    assert [(each.starts, each.clusters) for each in result.values()] == [([0], ["c"]), ([60], ["b"])]
    assert result.caveats.keys() == {"ProposedStrategy"}
