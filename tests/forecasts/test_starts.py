"""When a waiting workload will start."""

from datetime import UTC
from random import Random
from zoneinfo import ZoneInfo

import pytest

from dispatch.analysis.forecast.futures import Futures
from dispatch.analysis.forecast.wording import note_to_owner
from dispatch.analysis.run import RunOptions
from tests.builders import dump_of, flat, job, kube, manager, preemption_loop, queue, running
from tests.forecasts.clusters import START, finished, starts_of

SPREAD = Random(1).sample(range(100, 10_100, 100), 100)
ONE_BEHIND_ANOTHER = (queue("a", 1), running("a/holder", at=-100, runtime=700), job("a/next", at=-50))


def test_stated_runtimes_give_one_exact_time_and_name_who_must_finish():
    forecast, starts = starts_of(*ONE_BEHIND_ANOTHER)
    start = starts["next"]
    assert (start.p10, start.p50, start.p90, forecast.samples) == (600, 600, 600, 1)
    assert (start.flavor.name, start.waits_for[0].workload, start.position) == ("default", "a/holder", 0)


@pytest.mark.parametrize(("has_run", "likely"), [(10, 5000), (8000, 1000)])
def test_the_range_follows_finished_kin_that_ran_at_least_as_long(has_run, likely):
    holder = running("a/past-x1", at=-has_run, runtime=None)
    _, starts = starts_of(queue("a", 1), finished(SPREAD), holder, job("a/next", at=-5, priority=9), samples=199)
    assert starts["next"].p50 == pytest.approx(likely, rel=0.25)
    assert starts["next"].p90 == pytest.approx(1.8 * likely, rel=0.15)
    assert 0 < starts["next"].p10 < likely / 2


def test_where_runtimes_drift_the_latest_count_for_more():
    holder = running("a/past-x1", at=-1, runtime=None)
    _, starts = starts_of(queue("a", 1), finished(sorted(SPREAD)), holder, job("a/next", priority=9))
    assert starts["next"].p50 > 7000


@pytest.mark.parametrize(("kin", "trusted"), [([9000, 9100, 8900], True), ([9000, 900, 90_000], False)])
def test_a_few_kin_outweigh_everyone_else_only_if_they_agree(kin, trusted):
    others = finished([100, 200, 300, 400, 150, 250, 350] * 9, name="other")
    holder = running("a/nightly-9", at=-1, runtime=None)
    parts = (queue("a", 1), others, finished(kin, name="nightly"), holder, job("a/next", priority=9))
    assert (starts_of(*parts)[1]["next"].p50 > 500) == trusted


def test_a_workload_that_outlasts_all_history_is_not_ended_at_once():
    holder = running("a/past-x1", at=-50_000, runtime=None)
    _, starts = starts_of(queue("a", 1), finished([60, 70, 80]), holder, job("a/next"))
    assert starts["next"].p50 > 5000


def test_an_execution_limit_caps_every_draw():
    holder = running("a/past-x1", at=-100, runtime=None, spec={"maximumExecutionTimeSeconds": 300})
    _, starts = starts_of(queue("a", 1), finished(SPREAD), holder, job("a/next", priority=9))
    assert starts["next"].p90 == 200


def test_with_no_history_it_asks_for_one_figure_and_then_uses_it():
    parts = (queue("a", 1), running("a/holder", runtime=None), job("a/next", runtime=None))
    forecast, starts = starts_of(*parts)
    assert forecast.needs_runtime
    assert (starts["next"].outlook, starts["next"].p50) == ("unknown", None)
    forecast, starts = starts_of(*parts, default_runtime=3600, samples=199)
    assert not forecast.needs_runtime
    assert (starts["next"].p10, starts["next"].p50, starts["next"].p90) == pytest.approx((1200, 3600, 10800), rel=0.3)


@pytest.mark.parametrize(("priority", "delayed"), [(0, True), (9, False)])
def test_urgent_work_that_keeps_arriving_pushes_back_a_job_of_lower_priority(priority, delayed):
    stream = finished([900] * 80, every=300, since=-24_600, priority=5)
    holder = running("a/holder", at=-10, runtime=2000)
    forecast, starts = starts_of(
        queue("a", 4, strict=True), stream, holder, job("a/big", 4, priority=priority), samples=3
    )
    assert (starts["big"].p10 > 1990) == delayed
    assert "Work keeps arriving" in forecast.basis[1]


def test_work_that_reaches_no_queue_is_not_assumed_to_keep_coming():
    lost = [job(f"a/lost-{n}", at=-1000 * n, spec={"queueName": "mian"}) for n in range(1, 30)]
    found, _ = starts_of(queue("a", 1), finished([60] * 3), *lost)
    assert "No new work is assumed" in found.basis[-1]


def test_what_cannot_start_says_why_and_does_not_keep_futures_running():
    forecast, starts = starts_of(queue("a", 1), finished(SPREAD), job("a/huge", 64))
    assert (starts["huge"].outlook, forecast.samples) == ("never", 0)
    assert "64" in starts["huge"].why


def test_a_future_leaves_out_finished_workloads_and_stops_once_those_asked_about_start():
    line = flat(job(f"a/job-{index}", at=index - 50) for index in range(30))
    dump = dump_of(queue("a", 1), finished(SPREAD), line)
    futures = Futures(dump, [], RunOptions(at=START), only=["a/job-2"])
    assert len(futures.clusters["default"].manifests("Workload")) == 30
    assert futures.outcome.end == futures.sample(0).begun[0].at == 200


@pytest.mark.parametrize(("cohort", "simulated", "start"), [(None, 2, 600), ("both", 4, 300)])
def test_a_future_leaves_out_queues_that_cannot_move_the_starts_asked_about(cohort, simulated, start):
    ours = queue("a", 1, cohort=cohort), running("a/holder", runtime=600), job("a/next")
    theirs = queue("b", 2, cohort=cohort), running("b/short", runtime=300), running("b/long", runtime=900)
    future = Futures(dump_of(*ours, *theirs), [], RunOptions(at=START)).sample(0)
    assert (future.size, future.begun[0].at) == (simulated, start)


def test_a_preemption_loop_leaves_the_starts_of_other_cohorts_standing():
    looping = preemption_loop()
    stuck = job("team-a/stuck", requests={"cpu": 10_000})
    _, starts = starts_of(looping, stuck, kube("Namespace", "a", "v1"), *ONE_BEHIND_ANOTHER)
    assert (starts["stuck"].outlook, starts["next"].p50) == ("unknown", 600)
    assert "circle" in starts["stuck"].why


def test_work_stops_arriving_where_everything_asked_about_has_started():
    past = finished([60] * 80, every=300, since=-24_600)
    slow = queue("b", 1), running("b/holder", runtime=90_000), job("b/last")
    future = Futures(dump_of(*ONE_BEHIND_ANOTHER, past, *slow), [], RunOptions(at=START)).sample(0)
    assert [each.at for each in future.begun] == [600, 90_000]
    assert future.size < 20


def test_in_a_fleet_it_names_the_worker_that_frees_up_first():
    workers = {name: queue("a", 1) + running(f"a/on-{name}", runtime=n) for name, n in [("east", 900), ("west", 300)]}
    _, starts = starts_of(manager("a", list(workers)), job("a/next"), workers=workers)
    start = starts["next"]
    assert (start.p50, start.cluster.name, start.waits_for[0].workload) == (300, "west", "a/on-west")


def test_a_victim_of_this_moment_is_forecast_to_start_again():
    preempting = queue("a", 1, preemption={"withinClusterQueue": "LowerPriority"})
    _, starts = starts_of(preempting, running("a/victim", at=-10), job("a/urgent", priority=9, runtime=500))
    assert (starts["urgent"].p50, starts["victim"].p50) == (0, 500)


def test_the_note_gives_the_zone_and_the_age_of_the_snapshot():
    forecast, starts = starts_of(*ONE_BEHIND_ANOTHER)
    note = note_to_owner(forecast, starts["next"], ZoneInfo("Asia/Tokyo"), START + 300)
    assert "around Thu 1 Jan 2026 09:10 JST" in note
    assert "now 5 min old" in note
    assert "has passed" not in note
    assert "has passed" in note_to_owner(forecast, starts["next"], UTC, START + 3000)
