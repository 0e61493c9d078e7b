"""A secret is planted in every free-text place of every kind that is read."""

import json

import pytest

from queues.manifests.allowlist import describe
from queues.manifests.decoding import fingerprint
from queues.manifests.jobs.reconciling import workloads_from_jobs
from queues.manifests.kinds import KIND_NAMES
from tests.builders import condition, configuration, kube, manager, node, running, when
from tests.manifests.inputs import (
    DYNAMIC,
    as_yaml,
    binding,
    contents,
    member,
    policy,
    ray_cluster,
    read,
    refusal,
    runnable,
    template,
)

SECRET = "hunter2"
TRAINING = {"PyTorch": "pytorch", "TF": "tf", "XGBoost": "xgb", "Paddle": "paddle", "JAX": "jax", "MPI": "mpi"}


def every_kind(secret):
    env = [{"name": "TOKEN", "value": secret}]
    probe = {"httpGet": {"path": secret, "httpHeaders": [{"name": "Authorization", "value": secret}]}}
    pod = template(annotations={"note": secret}, volumes=[{"name": "v", "csi": {"volumeAttributes": {"k": secret}}}])
    pod["metadata"]["labels"] = {"note": secret}
    pod["spec"]["containers"][0] |= {"image": secret, "args": [secret], "env": env, "livenessProbe": probe}
    pod["spec"] |= {"initContainers": [{"name": "setup", "command": [secret]}], "imagePullSecrets": [{"name": secret}]}
    failed = {"conditions": [condition("Suspended", message=secret)], "message": secret}
    ray = ray_cluster(
        headGroupSpec={"template": pod, "rayStartParams": {"redis-password": secret}},
        gcsFaultToleranceOptions={"redisPassword": {"value": secret}},
        enableInTreeAutoscaling=True,
        autoscalerOptions={"env": env, "resources": {"requests": {"cpu": 1}}},
    )
    specs = {
        "Job": {"template": pod, "podFailurePolicy": {"rules": [secret]}},
        "JobSet": {
            "replicatedJobs": [{"name": "a", "template": {"metadata": pod["metadata"], "spec": {"template": pod}}}]
        },
        "Pod": pod["spec"],
        "RayCluster": ray,
        "RayJob": {"rayClusterSpec": ray, "entrypoint": secret, "runtimeEnvYAML": secret, "submitterPodTemplate": pod},
        **{kind: {"template": pod, "replicas": 2} for kind in ("Deployment", "StatefulSet", "ReplicaSet")},
        **{f"{kind}Job": {f"{word}ReplicaSpecs": {"Worker": {"template": pod}}} for kind, word in TRAINING.items()},
    }
    settings = configuration(
        multiKueue={"clusterProfile": {"credentialsProviders": [{"execConfig": {"env": env}}]}},
        integrations={"frameworks": ["batch/job", "ray.io/rayjob", "ray.io/raycluster", "pod", "deployment"]},
    )
    controller = {"containers": [{"image": f"{secret}.io/kueue:v0.19.2", "args": [secret], "env": env}]}
    ended = {
        "conditions": [condition("Finished", message=secret)],
        "admissionChecks": [{"name": "c", "podSetUpdates": [{"name": "main", "annotations": {"note": secret}}]}],
    }
    (bound,) = binding(3, DYNAMIC, held={"a": 3}, status={"aggregatedStatus": [{"status": {"note": secret}}], **failed})
    bound["spec"]["gracefulEvictionTasks"] = [{"fromCluster": "b", "preservedLabelState": {"note": secret}}]
    applied = runnable("Job", "later", specs["Job"]) + kube("Secret", "s", "v1", stringData={"b": secret})
    objects = [
        *(each for kind, spec in specs.items() for each in runnable(kind, kind.lower(), spec, status=failed)),
        *manager("team", ["east"]),
        *running("team/done", pod_sets=[{"name": "main", "template": pod}], status=ended),
        *kube("Cohort", "all", spec={}),
        *kube("Topology", "racks", spec={"levels": [{"nodeLabel": "rack"}]}),
        *kube("WorkloadPriorityClass", "high", value=1),
        *kube("ProvisioningRequestConfig", "p", spec={"provisioningClassName": "a"}),
        *kube("Namespace", "team", "v1", status=failed),
        node("n", 8)[0] | {"spec": {"providerID": secret}, "status": {"images": [{"names": [secret]}], **failed}},
        *kube("LimitRange", "l", "v1", spec={"limits": [{"type": "Container", "default": {"cpu": 1}}]}),
        *kube("PriorityClass", "p", "scheduling.k8s.io/v1", value=1, description=secret),
        *kube("RuntimeClass", "r", "node.k8s.io/v1", handler="runc"),
        *kube("ConfigMap", "c", "v1", data={"a.yaml": f"# {secret}\n{as_yaml(settings).decode()}", "b": secret}),
        *kube("ConfigMap", "other", "v1", data={"b": secret}),
        *kube("Secret", "s", "v1", stringData={"b": secret}),
        *kube("Deployment", "kueue", "apps/v1", spec={"template": {"spec": controller}}),
        *kube("DumpInfo", "default", "kueueui/v1", meta={"creationTimestamp": when(0)}),
        *kube("Scenario", "s", "kueueui/v1", spec={"edits": [{"apply": {"manifests": applied}}]}),
        *member("a", 8, proxyURL=secret, proxyHeader={"a": secret}, secretRef={"name": secret}, apiEndpoint=secret),
        *policy("p", DYNAMIC),
        *policy("p", DYNAMIC, kind="ClusterPropagationPolicy"),
        bound,
        bound | {"kind": "ClusterResourceBinding"},
        *kube("WorkloadRebalancer", "r", "apps.karmada.io/v1alpha1", spec={"workloads": [bound["spec"]["resource"]]}),
    ]
    objects = json.loads(json.dumps(objects))
    for each in objects:
        each["metadata"].setdefault("annotations", {})["kubectl.kubernetes.io/last-applied-configuration"] = secret
        each["metadata"]["managedFields"] = [{"fieldsV1": {secret: {}}}]
    return objects


def test_nothing_planted_is_kept():
    text = as_yaml(every_kind(SECRET))
    dump = read(text, redact=True)
    assert dump.home.by_kind.keys() == {*KIND_NAMES, "Controller"}
    assert SECRET in str(contents(read(text)))
    assert SECRET not in f"{contents(dump)} {dump.warnings} {[manifest.value for manifest in dump.home]}"


def test_what_is_kept_makes_the_same_workloads_and_is_kept_again():
    def made(dump):
        workloads = workloads_from_jobs(dump.home).workloads
        return {each.name: fingerprint(each.value.spec.pod_sets) for each in workloads}

    text = as_yaml(every_kind(SECRET))
    kept = read(text, redact=True)
    assert made(kept) == made(read(text)) != {}
    assert contents(read(as_yaml(contents(kept).values()), redact=True)) == contents(kept)


@pytest.mark.parametrize("value", ["*{}", "!{} a", "!!int {}", "!!bool {}", "@{}", "{}: a", '"\\q{}"', "'{}", "[{}"])
@pytest.mark.parametrize("anchor", ["", "&counted "])
def test_an_error_does_not_quote_the_text_around_it(value, anchor):
    assert SECRET not in refusal(f"kind: {anchor}Secret\nstringData:\n  password: {value.format(SECRET)}\n".encode())


def test_the_list_for_people_covers_every_kind():
    words = {word for title, entries in describe() for word in (title, *entries)}
    assert words >= KIND_NAMES.keys()
