import random
from fractions import Fraction

import pytest

from dispatch.analysis.fidelity.karmada import caveats
from dispatch.analysis.metrics.karmada import fragmentation, moves
from dispatch.core.fleet.karmada import schedule
from dispatch.core.fleet.karmada.division import apportion, ties_descend
from tests.builders import GPU, dump_of, kube, when
from tests.fleets.karmada import member
from tests.manifests.inputs import AGGREGATED, DUPLICATED, DYNAMIC, deployment, full_binding, policy, template

FLEET = member("a", 6) + member("b", 12) + member("c", 18)
GIB = 2**30


def place(*parts, change=(), **options):
    before = dump_of(*parts).home
    after = before.copy()
    after.extend(dump_of(change).home if change else ())
    (placement,) = schedule(before, after, **options)
    return placement


def only_on(*names):
    return {"clusterNames": list(names)}


def grade(number, cpu, memory):
    return {"grade": number, "ranges": [{"name": "cpu", "min": cpu}, {"name": "memory", "min": memory}]}


@pytest.mark.parametrize(
    ("scheduling", "replicas", "held", "expected"),
    [
        (DYNAMIC, 12, None, (2, 4, 6)),
        (DYNAMIC, 7, None, (1, 2, 4)),
        (DYNAMIC, 18, {"a": 2, "b": 4, "c": 6}, (3, 6, 9)),
        (DYNAMIC, 5, {"a": 2, "b": 4, "c": 6}, (1, 2, 2)),
        (AGGREGATED, 18, None, (0, 0, 18)),
        (AGGREGATED, 20, None, (0, 8, 12)),
        (AGGREGATED, 10, {"a": 2}, (4, 0, 6)),
        ({}, 100, None, (34, 33, 33)),
        (
            {"weightPreference": {"staticWeightList": [{"targetCluster": only_on("b"), "weight": 1}]}},
            99,
            None,
            (0, 99, 0),
        ),
        (DUPLICATED, 50, None, (50, 50, 50)),
        (DYNAMIC, 0, {"a": 2}, (0, 0, 0)),
    ],
)
def test_division(scheduling, replicas, held, expected):
    placement = place(FLEET, full_binding(replicas, scheduling, held=held))
    assert placement.clusters == {name: count for name, count in zip("abc", expected, strict=True) if count}
    assert placement.error is None


def test_there_is_no_partial_placement_and_the_old_replicas_run_on():
    placement = place(FLEET, full_binding(40, DYNAMIC, held={"a": 3}))
    assert (placement.clusters, placement.error) == ({}, "40 replicas are wanted, and only 39 fit")
    assert moves([placement]) == []
    (move,) = moves([place(FLEET, full_binding(4, DYNAMIC, held={"a": 3}, clusterAffinity=only_on("gone")))])
    assert move.change == {"a": -3}


def test_a_settled_binding_stays_put_until_it_is_rebalanced():
    settled = full_binding(12, DYNAMIC, held={"a": 12})
    assert (place(FLEET, settled).clusters, place(FLEET, settled).trigger) == ({"a": 12}, "Settled")
    target = {"workloads": [settled[0]["spec"]["resource"]]}
    stamped = {"spec": {"rescheduleTriggeredAt": when(2)}, "status": {"lastScheduledTime": when(1)}}
    for placement in (
        place(FLEET, settled, rebalance=True),
        place(FLEET, settled, change=kube("WorkloadRebalancer", "r", "apps.karmada.io/v1alpha1", spec=target)),
        place(FLEET, full_binding(12, DYNAMIC, held={"a": 12}, **stamped)),
    ):
        assert (placement.clusters, placement.trigger) == ({"a": 5, "b": 3, "c": 4}, "Rebalance")
        assert moves([placement])[0].moved == 7


@pytest.mark.parametrize("spec", [{"suspension": {"scheduling": True}}, {"schedulerName": "mine"}, {"placement": None}])
def test_some_are_never_scheduled(spec):
    placement = place(FLEET, full_binding(12, DYNAMIC, held={"a": 1}, spec=spec), rebalance=True)
    assert (placement.clusters, placement.rescheduled) == ({"a": 1}, False)


def test_the_working_says_why():
    taint = [{"key": "k", "value": "v", "effect": "NoSchedule"}]
    clusters = (
        member("a", 6, memory=2)
        + member("b", 6)
        + member("c", 9, spec={"taints": taint})
        + member("d", 9)
        + member("e", 9)
    )
    spec = {"gracefulEvictionTasks": [{"fromCluster": "e"}]}
    wanted = full_binding(
        4, DYNAMIC, request={"cpu": 1, "memory": "1Gi"}, clusterAffinity={"exclude": ["d"]}, spec=spec
    )
    assert [(e.filtered, e.detail, e.estimate, e.scarcest, e.share) for e in place(clusters, wanted).working] == [
        ("", "", 2, "memory", 0.25),
        ("", "", 6, "cpu", 0.75),
        ("Taint", "k=v:NoSchedule", 9, "cpu", 0),
        ("Affinity", "exclude", 9, "cpu", 0),
        ("Evicting", "", 9, "cpu", 0),
    ]
    for spared in ({"held": {"c": 1}}, {"clusterTolerations": [{"key": "k", "operator": "Exists"}]}):
        assert "c" in place(clusters, full_binding(4, DUPLICATED, **spared)).clusters


def test_spread_by_cluster_trades_a_current_cluster_for_room():
    spread = [{"maxGroups": 1}]
    assert place(FLEET, full_binding(7, DYNAMIC, held={"a": 1}, spreadConstraints=spread)).clusters == {"a": 7}
    assert place(FLEET, full_binding(8, DYNAMIC, held={"a": 1}, spreadConstraints=spread)).clusters == {"c": 8}
    assert "no maxGroups" in place(FLEET, full_binding(1, DYNAMIC, spreadConstraints=[{}])).error


def test_spread_by_region_and_when_static_weights_obey_it():
    x, y = {"region": "x"}, {"region": "y"}
    clusters = member("a", 6, spec=x) + member("b", 12, spec=y) + member("c", 18, spec=y) + member("d", 99)
    spread = [{"spreadByField": "region", "minGroups": 2, "maxGroups": 2}, {"minGroups": 2, "maxGroups": 2}]
    assert place(clusters, full_binding(8, DYNAMIC, spreadConstraints=spread)).clusters == {"a": 2, "c": 6}
    assert place(clusters, full_binding(6, {}, spreadConstraints=spread)).clusters == {"a": 2, "b": 2, "c": 2}
    assert place(clusters, full_binding(6, {"weightPreference": {}}, spreadConstraints=spread)).clusters == {
        "a": 3,
        "c": 3,
    }


def test_ordered_groups_move_on_and_never_back():
    groups = [{"affinityName": name, **only_on(name)} for name in "abc"]
    placement = place(FLEET, full_binding(10, DYNAMIC, clusterAffinities=groups))
    assert (placement.clusters, placement.group, list(placement.failed_groups)) == ({"b": 10}, "b", ["a"])
    later = full_binding(1, DYNAMIC, clusterAffinities=groups, status={"schedulerObservingAffinityName": "c"})
    assert place(FLEET, later, rebalance=True).clusters == {"c": 1}


def test_overflow_fills_home_first():
    groups = [{"affinityName": "home", **only_on("a"), "overflowAffinities": [{"affinityName": "b", **only_on("b")}]}]
    assert place(FLEET, full_binding(10, DYNAMIC, clusterAffinities=groups)).clusters == {"a": 6, "b": 4}
    pulled_back = full_binding(11, DYNAMIC, held={"a": 3, "b": 7}, clusterAffinities=groups)
    assert place(FLEET, pulled_back).clusters == {"a": 9, "b": 2}


def test_resource_models_replace_the_summary_and_hide_gpus():
    summary = {
        "allocatable": {"cpu": 100, "memory": "1Ti", "pods": 100, GPU: 8},
        "allocatableModelings": [{"grade": 0, "count": 2}, {"grade": 1, "count": 3}],
    }
    cluster = member("a", 0, spec={"resourceModels": [grade(0, 1, "4Gi"), grade(1, 4, "32Gi")]}, **summary)
    assert place(cluster, full_binding(1, DYNAMIC, request={"cpu": "1500m", "memory": "1Gi"})).working[0].estimate == 6
    placement = place(cluster, full_binding(1, DYNAMIC, request={"cpu": 1, GPU: 1}))
    assert placement.error
    assert GPU in dict(caveats(dump_of(cluster).home, [placement]))["KarmadaResourceModels"]


def test_a_policy_and_a_workload_make_a_binding():
    init = [{"name": "setup", "resources": {"limits": {"cpu": 3}}}]
    placement = place(FLEET, policy("p", DYNAMIC), deployment(6, pod=template({"cpu": 1}, initContainers=init)))
    assert (placement.name, placement.policy, placement.trigger) == (
        "web-deployment",
        "PropagationPolicy team/p",
        "New",
    )
    assert (placement.request, placement.clusters) == ({"cpu": 3000}, {"a": 1, "b": 2, "c": 3})


def test_which_policy_claims_a_workload():
    policies = [
        policy("z", {}, spec={"priority": 1}),
        policy("y", {}, selector={"name": "web"}),
        policy("x", {}, selector={"labelSelector": {"matchLabels": {"app": "web"}}}),
        policy("v", {}),
        policy("w", {}),
        policy("u", {}, kind="ClusterPropagationPolicy", spec={"priority": 9}),
    ]
    web = deployment(1, labels={"app": "web"})
    assert "".join(place(FLEET, web, *policies[n:]).policy[-1] for n in range(6)) == "zyxvwu"
    assert place(FLEET, web, policies[3], change=policies[0]).policy[-1] == "v"
    released = policy("v", {}, selector={"name": "other"})
    assert place(FLEET, web, policies[3], policies[5], change=released).policy[-1] == "u"


def test_a_lazy_policy_waits_for_the_workload_to_change():
    settled = FLEET + policy("p", DYNAMIC) + deployment(3) + full_binding(3, DYNAMIC, held={"a": 3})
    assert place(settled, change=policy("p", {})).clusters == {"a": 1, "b": 1, "c": 1}
    lazy = policy("p", {}, spec={"activationPreference": "Lazy"})
    assert place(settled, change=lazy).clusters == {"a": 3}
    assert place(settled, change=lazy + deployment(6)).clusters == {"a": 2, "b": 2, "c": 2}


def test_a_policy_change_reaches_a_binding_whose_workload_is_not_in_the_dump():
    claimed = full_binding(3, DYNAMIC, held={"a": 3})
    claimed[0]["metadata"]["annotations"]["propagationpolicy.karmada.io/name"] = "p"
    assert place(FLEET, claimed, policy("p", DYNAMIC), change=policy("p", {})).clusters == {"a": 1, "b": 1, "c": 1}


def test_fragmentation_and_overbooking():
    clusters = member("cpus", 10, memory=8) + member("memory", 4, memory=40)
    objects = dump_of(clusters, full_binding(2, DUPLICATED, request={"cpu": 1, "memory": "2Gi"})).home
    found = fragmentation(objects, schedule(objects, objects))
    assert [(each.stranded_cpu, each.stranded_memory) for each in found] == [(6000, 0), (0, 32 * GIB)]
    objects = dump_of(member("a", 6), full_binding(4, DYNAMIC), full_binding(4, DYNAMIC, name="api")).home
    assert dict(caveats(objects, schedule(objects, objects)))["KarmadaOverbooked"].endswith("a (cpu).")


def test_apportioning_at_once_agrees_with_one_seat_at_a_time():
    rng = random.Random(4)
    for _ in range(600):
        weights = [rng.choice([0, 1, 2, 3, 6, rng.randrange(500)]) for _ in range(rng.randint(0, 7))] + [3]
        seats, got = rng.randrange(60), [0] * len(weights)
        for _ in range(seats):
            got[min(range(len(got)), key=lambda n: (-Fraction(weights[n], 2 * got[n] + 1), got[n], n))] += 1
        assert apportion(seats, weights) == got


def test_ties_follow_the_hash_of_the_uid():
    for uid in map(str, range(1000, 1050)):
        hashed = 0x811C9DC5
        for byte in uid.encode():
            hashed = (hashed ^ byte) * 0x01000193 % 2**32
        assert ties_descend(uid) == bool(hashed % 2)
    assert [place(FLEET, full_binding(1, {}, uid=uid)).clusters for uid in ("", "1", "2")] == [
        {"a": 1},
        {"a": 1},
        {"c": 1},
    ]
