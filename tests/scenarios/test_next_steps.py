"""From a page that shows a problem to the form that changes it, and on to what the change does."""

import html
import re

import pytest
import yaml

from dispatch.models import Comparison, Sweep
from kueueui.pages.home import SAMPLES_DIR
from queues.manifests.schema.configuration import INCREMENTAL
from queues.manifests.writing import to_yaml
from tests.builders import configuration, flat, kube, local_queue, manager, outcome_of, queue
from tests.fleets.karmada import binding, members, propagated
from tests.scenarios.inputs import add, newest, url
from tests.support.work import import_snapshot, run_queued


def follow(client, address, words):
    link = re.search(rf'href="([^"]*)">{words}<', client.get(address).text)
    return client.get(html.unescape(link[1]))


@pytest.mark.parametrize(
    ("sample", "page", "words", "form", "target"),
    [
        ("shares", "shares/", "Set the weights", "WeightsForm", "shared-gpus"),
        ("shares", "local-queues/default/search/gpu/", "Try a change", "LocalQueueForm", "search/gpu"),
        ("fleet", "fleet/", "Change the order or timeout", "DispatcherForm", "fleet"),
        ("fleet", "cluster-queues/us-002/training/", "Try a change", "ClusterQueueForm", "us-002: training"),
        ("karmada", "karmada/shop/checkout-deployment/", "change it", "PolicyForm", "shop/checkout"),
    ],
)
def test_a_page_opens_the_editor_on_its_object(operator, sample, page, words, form, target):
    snapshot = import_snapshot(SAMPLES_DIR / sample)
    context = follow(operator, f"/snapshots/{snapshot.pk}/{page}", words).context
    assert (context["chosen"], context["builder"]["target"].value()) == (form, target)


def test_setting_weights_turns_on_what_reads_them(operator):
    snapshot = import_snapshot(SAMPLES_DIR / "shares")
    alone = add(operator, snapshot, "LocalQueueForm", target="ads/gpu", weight="4")
    assert "weights have no effect" in operator.post(url(snapshot, "edit/preview/"), {"manifests": alone}).text
    text = add(operator, snapshot, "WeightsForm", **{"weight-ads/gpu": "4"})
    assert [each["kind"] for each in yaml.safe_load_all(text)] == ["ClusterQueue", "ConfigMap", "LocalQueue"]
    assert not operator.post(url(snapshot, "edit/preview/"), {"manifests": text}).context["preview"].notes


def test_a_negative_weight_is_refused_beside_its_team(operator):
    errors = add(operator, import_snapshot(SAMPLES_DIR / "shares"), "WeightsForm", **{"weight-ads/gpu": "-1"})
    assert errors == {"weight-ads/gpu": ["must not be negative"]}


def test_a_cluster_queues_form_turns_on_fair_sharing(operator):
    snapshot = import_snapshot(SAMPLES_DIR / "shares")
    for fair, notes in (("Off", 1), ("On", 0)):
        text = add(operator, snapshot, "ClusterQueueForm", weight="2", fair=fair)
        assert len(operator.post(url(snapshot, "edit/preview/"), {"manifests": text}).context["preview"].notes) == notes


def test_a_policy_is_previewed_from_its_form(operator):
    snapshot = import_snapshot(SAMPLES_DIR / "karmada")

    def changed(**fields):
        return add(operator, snapshot, "PolicyForm", target="search/indexer", **fields)

    assert "no cluster mars" in str(changed(clusters="mars"))
    assert "Only the strategy Static weights" in str(changed(weights="eu-west=1"))
    text = changed(strategy="Static", weights="eu-west=1, us-west=3")
    operator.post(url(snapshot, "edit/"), {"name": "x", "manifests": text, "mode": "now"})
    page = operator.get(f"/snapshots/{snapshot.pk}/karmada/search/indexer-deployment/?run={newest().columns[1].run_id}")
    assert "2 on eu-west and 6 on us-west" in page.text


def test_a_policy_says_what_it_leaves_for_a_rebalance_and_which_weight_is_in_vain(operator):
    snapshot = import_snapshot(SAMPLES_DIR / "karmada")
    text = add(
        operator, snapshot, "PolicyForm", target="search/ranker", strategy="Static", weights="eu-west=3, us-east=1"
    )
    assert (
        "A weight for eu-west has no effect" in operator.post(url(snapshot, "edit/preview/"), {"manifests": text}).text
    )
    text = add(operator, snapshot, "PolicyForm", target="shop/checkout", strategy="Dynamic")
    operator.post(url(snapshot, "edit/"), {"name": "x", "manifests": text, "mode": "now"})
    assert "moves no replica until a rebalance, which then leaves" in operator.get(newest().get_absolute_url()).text


def test_a_karmada_cluster_is_lost_with_no_time_asked_and_a_scenario_keeps_its_own_name(operator):
    snapshot = import_snapshot(SAMPLES_DIR / "karmada")
    text = add(operator, snapshot, "LoseClusterForm", at="30m")
    assert yaml.safe_load(text)["spec"]["edits"] == [{"loseCluster": {"name": "eu-west"}}]
    for stated, name in (("what-if", "My scenario"), ("no-europe", "no-europe")):
        sent = {"name": "My scenario", "manifests": text.replace("what-if", stated), "mode": "now"}
        operator.post(url(snapshot, "edit/"), sent)
        assert newest().name == name


def reordered(annotations=None):
    return kube("MultiKueueConfig", "fleet", meta={"annotations": annotations or {}}, spec={"clusters": ["b", "a"]})


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        ([reordered()], "order of the workers"),
        ([reordered(), configuration(multiKueue={"dispatcherName": INCREMENTAL})], None),
        ([reordered({"kueueui/timeout": "1m"}), configuration(multiKueue={"dispatcherName": INCREMENTAL})], "timeout"),
        ([local_queue("team", "team", fairSharing={"weight": 2})], "LocalQueue weights"),
        ([local_queue("team", "team")], None),
    ],
)
def test_a_change_that_nothing_reads_is_pointed_out(scenario, words):
    workers = {name: queue("team", 8) for name in "ab"}
    notes = outcome_of(manager("team", ["a", "b"]), workers=workers, scenario=flat(scenario)).edited.notes
    assert [words in message for _, message in notes] == [True] * bool(words)


def test_a_policy_that_selects_nothing_is_pointed_out():
    new = propagated("app", 2)
    policy = [each for each in new if each["kind"] == "PropagationPolicy"]
    assert not outcome_of(members(a=6), scenario=new).edited.notes
    assert "No workload follows" in outcome_of(members(a=6), scenario=policy).edited.notes[0][1]


def test_a_sweeps_value_opens_as_a_comparison_with_its_manifests(operator):
    snapshot = import_snapshot(SAMPLES_DIR / "head-of-line")
    operator.post(url(snapshot, "preset/"), {"preset": "best-effort-fifo", "mode": "now"})
    asked = {"object": "ClusterQueue/gpu-training", "number": "b300.nvidia.com/gpu.nominalQuota", "range": "32,48"}
    operator.post(f"/comparisons/{newest().pk}/sweeps/new/", asked)
    run_queued()
    address = f"/sweeps/{Sweep.objects.get().pk}/compare/"
    assert "has no value 7" in operator.post(address, {"value": "7"}, follow=True).text
    operator.post(address, {"value": "48"})
    assert "nominalQuota: '48'" in html.unescape(follow(operator, newest().get_absolute_url(), "Manifests").text)
    assert Comparison.objects.first().mode == "now"


def test_a_blocked_line_leads_to_all_the_ways_out(operator):
    snapshot = import_snapshot(SAMPLES_DIR / "head-of-line")
    assert 'name="preset" value="head-of-line"' in operator.get(f"/snapshots/{snapshot.pk}/findings/").text


def test_a_tried_fix_is_the_subject_of_a_readable_verdict(operator):
    snapshot = import_snapshot(SAMPLES_DIR / "head-of-line")
    operator.post(f"/snapshots/{snapshot.pk}/findings/1/try/")
    comparison = newest()
    assert comparison.name == "Switch gpu-training to BestEffortFIFO"
    assert "The fix starts 10 waiting" in operator.get(comparison.get_absolute_url()).text


def test_karmadas_strategies_are_compared_without_policies(operator, tmp_path):
    (tmp_path / "karmada.yaml").write_text(to_yaml(flat([members(a=6, b=12), binding("app", 6, settled={"a": 6})])))
    snapshot = import_snapshot(tmp_path / "karmada.yaml")
    assert "Compare the four strategies" in operator.get(snapshot.get_absolute_url()).text
    operator.post(url(snapshot, "preset/"), {"preset": "karmada"})
    assert [column.run.summary["replicasMoved"] for column in newest().columns] == [0, 0, 3, 3, 0]
    exported = operator.get(url(snapshot, "export/?preset=static-weights")).context["export"]
    assert not exported.files and "the policy or workload behind ResourceBinding web/app" in exported.steps[0]
