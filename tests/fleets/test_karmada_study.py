"""Karmada's four strategies side by side."""

import pytest

from dispatch.analysis import run
from dispatch.analysis.report import build_report
from dispatch.analysis.tables.bindings import binding_working
from dispatch.scenarios.presets import scenarios_for
from kueueui.pages.home import SAMPLES_DIR
from queues.manifests.reading import read_paths
from queues.manifests.writing import to_yaml
from tests.builders import dump_of, outcome_of
from tests.fleets.karmada import DYNAMIC, binding, members, propagated
from tests.support.output import printed

ROOM = members(a=6, b=12, c=18)
WEIGHTS = [{"targetCluster": {"clusterNames": [name]}, "weight": weight} for name, weight in [("a", 3), ("b", 1)]]
BOTH = {"replicaScheduling": {"weightPreference": {"dynamicWeight": "AvailableReplicas", "staticWeightList": WEIGHTS}}}
SPILLS = {"affinityName": "home", "clusterNames": ["a"], "overflowAffinities": [{"affinityName": "rest"}]}


@pytest.mark.parametrize(
    ("work", "static"),
    [
        (propagated("app", 12, activationPreference="Lazy"), {"a": 4, "b": 4, "c": 4}),
        (binding("app-deployment", 12, settled={"a": 12}), {"a": 4, "b": 4, "c": 4}),
        (propagated("app", 12, BOTH), {"a": 9, "b": 3}),
        (propagated("app", 12, DYNAMIC | {"clusterAffinities": [SPILLS]}), {"a": 12}),
    ],
)
def test_the_study_and_a_bindings_page_agree_on_each_strategy(work, static):
    dump = dump_of(ROOM, work)
    studied = {
        title: run.simulate(dump, scenario, run.RunOptions()).placements[0].clusters
        for title, scenario in scenarios_for("karmada", dump)
    }
    working = binding_working(build_report(outcome_of(ROOM, work)).tables.__getitem__, "web/app-deployment")
    assert studied == {each.title: each.replicas for each in working.strategies}
    assert studied["Static weights"] == static


def test_an_edit_of_a_lazy_policy_leaves_a_binding_that_the_input_lacks_as_it_was():
    _, duplicating = propagated("app", 12, {}, activationPreference="Lazy")
    outcome = outcome_of(ROOM, propagated("app", 12, activationPreference="Lazy"), scenario=[duplicating])
    assert [each.clusters for each in outcome.placements] == [{"a": 2, "b": 4, "c": 6}]


def test_a_strategy_gets_no_credit_for_what_a_rebalance_does_alone():
    out = printed("compare", str(SAMPLES_DIR / "karmada"), "--preset", "karmada")
    assert "cuts stranded" not in out
    assert "raises stranded CPUs from 7.68 to 28.2 against a rebalance alone" in out
    assert "moves 11 replicas once rebalanced" in out
    assert "Replicas moved, with the scenario's rebalance" in out


def test_a_policy_that_only_places_new_replicas_is_not_said_to_do_nothing(tmp_path):
    policy = read_paths([SAMPLES_DIR / "karmada"]).home.find("PropagationPolicy", "storefront", "shop").document()
    weights = [
        {"targetCluster": {"clusterNames": [name]}, "weight": by} for name, by in (("us-east", 3), ("us-west", 1))
    ]
    policy["spec"]["placement"]["replicaScheduling"]["weightPreference"] = {"staticWeightList": weights}
    (path := tmp_path / "east.yaml").write_text(to_yaml([policy]))
    out = printed("compare", SAMPLES_DIR / "karmada", "--scenario", path)
    assert "changes where replicas run: 5 on eu-west in place of 7, 25 on us-east in place of 20" in out
