import pytest
import yaml

from dispatch.scenarios import edits as edit
from dispatch.scenarios import presets
from dispatch.scenarios.export import export
from dispatch.scenarios.proposals import nearest_deployable
from queues.manifests.reading import from_documents, read_manifests
from tests.builders import GPU, configuration, dump_of, edits, flavor, groups, kube, local_queue, queue
from tests.scenarios.inputs import batch_job, run_on, sample


def exported(dump, documents, **options):
    return export(dump, from_documents(documents, "scenario"), **options)


def documents(text):
    return list(yaml.safe_load_all(text))


def as_the_server_has_it(version="v1beta2", **spec):
    never = {"withinClusterQueue": "Never", "reclaimWithinCohort": "Never", "borrowWithinCohort": {"policy": "Never"}}
    spec = {
        "queueingStrategy": "StrictFIFO",
        "stopPolicy": "None",
        "preemption": never,
        "resourceGroups": groups("8"),
    } | spec
    meta = {"uid": "1", "generation": 3, "labels": {"team": "a"}}
    return kube("ClusterQueue", "a", f"kueue.x-k8s.io/{version}", meta, spec=spec, status={"conditions": []})


def test_objects_are_whole_without_status_or_defaults_but_for_the_one_that_changes():
    live = as_the_server_has_it(concurrentAdmissionPolicy={"x": 1})
    files = exported(dump_of(live), [edit.set_strategy(live[0], "BestEffortFIFO")]).files
    spec = {"queueingStrategy": "BestEffortFIFO", "resourceGroups": groups("8"), "concurrentAdmissionPolicy": {"x": 1}}
    assert documents(files["apply.yaml"]) == kube("ClusterQueue", "a", meta={"labels": {"team": "a"}}, spec=spec)
    assert documents(files["undo-apply.yaml"])[0]["spec"] == spec | {"queueingStrategy": "StrictFIFO"}
    (patch,) = documents(files["kustomize/kustomization.yaml"])[0]["patches"]
    assert documents(patch["patch"]) == kube("ClusterQueue", "a", spec={"queueingStrategy": "BestEffortFIFO"})


def test_the_same_object_spelled_otherwise_is_no_change():
    by_hand = kube(
        "ClusterQueue",
        "a",
        meta={"labels": {"team": "a"}},
        spec={"queueingStrategy": "StrictFIFO", "resourceGroups": groups(8)},
    )
    assert exported(dump_of(as_the_server_has_it("v1beta1")), by_hand).files == {}


def test_objects_come_in_the_api_version_of_the_snapshot():
    newer = as_the_server_has_it(cohortName="all", flavorFungibility={"whenCanPreempt": "MayStopSearch"})
    (found,) = documents(exported(dump_of(as_the_server_has_it("v1beta1")), newer).files["apply.yaml"])
    assert (found["apiVersion"], found["spec"]["cohort"]) == ("kueue.x-k8s.io/v1beta1", "all")
    assert found["spec"]["flavorFungibility"] == {"whenCanPreempt": "Preempt"}


@pytest.mark.parametrize(
    ("name", "preset"),
    [("head-of-line", "strict-fifo-per-flavor"), ("fleet", "ordered"), ("shares", "weighted-share-preemption")],
)
def test_applying_an_export_gives_the_nearest_deployable_and_undoing_it_the_snapshot(name, preset):
    dump = sample(name)
    scenario = presets.build(presets.PRESETS[preset][1], dump)
    result = export(dump, scenario)
    assert result.proposals
    assert "kueueui/" not in "".join(result.files.values())
    applied, undone = (
        [
            each
            for path, text in result.files.items()
            if path.rpartition("/")[2] == wanted
            for each in read_manifests(path, text.encode(), redact=False)
        ]
        for wanted in ("apply.yaml", "undo-apply.yaml")
    )

    def outcome(manifests):
        return run_on(dump, manifests, "replay").raw["workloads"]

    assert outcome(applied) == outcome(nearest_deployable(dump, scenario).manifests) != outcome([])
    assert outcome(applied + undone) == outcome([])


def test_a_workers_objects_go_in_its_folder_without_our_annotation():
    dump = sample("fleet")
    more = edit.set_quota(dump.clusters["us-002"].find("ClusterQueue", "training").document(), "h100", GPU, 64)
    result = exported(dump, [edit.aimed_at(more, "us-002")])
    assert documents(result.files["us-002/apply.yaml"]) == [more]
    assert result.steps == ["Run `kubectl apply -f us-002/apply.yaml` on us-002."]


def test_what_apply_cannot_do_is_a_step_and_no_stripped_object_is_a_file():
    scenario = [
        *batch_job("a/train"),
        *configuration(fairSharing={}),
        *edits({"hold": {"workloads": {"namespace": "a"}}}),
    ]
    result = exported(dump_of(queue("a", 1)), scenario)
    assert {path: documents(text) for path, text in result.files.items()} == {"settings.yaml": [{"fairSharing": {}}]}
    for words in ("rollout restart", "Job a/train (added)", "spec.active: false"):
        assert words in " ".join(result.steps)


def test_added_and_deleted_objects_are_undone_the_other_way_round():
    scenario = [*local_queue("b", "a"), *edits({"delete": {"kind": "LocalQueue", "namespace": "a", "name": "main"}})]
    files = exported(dump_of(queue("a", 1)), scenario).files
    namespaces = {path: documents(text)[0]["metadata"]["namespace"] for path, text in files.items() if "/" not in path}
    assert namespaces == {"apply.yaml": "b", "delete.yaml": "a", "undo-apply.yaml": "a", "undo-delete.yaml": "b"}


@pytest.mark.parametrize(
    ("scenario", "version", "warning"),
    [
        (local_queue("a", "other"), None, "its clusterQueue cannot be changed"),
        (flavor("racks"), None, "a flavor with a topologyName cannot be changed"),
        (queue("a", 1, stopPolicy="HoldAndDrain"), None, "HoldAndDrain evicts"),
        (configuration(multiKueue={"incrementalDispatcherConfig": {"stepSize": 1}}), None, "needs Kueue 0.19"),
        (queue("a", 2), "0.14.1", "v1beta2 needs Kueue 0.15"),
    ],
)
def test_a_change_that_is_refused_or_evicts_is_warned_of(scenario, version, warning):
    (found,) = exported(dump_of(queue("a", 1), flavor("racks", topologyName="t")), scenario, version=version).warnings
    assert warning in found
