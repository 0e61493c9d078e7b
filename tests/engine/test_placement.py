"""Which Nodes the pods go on. Rack r1 has a (4 GPUs) and b (2); rack r2 has c (3), d (3) and e (1)."""

import pytest

from tests.builders import (
    GPU,
    POOL,
    configuration,
    edits,
    flavor,
    groups,
    job,
    kube,
    node,
    pod_set,
    queue,
    replay,
    running,
    simulate,
)
from tests.engine.racks import HOST, cluster, placed

TOLERATES = [{"key": "spot", "operator": "Exists"}]
ONE_NODE = {"a": ("r1", 4)}


def tainted():
    return [node("a", 4, rack="r1")[0] | {"spec": {"taints": [{"key": "spot", "effect": "NoSchedule"}]}}]


def slices(size, **level):
    return {"podSetSliceRequiredTopology": HOST, "podSetSliceSize": size, **level}


@pytest.mark.parametrize(("count", "expected"), [(3, {"c": 3}), (5, {"a": 4, "b": 1}), (7, {"c": 3, "d": 3, "e": 1})])
def test_a_preferred_level_widens_one_step_at_a_time(count, expected):
    assert placed(cluster(), job("q/a", count=count, topologyRequest={"preferred": HOST})) == {"main": expected}


@pytest.mark.parametrize(("level", "count", "expected"), [(HOST, 2, {"b": 2}), ("rack", 4, {"b": 2, "c": 2})])
def test_of_nodes_that_hold_as_many_slices_the_tighter_is_taken(level, count, expected):
    nodes = {"a": ("r1", 3), "b": ("r1", 2), "c": ("r1", 2)}
    assert placed(cluster(nodes), job("q/a", count=count, topologyRequest=slices(2, required=level))) == {
        "main": expected
    }


@pytest.mark.parametrize(
    ("asked", "leader", "count", "host", "workers"),
    [
        ("required", 1, 2, "a", {"a": 2}),
        ("required", 1, 3, "a", {"a": 3}),
        ("required", 1, 5, "a", {"a": 3, "b": 2}),
        ("required", 1, 7, None, None),
        ("required", 4, 2, "a", {"b": 2}),
        ("required", 4, 3, None, None),
        ("required", 5, 2, None, None),
        ("preferred", 1, 9, "a", {"a": 3, "c": 3, "d": 3}),
        ("preferred", 1, 12, "a", {"a": 3, "b": 2, "c": 3, "d": 3, "e": 1}),
        ("preferred", 1, 13, None, None),
        ("preferred", 4, 3, "a", {"c": 3}),
    ],
)
def test_a_leader_is_placed_with_its_workers(asked, leader, count, host, workers):
    group = {"topologyRequest": {asked: "rack", "podSetGroupName": "g"}}
    pod_sets = [pod_set(leader, name="leader", **group), pod_set(name="workers", count=count, **group)]
    assert placed(cluster(), job("q/a", pod_sets=pod_sets)) == (host and {"leader": {host: 1}, "workers": workers})


@pytest.mark.parametrize(("pod", "host"), [({}, "b"), ({"nodeSelector": {HOST: "d"}}, "d")])
def test_a_pair_takes_the_tightest_node_that_the_first_of_them_may_use(pod, host):
    group = {"topologyRequest": {"required": "rack", "podSetGroupName": "g"}}
    pod_sets = [pod_set(name="one", pod=pod, **group), pod_set(name="two", **group)]
    assert placed(cluster(), job("q/a", pod_sets=pod_sets)) == {"one": {host: 1}, "two": {host: 1}}


def test_each_pod_set_sees_what_the_one_before_took():
    pod_sets = [pod_set(name=name, count=3, topologyRequest={"required": HOST}) for name in ("one", "two", "three")]
    assert placed(cluster(), job("q/a", pod_sets=pod_sets)) == {"one": {"c": 3}, "two": {"d": 3}, "three": {"a": 3}}


@pytest.mark.parametrize(
    ("of_pod", "of_flavor", "state"), [([], [], "pending"), (TOLERATES, [], "running"), ([], TOLERATES, "running")]
)
def test_a_tainted_node_needs_a_toleration_from_the_pod_or_the_flavor(of_pod, of_flavor, state):
    parts = cluster(ONE_NODE), tainted(), flavor("default", topologyName="hall", tolerations=of_flavor)
    assert simulate(*parts, job("q/a", pod={"tolerations": of_pod}))["a"].state == state


def test_without_a_hostname_level_a_rack_is_one_machine_with_no_taints():
    assert placed(cluster(levels=("rack",)), tainted(), job("q/a", 6)) == {"main": {"r1": 1}}


@pytest.mark.parametrize(("count", "others", "state"), [(2, 0, "running"), (3, 0, "pending"), (2, 1, "pending")])
def test_a_node_holds_only_so_many_pods(count, others, state):
    small = node("a", 4, rack="r1")
    small[0]["status"]["allocatable"]["pods"] = 2
    other = kube("Pod", "agent", "v1", {"namespace": "x"}, spec={"nodeName": "a", "containers": [{"name": "c"}]})
    assert simulate(cluster(ONE_NODE), small, other * others, job("q/a", count=count))["a"].state == state


@pytest.mark.parametrize(("disk", "state"), [(0, "running"), (1, "pending")])
def test_a_resource_that_quota_leaves_out_must_still_fit_on_the_node(disk, state):
    excluded = configuration(resources={"excludeResourcePrefixes": ["ephemeral"]})
    assert simulate(cluster(), excluded, job("q/a", requests={GPU: 1, "ephemeral-storage": disk}))["a"].state == state


def test_two_flavors_on_the_same_nodes_see_each_others_pods():
    twin = queue("r", {"twin": 100}, strict=True) + flavor("twin", topologyName="hall", nodeLabels={POOL: "default"})
    assert replay(cluster(ONE_NODE), twin, job("q/first", 4), job("r/second", 4, at=1))["second"].starts == [100]


def test_a_head_whose_nodes_were_taken_in_the_same_cycle_is_placed_anew():
    whole = {"count": 3, "topologyRequest": {"required": HOST}}
    assert placed(queue("r", 100), cluster(), job("q/first", **whole), job("r/second", at=1, **whole)) == {
        "main": {"d": 3}
    }


def test_pods_keep_their_nodes_over_a_timed_edit():
    unrelated = edits({"at": "50s", "apply": {"manifests": flavor("unused")}})
    result = replay(cluster(ONE_NODE), job("q/first", 4), job("q/second", 4, at=1), scenario=unrelated)
    assert (result["first"].ends, result["second"].starts) == ([(100, "finished")], [100])


@pytest.mark.parametrize(
    ("asked", "chosen"),
    [
        (None, "plain"),
        ({"podIndexLabel": "index"}, "plain"),
        ({"required": "rack"}, "default"),
        ({"unconstrained": True}, "default"),
        ({"unconstrained": False}, None),
        ({"required": "zone"}, None),
        ({"podSetSliceRequiredTopology": "zone", "podSetSliceSize": 1}, None),
    ],
)
@pytest.mark.parametrize("order", [("plain", "default"), ("default", "plain")])
def test_in_a_mixed_queue_only_those_that_ask_get_a_topology_flavor(asked, chosen, order):
    mixed = cluster() + queue("q", dict.fromkeys(order, 8)) + flavor("default", topologyName="hall")
    assert (simulate(mixed, job("q/a", topologyRequest=asked))["a"].flavor or None) == chosen


def test_a_plain_flavor_may_serve_a_group_in_which_the_pod_itself_asks_for_nothing():
    split = queue("q", 0, resourceGroups=groups(9) + groups({"plain": 9}, "pods"))
    parts = cluster(), split, flavor("default", topologyName="hall")
    assert placed(*parts, job("q/a", 3, topologyRequest={"required": HOST})) == {"main": {"a": 1}}


def test_a_pod_set_of_no_pods_is_not_placed():
    empty = pod_set(9, name="idle", count=0, topologyRequest={"required": HOST})
    assert placed(cluster(), job("q/a", pod_sets=[empty, pod_set(4)])) == {"main": {"a": 1}}


@pytest.mark.parametrize("phase", ["Succeeded", "Failed"])
def test_a_pod_that_has_ended_takes_no_room(phase):
    spec = {"nodeName": "a", "containers": [{"name": "c", "resources": {"requests": {GPU: 1}}}]}
    ended = kube("Pod", "done", "v1", {"namespace": "x"}, spec=spec, status={"phase": phase})
    assert simulate(cluster(), ended, job("q/a", 4))["a"].state == "running"


@pytest.mark.parametrize(("controller", "state"), [("provisioning-request", "reserved"), ("other", "pending")])
def test_only_a_provisioning_request_puts_off_the_placement(controller, state):
    check = kube("AdmissionCheck", "check", spec={"controllerName": f"kueue.x-k8s.io/{controller}"})
    checked = cluster(admissionChecksStrategy={"admissionChecks": [{"name": "check"}]})
    result = simulate(check, checked, job("q/a", count=50), job("q/next", count=60, at=1))
    assert result["a"].state == state
    assert result["next"].reason.code == ("InsufficientQuota" if state == "reserved" else "ExceedsTopology")


def test_victims_must_make_room_for_the_leader_too():
    group = {"topologyRequest": {"required": "rack", "podSetGroupName": "g"}}
    pair = job("q/pair", at=5, priority=1, pod_sets=[pod_set(name="leader", **group), pod_set(count=2, **group)])
    own = cluster(ONE_NODE, preemption={"withinClusterQueue": "LowerPriority"})
    result = replay(own, *(job(f"q/low-{n}", at=n) for n in range(4)), pair)
    assert result.victims_of("q/pair") == {"low-1", "low-2", "low-3"}


def test_a_leader_costs_its_rack_the_least_that_any_node_would_lose():
    # Beside one worker of 2 GPUs, the leader fits on b for nothing; on a it would cost a worker.
    group = {"topologyRequest": {"required": "rack", "podSetGroupName": "g"}}
    pod_sets = [pod_set(name="leader", **group), pod_set(2, name="workers", count=3, **group)]
    nodes = {"a": ("r1", 4), "b": ("r1", 3)}
    assert placed(cluster(nodes), job("q/a", pod_sets=pod_sets)) == {"leader": {"b": 1}, "workers": {"a": 2, "b": 1}}


def test_a_node_counts_toward_its_rack_only_in_whole_inner_slices():
    layers = [{"topology": "rack", "size": 6}, {"topology": HOST, "size": 2}]
    asked = {"required": "block", "podsetSliceRequiredTopologyConstraints": layers}
    assert placed(cluster(levels=("block", "rack", HOST)), job("q/a", count=12, topologyRequest=asked)) is None


def test_trying_out_several_pod_sets_leaves_nothing_behind_on_a_flavor_that_shares_the_nodes():
    twin = queue("r", {"twin": 100}) + flavor("twin", topologyName="hall", nodeLabels={POOL: "default"})
    pair = job("q/pair", pod_sets=[pod_set(name="one"), pod_set(name="two")])
    assert replay(cluster(ONE_NODE), twin, pair, job("r/rest", 2, at=1))["rest"].starts == [1]


def test_a_workload_that_asks_for_topology_cannot_use_a_plain_flavor():
    reason = simulate(queue("q", 8), job("q/a", topologyRequest={"required": "rack"}))["a"].reason
    assert (reason.code, reason.never) == ("NoEligibleFlavor", True)


@pytest.mark.parametrize("asked", [None, {"required": "rack", "podSetGroupName": "g"}])
def test_nobody_is_preempted_where_only_one_of_two_pod_sets_would_get_nodes(asked):
    pair = [pod_set(name="one", topologyRequest=asked), pod_set(name="two", count=2, topologyRequest=asked)]
    own = cluster(ONE_NODE, preemption={"withinClusterQueue": "LowerPriority"})
    work = job("q/high", 2, priority=9), job("q/low", 2), job("q/pair", at=5, priority=1, pod_sets=pair)
    assert replay(own, *work).victims_of("q/pair") == set()


def test_a_group_needs_a_flavor_that_suits_each_of_its_pod_sets():
    group = {"topologyRequest": {"required": "rack", "podSetGroupName": "g"}}
    pod_sets = [pod_set(name="leader", on="elsewhere", **group), pod_set(name="workers", count=2, **group)]
    assert simulate(cluster(), job("q/a", pod_sets=pod_sets))["a"].reason.code == "NoEligibleFlavor"


def test_what_no_node_could_hold_is_hopeless_also_while_quota_is_short():
    parts = cluster(), queue("q", 9), flavor("default", topologyName="hall"), running("q/old", 9)
    reason = simulate(*parts, job("q/a", 5, at=1))["a"].reason
    assert (reason.code, reason.never) == ("ExceedsTopology", True)
