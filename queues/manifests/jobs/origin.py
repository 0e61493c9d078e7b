"""What a Workload alone says of the job behind it."""

import re

from queues.manifests.schema.base import Metadata, Owner
from queues.manifests.schema.workload import Workload

IS_GROUP = "kueue.x-k8s.io/is-group-workload"
SERVING = "kueue.x-k8s.io/pod-group-serving"
_SERVICE_KINDS = frozenset({"Deployment", "StatefulSet", "LeaderWorkerSet", "RayCluster", "RayService"})
# Kubernetes writes a template's hash and a pod's random suffix without vowels, 0, 1 and 3.
_DEPLOYMENT_POD = r"(.+)-[bcdfghjklmnpqrstvwxz2456789]{6,10}-[bcdfghjklmnpqrstvwxz2456789]{5}"


def owner_of(metadata: Metadata) -> Owner | None:
    """The controller if there is one, else the first owner that is not a Pod, else the first."""
    owners = metadata.owner_references
    if len(owners) < 2:
        return owners[0] if owners else None
    return min(owners, key=lambda owner: (not owner.controller, owner.kind == "Pod"))


def job_of(workload: Workload) -> Owner | None:
    return owner_of(workload.metadata)


def deployment_of(pod_name: str) -> str | None:
    """The Deployment that a pod of this name comes from. A Workload does not record who owns its pod."""
    match = re.fullmatch(_DEPLOYMENT_POD, pod_name)
    return match[1] if match else None


def _is_pod_group(workload: Workload) -> bool:
    return IS_GROUP in workload.metadata.annotations or len(workload.metadata.owner_references) > 1


def is_service(workload: Workload) -> bool:
    """Whether it runs until someone stops it. Nothing says when a single Pod ends, so it counts."""
    owner = job_of(workload)
    if owner is None or owner.kind != "Pod":
        return owner is not None and owner.kind in _SERVICE_KINDS
    return (
        not _is_pod_group(workload)
        or workload.metadata.annotations.get(SERVING) == "true"
        or workload.metadata.name.startswith(("statefulset-", "leaderworkerset-"))
    )


def is_bare_pod(workload: Workload) -> bool:
    """Whether preemption ends it for good: Kueue deletes the Pod, and no controller makes another."""
    owner = job_of(workload)
    return owner is not None and owner.kind == "Pod" and not _is_pod_group(workload) and not deployment_of(owner.name)
