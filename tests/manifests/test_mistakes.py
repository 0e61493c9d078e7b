"""A mistake in an object is refused with its file, object and field, and is never read as something else."""

import copy
import json
import random

import pytest

from dispatch.core.fleet.karmada import schedule
from queues.manifests.errors import InputError
from queues.manifests.jobs.reconciling import workloads_from_jobs
from queues.manifests.pseudonyms import Table, pseudonymise
from queues.manifests.reading import read_manifests
from tests.builders import GPU, configuration, job, kube, queue
from tests.manifests.inputs import DYNAMIC, as_yaml, batch_job, every_kind, policy, read, refusal, runnable, template


def spread(*constraints):
    return policy("p", DYNAMIC, spreadConstraints=list(constraints))


def annotated(**annotations):
    pod = template(annotations={f"kueue.x-k8s.io/podset-{key}".replace("_", "-"): v for key, v in annotations.items()})
    return batch_job(spec={"template": pod, "parallelism": 4})


MISTAKES = [
    (queue("a", "8 GPUs"), "ClusterQueue a: spec.resourceGroups[0].flavors[0].resources[0].nominalQuota: '8 GPUs'"),
    (queue("a", 8, queueingStrategy="FIFO"), "spec.queueingStrategy: 'FIFO' is not valid: use one of BestEffortFIFO"),
    (queue("a", 8, withinClusterQueue="Never"), "spec.withinClusterQueue: belongs under spec.preemption"),
    (queue("a", 8, preemtion={}), "did you mean preemption?"),
    (queue("a", 8, limits={"borrowingLimit": 1}), "borrowingLimit: needs a cohort"),
    (kube("ClusterQueue", "a", spec={"cohort": "b"}), "is called cohortName in v1beta2"),
    (kube("Clusterqueue", "a"), "did you mean ClusterQueue?"),
    (kube("ResourceFlavour", "a"), "did you mean ResourceFlavor?"),
    (kube("Configmap", "a", "v1"), "did you mean ConfigMap?"),
    (kube("\uff2a\uff4f\uff42", "a", "batch/v1"), "did you mean Job?"),
    (kube("Job", "a", "v1"), "apiVersion: must start with batch/"),
    (kube("Namespace", "a\n\x1b[2J", "v1"), "Namespace a\\n\\x1b[2J: metadata.name"),
    (kube("ClusterQueue", "a", "kueue.x-k8s.io/v2"), "apiVersion"),
    (kube("Namespace", "Team_A", "v1"), "metadata.name: is not a valid name"),
    (
        kube("Namespace", "a", "v1", {"labels": {"gpu": True}}),
        "metadata.labels[gpu]: must be text, not bool; put it in",
    ),
    (configuration(fairSharing={"enable": True}), "fairSharing.enable: does not exist in v1beta2"),
    (job("a/b", runtime="1d"), "Workload a/b: metadata.annotations[kueueui/runtime]"),
    (job("a/b", -1), f"spec.podSets[0].template.spec.containers[0].resources.requests[{GPU}]: must not be negative"),
    (job("a/b", False), "is not a quantity"),
    (job("a/b", pod={"requests": {}}), "template.spec.requests: does not belong here"),
    (job("a/b", pod={"nodeselector": {}}), "spec.podSets[0].template.spec.nodeselector: is not a known field: did you"),
    (batch_job(spec={"paralellism": 4}), "Job team/train: spec.paralellism: is not a known field: did you mean paral"),
    (batch_job(spec={"replicas": 4}), "spec.replicas: does not belong here"),
    (batch_job(spec={"template": {"spec": {"containers": [{"resource": {}}]}}}), "did you mean resources?"),
    (batch_job(spec={"template": {"spec": {}}}), "spec.template.spec.containers: is missing"),
    (batch_job(annotations={"kueue.x-k8s.io/job-min-parallelism": "1"}), "below the pod count"),
    (batch_job(labels={"kueue.x-k8s.io/max-exec-time-seconds": "1h"}), "whole number of seconds"),
    (batch_job(queue="${QUEUE}"), "not a valid label value"),
    (annotated(required_topology="a", preferred_topology="a"), "cannot go with"),
    (annotated(slice_required_topology="a", slice_size="5"), "slice-size from 1 to 4"),
    (annotated(slice_required_topology_constraints="[]"), "JSON list of 1 to 3"),
    (runnable("PyTorchJob", "a", {"pytorchReplicaSpecs": {"Workers": {"template": template()}}}), "Master, Worker"),
    (runnable("RayJob", "a", {"entrypoint": "x"}), "spec.rayClusterSpec: is missing"),
    (policy("p", {"weightPreference": {"dynamicWeight": "AvailableResource"}}), "not valid: use AvailableReplicas"),
    (policy("p", {"replicaDivisionPreference": "Dispersal"}), "'Dispersal' is not valid: use one of Aggregated, Wei"),
    (policy("p", {"dynamicWeight": "AvailableReplicas"}), "belongs under spec.placement.replicaScheduling.weightPref"),
    (policy("p", DYNAMIC, clusterAffinity={}, clusterAffinities=[{"affinityName": "a"}]), "cannot go with"),
    (
        policy("p", {}, clusterAffinities=[{"affinityName": "a", "overflowAffinities": [{"affinityName": "b"}]}]),
        "needs",
    ),
    (spread({"spreadByField": "region"}), "spreadByField: cluster"),
    (spread({"minGroups": 3, "maxGroups": 2}), "maxGroups: is below minGroups"),
    (spread({}, {"spreadByField": "cluster"}), "listed more than once"),
]


@pytest.mark.parametrize(("objects", "message"), MISTAKES, ids=[message[-40:] for _, message in MISTAKES])
def test_a_mistake_is_located(objects, message):
    found = refusal(as_yaml(objects))
    assert found.startswith("dump.yaml: ")
    assert message in found


def test_an_unknown_field_is_a_warning_in_a_dump_and_an_error_in_a_scenario():
    text = as_yaml(queue("a", 8, description="x"))
    assert read(text).warnings == ["dump.yaml: ClusterQueue a: spec.description: is not a known field, and was ignored"]
    with pytest.raises(InputError, match=r"spec\.description: is not a known field$"):
        read_manifests("change.yaml", text, redact=False)


def test_nulls_and_empty_names_are_forgiven():
    text = as_yaml(kube("LocalQueue", "a", meta={"labels": None, "namespace": ""}, spec={"clusterQueue": "b"}))
    assert read(text).home.find("LocalQueue", "a", "default")


def test_names_folded_into_one_by_missing_dashes_are_a_warning():
    (warning,) = read(as_yaml(policy("p", DYNAMIC, clusterAffinity={"clusterNames": ["us au"]})), redact=True).warnings
    assert "clusterAffinity.clusterNames: 'us au' matches no cluster" in warning


def test_generated_names_never_collide():
    (generated,) = batch_job("", generateName="run-")
    snapshot = {each.name for each in read(json.dumps([generated] * 3000).encode()).home}
    scenario = {each.name for each in read_manifests("s", json.dumps([generated] * 10).encode(), redact=False)}
    assert len(snapshot | scenario) == 3010


def places(value):
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(each, dict | list):
            yield from places(each)


def test_any_value_in_any_place_is_read_or_refused():
    rng, objects, accepted = random.Random(3), every_kind("x"), 0
    values = [None, True, -1, 0, 2**70, 1.5, "", "x", "1", [], [None], [{}], {}, {"a": None}]
    for _ in range(2500):
        document = copy.deepcopy(rng.choice(objects))
        parent, key = rng.choice(list(places(document)))
        parent[key] = rng.choice(values)
        try:
            dump = read(json.dumps(document).encode(), redact=rng.random() < 0.5)
            workloads_from_jobs(dump.home)
            pseudonymise(dump, Table())
        except InputError:
            continue
        schedule(dump.home, dump.home)
        accepted += 1
    assert 500 < accepted < 2000


def test_control_codes_in_a_warning_or_a_skipped_kind_are_spelt_out():
    dump = read(as_yaml(queue("a", 8, **{"x\x1b[2J": 1}), kube("A\0", "a", "example.com/v1")))
    assert ("spec.x\\x1b[2J" in dump.warnings[0], dump.skipped) == (True, {"A\\x00": 1})
