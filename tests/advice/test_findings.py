"""Each fault gets its finding, whose fix ends it; a healthy cluster gets none."""

import pytest

from dispatch.analysis.findings import MOST_OF_A_KIND, diagnose
from dispatch.analysis.run import RunOptions
from tests.advice.clusters import BLOCKED, LOOP, RACK, found, racked, racks
from tests.builders import (
    GPU,
    configuration,
    dump_of,
    flat,
    groups,
    job,
    kube,
    local_queue,
    manager,
    node,
    pod_set,
    queue,
    running,
    simulate,
)

NOT_RECLAIMING = {"reclaimWithinCohort": "LowerPriority"}


def with_cpu(name, gpus, cpus, **spec):
    quotas = [{"name": GPU, "nominalQuota": gpus}, {"name": "cpu", "nominalQuota": cpus}]
    group = {"coveredResources": [GPU, "cpu"], "flavors": [{"name": "default", "resources": quotas}]}
    return queue(name, gpus, cohort="all", resourceGroups=[group], **spec)


FAULTS = {
    "HeadOfLineBlocking": BLOCKED,
    "HeadStopsLending": (
        queue("a", 8, strict=True, cohort="all", preemption=NOT_RECLAIMING),
        queue("b", 0, cohort="all"),
        running("a/first", 4),
        job("a/head", 8, at=1),
        job("b/borrower", 4, at=2),
    ),
    "NeverFits": (queue("a", 8), job("a/huge", 9)),
    "ResourceNotCovered": (queue("a", 8), job("a/disk", requests={GPU: 1, "ephemeral-storage": "1Gi"})),
    "LocalQueueMissing": (queue("a", 8), job("b/lost")),
    "ClusterQueueMissing": (queue("a", 8), local_queue("b", "gone"), job("b/lost")),
    "FlavorMissing": (queue("a", 8)[1:],),
    "NoNamespaceSelector": (queue("a", 8, namespaceSelector=None),),
    "ClusterQueueStopped": (queue("a", 8, stopPolicy="Hold"), job("a/held")),
    "IdleQuotaOutOfReach": (
        queue("a", 4, cohort="all", limits={"borrowingLimit": 0}),
        queue("b", 8, cohort="all"),
        running("a/first", 4),
        job("a/second", 4),
    ),
    "LentQuotaNotReclaimed": (
        queue("a", 8, cohort="all"),
        queue("b", 0, cohort="all"),
        running("b/guest", 8),
        job("a/owner", 4),
    ),
    "BorrowingPreventsReclaim": (
        with_cpu("a", 2, 0, preemption={"reclaimWithinCohort": "Any"}),
        with_cpu("b", 0, 0),
        with_cpu("spare", 2, 8),
        job("b/guest", requests={GPU: 2, "cpu": 8}, priority=1),
        job("a/owner", requests={GPU: 2, "cpu": 8}, at=1),
    ),
    "QuotaExceedsNodes": (queue("a", 5), queue("b", 5), node("n1", 7)),
    "CohortQuotaIsExtra": (
        kube("Cohort", "all", spec={"resourceGroups": groups(12)}),
        queue("a", 6, cohort="all"),
        queue("b", 6, cohort="all"),
    ),
    "TopologyLabelMissing": (
        racks(node("n1", 8, **{RACK: "r1"}), gpus=8),
        job("a/mesh", topologyRequest={"required": RACK}),
    ),
    "Fragmentation": (
        racks(racked("n1", "r1"), racked("n2", "r1"), racked("n3", "r2"), gpus=24),
        job("a/first", 8, pod={"nodeSelector": {"kubernetes.io/hostname": "n1"}}),
        job("a/pair", 8, count=2, at=1, topologyRequest={"required": RACK}),
    ),
    "PreemptionWithoutEffect": (queue("a", 8, preemption={"reclaimWithinCohort": "Any"}),),
    "WeightWithoutEffect": (configuration(), queue("a", 8, cohort="all", fairSharing={"weight": 2})),
}
OVER_TIME = {
    "Starvation": (
        queue("a", 8),
        job("a/small", at=0, runtime=1500),
        job("a/whole", 8, at=1),
        *(job(f"a/small-{n}", at=n * 1000, runtime=1500) for n in range(1, 9)),
    ),
    "Thrashing": (
        queue("a", 8, preemption={"withinClusterQueue": "LowerPriority"}),
        job("a/long", 8, runtime=500),
        *(job(f"a/urgent-{n}", at=n * 100, runtime=10, priority=1) for n in range(1, 5)),
    ),
    "StarvedByServices": (
        queue("a", 8),
        job("a/web", 4, runtime=None, meta={"ownerReferences": [{"kind": "Deployment", "name": "web"}]}),
        job("a/whole", 8, at=1),
    ),
    "PreemptionLoop": (LOOP,),
}


@pytest.mark.parametrize("code", [*FAULTS, *OVER_TIME])
def test_a_fault_is_found_and_its_fix_ends_it(code):
    parts, mode = (FAULTS[code], "now") if code in FAULTS else (OVER_TIME[code], "replay")
    finding = found(*parts, mode=mode)[code]
    assert finding.objects
    assert code not in found(*parts, scenario=finding.fix.manifests, mode=mode)


def test_a_busy_cluster_with_nothing_wrong_has_no_findings():
    reclaim = {"preemption": {"reclaimWithinCohort": "Any", "withinClusterQueue": "LowerPriority"}}
    assert not found(
        queue("a", 8, cohort="all", strict=True, **reclaim),
        queue("b", 8, cohort="all", **reclaim),
        node("n1", 16),
        running("a/first", 8),
        running("b/other", 8),
        *(job(f"{team}/next-{n}", 4, at=n) for team in "ab" for n in range(10)),
    )


def test_blocking_names_the_head_and_counts_what_it_costs():
    finding = found(*BLOCKED, job("a/too", 2, at=3, on="large"), job("a/short", 8, at=4, on="small"))[
        "HeadOfLineBlocking"
    ]
    assert finding.message == "2 workloads wait behind a/head in a, with 40 GPUs of large idle."
    assert (finding.cost.waiting, finding.cost.idle) == (2, {GPU: 40})


def test_errors_come_first_and_many_alike_are_folded():
    lost = [job(f"team-{n}/lost") for n in range(30)]
    listed, _ = diagnose(dump_of(*BLOCKED, *lost), [], RunOptions())
    assert [each.code for each in listed] == ["LocalQueueMissing"] * (MOST_OF_A_KIND + 1) + ["HeadOfLineBlocking"]
    assert [each.cost.waiting for each in listed[:-1]] == [1] * MOST_OF_A_KIND + [30 - MOST_OF_A_KIND]


def test_preemptions_that_kueue_recorded_count_as_thrashing():
    stats = {"schedulingStats": {"evictions": [{"reason": "Preempted", "count": 4}]}}
    assert found(queue("a", 8), running("a/again", status=stats))["Thrashing"].cost.text == "4 preemptions"


def test_a_race_is_ended_by_offering_to_one_worker_at_a_time():
    parts, workers = (manager("a", ["east", "west"]), job("a/train")), {"east": queue("a", 8), "west": queue("a", 8)}
    fix = found(*parts, workers=workers)["DispatchRace"].fix
    assert any("Restart" in step for step in fix.steps)
    assert not found(*parts, workers=workers, scenario=fix.manifests)


def test_a_race_under_one_worker_at_a_time_is_not_fixed_by_the_same():
    workers = {name: [*queue("a", 8), *running("a/busy", 8, runtime=1000)] for name in ("east", "west")}
    parts = (manager("a", list(workers)), job("a/train"))
    fix = found(*parts, workers=workers)["DispatchRace"].fix
    assert found(*parts, workers=workers, scenario=fix.manifests)["DispatchRace"].fix is None


def test_a_limit_is_raised_for_all_that_the_idle_quota_holds():
    queues = (queue("a", 4, cohort="all", limits={"borrowingLimit": 0}), queue("b", 10, cohort="all"))
    parts = (*queues, running("a/first", 4), *(job(f"a/next-{n}", 3, at=n) for n in range(5)))
    fix = found(*parts)["IdleQuotaOutOfReach"].fix
    assert fix.title.endswith("by 9 GPUs")
    assert "IdleQuotaOutOfReach" not in found(*parts, scenario=fix.manifests)


@pytest.mark.parametrize("work", [running("a/big", 12), job("a/big", 12)], ids=["admitted", "waiting"])
def test_a_pod_that_no_node_holds_is_found_without_a_topology(work):
    cluster = (queue("a", 16), running("a/other", 8), job("a/split", 4, count=3), node("n1", 8))
    finding = found(*cluster, node("n2", 8), work)["PodExceedsNodes"]
    assert finding.objects == ["ResourceFlavor default", "Workload a/big"]
    assert "PodExceedsNodes" not in found(*cluster, node("n2", 12), work)


def test_what_an_active_queue_vouches_for_is_not_missing():
    cluster_queue, local = queue("a", 8)[1:]
    active = cluster_queue | {"status": {"conditions": [{"type": "Active", "status": "True"}]}}
    assert not found([active, local])


@pytest.mark.parametrize(
    ("parts", "code"),
    [
        ((queue("a", "1Gi"),), "AcceleratorQuotaInBytes"),
        ((queue("a", 8), node("n1", 8, pool="other")), "FlavorWithoutNodes"),
        ((manager("a", ["east"]),), "WorkerMissing"),
        ((queue("a", 8, admissionChecksStrategy={"admissionChecks": [{"name": "gone"}]}),), "AdmissionCheckMissing"),
        ((queue("a", 8), job("a/two", pod_sets=[pod_set(5), pod_set(5, name="more")])), "NeverFits"),
    ],
)
def test_other_faults_are_found(parts, code):
    assert list(found(flat(parts))) == [code]


def test_what_the_head_saves_up_is_not_counted_as_idle():
    parts = (queue("a", {"small": 8, "large": 40}, strict=True), running("a/first", 4, on="small"))
    parts += (job("a/head", 8, at=1, on="small"), job("a/little", 2, at=2, on="small"))
    assert found(*parts)["HeadOfLineBlocking"].cost.idle == {GPU: 4}
    assert found(*parts, job("a/other", 8, at=3, on="large"))["HeadOfLineBlocking"].cost.idle == {GPU: 40}


def test_a_pool_that_may_be_scaling_up_fails_no_gate_on_errors():
    check = kube("AdmissionCheck", "budget", spec={"controllerName": "example.com/budget"})
    gated = queue("a", 32, admissionChecksStrategy={"admissionChecks": [{"name": "budget"}]})
    holders = (running("a/first", 16), running("a/held", 8, admitted=False))
    finding = found(check, gated, node("n1", 8), *holders)["QuotaExceedsNodes"]
    assert (finding.severity, finding.cost.text) == ("warning", "8 GPUs admitted that no Node has")


@pytest.mark.parametrize(
    ("stated", "on_nodes", "mistaken"), [(12, 24, False), (12, 12, True), (20, 20, True), (8, 8, True), (8, 20, False)]
)
def test_the_nodes_tell_a_shared_pool_from_a_ceiling(stated, on_nodes, mistaken):
    parts = (kube("Cohort", "all", spec={"resourceGroups": groups(stated)}), node("n1", on_nodes))
    parts += (queue("a", 6, cohort="all"), queue("b", 6, cohort="all"))
    finding = found(*parts).get("CohortQuotaIsExtra")
    assert bool(finding) == mistaken
    if finding:
        left = found(*parts, scenario=finding.fix.manifests)
        assert list(left) == ["QuotaExceedsNodes"] * (on_nodes < 12)


def test_a_misspelt_cohort_leaves_reclaiming_without_effect():
    reclaim = {"preemption": {"reclaimWithinCohort": "Any"}}
    queues = (queue(name, 8, cohort=cohort, **reclaim) for name, cohort in [("a", "all"), ("b", "all"), ("c", "al")])
    assert found(*queues)["PreemptionWithoutEffect"].objects == ["ClusterQueue c"]


def test_a_missing_local_queue_is_shown_beside_those_that_exist():
    finding = found(queue("a", 8), job("a/lost", spec={"queueName": "mian"}))["LocalQueueMissing"]
    assert finding.evidence == ["Its namespace has LocalQueue a/main."]


def test_a_fix_that_adds_quota_says_that_it_takes_nodes():
    assert "Nodes" in found(*FAULTS["NeverFits"])["NeverFits"].advice


def test_room_scattered_over_single_nodes_has_a_fix():
    host = "kubernetes.io/hostname"
    small = (job(f"a/on-{name}", 2, pod={"nodeSelector": {host: name}}) for name in ("n1", "n2"))
    parts = (racks(racked("n1", "r1"), racked("n2", "r1"), gpus=16), *small)
    parts += (job("a/whole", 8, at=1, topologyRequest={"required": host}),)
    assert not found(*parts, scenario=found(*parts)["Fragmentation"].fix.manifests)


def test_preemption_in_the_instant_of_admission_is_not_thrashing():
    twice = {"schedulingStats": {"evictions": [{"reason": "Preempted", "count": 2}]}}
    reclaim = {"preemption": {"reclaimWithinCohort": "Any", "withinClusterQueue": "LowerPriority"}}
    queues = (queue("a", 8, cohort="all", **reclaim), queue("b", 0, cohort="all"))
    owner = (job("a/vast", 8, at=1, priority=9, on="none"), job("a/owner", 8, at=1))
    assert simulate(*queues, job("b/guest", 8), *owner)["guest"].ends == [(0, "preempted")]
    assert "Thrashing" not in found(*queues, job("b/guest", 8, status=twice), *owner)
    assert "Thrashing" in found(*queues, running("b/guest", 8, status=twice), *owner)
