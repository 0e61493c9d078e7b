from collections import Counter

import pytest

from dispatch.analysis.metrics.summary import summary
from tests.builders import (
    Result,
    configuration,
    edits,
    job,
    kube,
    manager,
    outcome_of,
    queue,
    replay,
    simulate,
)
from tests.fleets.fleet import BY_WEIGHT, connection, incremental, jobs, offered, over_time, ranked, worker, workers

ABC = manager("team", ["a", "b", "c"])


def split(result):
    return Counter(cluster for each in result.values() for cluster in each.clusters)


def where(result):
    return [(*each.starts, *each.clusters) for name, each in result.items() if name.startswith("job-")]


def ordered(timeout="2m", threshold=None, **priorities):
    stated = {"kueueui/timeout": timeout} | ({"kueueui/threshold": threshold} if threshold else {})
    return manager("team", ranked(**priorities or {"a": 1, "b": 2, "c": 3}), annotations=stated)


def test_a_race_has_no_favourite_and_is_marked():
    results = [simulate(ABC, jobs(10), workers=workers(a=10, b=10, c=10), seed=seed) for seed in range(30)]
    won = sum(map(split, results), Counter())
    assert all(75 <= won[name] <= 125 for name in "abc")
    assert all(each.admissions[0]["race"] for each in results[0].values())
    assert where(results[0]) == where(simulate(ABC, jobs(10), workers=workers(a=10, b=10, c=10), seed=0))


def test_latency_decides_a_race():
    slow = kube("MultiKueueCluster", "a", meta={"annotations": {"kueueui/latency": "5s"}}, spec={})
    result = replay(manager("team", ["a", "b"]), slow, jobs(2), workers=workers(a=1, b=1))
    assert where(result) == [(0, "b"), (5, "a")]
    assert "DispatchRace" not in result.caveats


def test_all_at_once_follows_a_worker_that_connects():
    parts = manager("team", ["a", "b"]), jobs(1, 4, at=10), job("team/clock", spec={"active": False})
    changes = {5: connection("b", False), 60: connection("b", True)}
    assert where(Result(over_time(*parts, workers=workers(a=1, b=4), changes=changes))) == [(60, "b")]


@pytest.mark.parametrize(("step", "starts"), [(1, [0, 300, 600]), (2, [0, 0, 300]), (3, [0, 0, 0])])
def test_incremental_adds_a_step_every_five_minutes(step, starts):
    result = replay(ABC, incremental(step), jobs(3, runtime=9000), workers=workers(a=1, b=1, c=1))
    assert [start for start, _ in where(result)] == starts


def test_earlier_copies_stay():
    result = replay(ABC, incremental(), jobs(2, runtime=400), workers=workers(a=1, b=0, c=1))
    assert where(result) == [(0, "a"), (400, "a")]


def test_rounds_are_counted_while_another_check_holds_back_the_copies():
    checks = {"admissionChecks": [{"name": "dispatch"}, {"name": "budget"}]}
    budget = kube("AdmissionCheck", "budget", spec={"controllerName": "example.com/budget"})
    parts = ABC, incremental(), budget, queue("team", 9, admissionChecksStrategy=checks), jobs(2, runtime=9000)
    result = replay(*parts, workers=workers(a=0, b=1, c=1), scenario=edits(delays={"admissionChecks": "400s"}))
    assert where(result) == [(400, "b"), (600, "c")]


def test_ordered_spills_after_each_timeout():
    outcome = outcome_of(ordered(), jobs(3, runtime=9000), workers=workers(a=1, b=1, c=1), mode="replay")
    assert where(Result(outcome)) == [(0, "a"), (120, "b"), (240, "c")]
    assert (summary(outcome).overflow, summary(outcome).dispatch_wait) == (2 / 3, 120)
    assert "proposed" in Result(outcome).caveats["ProposedStrategy"]


def test_ordered_goes_by_priority_and_not_by_the_list():
    result = simulate(ordered("0s", a=3, b=1, c=2), jobs(3), workers=workers(a=1, b=1, c=1))
    assert where(result) == [(0, "b"), (0, "c"), (0, "a")]


def test_equal_priorities_race_and_neither_is_overflow():
    outcome = outcome_of(ordered(a=1, b=1, c=2), jobs(20), workers=workers(a=20, b=20, c=20))
    assert split(Result(outcome)).keys() == {"a", "b"}
    assert (summary(outcome).races, summary(outcome).overflow) == (20, 0)


def test_a_tier_past_the_threshold_is_offered_with_the_next_and_still_wins_a_tie():
    result = replay(ordered(threshold="0.5"), jobs(4, runtime=9000), workers=workers(a=2, b=1, c=1))
    assert where(result) == [(0, "a"), (0, "a"), (0, "b"), (0, "c")]


def test_a_worker_with_no_dump_is_not_taken_as_full():
    assert where(replay(ordered(threshold="0.5"), jobs(1), workers=workers(b=1, c=1))) == [(120, "b")]


def test_priorities_under_another_dispatcher_are_reported():
    assert "PrioritiesIgnored" in simulate(ordered(), incremental(), workers=workers(a=1)).caveats


def test_dynamic_weight_splits_by_free_quota():
    assert split(simulate(ABC, BY_WEIGHT, jobs(12), workers=workers(a=6, b=12, c=18))) == {"a": 2, "b": 4, "c": 6}


def test_dynamic_weight_counts_a_workers_own_work_and_passes_over_one_with_no_dump():
    fleet = {"a": worker(100, job("team/own", 99)), "b": worker(4)}
    assert where(simulate(ABC, BY_WEIGHT, job("team/job-00", count=2), workers=fleet)) == [(0, "b")]


def test_dynamic_weight_offers_to_all_what_fits_nowhere():
    fleet = {name: worker(4, job(f"team/own-{name}", 4, runtime=runtime)) for name, runtime in [("a", 90), ("b", 30)]}
    assert where(replay(manager("team", ["a", "b"]), BY_WEIGHT, jobs(1, 4), workers=fleet)) == [(30, "b")]


def test_an_external_dispatcher_keeps_recorded_nominations_and_makes_none():
    external = configuration(multiKueue={"dispatcherName": "example.com/ours"})
    work = offered("team/named", 1, ["b"]) + job("team/new")
    result = simulate(ABC, external, work, workers=workers(a=4, b=4, c=4), mode="forecast")
    assert (result["named"].clusters, result["new"].state) == (["b"], "reserved")
    assert "example.com/ours" in result.caveats["ExternalDispatcher"]
