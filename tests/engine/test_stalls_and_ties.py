"""Cycles that lead nowhere, and outcomes that a real cluster leaves to chance."""

import pytest

from dispatch.analysis import run
from dispatch.analysis.metrics.summary import summary
from tests.builders import (
    cohort,
    configuration,
    dump_of,
    flat,
    groups,
    job,
    kube,
    outcome_of,
    pod_set,
    preemption_loop,
    queue,
    replay,
    running,
)


@pytest.mark.parametrize(("arrivals", "flavor"), [(0, "y"), (1, "x"), (2, "z"), (3, "y")])
def test_a_blocked_head_goes_round_its_flavors_while_other_queues_admit(arrivals, flavor):
    # Its GPU fits on x, y, z, x in turn before an instant settles, so y is next. Each arrival elsewhere adds one cycle
    # that admits and four that stall, which moves it on by two flavors.
    both = groups({"x": 1, "y": 1, "z": 1}) + groups({"plain": 1}, "cpu")
    head = job("q/head", pod_sets=[pod_set(), pod_set(name="helper", requests={"cpu": 1})])
    blocker = job("q/blocker", priority=1, requests={"cpu": 1})
    elsewhere = flat(job(f"other/o{n}", at=10 + n, runtime=500) for n in range(arrivals))
    result = replay(queue("q", 0, strict=True, resourceGroups=both), queue("other", 9), blocker, head, elsewhere)
    (admission,) = result["head"].admissions
    assert (admission["at"], *admission["podSets"]["main"]["flavors"].values()) == (100, flavor)


@pytest.mark.parametrize(
    ("gpus", "rival", "is_tie"), [(1, {}, True), (2, {}, False), (1, {"at": 1}, False), (1, {"priority": 1}, False)]
)
def test_a_tie_counts_only_where_equal_heads_want_the_same_room(gpus, rival, is_tie):
    queues = cohort("c", gpus), queue("a", 0, cohort="c"), queue("b", 0, cohort="c")
    assert summary(outcome_of(*queues, job("a/a"), job("b/b", **rival))).met_tie == is_tie


@pytest.mark.parametrize(("right", "is_tie"), [(2, True), (1, False)])
def test_a_victim_from_one_of_two_cohorts_with_equal_shares_is_a_tie(right, is_tie):
    owner = queue("owner", 2 + right, cohort="root", preemption={"reclaimWithinCohort": "Any"})
    borrowers = (
        cohort(side, parent="root") + queue(side, 0, cohort=side) + running(f"{side}/{side}", gpus)
        for side, gpus in {"left": 2, "right": right}.items()
    )
    outcome = outcome_of(configuration(fairSharing={}), owner, *borrowers, job("owner/new", at=1))
    assert summary(outcome).met_tie == is_tie


def test_a_loop_is_not_blamed_on_a_workload_that_was_preempted_once_meanwhile():
    objects = preemption_loop()
    alone = replay(objects)
    (name,) = {each["spec"]["cohortName"] for each in objects if each["kind"] == "ClusterQueue"}
    apart = queue("apart", {"its-own": 1}, cohort=name, preemption={"withinClusterQueue": "LowerPriority"})
    work = job("apart/once", runtime=None), job("apart/urgent", at=alone.livelock["at"], priority=1)
    result = replay(apart, kube("Namespace", "apart", "v1"), *work, objects)
    assert result.victims_of("apart/urgent") == {"once"}
    assert result.livelock["workloads"] == alone.livelock["workloads"]


def test_a_run_that_spends_its_budget_of_evictions_stops_before_any_circle_is_seen():
    stream = flat(job(f"q/urgent-{n}", at=10 * n, runtime=5, priority=1) for n in range(1, 9))
    dump = dump_of(queue("q", 1, preemption={"withinClusterQueue": "LowerPriority"}), job("q/patient"), stream)
    simulation = run.prepare(dump, [], run.RunOptions(mode="replay")).simulation
    simulation.clock.eviction_budget = 3
    simulation.run()
    assert simulation.livelock.at == 40
