"""One test for each kind of problem that operators report."""

import pytest

from dispatch.analysis.metrics.quota import standings
from tests.builders import (
    GPU,
    configuration,
    flavor,
    groups,
    job,
    kube,
    node,
    outcome_of,
    pod_set,
    queue,
    replay,
    running,
    simulate,
    together,
)

RECLAIM = {"reclaimWithinCohort": "Any"}


def verdicts(reason):
    return {row["evidence"]["flavor"]: row["evidence"] for row in reason.flavors}


def test_every_flavor_has_a_verdict_with_the_amount_the_limit_and_the_holder():
    pools = queue("q", {"full": 4, "tiny": 1, "tainted": 8}, cohort="c") + queue("other", {"full": 0}, cohort="c")
    tainted = flavor("tainted", nodeTaints=[{"key": "spot", "effect": "NoSchedule"}])
    reason = simulate(pools, tainted, running("other/borrower", 3, on="full"), job("q/a", 2, at=1))["a"].reason
    found = verdicts(reason)
    assert {name: each["verdict"] for name, each in found.items()} == {
        "full": "Short",
        "tiny": "TooLarge",
        "tainted": "Ineligible",
    }
    (short,) = found["full"]["shortfalls"]
    assert (short["resource"], short["short"], short["limit"], short["limitOf"]) == (GPU, 1, "cohort", "c")
    assert short["heldBy"] == [{"clusterQueue": "other", "used": 3, "borrowed": 3}]
    assert (reason.never, reason.message) == (False, "It is 1 GPU short on full, and q does not preempt.")


def test_a_borrowing_limit_is_named():
    queues = queue("q", 2, cohort="c", limits={"borrowingLimit": 1}) + queue("idle", 8, cohort="c")
    reason = simulate(queues, running("q/old", 2), job("q/a", 2, at=1))["a"].reason
    assert "the borrowing limit of q" in reason.flavors[0]["message"]


def test_why_nothing_is_preempted():
    policy = {"withinClusterQueue": "LowerPriority"}
    held = running("q/low", 1) + running("q/high", 3, priority=9)
    result = simulate(
        queue("q", 4, preemption=policy), held, job("q/peer", 1, at=1), job("q/large", 2, at=1, priority=5)
    )
    causes = {name: verdicts(result[name].reason)["default"]["noPreemption"] for name in ("peer", "large")}
    assert causes == {"peer": "NoCandidates", "large": "NotEnough"}


def gpu_and_cpu(name, gpus, cpus, **spec):
    resources = [{"name": GPU, "nominalQuota": gpus}, {"name": "cpu", "nominalQuota": cpus}]
    both = [{"coveredResources": [GPU, "cpu"], "flavors": [{"name": "default", "resources": resources}]}]
    return queue(name, 0, cohort="c", resourceGroups=both, **spec)


def test_an_owner_of_gpus_that_would_borrow_cpu_cannot_reclaim():
    queues = gpu_and_cpu("owner", 4, 0, preemption=RECLAIM) + gpu_and_cpu("guest", 0, 0) + gpu_and_cpu("pool", 0, 6)
    jobs = job("guest/early", requests={GPU: 1, "cpu": 6}) + job("owner/late", at=1, requests={GPU: 1, "cpu": 6})
    assert (
        "6 CPUs short on default, and it may not preempt: owner would be borrowing"
        in simulate(queues, jobs[:1], jobs[1:], mode="replay", horizon=5)["late"].reason.message
    )
    moved = gpu_and_cpu("owner", 4, 6, preemption=RECLAIM) + gpu_and_cpu("pool", 0, 0)
    assert replay(queues, jobs, scenario=moved)["early"].ends[0] == (1, "preempted")


def test_quota_on_a_cohort_adds_to_its_queues():
    queues = queue("a", 2, cohort="c") + queue("b", 2, cohort="c") + job("a/first", 4) + job("b/second", 2, at=1)
    cohort = kube("Cohort", "c", spec={"resourceGroups": groups(4)})
    assert simulate(cohort, queues).named("running") == {"first", "second"}
    assert replay(cohort, queues, scenario=kube("Cohort", "c"))["second"].starts == [100]


def test_a_limit_range_that_adds_an_uncovered_resource_is_named():
    limits = [{"type": "Container", "defaultRequest": {"ephemeral-storage": "2Gi"}}]
    parts = (
        queue("q", 8) + kube("LimitRange", "scratch", "v1", {"namespace": "q"}, spec={"limits": limits}) + job("q/a")
    )
    reason = simulate(parts)["a"].reason
    assert (reason.code, reason.never) == ("ResourceNotCovered", True)
    assert "ephemeral-storage (which LimitRange scratch adds)" in reason.message
    excluded = configuration(resources={"excludeResourcePrefixes": ["ephemeral-storage"]})
    assert simulate(parts, scenario=excluded)["a"].state == "running"


def test_nodes_that_lack_a_topology_label_are_named():
    topology = kube("Topology", "t", spec={"levels": [{"nodeLabel": "zone"}, {"nodeLabel": "rack"}]})
    parts = queue("q", 8) + flavor("default", topologyName="t") + topology + node("n1", 8, rack="r")
    asking = job("q/a", topologyRequest={"required": "rack"})
    assert "n1 lacks the label zone" in simulate(parts, asking)["a"].reason.message
    assert simulate(parts, asking, scenario=node("n1", 8, rack="r", zone="z"))["a"].state == "running"


def test_kueue_counts_quota_not_nodes():
    policy = {"withinClusterQueue": "LowerPriority"}
    parts = (
        queue("q", 16, preemption=policy) + node("only", 8) + job("q/routine", 8) + job("q/urgent", 8, at=1, priority=1)
    )
    assert simulate(parts).named("running") == {"routine", "urgent"}
    assert replay(parts, scenario=queue("q", 8, preemption=policy))["routine"].ends[0] == (1, "preempted")


def test_a_strict_head_keeps_another_queue_from_borrowing():
    def owner(reclaim):
        return queue("owner", 6, cohort="c", strict=True, preemption={"reclaimWithinCohort": reclaim})

    work = (
        queue("guest", 0, cohort="c") + running("owner/old", 3) + job("owner/head", 6, at=1) + job("guest/a", 3, at=2)
    )
    reason = simulate(owner("LowerPriority"), work)["a"].reason
    assert (reason.code, reason.blockedBy) == ("RoomHeld", "owner/head")
    assert simulate(owner("LowerPriority"), work, scenario=owner("Any"))["a"].state == "running"


def test_a_job_behind_the_head_that_can_never_fit_is_told_so():
    reason = simulate(queue("q", 4, strict=True), running("q/old", 4), job("q/head", at=1), job("q/huge", 5, at=2))[
        "huge"
    ].reason
    assert (reason.code, reason.never) == ("BlockedByHead", True)
    assert "it can never be admitted" in reason.message


def test_borrowing_is_not_blamed_where_nobody_could_be_preempted():
    queues = queue("q", 4, cohort="c", preemption=RECLAIM) + queue("idle", 1, cohort="c")
    reason = simulate(queues, running("q/old", 4), job("q/a", 2, at=1))["a"].reason
    assert reason.message == "It is 1 GPU short on default, and nothing that holds it may be preempted."


def test_fair_sharing_is_named_where_it_protects_the_borrowers():
    queues = [queue(name, 2, cohort="c", preemption=RECLAIM) for name in ("q", "other", "idle")]
    held = running("q/old", 3) + running("other/theirs", 3)
    reason = simulate(configuration(fairSharing={}), *queues, held, job("q/a", 1, at=1))["a"].reason
    assert "fair sharing does not let it" in reason.message


def test_look_alikes_differ_in_the_equals_that_they_may_preempt():
    policy = {"withinClusterQueue": "LowerOrNewerEqualPriority"}
    held = running("q/first", 3) + running("q/newer", 1, at=5)
    result = simulate(queue("q", 4, preemption=policy), held, job("q/early", 2, at=1), job("q/late", 2, at=9))
    causes = [verdicts(result[name].reason)["default"]["noPreemption"] for name in ("early", "late")]
    assert causes == ["NotEnough", "NoCandidates"]


def test_a_workload_that_may_shrink_is_short_of_what_its_minimum_needs():
    reason = simulate(queue("q", 8), running("q/old", 7), job("q/a", count=8, minCount=2, at=1))["a"].reason
    assert reason.message == "Even with 2 pods it is 1 GPU short on default, and q does not preempt."


def test_a_blocked_workload_would_fit_if_it_would_shrink():
    waiting = job("q/head", 8, at=1) + job("q/a", count=8, minCount=2, at=2)
    reason = simulate(queue("q", 8, strict=True), running("q/old", 5), waiting)["a"].reason
    assert reason.wouldFit
    assert reason.message.endswith("though it would fit on default now with 3 pods.")


def test_pod_sets_that_fit_on_the_nodes_only_apart_are_named():
    topology = kube("Topology", "t", spec={"levels": [{"nodeLabel": "rack"}]})
    parts = queue("q", 16) + flavor("default", topologyName="t") + topology + node("n1", 4, rack="r")
    for grouping in ({}, {"podSetGroupName": "g"}):
        asked = {"required": "rack"} | grouping
        both = [pod_set(name="leader", topologyRequest=asked), pod_set(name="workers", count=4, topologyRequest=asked)]
        reason = simulate(parts, job("q/a", pod_sets=both))["a"].reason
        assert reason.never
        assert "no room for its 4 pods in one rack beside pod set leader, even on empty Nodes" in reason.message


def test_a_search_that_leaves_pods_out_is_named():
    both = groups(8) + groups({"slots": 2}, resource="pods")
    parts = queue("q", 0, resourceGroups=both, preemption={"withinClusterQueue": "LowerPriority"})
    work = job("q/one") + job("q/two") + job("q/a", count=2, priority=1, at=1)
    assert replay(parts, work, horizon=5)["a"].reason.code == "TooFewVictims"


def test_demand_leaves_out_what_can_never_be_admitted():
    outcome = outcome_of(queue("q", 4), running("q/old", 4), job("q/a", 2, at=1), job("q/huge", 500, at=1))
    (standing,) = standings(outcome.simulation.home, outcome.reasons.causes)
    assert (standing.waiting, standing.waiting_workloads) == (2, 1)


def test_lifting_a_gate_does_not_help_what_is_too_large():
    gate = {"annotations": {"kueue.x-k8s.io/admission-gated-by": "example.com/gate"}}
    result = simulate(queue("q", 4), job("q/fits", 4, meta=gate), job("q/huge", 5, meta=gate))
    assert [result[name].reason.never for name in ("fits", "huge")] == [False, True]


def test_only_a_head_that_wants_the_same_flavor_is_named_as_holding_room():
    heads = queue("a", {"x": 4}, cohort="c", strict=True) + queue("b", {"y": 4}, cohort="c", strict=True)
    guests = running("guest/on-x", on="x") + running("guest/on-y", on="y")
    work = job("a/wants-x", 4, at=1) + job("b/wants-y", 4, at=2) + job("guest/new", on="y", at=3)
    reason = simulate(heads, queue("guest", {"x": 0, "y": 0}, cohort="c"), guests, work)["new"].reason
    assert (reason.code, reason.blockedBy) == ("RoomHeld", "b/wants-y")


def test_a_workload_that_asks_for_nothing_can_be_blocked_by_a_head():
    reason = simulate(queue("q", 1, strict=True), job("q/head", 2), job("q/free", at=1, requests={}))["free"].reason
    assert (reason.code, reason.never, reason.wouldFit) == ("BlockedByHead", False, True)


def test_a_resource_that_can_never_fit_is_named_without_one_that_is_only_short():
    work = running("q/old", 4), job("q/a", at=1, requests={GPU: 1, "cpu": 9})
    reason = simulate(gpu_and_cpu("q", 4, 8), *work)["a"].reason
    assert [each["resource"] for each in verdicts(reason)["default"]["shortfalls"]] == ["cpu"]


def test_a_lending_limit_is_blamed_only_where_lifting_it_would_do():
    queues = queue("lender", 4, cohort="c", limits={"lendingLimit": 3}) + queue("q", 0, cohort="c")
    result = simulate(queues, running("q/old", 3), job("q/one", 1, at=1), job("q/two", 2, at=1))
    limits = [verdicts(result[name].reason)["default"]["shortfalls"][0]["limit"] for name in ("one", "two")]
    assert limits == ["lendingLimit", "cohort"]


def test_victims_that_each_pod_set_could_find_alone_may_not_be_enough_together():
    q = queue("q", {"x": 2, "y": 2}, preemption={"withinClusterQueue": "LowerPriority"})
    held = running("q/low", 2, on="x"), running("q/high", 2, on="y", priority=9)
    both = job("q/a", at=1, priority=1, pod_sets=[pod_set(name=on, on=on) for on in "xy"])
    rows = [row["evidence"] for row in simulate(q, *held, both)["a"].reason.flavors]
    found = {row["flavor"]: (row["verdict"], row["noPreemption"]) for row in rows if row["podSet"] == row["flavor"]}
    assert found == {"x": ("Short", "NotEnough"), "y": ("Short", "NoCandidates")}


def test_holders_are_listed_by_what_they_borrow_and_then_by_what_they_use():
    nominal, used = {"a": 1, "b": 5, "c": 0, "d": 0, "q": 3}, {"a": 1, "b": 5, "c": 1, "d": 2}
    queues = [queue(name, gpus, cohort="all") for name, gpus in nominal.items()]
    work = [running(f"{name}/of-{name}", gpus) for name, gpus in used.items()]
    (short,) = verdicts(simulate(*queues, *work, job("q/new", at=1))["new"].reason)["default"]["shortfalls"]
    assert [(each["clusterQueue"], each["borrowed"]) for each in short["heldBy"]] == list(
        zip("dcba", [2, 1, 0, 0], strict=True)
    )


def test_the_lender_that_keeps_most_back_is_named():
    lenders = [queue(name, gpus, cohort="c", limits={"lendingLimit": 1}) for name, gpus in [("small", 2), ("large", 9)]]
    reason = simulate(*lenders, queue("q", 0, cohort="c"), running("q/old", 2), job("q/a", at=1))["a"].reason
    assert verdicts(reason)["default"]["shortfalls"][0]["limitOf"] == "large"


@pytest.mark.parametrize(("other", "never"), [(1, True), (2, False)])
def test_pod_sets_that_are_too_large_together_are_hopeless_only_with_no_other_flavor_to_go_to(other, never):
    pair = job("q/a", at=1, pod_sets=[pod_set(2, name="free"), pod_set(2, name="pinned", on="x")])
    result = simulate(queue("q", {"x": 3, "y": other}), running("q/old", other, on="y"), pair)
    assert result["a"].reason.never == never


@pytest.mark.parametrize(("stop", "cause"), [("None", "NotEnough"), ("Hold", "NoCandidates")])
def test_one_borrower_that_could_be_preempted_is_too_few_and_not_none(stop, cause):
    owner = queue("q", 2, cohort="c", preemption={"reclaimWithinCohort": "LowerPriority"})
    guests = queue("low", 0, cohort="c", stopPolicy=stop), queue("high", 0, cohort="c")
    work = running("low/one"), running("high/two", priority=9), job("q/a", 2, at=1, priority=5)
    assert verdicts(simulate(owner, *guests, *work)["a"].reason)["default"]["noPreemption"] == cause


def test_explaining_a_blocked_preemptor_frees_nothing_for_the_next():
    q = queue("q", 2, strict=True, preemption={"withinClusterQueue": "LowerPriority"})
    work = job("q/head", 9, at=1, priority=9), job("q/a", 2, at=2, priority=5), job("q/b", at=3)
    result = simulate(q, running("q/old", 2), *work)
    assert [verdicts(result[name].reason)["default"]["verdict"] for name in "ab"] == ["Preempts", "Short"]
    assert result["b"].reason.shrunkTo is None


def test_a_queue_without_a_cohort_is_limited_by_its_nominal_quota():
    reason = simulate(queue("q", 1), running("q/old"), job("q/a", at=1))["a"].reason
    assert verdicts(reason)["default"]["shortfalls"][0]["limit"] == "nominalQuota"


def test_the_flavor_that_lacks_the_smallest_part_of_its_scarcest_resource_is_named():
    q = queue("q", 0, resourceGroups=together(x={GPU: 4, "cpu": 100}, y={GPU: 4, "cpu": 100}))
    on_x = job("q/on-x", on="x", requests={GPU: 3, "cpu": 1})
    on_y = job("q/on-y", on="y", requests={GPU: 1, "cpu": 50})
    result = replay(q, on_x, on_y, job("q/a", at=1, requests={GPU: 4, "cpu": 100}), horizon=1)
    assert "short on y" in result["a"].reason.message


def test_a_taint_is_named_with_its_value():
    tainted = flavor("default", nodeTaints=[{"key": "team", "value": "search", "effect": "NoSchedule"}])
    assert "team=search" in simulate(queue("q", 1), tainted, job("q/a"))["a"].reason.flavors[0]["message"]


@pytest.mark.parametrize(("own", "gpus"), [(0, 3), (9, 2)], ids=["more than its quota", "on top of what it runs"])
def test_a_queue_that_would_borrow_is_told_that_it_may_not_preempt(own, gpus):
    q = queue("q", 2, cohort="c", preemption=RECLAIM | {"withinClusterQueue": "LowerPriority"})
    work = running("q/own", priority=own), running("guest/old", 3), job("q/a", gpus, at=1, priority=5)
    reason = simulate(q, queue("guest", 2, cohort="c"), *work)["a"].reason
    assert verdicts(reason)["default"]["noPreemption"] == "WouldBorrow"
