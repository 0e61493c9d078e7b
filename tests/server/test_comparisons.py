import json

import pytest

from dispatch import runs
from dispatch.comparisons import cancel_comparison, delete_comparison, read_draft, start_comparison
from dispatch.models import Column, Comparison, Run, RunBlob, Scenario
from dispatch.snapshots import baseline, delete_snapshot
from queues import store
from queues.models import SnapshotBlob
from tests.server.inputs import SECRET, cluster, queue, workload
from tests.support.work import as_bytes, compare, import_snapshot, run_queued


@pytest.fixture
def snapshot(db):
    return import_snapshot(cluster())


def running(run):
    return sum(each["state"] == "running" for each in json.loads(run.result_json())["workloads"])


def test_the_unchanged_snapshot_comes_first_and_costs_no_run(snapshot, monkeypatch):
    monkeypatch.setattr(store, "_dumps", {})
    first, second = compare(snapshot, {"More": [queue(6)]}).columns
    assert (first.name, first.run) == ("As it is", baseline(snapshot, "now"))
    assert (running(first.run), running(second.run)) == (2, 3)


def test_a_forecast_also_shows_the_moment_the_edit_is_applied(snapshot):
    column = compare(snapshot, {"More": [queue(6)]}, "forecast").columns[1]
    assert (column.run.mode, column.now_run.mode, running(column.now_run)) == ("forecast", "now", 3)
    assert compare(snapshot, {"More": [queue(6)]}, "replay").columns[1].now_run is None


def test_a_run_is_reused_only_for_the_same_inputs_and_engine(snapshot, monkeypatch):
    def run_of(gpus, name="More", **options):
        return compare(snapshot, {name: [queue(gpus)]}, **options).columns[1].run

    first = run_of(6)
    assert run_of(6, "Renamed") == first
    assert first not in (run_of(8), run_of(6, seed=7))
    monkeypatch.setattr(runs, "engine_hash", lambda: "next release")
    assert run_of(6) != first


def test_a_scenario_is_stored_as_the_allow_list_keeps_it(snapshot):
    text = compare(snapshot, {"One more": [workload("extra")]}).columns[1].scenario.yaml()
    assert "extra" in text
    assert SECRET not in text


def test_cancelling_stops_only_what_has_not_finished(snapshot):
    comparison = start_comparison(snapshot, "now", [read_draft("More", as_bytes([queue(6)]).decode())])
    assert comparison.state == "queued"
    cancel_comparison(comparison)
    run_queued()
    comparison = Comparison.objects.get()
    assert (comparison.state, comparison.error) == ("failed", "More: Cancelled.")
    assert comparison.columns[0].run.state == "ready"


def test_deleting_a_comparison_keeps_the_runs_that_another_uses(snapshot):
    first = compare(snapshot, {"Shared": [queue(6)], "Own": [queue(8)]})
    second = compare(snapshot, {"Shared": [queue(6)]})
    delete_comparison(first)
    assert running(Comparison.objects.get().columns[1].run) == 3
    assert Run.objects.count() == 3
    delete_comparison(second)
    assert (Run.objects.count(), Scenario.objects.count()) == (2, 0)


def test_deleting_a_snapshot_deletes_all_that_came_from_it(snapshot):
    compare(snapshot, {"More": [queue(6)]}, "forecast")
    start_comparison(snapshot, "replay", [])
    delete_snapshot(snapshot)
    assert not any(model.objects.exists() for model in (SnapshotBlob, Scenario, Run, RunBlob, Comparison, Column))
