"""Forecasts and series through the pages and the API."""

from datetime import timedelta

import pytest

from queues.models import Snapshot
from tests.builders import EPOCH, flat, job, queue, running
from tests.forecasts.clusters import live_queue
from tests.support.output import text
from tests.support.work import compare, import_snapshot, run_queued

EARLIER = [running("a/holder", at=-100, runtime=700), job("a/next", at=-50), job("a/last", at=-40, runtime=50)]
LATER = [
    running("a/holder", at=-100, until=600),
    running("a/next", at=600),
    job("a/last", at=-40),
    job("a/new", at=800),
]


def taken(seconds, *parts):
    return import_snapshot(flat(parts), taken_at=EPOCH + timedelta(seconds=seconds))


@pytest.fixture
def earlier(db):
    return taken(0, live_queue(1), *EARLIER)


def test_the_first_look_starts_the_forecast_and_the_next_shows_it(earlier, viewer):
    url = f"/snapshots/{earlier.pk}/forecast/"
    assert "<progress" in text(viewer, url)
    run_queued()
    assert "2 should start (the last in about 12 min)" in text(viewer, url)
    assert text(viewer, f"{url}?format=csv").splitlines()[1].startswith("a,next,a,1 GPU,starts,0,600,600,600")


def test_a_waiting_workload_has_a_note_in_the_browsers_zone(earlier, viewer):
    panel = f"/snapshots/{earlier.pk}/forecast/of/default/a/next/"
    assert panel in text(viewer, f"/snapshots/{earlier.pk}/workloads/default/a/next/")
    assert "<progress" in text(viewer, panel)
    run_queued()
    viewer.cookies["kueueui_zone"] = "Asia/Tokyo"
    assert "09:10 JST" in text(viewer, panel)
    viewer.cookies["kueueui_zone"] = "Nowhere"
    assert "00:10 UTC" in text(viewer, panel)


def test_a_cancelled_forecast_stays_so_until_it_is_asked_for_again(earlier, operator):
    url = f"/snapshots/{earlier.pk}/forecast/"
    operator.get(url)
    operator.post(f"{url}cancel/")
    run_queued()
    assert "Cancelled." in text(operator, url)
    operator.post(f"{url}again/")
    run_queued()
    assert "should start" in text(operator, url)


def test_with_no_history_the_page_asks_for_a_runtime(operator):
    snapshot = taken(0, queue("a", 1), running("a/holder", runtime=None), job("a/next", runtime=None))
    url = f"/snapshots/{snapshot.pk}/forecast/"

    def look():
        for _ in range(2):
            run_queued()
            page = text(operator, url)
        return page

    assert "How long does a job typically run?" in look()
    assert b"such as 45m" in operator.post(f"{url}runtime/", {"typical_runtime": "long"}, follow=True).content
    operator.post(f"{url}runtime/", {"typical_runtime": "2h 30m"})
    assert "default runtime of 2 h 30 min" in look()


def test_a_later_snapshot_scores_the_forecast(earlier, operator):
    url = f"/api/snapshots/{earlier.pk}/forecast/"
    assert operator.get(url).status_code == 404
    assert operator.post(url).status_code == 202
    assert operator.get(f"{url}starts/").status_code == 409
    run_queued()
    assert operator.get(url).json()["hindsight"] is None
    assert "00:10 UTC" in operator.get(f"{url}starts/default/a/next/").json()["note"]
    later = taken(900, live_queue(1), *LATER)
    hindsight = operator.get(url).json()["hindsight"]
    assert (hindsight["started"], hindsight["score"]["inside"], hindsight["score"]["late"]) == ({"a/next": 600}, 1, 1)
    for page in (f"/snapshots/{earlier.pk}/forecast/", f"/snapshots/{later.pk}/history/"):
        assert "1 of 2 forecasts had come true" in text(operator, page)


def test_snapshots_join_a_series_by_uid_or_as_the_user_says(earlier, operator):
    same, other = taken(900, live_queue(1)), taken(500, live_queue(1, uid="elsewhere"))

    def series():
        found = operator.get(f"/api/snapshots/{earlier.pk}/history/").json()
        return found["series"], [each["snapshot"] for each in found["snapshots"]]

    assert series()[1] == [earlier.pk, same.pk]
    assert "only snapshot of its cluster" in text(operator, f"/snapshots/{other.pk}/history/")
    operator.post(f"/snapshots/{same.pk}/history/series/", {"series": "prod", "with_the_rest": "on"})
    operator.put(f"/api/snapshots/{other.pk}/history/", {"series": "prod"}, content_type="application/json")
    newest = taken(1000, live_queue(1))
    assert series() == ("prod", [earlier.pk, other.pk, same.pk, newest.pk])


def test_what_changed_between_two(earlier, viewer):
    later = taken(900, live_queue(2), queue("b", 1), *LATER)
    changes = viewer.get(f"/api/snapshots/{later.pk}/history/changes/").json()
    assert changes["workloads"] == {"finished": 1, "started": 1, "still waiting": 1, "joined the queue": 1}
    assert [(each["name"], each["change"], each["before"], each["after"]) for each in changes["settings"]] == [
        ("a", "changed", "1", "2"),
        ("b", "added", None, None),
        ("b/main", "added", None, None),
    ]
    assert "flavors[default].resources[nvidia.com/gpu].nominalQuota" in text(viewer, f"/snapshots/{later.pk}/history/")
    assert viewer.get(f"/snapshots/{later.pk}/history/?since=x").status_code == 404


def test_a_merged_series_is_a_snapshot_to_replay_and_no_member_of_the_series(earlier, operator):
    url = f"/api/snapshots/{earlier.pk}/history/"
    assert operator.post(f"{url}merge/").status_code == 400
    taken(900, live_queue(1), *LATER[1:])
    merged = operator.post(f"{url}merge/").json()["id"]
    run_queued()
    comparison = compare(Snapshot.objects.get(pk=merged), {"more": queue("a", 4)}, mode="replay")
    assert [each.run.summary["workloads"] for each in comparison.columns] == [4, 4]
    assert len(operator.get(url).json()["snapshots"]) == 2
    assert "merged history of 2 snapshots" in text(operator, f"/snapshots/{merged}/history/")


def test_a_cluster_is_sized_from_a_csv_trace(operator):
    trace = "submit_time,runtime,queue,gpu\n" + "".join(f"{60 * index},10m,a/main,1\n" for index in range(100))
    snapshot = import_snapshot({"queues.json": queue("a", 4), "jobs.csv": trace})
    comparison = compare(snapshot, {"ten GPUs": queue("a", 10)}, mode="replay")
    small, large = (each.run for each in comparison.columns)
    assert small.summary["wait"]["p95"] > 3600
    assert large.summary["wait"]["p95"] == 0
    assert not small.document("about")["caveats"]
    assert "ten GPUs" in text(operator, comparison.get_absolute_url())
