"""Deleting objects, and finding those that a rendered Git folder no longer has."""

from collections.abc import Sequence

from dispatch.scenarios.clusters import Clusters, remove, require
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump, Objects
from queues.manifests.errors import listing, refuse_unless
from queues.manifests.reading import from_documents
from queues.manifests.schema.kueue import ClusterQueue, ResourceFlavor
from queues.manifests.schema.scenario import Reference, scenario_document

# What people keep in Git, each kind ahead of those that it refers to.
PRUNED_KINDS = (
    *("LocalQueue", "ClusterQueue", "Cohort", "ResourceFlavor", "Topology", "AdmissionCheck", "WorkloadPriorityClass"),
    *("ProvisioningRequestConfig", "MultiKueueConfig", "MultiKueueCluster"),
    *("PropagationPolicy", "ClusterPropagationPolicy"),
)


def delete_object(objects: Objects, target: Reference) -> str:
    """With the Workloads and Pods that it owns, as the garbage collector would. Returns why it stays, if it does."""
    kind, namespace, name = target.kind, target.namespace, target.name
    refuse_unless(kind != "Workload", "delete.kind", "use deleteWorkloads, which deletes the job too")
    deleted = require(objects, kind, name, "delete", namespace)
    if users := _users(objects, kind, name):
        return f"{deleted.subject} stays: Kueue's finalizer holds it while {listing(users)} uses it."
    remove(objects, kind, namespace, name)
    if namespace and not deleted.value.kept_whole:
        for owned in objects.manifests("Workload") + objects.manifests("Pod"):
            owners = owned.value.metadata.owner_references
            if owned.namespace == namespace and any((each.kind, each.name) == (kind, name) for each in owners):
                remove(objects, owned.kind, namespace, owned.name)
    return ""


def _users(objects: Objects, kind: str, name: str) -> list[str]:
    if kind == "Topology":
        return [each.metadata.name for each in objects.all(ResourceFlavor) if each.spec.topology_name == name]
    queues = objects.all(ClusterQueue) if kind in ("ResourceFlavor", "AdmissionCheck") else []
    return [
        queue.metadata.name
        for queue in queues
        if name in (queue.spec.flavor_names if kind == "ResourceFlavor" else [rule.name for rule in queue.spec.checks])
    ]


def with_deletions(dump: Dump, rendered: Sequence[Manifest]) -> list[Manifest]:
    """The scenario of a sync that prunes. A kind that the folder lacks altogether is taken to be kept elsewhere,
    and an object with an owner to be its controller's."""
    clusters = Clusters(dump.clusters)
    clusters.sync([each for each in rendered if each.kind == "MultiKueueCluster"])
    wanted: dict[tuple[str, str], set[tuple[str, str]]] = {}
    for each in rendered:
        if each.kind in PRUNED_KINDS:
            wanted.setdefault((clusters.target(each), each.kind), set()).add((each.namespace, each.name))
    edits = [
        {"cluster": cluster, "delete": {"kind": kind, "namespace": live.namespace, "name": live.name}}
        for cluster, objects in dump.clusters.items()
        for kind in PRUNED_KINDS
        if (cluster, kind) in wanted
        for live in objects.manifests(kind)
        if (live.namespace, live.name) not in wanted[cluster, kind] and not live.value.metadata.owner_references
    ]
    return [*rendered, *from_documents([scenario_document("pruned", edits=edits)] if edits else [], "pruning")]
