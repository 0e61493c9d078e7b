"""Jobs and Karmada objects, and short ways to read them."""

import json

import pytest
import yaml

from queues.manifests.errors import InputError
from queues.manifests.reading import read_dump
from tests.builders import GPU, flat, kube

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


def as_yaml(*parts):
    return yaml.safe_dump_all(json.loads(json.dumps(flat(parts)))).encode()


def as_list(*parts):
    return yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": json.loads(json.dumps(flat(parts)))}).encode()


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


def member(name, cpu, memory="1Ti", *, labels=None, summary=None, **spec):
    status = {
        "apiEnablements": [{"groupVersion": "apps/v1", "resources": [{"name": "deployments", "kind": "Deployment"}]}],
        "resourceSummary": {"allocatable": {"cpu": cpu, "memory": memory, "pods": 1000}, **(summary or {})},
    }
    return kube("Cluster", name, "cluster.karmada.io/v1alpha1", {"labels": labels or {}}, spec=spec, status=status)


def binding(replicas, scheduling, *, name="web", held=None, request=None, uid="", spec=None, status=None, **placement):
    """With `held`, it has been scheduled under this very placement."""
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
