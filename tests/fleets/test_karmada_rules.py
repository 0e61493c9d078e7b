"""When Karmada schedules a binding again, how much room it sees, and what it reads of a workload."""

import json

import pytest

from tests.builders import edits, kube, outcome_of, when
from tests.fleets.karmada import DYNAMIC, binding, member, members, propagated

ROOM = members(a=6, b=12, c=18)
AGGREGATED = {"replicaScheduling": {"replicaDivisionPreference": "Aggregated"}}
APPLIED = "policy.karmada.io/applied-placement"
CLAIM = "propagationpolicy.karmada.io/name"


def place(*parts, **options):
    (placement,) = outcome_of(*parts, **options).placements
    return placement


def groups(**clusters):
    listed = [{"affinityName": name, "clusterNames": list(names)} for name, names in clusters.items()]
    return DYNAMIC | {"clusterAffinities": listed}


@pytest.mark.parametrize(
    ("summary", "estimate", "scarcest"),
    [
        ({"allocated": {"cpu": 3}, "allocating": {"cpu": "1500m"}}, 5, "cpu"),
        ({"allocated": {"cpu": 11}}, 0, "cpu"),
        ({"allocated": {"pods": 997}}, 3, "pods"),
        ({"allocatable": {"cpu": 10, "pods": 10}}, 0, "memory"),
        ({"allocatable": {"cpu": 10, "memory": "1Ti"}}, 0, "pods"),
    ],
)
def test_room_is_what_the_scarcest_resource_has_left(summary, estimate, scarcest):
    (row,) = place(member("a", 10, **summary), binding("shop", 1)).working
    assert (row.estimate, row.scarcest) == (estimate, scarcest)


@pytest.mark.parametrize(("nodes", "estimate"), [(2, 220), (10, 1000)])
def test_under_resource_models_pods_are_limited_by_node_and_by_cluster(nodes, estimate):
    models = {"resourceModels": [{"grade": 0, "ranges": [{"name": "cpu", "min": 8}]}]}
    modelled = member("a", 0, spec=models, allocatableModelings=[{"grade": 0, "count": nodes}])
    assert place(modelled, binding("shop", 1, request={"cpu": "1m"})).working[0].estimate == estimate


@pytest.mark.parametrize(("scheduled", "trigger"), [(4, "Rebalance"), (5, "Settled"), (None, "Settled")])
def test_a_rebalance_is_due_only_if_it_was_asked_for_after_the_last_scheduling(scheduled, trigger):
    settled = binding("shop", 12, settled={"a": 12})
    settled[0]["spec"]["rescheduleTriggeredAt"] = when(5)
    settled[0]["status"] = {"lastScheduledTime": scheduled and when(scheduled)}
    assert place(ROOM, settled).trigger == trigger


@pytest.mark.parametrize(
    ("placement", "trigger", "clusters"),
    [
        (groups(main="a", spare="b"), "Settled", {"a": 3}),
        (groups(new="c", main="a"), "Settled", {"a": 3}),
        (groups(main="b", spare="b"), "PlacementChanged", {"b": 3}),
        (groups(new="c", spare="b"), "PlacementChanged", {"c": 3}),
        (groups(main="a", spare="c") | AGGREGATED, "PlacementChanged", {"a": 3}),
    ],
)
def test_an_edit_to_a_group_that_is_not_in_use_moves_nothing(placement, trigger, clusters):
    settled = binding("shop", 3, placement, settled={"a": 3})
    settled[0]["metadata"]["annotations"][APPLIED] = json.dumps(groups(main="a", spare="b"))
    settled[0]["status"] = {"schedulerObservingAffinityName": "main"}
    found = place(ROOM, settled)
    assert (found.trigger, found.clusters) == (trigger, clusters)
    assert found.group == ("new" if "c" in clusters else "main")


def test_replicas_with_no_record_of_their_placement_are_not_new():
    unmarked = binding("shop", 3, settled={"a": 3})
    unmarked[0]["metadata"]["annotations"] = {}
    assert place(ROOM, unmarked).trigger == "PlacementChanged"


def test_replicas_leave_a_cluster_that_is_being_deleted():
    leaving = member("a", 6)
    leaving[0]["metadata"]["deletionTimestamp"] = when(0)
    found = place(leaving, member("b", 6), binding("shop", 3, settled={"a": 3}))
    assert (found.trigger, found.clusters) == ("ClusterDeleted", {"b": 3})


@pytest.mark.parametrize(("served", "clusters"), [({}, {"b": 2}), ({"a": 1}, {"a": 2, "b": 2})])
def test_a_cluster_without_the_api_is_used_only_if_it_is_current(served, clusters):
    bare = member("a", 6)
    bare[0]["status"]["apiEnablements"] = []
    assert place(bare, member("b", 6), binding("shop", 2, {}, served)).clusters == clusters


def test_a_full_fleet_leaves_a_binding_that_needs_nothing_more_where_it_is():
    changed = binding("shop", 3, AGGREGATED, settled={"a": 1, "b": 2})
    changed[0]["metadata"]["annotations"][APPLIED] = json.dumps(DYNAMIC)
    assert place(members(a=0, b=0), changed).clusters == {"a": 1, "b": 2}


@pytest.mark.parametrize("held", [{"a": 3, "b": 3}, {"b": 3, "a": 3}])
def test_an_aggregated_binding_shrinks_onto_the_first_listed_of_equals(held):
    assert place(ROOM, binding("shop", 2, AGGREGATED, held)).clusters == {next(iter(held)): 2}


def test_a_rebalance_gives_an_aggregated_binding_no_reason_to_stay():
    settled = binding("shop", 4, AGGREGATED, {"a": 4})
    settled[0]["spec"]["rescheduleTriggeredAt"] = when(1)
    settled[0]["status"] = {"lastScheduledTime": when(0)}
    assert place(ROOM, settled).clusters == {"c": 4}


def test_a_cluster_has_the_largest_static_weight_that_matches_it():
    weights = [{"targetCluster": {}, "weight": 1}, {"targetCluster": {"clusterNames": ["a"]}, "weight": 4}]
    static = {"replicaScheduling": {"weightPreference": {"staticWeightList": weights}}}
    assert place(ROOM, binding("shop", 60, static)).clusters == {"a": 40, "b": 10, "c": 10}


@pytest.mark.parametrize(("replicas", "clusters"), [(2, {"a": 2}), (19, None)])
def test_overflow_ranks_last_and_fails_whole(replicas, clusters):
    placement = groups(home="a") | {"spreadConstraints": [{"maxGroups": 1 if clusters else 2}]}
    placement["clusterAffinities"][0]["overflowAffinities"] = [{"affinityName": "burst", "clusterNames": ["b"]}]
    found = place(ROOM, binding("shop", replicas, placement))
    assert (found.clusters, bool(found.error)) == (clusters or {}, not clusters)


def test_a_replica_asks_for_its_containers_or_its_largest_init_container_and_its_overhead():
    work = propagated("shop", 1)
    work[0]["spec"]["template"]["spec"] = {
        "containers": [
            {"name": "main", "resources": {"requests": {"cpu": 1, "memory": 1, "idle": 0}, "limits": {"cpu": 8}}},
            {"name": "proxy", "resources": {"limits": {"cpu": 2}}},
        ],
        "initContainers": [{"name": "setup", "resources": {"requests": {"cpu": 2, "memory": 5}, "limits": {"cpu": 9}}}],
        "overhead": {"cpu": "100m"},
    }
    assert place(ROOM, work).request == {"cpu": 3100, "memory": 5}


def test_a_claimed_workload_stays_with_its_policy():
    deployment, modest = propagated("shop", 1)
    deployment["metadata"] |= {"annotations": {CLAIM: "shop"}}
    eager = propagated("eager", 1, priority=9)[1]
    assert place(ROOM, [deployment, modest, eager]).policy == "PropagationPolicy web/shop"


@pytest.mark.parametrize(
    "selector",
    [{"name": "other"}, {"apiVersion": "apps/v2"}, {"labelSelector": {"matchLabels": {"app": "other"}}}],
    ids=str,
)
def test_a_workload_that_no_policy_selects_has_no_binding(selector):
    work = propagated("shop", 1)
    work[1]["spec"]["resourceSelectors"][0] |= selector
    assert outcome_of(ROOM, work).placements == []


def test_a_policy_reaches_only_its_own_namespace():
    deployment, policy = propagated("shop", 1)
    deployment["metadata"]["namespace"] = "elsewhere"
    assert outcome_of(ROOM, [deployment, policy]).placements == []


def test_a_cluster_with_no_summary_has_no_room():
    silent = member("a", 9)
    del silent[0]["status"]["resourceSummary"]
    assert place(silent, member("b", 1), binding("shop", 1)).clusters == {"b": 1}


@pytest.mark.parametrize("half", ["spec", "summary"])
def test_resource_models_count_only_with_their_summary(half):
    models = {"spec": {"resourceModels": [{"grade": 0, "ranges": [{"name": "cpu", "min": 1}]}]}}
    counted = {"allocatableModelings": [{"grade": 0, "count": 1}]}
    assert place(member("a", 9, **(models if half == "spec" else counted)), binding("shop", 1)).working[0].estimate == 9


@pytest.mark.parametrize(
    ("replicas", "asks", "trigger"), [(0, False, "AlwaysScheduled"), (1, False, "Settled"), (0, True, "Settled")]
)
def test_what_is_not_a_workload_is_always_scheduled(replicas, asks, trigger):
    settled = binding("shop", replicas, settled={"a": replicas})
    if not asks:
        del settled[0]["spec"]["replicaRequirements"]
    found = place(ROOM, settled)
    assert (found.trigger, found.clusters) == (trigger, {"a": 1} if replicas else {})


def test_a_rebalancer_that_has_finished_moves_nothing():
    settled = binding("shop", 12, settled={"a": 12})
    target = settled[0]["spec"]["resource"] | {"namespace": "web"}
    done = kube("WorkloadRebalancer", "r", "apps.karmada.io/v1alpha1", spec={"workloads": [target]})
    assert place(ROOM, settled, done).trigger == "Rebalance"
    assert place(ROOM, settled, [done[0] | {"status": {"finishTime": when(0)}}]).trigger == "Settled"


def test_deleting_a_workload_takes_its_binding():
    deletion = edits({"delete": {"kind": "Deployment", "namespace": "web", "name": "shop"}})
    assert outcome_of(ROOM, propagated("shop", 3), binding("shop", 3), scenario=deletion).placements == []


def test_a_binding_whose_policy_is_not_in_the_input_is_used_as_it_stands():
    claimed = binding("shop", 3, settled={"a": 3})
    claimed[0]["metadata"]["annotations"][CLAIM] = "absent"
    assert place(ROOM, claimed, propagated("shop", 6, {})).clusters == {"a": 3}


def test_a_cluster_policy_keeps_its_claim_against_one_of_the_namespace():
    deployment, local = propagated("shop", 1)
    deployment["metadata"]["annotations"] = {f"cluster{CLAIM}": "wide"}
    wide = propagated("wide", 1)[1] | {"kind": "ClusterPropagationPolicy", "metadata": {"name": "wide"}}
    assert place(ROOM, [deployment, local, wide]).policy == "ClusterPropagationPolicy wide"


@pytest.mark.parametrize(("namespace", "bindings"), [("web", 1), ("other", 0)])
def test_a_cluster_policy_may_name_a_namespace(namespace, bindings):
    deployment, policy = propagated("shop", 1)
    policy["spec"]["resourceSelectors"][0]["namespace"] = namespace
    wide = policy | {"kind": "ClusterPropagationPolicy", "metadata": {"name": "wide"}}
    assert len(outcome_of(ROOM, [deployment, wide]).placements) == bindings


def test_a_selector_with_a_name_does_not_look_at_labels():
    work = propagated("shop", 1)
    work[1]["spec"]["resourceSelectors"][0] |= {"name": "shop", "labelSelector": {"matchLabels": {"app": "other"}}}
    assert place(ROOM, work).clusters == {"c": 1}


def test_bindings_are_listed_by_namespace_and_then_by_name():
    elsewhere = binding("z", 1)
    elsewhere[0]["metadata"]["namespace"] = "api"
    assert [each.name for each in outcome_of(ROOM, binding("b", 1), binding("a", 1), elsewhere).placements] == list(
        "zab"
    )


def test_an_edit_of_a_binding_is_not_undone_by_its_workload():
    assert place(ROOM, propagated("shop", 3), binding("shop", 3), scenario=binding("shop", 6)).replicas == 6


@pytest.mark.parametrize("edited", [False, True], ids=["unchanged", "lazy"])
def test_without_its_workload_a_binding_follows_only_an_eager_edit_of_its_policy(edited):
    claimed = binding("shop", 3, settled={"a": 3})
    claimed[0]["metadata"]["annotations"][CLAIM] = "shop"
    lazy = propagated("shop", 3, {}, activationPreference="Lazy")[1:]
    assert place(ROOM, claimed, propagated("shop", 3, {})[1:], scenario=lazy * edited).clusters == {"a": 3}


def test_a_suspension_of_dispatching_does_not_stop_scheduling():
    paused = binding("shop", 1)
    paused[0]["spec"]["suspension"] = {"dispatching": True}
    assert place(ROOM, paused).clusters == {"c": 1}
