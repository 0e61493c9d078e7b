"""The benchmark command leaves out no page or command, and its steps work. No test judges a time."""

import json
import re
import subprocess
import sys
from urllib.parse import urlsplit

from django.core.management import get_commands
from django.urls import resolve

from benchmarks import features
from benchmarks.gaps import Measure, gaps
from benchmarks.inputs import Generated
from queues.manifests.reading import read_paths
from tests.support.server import ROOT
from tests.support.tour import every_url

SEVERAL_PARTS = {"waiting": "1/1", "topology_flavor": "1/1"}


def test_every_address_is_timed_or_left_out_on_purpose():
    addresses = [each.address for each in features.STEPS if not isinstance(each, features.Command)]
    filled = (re.sub(r"\{(\w+)\}", lambda blank: SEVERAL_PARTS.get(blank[1], "1"), each) for each in addresses)
    timed = {resolve(urlsplit(each).path).route for each in filled}
    assert {url for url in every_url() if resolve(url).route not in timed and not features.UNTIMED.search(url)} == set()


def test_every_command_is_timed_or_left_out_on_purpose():
    timed = {each.line.split()[0] for each in features.STEPS if isinstance(each, features.Command)}
    ours = {name for name, app in get_commands().items() if app in ("kueueui", "dispatch", "queues")}
    assert ours - timed == features.UNTIMED_COMMANDS


def test_every_step_gives_a_figure_on_the_capture(tmp_path):
    options = ["--sizes", "capture", "--views=1", "--repeats=1", "--no-browser", "--json", tmp_path / "figures.json"]
    done = subprocess.run([sys.executable, "-m", "benchmarks", *options], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout or done.stderr
    measures = json.loads((tmp_path / "figures.json").read_text())["measures"]
    assert len(measures) >= len(features.STEPS)
    assert [each["name"] for each in measures if each["wall"] is None] == []


def test_a_seed_gives_the_same_dump_and_another_gives_another(tmp_path):
    first, again, other = (Generated(tmp_path, 1000, seed).cluster().read_bytes() for seed in (1, 1, 2))
    assert first == again != other
    assert len(read_paths([tmp_path / "cluster.json"]).home.manifests("Workload")) == 1000


def test_gaps_come_worst_first_and_a_time_over_the_limit_counts():
    measures = [
        Measure("page", "list", 1000, wall=0.1, queries=4),
        Measure("page", "list", 10_000, wall=0.3, p95=0.25, queries=8),
        Measure("work", "search", 1000, wall=1, mib=100),
        Measure("work", "search", 10_000, wall=60, over_limit=True),
        Measure("command", "simulate", 0, wall=0.9),
        Measure("command", "simulate", 1000, wall=5),
    ]
    assert [each.what for each in gaps(measures, "wall") if each.ratio > 1] == [
        "time grows over 60×, aim 12×",
        "queries 8, aim 4",
        "slowest view 0.3 s, aim 0.2 s",
        "P95 0.25 s, aim 0.2 s",
    ]
