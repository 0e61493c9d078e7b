"""Who holds the quota that a workload lacks, and whether each may be preempted."""

import random

import pytest

from dispatch.analysis import run
from dispatch.analysis.explaining.holders import holders, reason_of
from dispatch.analysis.report import build_report
from dispatch.analysis.tables import history, queues
from dispatch.core.admission.assignment import judge
from tests.builders import configuration, dump_of, job, kube, manager, outcome_of, queue, running
from tests.engine import random_clusters

RECLAIM = {"reclaimWithinCohort": "Any"}


def rulings(*parts, **options):
    """For the workload named `mine`."""
    table = build_report(outcome_of(*parts, **options)).tables.__getitem__
    found = holders(table, table("workloads").filter(name="mine")["id"].item())
    return {name: (allowed, why) for name, allowed, why in found.select("name", "preemptible", "why").rows()}


def test_within_a_queue_priority_and_then_age_decide():
    policy = {"withinClusterQueue": "LowerOrNewerEqualPriority"}
    held = [running("a/low", 1), running("a/high", 5, priority=9), running("a/old", 1, priority=5)]
    found = rulings(
        queue("a", 8, preemption=policy),
        *held,
        running("a/new", 1, at=9, priority=5),
        job("a/mine", 6, at=5, priority=5),
    )
    assert found == {
        "low": (True, "Same ClusterQueue, and a lower priority."),
        "new": (True, "It has the same priority, and is newer."),
        "old": (False, "It has the same priority, and is not newer."),
        "high": (False, "It has a higher priority."),
    }


def test_only_a_borrower_of_lower_priority_is_reclaimed():
    found = rulings(
        queue("a", 8, cohort="c", preemption={"reclaimWithinCohort": "LowerPriority"}),
        queue("b", 0, cohort="c"),
        queue("frugal", 4, cohort="c"),
        running("b/low", 2),
        running("b/peer", 6, priority=5),
        running("frugal/within", 4),
        job("a/mine", 8, priority=5),
    )
    assert found["low"] == (True, "b borrows, and the request is within the quota of a.")
    assert found["peer"] == (
        False,
        "b borrows, but its priority is not lower, and reclaimWithinCohort is LowerPriority.",
    )
    assert found["within"] == (False, "frugal is within its nominal quota.")


def test_a_workload_that_would_borrow_may_not_reclaim():
    found = rulings(
        queue("a", 4, cohort="c", preemption=RECLAIM),
        queue("b", 0, cohort="c"),
        queue("lender", 4, cohort="c"),
        running("a/own", 2),
        running("b/theirs", 6),
        job("a/mine", 4),
    )
    assert found["theirs"] == (False, "b borrows, but a would borrow too, and borrowWithinCohort is Never.")


def test_borrowing_inside_another_cohort_is_safe():
    found = rulings(
        kube("Cohort", "other", spec={"parentName": "top"}),
        queue("a", 4, cohort="top", preemption=RECLAIM),
        queue("b", 0, cohort="other"),
        queue("lender", 4, cohort="other"),
        running("a/own", 4),
        running("b/theirs", 4),
        job("a/mine", 4),
    )
    assert found["theirs"] == (False, "b borrows only inside cohort other, which is within its quota.")


def test_fair_sharing_gives_the_shares_that_protect_a_holder():
    found = rulings(
        configuration(fairSharing={"preemptionStrategies": ["LessThanOrEqualToFinalShare"]}),
        *(queue(name, 4, cohort="c", preemption=RECLAIM) for name in ("a", "b", "idle")),
        running("a/big", 5),
        running("a/four", 4),
        running("b/own", 3),
        job("b/mine", 3),
    )
    why = "Fair sharing protects it: b would have a share of 166.7, and a has 416.7 (83.3 without it)."
    assert found["four"] == (False, why)


def test_a_dispatched_workload_meets_the_holders_on_its_worker():
    found = rulings(manager("a", ["w"]), job("a/mine", 8), workers={"w": queue("a", 8) + running("a/local", 4)})
    assert found == {"local": (False, "Same ClusterQueue, and withinClusterQueue is Never.")}


def random_cluster(draw):
    strategies = draw.choice(
        [None, None, ["LessThanOrEqualToFinalShare"], ["LessThanOrEqualToFinalShare", "LessThanInitialShare"]]
    )
    parts = [configuration(fairSharing={"preemptionStrategies": strategies})] if strategies else []
    parts += [kube("Cohort", name, spec={"parentName": "top"}) for name in ("left", "right")]
    room = 0
    for name in "abcd":
        policy = {
            "withinClusterQueue": draw.choice(["Never", "LowerPriority", "LowerOrNewerEqualPriority"]),
            "reclaimWithinCohort": draw.choice(["Never", "LowerPriority", "Any", "Any"]),
        }
        if policy["reclaimWithinCohort"] != "Never" and draw.random() < 0.4:
            policy["borrowWithinCohort"] = {"policy": "LowerPriority", "maxPriorityThreshold": draw.randrange(3)}
        room += (gpus := draw.randrange(7))
        parts.append(queue(name, gpus, cohort=draw.choice(["top", "left", "right"]), preemption=policy))
        parts += [
            job(f"{name}/waits-{name}{n}", draw.randint(1, 5), at=10, priority=draw.randrange(4)) for n in range(2)
        ]
    while room > 0:
        gpus = draw.randint(1, min(3, room))
        parts.append(
            running(f"{draw.choice('abcd')}/holds-{room}", gpus, at=draw.randrange(20), priority=draw.randrange(3))
        )
        room -= gpus
    return parts


@pytest.mark.parametrize("seed", range(4))
def test_the_engine_preempts_only_those_that_may_be(seed):
    draw, victims_seen = random.Random(seed), 0
    for _ in range(8):
        outcome = run.prepare(dump_of(*random_cluster(draw)), [], run.RunOptions())
        outcome.simulation._load()  # the moment before the first cycle, while preemptions are still to come
        table = (history.tables(outcome) | queues.tables(outcome)).__getitem__
        for number, (_, workload) in enumerate(outcome.workloads()):
            if workload.state == "pending":
                allowed = set(holders(table, number).filter("preemptible")["name"])
                victims = {each.workload.name for each in judge(workload, workload.shape).victims or ()}
                assert victims <= allowed
                victims_seen += len(victims)
                if reason_of(table, number).flavors[0].evidence.no_preemption in ("Disabled", "NoCandidates"):
                    assert not allowed
    assert victims_seen


@pytest.mark.parametrize("seeds", [range(30, 45), range(45, 60)])
def test_no_victim_is_missed_with_several_pod_sets_topology_or_partial_admission(seeds):
    victims_seen = 0
    for seed in seeds:
        outcome = outcome_of(random_clusters.random_cluster(seed), mode="replay", horizon=45)
        site = outcome.simulation.home
        for workload in site.workloads:
            if workload.state == "absent":
                site.enqueue(workload)  # no cycle follows, so its preemptions are still to come
        table = (history.tables(outcome) | queues.tables(outcome)).__getitem__
        for number, (_, workload) in enumerate(outcome.workloads()):
            if workload.state == "pending" and (victims := judge(workload, workload.shape).victims):
                allowed = set(holders(table, number).filter("preemptible")["name"])
                assert {each.workload.name for each in victims} <= allowed
                victims_seen += len(victims)
    assert victims_seen
