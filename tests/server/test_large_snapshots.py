import gc
import weakref

import pytest

from dispatch import models, reviews, runs, snapshots, tasks
from dispatch.analysis import run, tables
from dispatch.analysis.metrics.summary import summary
from dispatch.analysis.report import build_report
from dispatch.analysis.tables import extracts
from queues import store
from tests.builders import dump_of, edits, flat, job, outcome_of, queue
from tests.support.work import compare, import_snapshot, run_queued, upload

CLUSTER = flat([queue("a", 2, strict=True), job("a/on", 1), job("a/head", 2, at=1), job("a/behind", 1, at=2)])


def import_as_large(snapshot):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runs, "QUICK_OBJECTS", 0)
        tasks.app.tasks["queues.snapshot"](snapshot.pk)
    snapshot.refresh_from_db()
    return snapshot


@pytest.fixture
def just_imported(db):
    return import_as_large(upload(CLUSTER))


def test_a_large_snapshot_opens_before_its_forecast(just_imported, operator):
    home = just_imported.get_absolute_url()
    assert (just_imported.state, snapshots.baseline(just_imported, "forecast").state) == ("ready", "queued")
    for page in ("", "workloads/default/a/behind/", "fleet/", "what-if/"):
        assert operator.get(home + page, follow=True).status_code == 200
    assert "<progress" in operator.get(f"{home}over-time/").text
    assert "is still running" in operator.get(f"{home}findings/").text
    assert all("findings/1/try/?early" in operator.get(home + page).text for page in ("", "findings/"))
    run_queued()
    assert snapshots.baseline(just_imported, "forecast").summary["finished"] == 3
    assert "is still running" not in operator.get(f"{home}findings/").text


@pytest.mark.parametrize("mode", ["now", "forecast"])
def test_a_comparison_reads_the_same_from_stored_extracts_as_from_the_full_tables(db, operator, monkeypatch, mode):
    def shown():
        for cached in (reviews._review, models._table, models._short_blobs):
            cached.cache_clear()
        return operator.get(f"/api/comparisons/{comparison.pk}/report/").text

    monkeypatch.setattr(extracts, "FEWEST_STORED", 0)
    held = edits({"hold": {"workloads": {"names": ["head"]}}})
    comparison = compare(import_snapshot(CLUSTER), {"Loose": queue("a", 2), "Held": held}, mode)
    from_extracts = shown()
    assert "holds head" in from_extracts
    # As 0.1.0 stored its runs.
    assert models.RunBlob.objects.filter(name__in=["table/compared", "table/use", "table/backlog"]).delete()[0]
    assert shown() == from_extracts


def test_analysing_again_stops_the_earlier_forecast(just_imported):
    earlier = snapshots.baseline(just_imported, "forecast")
    snapshots.amend(just_imported, typical_runtime="2h")
    import_as_large(just_imported)
    earlier.refresh_from_db()
    assert (earlier.error, snapshots.baseline(just_imported, "forecast").state) == ("Cancelled.", "queued")


def test_large_runs_do_not_pile_up_in_memory(monkeypatch):
    monkeypatch.setattr(run, "_WORKLOADS_BETWEEN_COLLECTIONS", 3)
    dump = dump_of(CLUSTER)
    with run.collector_paused():
        sites = [weakref.ref(run.simulate(dump, [], run.RunOptions()).simulation.home) for _ in range(4)]
        assert [site() for site in sites[:-1]] == [None] * 3
    assert gc.isenabled()


def test_a_run_that_is_still_held_starts_no_collection(monkeypatch):
    dump, collections = dump_of(CLUSTER), []
    with run.collector_paused():
        gc.collect()
        run._discarded.clear()
        monkeypatch.setattr(run, "_WORKLOADS_BETWEEN_COLLECTIONS", 3)
        monkeypatch.setattr(gc, "collect", lambda: collections.append(len(held)))
        held = [run.simulate(dump, [], run.RunOptions()) for _ in range(3)]
        held.pop()
        run.simulate(dump, [], run.RunOptions())
    assert collections == [2]


def test_a_table_built_in_parts_is_the_same(monkeypatch):
    whole = build_report(outcome_of(CLUSTER)).tables
    monkeypatch.setattr(tables, "_ROWS_AT_A_TIME", 2)
    assert all(table.equals(whole[name]) for name, table in build_report(outcome_of(CLUSTER)).tables.items())


def test_a_worker_decodes_a_snapshot_once_until_it_needs_the_room(db, monkeypatch):
    snapshot, restore, decoded = import_snapshot(CLUSTER), store.restore, []
    monkeypatch.setattr(store, "restore", lambda each: decoded.append(each) or restore(each))
    store.make_room()
    assert compare(snapshot, {"More": queue("a", 4), "Most": queue("a", 8)}, "forecast").state == "ready"
    assert decoded == [snapshot]


def test_a_summary_works_out_no_reasons():
    outcome = outcome_of(CLUSTER)
    assert summary(outcome).waiting == 2
    assert "reasons" not in vars(outcome)


@pytest.mark.parametrize(("roomy_bytes", "times"), [(100, 1), (100_000, 0)])
def test_only_a_large_upload_empties_the_worker_first(db, monkeypatch, roomy_bytes, times):
    emptied = []
    monkeypatch.setattr(snapshots, "QUICK_BYTES", 0)
    monkeypatch.setattr(snapshots, "ROOMY_BYTES", roomy_bytes)
    monkeypatch.setattr(store, "make_room", lambda: emptied.append(True))
    assert (import_snapshot(CLUSTER).state, len(emptied)) == ("ready", times)
