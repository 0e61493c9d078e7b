"""Jobs, Karmada objects and archives, and short ways to read them."""

import io
import json
import tarfile
import zipfile

import pytest
import yaml

from queues.manifests.errors import InputError
from queues.manifests.reading import read_dump
from tests.builders import GPU, condition, configuration, flat, job, kube, manager, node, queue, running, when
from tests.fleets.karmada import member

QUEUE = "kueue.x-k8s.io/queue-name"
APIS = {
    "Job": "batch/v1",
    "JobSet": "jobset.x-k8s.io/v1alpha2",
    "Pod": "v1",
    "Deployment": "apps/v1",
    "StatefulSet": "apps/v1",
    "ReplicaSet": "apps/v1",
    "RayJob": "ray.io/v1",
    "RayCluster": "ray.io/v1",
}
DYNAMIC = {"weightPreference": {"dynamicWeight": "AvailableReplicas"}}
AGGREGATED = {"replicaDivisionPreference": "Aggregated"}
DUPLICATED = {"replicaSchedulingType": "Duplicated"}
SECRET = "hunter2"
TRAINING = {"PyTorch": "pytorch", "TF": "tf", "XGBoost": "xgb", "Paddle": "paddle", "JAX": "jax", "MPI": "mpi"}


def as_yaml(*parts):
    return yaml.safe_dump_all(json.loads(json.dumps(flat(parts)))).encode()


def as_list(*parts):
    return yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": json.loads(json.dumps(flat(parts)))}).encode()


OBJECTS = queue("team", 8) + job("team/a") + job("team/b")
LIST = as_list(OBJECTS)
JSON = json.dumps({"apiVersion": "v1", "items": OBJECTS, "kind": "List"}, indent=4).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def read(data, name="dump.yaml", redact=False):
    return read_dump([(name, data)], redact=redact)


def refusal(data, name="dump.yaml", redact=False):
    with pytest.raises(InputError) as caught:
        read(data, name, redact)
    return str(caught.value)


def contents(dump):
    return {(cluster, manifest.subject): manifest.document() for cluster, manifest in dump.manifests()}


def template(requests=None, annotations=None, **spec):
    containers = [{"name": "main", "image": "app:1", "resources": {"requests": requests or {GPU: 1}}}]
    return {"metadata": {"annotations": annotations or {}}, "spec": {"containers": containers, **spec}}


def runnable(kind, name, spec, *, queue="main", labels=None, status=None, **meta):
    labels = ({QUEUE: queue} if queue else {}) | (labels or {})
    body = {"spec": spec} | ({"status": status} if status else {})
    return kube(kind, name, APIS.get(kind, "kubeflow.org/v1"), {"namespace": "team", "labels": labels, **meta}, **body)


def batch_job(name="train", spec=None, **fields):
    return runnable("Job", name, {"template": template(), **(spec or {})}, **fields)


def pod(name, requests=None, **fields):
    return runnable("Pod", name, template(requests)["spec"], **fields)


def owned_by(kind, name, uid=""):
    return {"ownerReferences": [{"apiVersion": APIS[kind], "kind": kind, "name": name, "uid": uid, "controller": True}]}


def ray_cluster(**fields):
    workers = [{"groupName": "GPUs", "replicas": 2, "numOfHosts": 3, "template": template()}]
    head = {"template": template({"cpu": "100m", "memory": "1Gi"})}
    return {"headGroupSpec": head, "workerGroupSpecs": workers, **fields}


def full_binding(
    replicas, scheduling, *, name="web", held=None, request=None, uid="", spec=None, status=None, **placement
):
    """The binding of `deployment(name=name)`, with the name, the reference and the status that Karmada gives it.

    With `held`, it has been scheduled under this very placement.
    """
    placement["replicaScheduling"] = scheduling
    annotations = {"policy.karmada.io/applied-placement": json.dumps(placement)} if held else {}
    body = {
        "resource": {"apiVersion": "apps/v1", "kind": "Deployment", "namespace": "team", "name": name, "uid": uid},
        "replicas": replicas,
        "replicaRequirements": {"resourceRequest": request or {"cpu": 1}},
        "placement": placement,
        "clusters": [{"name": cluster, "replicas": count} for cluster, count in (held or {}).items()],
        **(spec or {}),
    }
    meta = {"namespace": "team", "annotations": annotations}
    return kube(
        "ResourceBinding", f"{name}-deployment", "work.karmada.io/v1alpha2", meta, spec=body, status=status or {}
    )


def policy(name, scheduling, *, selector=None, kind="PropagationPolicy", spec=None, **placement):
    body = {
        "resourceSelectors": [{"apiVersion": "apps/v1", "kind": "Deployment", **(selector or {})}],
        "placement": {"replicaScheduling": scheduling, **placement},
        **(spec or {}),
    }
    return kube(kind, name, "policy.karmada.io/v1alpha1", {"namespace": "team"}, spec=body)


def deployment(replicas, name="web", pod=None, **fields):
    return runnable("Deployment", name, {"replicas": replicas, "template": pod or template({"cpu": 1})}, **fields)


def every_kind(secret):
    """One object of every kind that is read, with `secret` in every free-text place."""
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
    (bound,) = full_binding(
        3, DYNAMIC, held={"a": 3}, status={"aggregatedStatus": [{"status": {"note": secret}}], **failed}
    )
    bound["spec"]["gracefulEvictionTasks"] = [{"fromCluster": "b", "preservedLabelState": {"note": secret}}]
    access = {"proxyURL": secret, "proxyHeader": {"a": secret}, "secretRef": {"name": secret}, "apiEndpoint": secret}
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
        *member("a", 8, spec=access),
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
