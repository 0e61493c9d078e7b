"""The document of the Workload that Kueue writes for a job, a Deployment's pod or a pod group."""

from collections.abc import Sequence
from hashlib import sha1
from typing import Any, cast
from zlib import crc32

from msgspec import structs

from queues.manifests.decoding import Document, Manifest, fingerprint
from queues.manifests.jobs.origin import IS_GROUP, SERVING
from queues.manifests.schema.kueue import GROUP
from queues.manifests.schema.roles import MAX_EXECUTION, Role, Runnable, whole_number

JOB_UID = f"{GROUP}/job-uid"
_COPIED_ANNOTATIONS = ("kueueui/", f"{GROUP}/admission-gated-by", f"{GROUP}/elastic-job", SERVING)

Parts = list[tuple[Role, dict[str, Any]]]


def workload_name(kind: str, group: str, name: str, uid: str) -> str:
    digest = sha1("\n".join((kind, group, name, uid)).encode(), usedforsecurity=False).hexdigest()
    return f"{f'{kind.lower()}-{name}'[:247]}-{digest[:5]}"


def parts_of(manifest: Manifest) -> Parts:
    return cast(Runnable, manifest.value).pod_specs(manifest.document())


def group_parts(pods: Sequence[Manifest], fast_count: int | None) -> Parts:
    """One pod set for each shape of pod. With fast admission the first pod stands for all."""
    by_shape: dict[str, tuple[Role, dict[str, Any]]] = {}
    for pod in pods[:1] if fast_count else pods:
        ((role, spec),) = parts_of(pod)
        name = pod.value.metadata.annotations.get(f"{GROUP}/role-hash") or _shape_name(role)
        known, _ = by_shape.setdefault(name, (structs.replace(role, name=name.lower(), count=0, done=0), spec))
        known.count += fast_count or 1
        known.done += role.done if pod.value.metadata.annotations.get(SERVING) != "true" else 0
    return [by_shape[name] for name in sorted(by_shape)]


def _shape_name(role: Role) -> str:
    """Stands in for the role hash that Kueue's webhook would have written."""
    spec = role.template.spec
    containers = [
        [(each.resources.limits | each.resources.requests, each.ports) for each in kind]
        for kind in (spec.init_containers, spec.containers)
    ]
    rest = structs.replace(spec, containers=(), init_containers=(), node_name="")
    return f"{crc32(fingerprint([containers, rest])):08x}"


def workload_document(name: str, owners: Sequence[Runnable], parts: Parts, spec: Document, *, group: bool) -> Document:
    """`spec` has the queue and the priority."""
    job = owners[0].metadata
    annotations = {key: value for key, value in job.annotations.items() if key.startswith(_COPIED_ANNOTATIONS)}
    created = [each.metadata.creation_timestamp for each in owners if each.metadata.creation_timestamp]
    metadata = {
        "name": name,
        "namespace": job.namespace,
        "creationTimestamp": max(created, default=None),
        "labels": {JOB_UID: job.uid} if job.uid and not group else None,
        "annotations": annotations | ({IS_GROUP: "true"} if group else {}),
        "ownerReferences": [_reference(owner, controller=not group) for owner in owners],
    }
    spec = spec | {
        "maximumExecutionTimeSeconds": whole_number(job.labels.get(MAX_EXECUTION, "")),
        "podSets": [_pod_set(role, pod_spec) for role, pod_spec in parts],
    }
    reclaimable = [{"name": role.name, "count": role.done} for role, _ in parts if role.done]
    document = {"apiVersion": f"{GROUP}/v1beta2", "kind": "Workload", "metadata": _set(metadata), "spec": _set(spec)}
    return document | ({"status": {"reclaimablePods": reclaimable}} if reclaimable else {})


def _reference(owner: Runnable, *, controller: bool) -> Document:
    identity = {"apiVersion": owner.api_version, "kind": owner.kind, "name": owner.metadata.name}
    return identity | _set({"uid": owner.metadata.uid or None, "controller": controller or None})


def _pod_set(role: Role, pod_spec: Document) -> Document:
    optional = {"minCount": role.min_count or None, "topologyRequest": role.topology_request()}
    return {"name": role.name, "count": role.count, "template": {"spec": pod_spec}} | _set(optional)


def _set(fields: Document) -> Document:
    return {name: value for name, value in fields.items() if value is not None and value != {}}
