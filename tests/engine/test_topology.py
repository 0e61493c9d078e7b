import pytest

from tests.builders import GPU, Result, groups, job, kube, node, outcome_of, pod_set, queue, replay, running, simulate
from tests.engine.racks import HOST, cluster, nodes_of, placed


@pytest.mark.parametrize(
    ("asked", "count", "expected"),
    [
        ({"required": "rack"}, 5, {"a": 4, "b": 1}),
        ({"required": "rack"}, 8, None),
        ({"preferred": "rack"}, 8, {"a": 4, "c": 3, "e": 1}),
        ({"unconstrained": True}, 3, {"c": 3}),
        ({"unconstrained": True}, 5, {"e": 1, "b": 2, "c": 2}),
        (None, 5, {"e": 1, "b": 2, "c": 2}),
        ({"required": "rack", "podSetSliceRequiredTopology": HOST, "podSetSliceSize": 3}, 6, {"c": 3, "d": 3}),
        ({"podSetSliceRequiredTopology": "rack", "podSetSliceSize": 5}, 10, {"a": 3, "b": 2, "c": 3, "d": 1, "e": 1}),
        ({"required": HOST, "podSetSliceRequiredTopology": "rack", "podSetSliceSize": 2}, 2, None),
    ],
)
def test_placement(asked, count, expected):
    assert placed(cluster(), job("q/a", count=count, topologyRequest=asked)) == (expected and {"main": expected})


def test_nested_layers_hand_out_whole_multiples():
    layers = [{"topology": "rack", "size": 4}, {"topology": HOST, "size": 2}]
    asked = {"required": "block", "podsetSliceRequiredTopologyConstraints": layers}
    expected = {"main": {"a": 2, "b": 2, "c": 2, "d": 2}}
    assert placed(cluster(levels=("block", "rack", HOST)), job("q/a", count=8, topologyRequest=asked)) == expected


def test_a_leader_goes_in_the_rack_of_its_workers():
    group = {"required": "rack", "podSetGroupName": "g"}
    pod_sets = [pod_set(name="leader", topologyRequest=group), pod_set(name="workers", count=6, topologyRequest=group)]
    assert placed(cluster(), job("q/a", pod_sets=pod_sets)) == {"leader": {"c": 1}, "workers": {"c": 2, "d": 3, "e": 1}}


def test_other_pods_take_room_but_those_that_kueue_placed_do_not_count_twice():
    def pod(name, **meta):
        spec = {"nodeName": "a", "containers": [{"name": "c", "resources": {"requests": {GPU: 1}}}]}
        return kube("Pod", name, "v1", {"namespace": "system", **meta}, spec=spec, status={"phase": "Running"})

    whole_node = job("q/a", count=4, topologyRequest={"required": HOST})
    ours = pod("ours", annotations={"kueue.x-k8s.io/podset-required-topology": "rack"})
    assert placed(cluster(), ours, whole_node) == {"main": {"a": 4}}
    assert placed(cluster(), pod("daemon"), whole_node) is None


def test_fragmented_nodes_are_told_from_too_few():
    rack = {"required": "rack"}
    result = simulate(
        cluster(),
        job("q/first", count=7, topologyRequest=rack),
        job("q/waits", count=7, at=1, topologyRequest=rack),
        job("q/never", count=8, at=2, topologyRequest=rack),
    )
    assert (result["waits"].reason.code, result["waits"].reason.never) == ("NoRoomInTopology", False)
    assert (result["never"].reason.code, result["never"].reason.never) == ("ExceedsTopology", True)


def test_victims_are_taken_for_their_nodes_though_quota_is_ample():
    rack = {"required": "rack"}
    jobs = job("q/in-r1", count=6, topologyRequest=rack) + job(
        "q/in-r2", count=2, at=1, priority=1, topologyRequest=rack
    )
    result = simulate(
        cluster(preemption={"withinClusterQueue": "LowerPriority"}),
        jobs,
        job("q/big", count=7, at=2, priority=2, topologyRequest=rack),
        mode="replay",
    )
    assert result["big"].starts == [2]
    assert [result[name].admissions[0]["preemptedBy"] for name in ("in-r2", "in-r1")] == ["q/big", "q/in-r2"]


def test_a_provisioning_request_reserves_quota_before_there_are_nodes():
    check = kube("AdmissionCheck", "scale-up", spec={"controllerName": "kueue.x-k8s.io/provisioning-request"})
    parts = check + cluster(admissionChecksStrategy={"admissionChecks": [{"name": "scale-up"}]}) + job("q/a", count=50)
    assert simulate(parts)["a"].state == "reserved"
    assert replay(parts)["a"].state == "finished"
    assert "ProvisioningRequest" in replay(parts).caveats


def test_a_recorded_reservation_takes_its_nodes_once_it_is_provisioned():
    check = kube("AdmissionCheck", "scale-up", spec={"controllerName": "kueue.x-k8s.io/provisioning-request"})
    parts = check + cluster(admissionChecksStrategy={"admissionChecks": [{"name": "scale-up"}]})
    held = running("q/a", 4, admitted=False)
    held[0]["status"]["admission"]["podSetAssignments"][0]["delayedTopologyRequest"] = "Pending"
    (admission,) = outcome_of(parts, held, mode="forecast").simulation.home.history
    assert [count for each in admission.placements for _, count in each.pods] == [1]
    assert "PodSetUpdates" not in simulate(parts, held).caveats
    update = {"name": "main", "nodeSelector": {"booking": "7"}}
    held[0]["status"]["admissionChecks"] = [{"name": "scale-up", "state": "Ready", "podSetUpdates": [update]}]
    assert "q/a" in simulate(parts, held).caveats["PodSetUpdates"]


@pytest.mark.parametrize(("owner", "never"), [("ReplicaSet", False), ("DaemonSet", True)])
def test_only_a_daemon_takes_a_node_for_ever(owner, never):
    spec = {"nodeName": "a", "containers": [{"name": "c", "resources": {"requests": {GPU: 1}}}]}
    meta = {"namespace": "x", "ownerReferences": [{"apiVersion": "apps/v1", "kind": owner, "name": "o", "uid": "o"}]}
    other = kube("Pod", "other", "v1", meta, spec=spec, status={"phase": "Running"})
    reason = simulate(cluster(), other, job("q/a", count=4, topologyRequest={"required": HOST}))["a"].reason
    assert (reason.never, "pods that Kueue did not place" in reason.message) == (never, not never)


@pytest.mark.parametrize(("count", "never"), [(4, False), (5, True)])
def test_a_cordon_is_not_for_ever(count, never):
    cordoned = node("a", 4, rack="r1")
    taint = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
    cordoned[0]["spec"] = {"unschedulable": True, "taints": [taint]}
    reason = simulate(cluster(), cordoned, job("q/a", count=count, topologyRequest={"required": HOST}))["a"].reason
    assert (reason.code, reason.never) == ("ExceedsTopology", never)


def test_pods_that_fill_empty_nodes_alike_keep_their_own_reasons():
    nodes = {"a": ("r1", 8), "b": ("r1", 8), "c": ("r2", 5)}
    jobs = [job(f"q/of-{gpus}", gpus, count=3, topologyRequest={"required": "rack"}) for gpus in (3, 4, 5, 6)]
    result = simulate(cluster(nodes), *jobs, job("q/first", 4, at=-1, count=4, topologyRequest={"required": "rack"}))
    codes = {name: result[name].reason.code for name in result.named("pending")}
    assert codes == dict.fromkeys(["of-3", "of-4"], "NoRoomInTopology") | dict.fromkeys(
        ["of-5", "of-6"], "ExceedsTopology"
    )


def test_a_node_that_is_being_replaced_is_named():
    stricken = running("q/a", status={"unhealthyNodes": [{"name": "a"}]})
    assert "q/a" in simulate(cluster(), stricken).caveats["UnhealthyNodes"]


def test_a_group_that_spreads_starts_with_the_rack_that_holds_most_beside_the_leader():
    # Each Node holds two workers, but only b has room for one beside the leader.
    group = {"preferred": "rack", "podSetGroupName": "g"}
    pod_sets = [pod_set(3, name="leader", topologyRequest=group), pod_set(2, count=3, topologyRequest=group)]
    nodes = {"a": ("r1", 4), "b": ("r2", 5), "c": ("r3", 4)}
    assert placed(cluster(nodes), job("q/a", pod_sets=pod_sets)) == {"leader": {"b": 1}, "main": {"a": 2, "b": 1}}


def test_a_head_whose_victim_and_node_were_just_claimed_finds_another_in_the_same_cycle():
    # Both want b. With both Nodes emptied in one cycle, the first head then takes the first of them.
    owners = [queue(name, 50, cohort="c", preemption={"reclaimWithinCohort": "Any"}) for name in ("one", "two")]
    borrower = cluster({"a": ("r1", 4), "b": ("r1", 4)}, cohort="c", resourceGroups=groups(0))
    work = job("q/on-a", 4), job("q/on-b", 4, at=1), job("two/second", 4, at=2), job("one/first", 4, at=2, priority=1)
    outcome = outcome_of(*owners, borrower, *work, mode="replay")
    result = Result(outcome)
    assert (result.victims_of("one/first"), result.victims_of("two/second")) == ({"on-b"}, {"on-a"})
    nodes = {each.name: nodes_of(each.admissions[0])["main"] for _, each in outcome.workloads()}
    assert (nodes["first"], nodes["second"]) == ({"a": 1}, {"b": 1})
