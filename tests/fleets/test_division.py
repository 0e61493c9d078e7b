"""What is shown of Karmada: the two stages, each binding's working, and fragmentation."""

from random import Random

import pytest

from dispatch.analysis.fleets.division import division, split, stages
from dispatch.analysis.metrics.summary import summary
from dispatch.analysis.report import build_report
from dispatch.analysis.tables.bindings import binding_list, binding_working, differing_bindings
from queues.manifests.schema.scenario import scenario_document
from tests.builders import GPU, flat, outcome_of
from tests.fleets.karmada import DYNAMIC, binding, member, members

ROOM = members(a=6, b=12, c=18)


def divided(*parts, **options):
    outcome = outcome_of(*parts, **options)
    return division(outcome, stages(outcome))


def tables(*parts, **options):
    return build_report(outcome_of(*parts, **options)).tables.__getitem__


def test_the_working_shows_estimates_and_weights_and_all_four_strategies():
    working = binding_working(tables(ROOM, binding("shop", 12)), "web/shop")
    assert [(row.estimate, row.scarcest, row.weight, row.replicas) for row in working.on_apply.clusters] == [
        (6, "cpu", 6, 2),
        (12, "cpu", 12, 4),
        (18, "cpu", 18, 6),
    ]
    splits = [split(each.replicas) for each in working.strategies]
    assert splits == ["a=12 b=12 c=12", "a=4 b=4 c=4", "a=2 b=4 c=6", "c=12"]


def test_the_working_says_why_each_cluster_is_left_out():
    tainted = member("d", 9, spec={"taints": [{"key": "gpu", "effect": "NoSchedule"}]})
    placement = DYNAMIC | {"clusterAffinity": {"exclude": ["a"]}, "spreadConstraints": [{"maxGroups": 1}]}
    working = binding_working(tables(ROOM, tainted, binding("shop", 3, placement)), "web/shop")
    assert [row.left_out for row in working.on_apply.clusters] == [
        "Ruled out by the affinity's exclude",
        "Not chosen under the spread constraints",
        None,
        "The taint gpu:NoSchedule is not tolerated",
    ]


@pytest.mark.parametrize("scenario", [[], [scenario_document("afresh", rebalance=True)]])
def test_a_settled_binding_moves_only_in_a_rebalance(scenario):
    parts = ROOM, binding("shop", 12, settled={"a": 12})
    found = divided(*parts, scenario=scenario)
    assert (found.on_apply.moved, found.rebalanced.moved, found.result.moved) == (0, 7, 7 if scenario else 0)
    row = binding_list(tables(*parts, scenario=scenario)).row(0, named=True)
    assert (row["status"], row["on_apply"], row["rebalanced"]) == ("stays until a rebalance", "a=12", "a=5 b=3 c=4")


def test_replicas_that_only_start_do_not_move():
    outcome = outcome_of(ROOM, binding("shop", 18, settled={"a": 2, "b": 4, "c": 6}))
    assert (summary(outcome).replicas_moved, division(outcome, stages(outcome)).on_apply.effect) == (
        0,
        "starts 6 replicas",
    )


def test_cpu_is_stranded_where_memory_runs_out_and_the_reverse():
    found = divided(member("lean", 10, 4), member("fat", 4, 10), binding("shop", 2)).on_apply.members
    assert (found["lean"].stranded, found["fat"].stranded) == ("6 CPUs", "6 GiB")


def test_stock_resource_models_hide_idle_gpus():
    ranges = [{"name": "cpu", "min": 8, "max": 16}, {"name": "memory", "min": "32Gi", "max": "64Gi"}]
    stock = member(
        "a",
        64,
        spec={"resourceModels": [{"grade": 0, "ranges": ranges}]},
        allocatable={"cpu": 64, "pods": 110, GPU: 8},
        allocatableModelings=[{"grade": 0, "count": 2}],
    )
    working = binding_working(tables(stock, binding("model", 1, request={GPU: 1})), "web/model")
    assert working.hidden_by_models == [GPU] and "only 0 fit" in working.headline


def test_only_bindings_that_differ_between_runs_are_listed():
    parts = ROOM, binding("kept", 3), binding("grown", 6)
    rows = differing_bindings([tables(*parts), tables(*parts, scenario=binding("grown", 12) + binding("new", 1))])
    assert rows.select("binding", "on_apply_0", "on_apply_1").rows() == [
        ("web/grown", "a=1 b=2 c=3", "a=2 b=4 c=6"),
        ("web/new", None, "c=1"),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_a_working_that_is_redone_from_storage_agrees_with_the_run(seed):
    rng = Random(seed)
    taint = {"taints": [{"key": "spot", "effect": "NoSchedule"}]}
    fleet = [
        member(
            n,
            rng.randint(0, 30),
            spec={"region": rng.choice("xy")} | (taint if n == "e" else {}),
            labels={"tier": rng.choice("12")},
        )
        for n in "abcde"
    ]
    rules = [
        {
            "clusterAffinity": {
                "labelSelector": {"matchExpressions": [{"key": "tier", "operator": "In", "values": ["1"]}]}
            }
        },
        {
            "clusterAffinities": [
                {"affinityName": "first", "clusterNames": ["a"]},
                {"affinityName": "rest", "exclude": ["a"]},
            ]
        },
        {"clusterTolerations": [{"key": "spot", "operator": "Exists"}]},
        {"spreadConstraints": [{"spreadByField": "region", "maxGroups": 1}, {"maxGroups": 2}]},
    ]
    ways = [{}, DYNAMIC, {"replicaScheduling": {}}, {"replicaScheduling": {"replicaDivisionPreference": "Aggregated"}}]
    work = [
        binding(f"app-{n}", rng.randint(1, 20), rng.choice(rules) | rng.choice(ways), rng.choice([None, {"b": 5}]))
        for n in range(30)
    ]
    table = tables(flat(fleet), flat(work))
    for row in binding_list(table).to_dicts():
        working = binding_working(table, row["binding"])
        redone = [(split(each.replicas), each.error) for each in (working.on_apply, working.rebalanced)]
        assert redone == [(row["on_apply"], row["error"]), (row["rebalanced"], row["rebalance_error"])]
