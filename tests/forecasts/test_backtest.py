"""Cutting a trace, and the two commands."""

import json

import pytest
from django.core.management import CommandError

from dispatch.analysis.forecast.backtest import Trace
from dispatch.analysis.run import RunOptions
from tests.builders import dump_of, flat, job, manager, queue, running, when
from tests.forecasts.clusters import busy_trace
from tests.support.output import printed


@pytest.fixture
def command(tmp_path):
    def call(name, objects, *arguments):
        (path := tmp_path / "dump.json").write_text(json.dumps({"kind": "List", "items": objects}))
        return printed(name, path, *arguments)

    return call


@pytest.mark.parametrize("seed", [1, 2])
def test_nothing_after_a_cut_changes_its_forecast(seed):
    objects, cut = busy_trace(seed, 300), 60_000
    trace = Trace(dump_of(objects), [], RunOptions(), samples=5)
    for each in objects:
        workload = trace.workloads.get(("default", f"a/{each['metadata']['name']}"))
        if workload and workload.admissions[0].until > cut:
            each["metadata"]["annotations"]["kueueui/runtime"] = f"{workload.runtime * 3}s"
    other = Trace(dump_of(objects, job("a/late", 8, at=cut + 1, priority=9)), [], RunOptions(), samples=5)
    ours, theirs = ([each.checked for each in one.trials(cut)] for one in (trace, other))
    assert [each.start for each in ours] == [each.start for each in theirs] != []
    assert [each.actual for each in ours] != [each.actual for each in theirs]


def test_a_cut_of_a_fleet_keeps_the_workers_busy():
    jobs = flat(job(f"a/job-{index}", at=index, runtime=100) for index in range(60))
    dump = dump_of(manager("a", ["east"]), jobs, workers={"east": queue("a", 1)})
    first = Trace(dump, [], RunOptions()).trials(4030)[0].checked
    assert first.start.p50 == first.actual == 70


def test_the_backtest_beats_the_simple_estimate_and_its_ranges_hold(command):
    result = json.loads(
        command("backtest", busy_trace(3), "--cuts=30", "--samples=9", "--processes=1", "--format=json")
    )
    assert result["forecast"]["starts"] > 50
    assert result["errorRatio"] < 0.5
    assert 0.6 < result["insideShare"] < 0.95


def test_the_backtest_says_that_its_truth_is_simulated_or_that_nothing_waited(command):
    assert "itself a simulation" in command("backtest", busy_trace(3, 200), "--cuts=4", "--samples=3", "--processes=1")
    assert "Use a busier trace" in command("backtest", queue("a", 8) + job("a/alone"), "--processes=1")
    with pytest.raises(CommandError, match="no workloads"):
        command("backtest", queue("a", 8))


def test_the_forecast_is_the_same_on_one_process_and_on_two(command):
    objects = flat([queue("a", 1), running("a/holder", runtime=None), job("a/next", runtime=None)])
    assert "--runtime 2h" in command("forecast", objects)
    one, two = (command("forecast", objects, "--runtime=1h", "--format=json", f"--processes={n}") for n in (1, 2))
    assert one == two
    assert json.loads(one)["starts"][0]["p90"] > 3600


def test_the_forecast_of_one_workload_is_a_note_for_its_owner(command):
    objects = flat([queue("a", 1), running("a/holder", runtime=600), job("a/next")])
    assert "01:10 CET" in command("forecast", objects, "--workload=a/next", "--zone=Europe/Paris", f"--at={when(0)}")
    with pytest.raises(CommandError, match="No workload a/holder is waiting"):
        command("forecast", objects, "--workload=a/holder")
    with pytest.raises(CommandError, match="not a time zone"):
        command("forecast", objects, "--zone=Paris")
    with pytest.raises(CommandError, match="from the dump's history"):
        command("forecast", objects, "--mode=forecast", "--keep-arriving=1h")


def test_a_workload_is_found_by_the_name_of_its_job(command):
    owner = {"ownerReferences": [{"apiVersion": "batch/v1", "kind": "Job", "name": "train", "uid": "uid-train"}]}
    objects = flat([queue("a", 1), running("a/holder", runtime=600), job("a/job-train-4f2a1", meta=owner)])
    assert "a/job-train-4f2a1 will likely start" in command("forecast", objects, "--workload=a/train")
