import pytest

from tests.builders import configuration, job, kube, queue, replay, running, simulate

OWN = {"withinClusterQueue": "LowerPriority"}
RECLAIM = {"reclaimWithinCohort": "Any"}


def test_trimming_spares_a_victim_that_is_not_needed():
    held = running("q/a", 2) + running("q/b", 3, priority=1) + running("q/c", 5, priority=2)
    result = simulate(queue("q", 10, preemption=OWN), held, job("q/new", 7, priority=3, at=1))
    assert result.named("pending") == {"a", "c"}
    assert result["a"].admissions[0]["preemptedBy"] == "q/new"


def test_an_owner_reclaims_only_what_was_borrowed():
    borrowed = running("b/old", 4, priority=9) + running("b/new", 4, at=5, priority=9)
    result = simulate(
        queue("a", 4, cohort="c", preemption=RECLAIM), queue("b", 4, cohort="c"), borrowed, job("a/own", 4, at=9)
    )
    assert result.named("running") == {"old", "own"}


@pytest.mark.parametrize(("threshold", "state"), [(0, "pending"), (1, "running")])
def test_a_borrower_preempts_only_up_to_the_threshold(threshold, state):
    policy = RECLAIM | {"borrowWithinCohort": {"policy": "LowerPriority", "maxPriorityThreshold": threshold}}
    queues = queue("a", 0, cohort="c", preemption=policy) + queue("b", 0, cohort="c") + queue("idle", 4, cohort="c")
    assert simulate(queues, running("b/old", 4, priority=1), job("a/new", 4, priority=5, at=1))["new"].state == state


@pytest.mark.parametrize(
    ("victim", "strategies", "state"),
    [
        (3, ["LessThanOrEqualToFinalShare"], "running"),
        (4, ["LessThanOrEqualToFinalShare"], "pending"),
        (4, ["LessThanOrEqualToFinalShare", "LessThanInitialShare"], "running"),
    ],
)
def test_fair_sharing_takes_a_large_victim_only_in_the_second_round(victim, strategies, state):
    queues = queue("a", 4, cohort="c") + queue("b", 4, cohort="c", preemption=RECLAIM) + queue("idle", 4, cohort="c")
    held = running("a/first", 9 - victim, priority=1) + running("a/victim", victim) + running("b/own", 3)
    result = simulate(
        configuration(fairSharing={"preemptionStrategies": strategies}), queues, held, job("b/new", 3, at=1)
    )
    assert result["new"].state == state


def test_a_preempted_bare_pod_does_not_come_back():
    owner = {"ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "notebook", "uid": "p"}]}
    result = replay(queue("q", 1, preemption=OWN), job("q/pod", meta=owner), job("q/urgent", at=5, priority=1))
    assert (result["pod"].state, result["pod"].ends) == ("finished", [(5, "preempted")])


def test_a_recorded_eviction_is_carried_out():
    leaving = running("q/leaving", 4)
    leaving[0]["status"]["conditions"].append({"type": "Evicted", "status": "True", "reason": "Preempted"})
    result = simulate(queue("q", 4), leaving, job("q/urgent", 4, priority=1, at=1))
    assert (result["leaving"].ends, result["urgent"].state) == ([(0, "preempted")], "running")


def test_a_quota_cut_evicts_nobody():
    result = simulate(queue("q", 8), running("q/a", 8), job("q/b", at=1), scenario=queue("q", 2))
    assert (result["a"].state, result["b"].state) == ("running", "pending")


def test_limits_of_a_cohort_tree():
    tree = kube("Cohort", "left", spec={"parentName": "root"})
    lender = queue("lender", 10, cohort="root", limits={"lendingLimit": 4})
    result = simulate(tree, lender, queue("q", 1, cohort="left"), job("q/five", 5), job("q/sixth", 1, at=1))
    assert result.named("running") == {"five"}
    assert result["sixth"].reason.flavors[0]["evidence"]["shortfalls"][0]["limit"] == "lendingLimit"
