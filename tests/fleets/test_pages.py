"""The pages, the API and the commands, on the samples and on awkward input."""

from pathlib import Path

import pytest
from django.urls import reverse

from dispatch.snapshots import baseline
from kueueui.links import Links
from tests.builders import configuration, edits, files_of, job, local_queue, manager, queue
from tests.fleets.fleet import BY_WEIGHT, incremental, jobs, worker, workers
from tests.fleets.karmada import binding, members
from tests.fleets.teams import WEIGHTED, shared, team
from tests.support.output import printed, text
from tests.support.work import compare, import_snapshot

SAMPLES = Path(__file__).parents[2] / "kueueui" / "samples"


def fleet():
    return import_snapshot(dict(files_of(manager("team", ["a", "b", "unseen"]), jobs(6), workers=workers(a=4, b=4))))


def test_the_dispatch_page_reports_races_and_a_worker_with_no_dump(viewer):
    page = text(viewer, f"/snapshots/{fleet().pk}/fleet/")
    assert "grey ones won a race" in page and "no dump of unseen" in page
    assert "Compare the dispatchers" not in page


def test_dispatchers_are_compared_with_the_spread_of_a_race_and_the_proposed_one_marked(viewer):
    comparison = compare(fleet(), {"steps": incremental(), "by room": BY_WEIGHT}, mode="forecast")
    page = text(viewer, comparison.get_absolute_url())
    assert page.index("Where the work goes") < page.index("The moment it is applied")
    assert "seeds, " in page and "Dynamic weight (proposed)" in page and "Nearest in Kueue" in page
    assert "no dump of unseen, so no run places" in page
    run = comparison.columns[2].run
    assert "Nearest in Kueue" in text(viewer, f"/snapshots/{run.snapshot_id}/fleet/?run={run.pk}")
    assert viewer.get(f"/api/runs/{run.pk}/views/").json()["fleet"]["dispatchers"][0]["nearest"]


def test_a_report_holds_the_sections_and_no_link_to_the_server(viewer):
    comparison = compare(import_snapshot(members(a=6, b=12) + binding("shop", 3)), {"more": binding("shop", 9)})
    report = text(viewer, reverse("comparison-export", args=[comparison.pk, "report.html"]))
    assert "Which replicas move" in report and 'href="/snapshots' not in report


def test_shares_are_drawn_for_the_chosen_queue_now_and_over_time(viewer):
    snapshot = import_snapshot(shared(4, **WEIGHTED) + team("a", 8) + team("b", 8, 3))
    now = baseline(snapshot, "now")
    for query in ("", f"?run={now.pk}&queue=shared"):
        page = text(viewer, f"/snapshots/{snapshot.pk}/shares/{query}")
        assert "WeightedShare (proposed)" in page and "UsageBasedAdmissionFairSharing" in page
    (found,) = viewer.get(f"/api/runs/{now.pk}/views/").json()["shares"]
    assert [(each["share"], each["entitlement"]) for each in found["localQueues"]] == [(0.75, 0.75), (0.25, 0.25)]


def test_a_comparison_leaves_out_shares_that_are_the_same_in_every_run(viewer):
    snapshot = import_snapshot(
        shared(4, **WEIGHTED) + team("a", 8) + team("b", 8, 3) + queue("far", 1) + job("far/x", 2)
    )
    elsewhere, here = (compare(snapshot, {"Edit": each}, "forecast") for each in (queue("far", 2), team("a", 0, 3)))
    for file in ("", "export/report.md"):
        assert "Shares of shared" not in text(viewer, elsewhere.get_absolute_url() + file)
        assert "Shares of shared" in text(viewer, here.get_absolute_url() + file)


def test_shares_say_when_work_has_left_the_queue(viewer):
    snapshot = import_snapshot(shared(4, **WEIGHTED) + team("a", 8) + team("b", 8) + queue("far", 1))
    away = edits({"reroute": {"workloads": {"names": ["b-07"]}, "toLocalQueue": "far"}})
    comparison = compare(snapshot, {"Away": local_queue("b", "far", "far") + away}, "forecast")
    assert "Under Away (proposed), only 15 of its 16 workloads stay" in text(viewer, comparison.get_absolute_url())


def test_a_queues_own_pages_mark_a_proposed_strategy_and_name_the_nearest(viewer):
    snapshot = import_snapshot(shared(4, queueingStrategy="StrictFIFOPerFlavor"), kueue_version="v0.18.1")
    for url in (reverse("cluster-queues", args=[snapshot.pk]), Links(snapshot).cluster_queue(None, "shared")):
        page = text(viewer, url)
        assert 'StrictFIFOPerFlavor <span class="tag proposed">' in page and "Nearest in Kueue 0.18.1" in page


def test_a_karmada_snapshot_opens_on_its_bindings_without_kueues_tabs(viewer):
    snapshot = import_snapshot(members(a=6, b=12, c=18) + binding("shop", 12) + binding("huge", 99))
    page = text(viewer, snapshot.get_absolute_url())
    assert "1 binding cannot be placed" in page and ">Workloads<" not in page and ">Start times<" not in page
    assert "2 on a, 4 on b and 6 on c" in text(viewer, f"/snapshots/{snapshot.pk}/karmada/web/shop/")
    api = f"/api/runs/{baseline(snapshot, 'now').pk}/bindings/"
    assert [row["binding"] for row in viewer.get(f"{api}?status=fails").json()["results"]] == ["web/huge"]
    assert viewer.get(f"{api}web/shop/").json()["onApply"]["replicas"] == {"a": 2, "b": 4, "c": 6}
    assert "web/shop" in text(viewer, f"/snapshots/{snapshot.pk}/karmada/?format=csv")
    assert viewer.get(f"{api}web/absent/").status_code == 404


@pytest.mark.parametrize("page", ["fleet", "shares", "karmada"])
def test_a_page_with_nothing_to_show_says_so_and_takes_no_other_snapshots_run(viewer, page):
    snapshot = import_snapshot(queue("team", 4) + local_queue("other", "team") + configuration())
    url = f"/snapshots/{snapshot.pk}/{page}/"
    assert 'class="empty"' in text(viewer, url)
    for run in (baseline(fleet(), "now").pk, "x", "9" * 30):
        assert viewer.get(f"{url}?run={run}").status_code == 404


@pytest.mark.parametrize(
    ("sample", "study", "row"),
    [
        ("fleet", "dispatchers", "Work on jp-osa"),
        ("shares", "shares", "research/gpu "),
        ("karmada", "karmada", "Stranded CPUs"),
    ],
)
def test_the_commands_print_the_same_tables(sample, study, row):
    for command in (["simulate"], ["compare", "--preset", study, "--one-seed"]):
        out = printed(*command, SAMPLES / sample)
        assert any(line.startswith(row) for line in out.splitlines())


def test_a_workers_queue_lists_the_copies_that_wait_in_it_in_order(viewer):
    fleet = {"a": worker(1, job("team/busy", at=-9), job("team/own", at=-5))}
    snapshot = import_snapshot(dict(files_of(manager("team", ["a"]), jobs(2), workers=fleet)))
    response = viewer.get(f"/snapshots/{snapshot.pk}/cluster-queues/a/team/")
    listed = response.context["listing"].table.drop_nulls("position").sort("position")
    assert listed.select("name", "position").rows() == [("own", 0), ("job-00", 1), ("job-01", 2)]
    assert listed["code"].to_list() == ["InsufficientQuota"] * 3
    followed = viewer.get(f"/snapshots/{snapshot.pk}/workloads/a/team/job-00/", follow=True)
    assert followed.context["row"]["cluster"] == "manager"
