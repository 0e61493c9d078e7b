"""Real dumps, whole and with a kind taken out as a restricted role would."""

import pytest

from dispatch.analysis.fidelity.agreement import agreement
from dispatch.analysis.fidelity.caveats import caveats
from dispatch.analysis.run import RunOptions, simulate
from queues.manifests.reading import from_documents, read_paths
from tests import builders
from tests.builders import DATA, condition, configuration, job, kube, outcome_of, queue, running

CAPTURES = ["teams", "topology", "admission-check", "fair-sharing", "admission-fair-sharing"]


def run(capture, without=None, mode="now"):
    dump = read_paths([DATA / f"{capture}.yaml.gz"])
    dump.home.by_kind.pop(without, None)
    return simulate(dump, [], RunOptions(mode=mode))


def states(outcome):
    return {each.key: each.state for _, each in outcome.workloads()}


@pytest.mark.parametrize("capture", CAPTURES)
def test_a_whole_dump_agrees_with_kueue(capture):
    checked = agreement(run(capture))
    assert checked.agreeing == checked.workloads >= 15
    assert checked.usages_agreeing == checked.usages > 0


@pytest.mark.parametrize("kind", ["Namespace", "AdmissionCheck", "Node", "Topology", "Configuration"])
@pytest.mark.parametrize("capture", CAPTURES)
def test_the_answer_stays_right_without_a_kind(capture, kind):
    assert states(run(capture, without=kind)) == states(run(capture))


@pytest.mark.parametrize(
    ("capture", "kind", "code"),
    [
        ("teams", "Namespace", "NamespaceUnknown"),
        ("teams", "Configuration", "NoConfiguration"),
        ("teams", "ClusterQueue", "ClusterQueueUnknown"),
        ("teams", "Workload", "WorkloadsUnknown"),
        ("teams", "Cohort", "CohortUnknown"),
        ("teams", "ResourceFlavor", "ResourceFlavorUnknown"),
        ("teams", "LocalQueue", "LocalQueueUnknown"),
        ("topology", "Node", "NodeUnknown"),
        ("admission-check", "AdmissionCheck", "AdmissionCheckUnknown"),
        ("fair-sharing", "Configuration", "ConfigurationUnknown"),
        ("admission-fair-sharing", "Configuration", "ConfigurationUnknown"),
    ],
)
def test_what_cannot_be_known_is_said(capture, kind, code):
    assert code in {each.code for each in caveats(run(capture, without=kind))}
    assert code not in {each.code for each in caveats(run(capture))}


def test_workloads_held_up_by_unknown_nodes_are_tried_once_something_ends():
    assert set(states(run("topology", without="Node", mode="forecast")).values()) <= {"finished", "pending"}
    assert (
        states(run("topology", without="Node", mode="forecast"))["pretraining/job-llm-70b-stage1-8d207"] == "finished"
    )


def test_differences_from_kueue_are_listed_with_likely_causes():
    queues = queue("q", 8)
    usage = [{"name": "default", "resources": [{"name": builders.GPU, "total": 8}]}]
    queues[1]["status"] = {"conditions": [condition("Active")], "flavorsReservation": usage}
    pending = job("q/waits", 4, at=1, status={"conditions": [condition("QuotaReserved", status="False")]})
    checked = agreement(outcome_of(queues, running("q/seen", 4), pending))
    assert checked.headline == "Agrees with Kueue on 1 of 2 workloads, and differs on 1 usage figure."
    assert [each.name for each in checked.differences] == ["q/waits", "q"]
    assert any("no Kueue Configuration" in cause for cause in checked.likely_causes)


def test_a_plain_input_has_no_caveat():
    assert builders.replay(queue("q", 8), job("q/a")).caveats == {}


def test_what_is_not_modelled_is_named():
    claiming = job("q/dra", pod={"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "one-gpu"}]})
    elastic = job("q/elastic", meta={"annotations": {"kueue.x-k8s.io/elastic-job": "true"}})
    container = {
        "name": "manager",
        "image": "registry.k8s.io/kueue/kueue:v0.16.1",
        "args": ["--feature-gates=PartialAdmission=false"],
    }
    controller = kube("Deployment", "kueue", "apps/v1", spec={"template": {"spec": {"containers": [container]}}})
    settings = configuration(featureGates={"LocalQueueMetrics": True})
    found = builders.simulate(queue("q", 8), claiming, elastic, controller, settings).caveats
    assert set(found) == {"DynamicResourceAllocation", "ElasticJobs", "KueueVersion", "FeatureGates"}
    assert "0.16.1" in found["KueueVersion"]
    assert found["FeatureGates"].endswith(": PartialAdmission=false.")


@pytest.mark.parametrize("kind", ["ClusterQueue", "LocalQueue", "ResourceFlavor", "Node", "Topology", "Namespace"])
@pytest.mark.parametrize("capture", CAPTURES)
def test_never_is_not_said_for_want_of_a_kind(capture, kind):
    def never(outcome):
        return {name for name, each in builders.Result(outcome).items() if each.reason and each.reason.never}

    assert never(run(capture, without=kind)) <= never(run(capture))


def test_without_cluster_queues_nothing_changes_and_no_agreement_is_claimed():
    outcome = run("admission-check", without="ClusterQueue")
    assert states(outcome) == states(run("admission-check"))
    assert agreement(outcome).workloads == 0


@pytest.mark.parametrize(
    ("capture", "added"),
    [
        ("teams", kube("Namespace", "new", "v1")),
        ("teams", builders.flavor("new")),
        ("teams", builders.local_queue("new", "new")),
        ("topology", builders.node("new", 8)),
        ("admission-check", kube("AdmissionCheck", "new", spec={"controllerName": "example.com/new"})),
    ],
)
def test_one_object_that_a_scenario_adds_does_not_make_its_kind_known(capture, added):
    before = run(capture, without=added[0]["kind"])
    after = simulate(before.dump, from_documents(added, "scenario"), RunOptions())
    assert builders.Result(after) == builders.Result(before)
    assert caveats(after) == caveats(before)


def test_pods_that_are_not_ready_explain_a_blocked_admission():
    blocking = configuration(waitForPodsReady={"timeout": "10m", "blockAdmission": True})
    ready = running("q/old")
    assert "BlockAdmission" in builders.simulate(queue("q", 8), blocking, ready).caveats
    ready[0]["status"]["conditions"].append(condition("PodsReady"))
    assert "BlockAdmission" not in builders.simulate(queue("q", 8), blocking, ready).caveats
