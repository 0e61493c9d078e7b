"""Gaining and losing Nodes, flavors and clusters, and putting prices on them."""

from typing import cast

from dispatch.scenarios import edits
from dispatch.scenarios.clusters import Clusters, altered, missing, require
from dispatch.scenarios.load import moment
from queues.manifests.dump import MANAGER, SINGLE, Objects
from queues.manifests.errors import refuse_unless
from queues.manifests.quantities import NANO
from queues.manifests.reading import from_documents
from queues.manifests.schema.annotations import PRICE
from queues.manifests.schema.base import Condition, Status
from queues.manifests.schema.kubernetes import Node, NodeCondition, NodeSpec, NodeStatus
from queues.manifests.schema.kueue import HOSTNAME, ClusterQueue, MultiKueueConfig
from queues.manifests.schema.scenario import AddCluster, AddNodes, LoseNodes, Price

MAX_NODES = 50_000
# What makes a cluster what it is, apart from the work on it.
_CLUSTER_KINDS = (
    *("ClusterQueue", "Cohort", "LocalQueue", "ResourceFlavor", "Topology", "AdmissionCheck", "WorkloadPriorityClass"),
    *("ProvisioningRequestConfig", "Configuration", "Controller", "Namespace", "Node", "LimitRange", "RuntimeClass"),
)


def add_nodes(objects: Objects, action: AddNodes) -> None:
    model = require(objects, "Node", action.like, "addNodes.like")
    total = len(objects.by_kind["Node"]) + action.count
    refuse_unless(total <= MAX_NODES, "addNodes.count", f"would make {total:,} Nodes; the most is {MAX_NODES:,}")
    status = NodeStatus(cast(Node, model.value).status.allocatable, (NodeCondition("Ready", "True"),))
    # Taints under this prefix say how the model is doing, not what it is.
    taints = [each for each in cast(Node, model.value).spec.taints if not each.key.startswith("node.kubernetes.io/")]
    serial = 0
    for _ in range(action.count):
        while objects.find("Node", name := f"{action.like}-new-{(serial := serial + 1)}"):
            pass
        labels = model.value.metadata.labels | action.labels | {HOSTNAME: name}
        objects.extend(
            [altered(model, {"name": name, "labels": labels}, spec=NodeSpec(False, tuple(taints)), status=status)]
        )


def lose_nodes(objects: Objects, action: LoseNodes) -> None:
    nodes = [require(objects, "Node", name, "loseNodes.names") for name in action.names] or objects.manifests("Node")
    names = sorted(
        each.name for each in nodes if not action.selector or action.selector.matches(each.value.metadata.labels)
    )
    wanted = action.count or 1
    refuse_unless(len(names) >= wanted, "loseNodes", f"matches {len(names)} of the snapshot's Nodes, not {wanted}")
    for name in names[: action.count]:
        # It stays listed, since a cluster with no Node at all is one whose Nodes are unknown.
        node = require(objects, "Node", name, "loseNodes")
        objects.extend([altered(node, status=NodeStatus(cast(Node, node.value).status.allocatable))])


def lose_flavor(clusters: Clusters, cluster: str, flavor: str) -> None:
    objects = clusters.writable(cluster)
    holders = [each for kind in ("ClusterQueue", "Cohort") for each in objects.manifests(kind)]
    flavors = {each.subject: cast(ClusterQueue, each.value).spec.flavor_names for each in holders}
    if not any(flavor in names for names in flavors.values()):
        raise missing("flavor", flavor, {name for names in flavors.values() for name in names}, "loseFlavor.name")
    documents = [each.document() for each in holders if flavor in flavors[each.subject]]
    for document in documents:
        for name, quota in edits.quotas_of(document):
            if name == flavor:
                quota |= {field: "0" for field in ("nominalQuota", "lendingLimit") if field in quota}
    objects.extend(from_documents(documents, "loseFlavor"))
    clusters.lost_flavors[cluster] = clusters.lost_flavors.get(cluster, frozenset()) | {flavor}


def is_karmada_member(objects: Objects, name: str) -> bool:
    return objects.find("Cluster", name) is not None


def add_cluster(clusters: Clusters, action: AddCluster) -> None:
    home, name = clusters.writable(clusters.home), action.name
    taken = name in (MANAGER, SINGLE, *clusters.objects) or is_karmada_member(home, name)
    refuse_unless(not taken, "addCluster.name", f"{name} is taken")
    if member := home.find("Cluster", action.like):
        document = edits.merged(member.document(), {"metadata": {"name": name, "uid": None}})
        empty = {"allocated": None, "allocating": None}
        return home.extend(from_documents([edits.merged(document, {"status": {"resourceSummary": empty}})], name))
    if action.like == clusters.home or action.like not in clusters.objects:
        known = [*list(clusters.objects)[1:], *(each.name for each in home.manifests("Cluster"))]
        raise missing("dump of a worker or member called", action.like, known, "addCluster.like")
    model = clusters.objects[action.like]
    clusters.writable(name).extend(each for kind in _CLUSTER_KINDS for each in model.manifests(kind))
    connection = require(home, "MultiKueueCluster", action.like, "addCluster.like")
    documents = [edits.merged(edits.applicable(connection.document()), {"metadata": {"name": name}})]
    for manifest in home.manifests("MultiKueueConfig"):
        config, document = cast(MultiKueueConfig, manifest.value), manifest.document()
        if action.like in config.priorities and name not in config.priorities:
            last = {"name": name, "priority": max(config.priorities.values()) + 1} if config.states_priorities else name
            document["spec"]["clusters"].append(last)
            documents.append(document)
    home.extend(from_documents(documents, "addCluster"))


def lose_cluster(home: Objects, name: str, at: int) -> None:
    """A worker is disconnected. A Karmada member is being deleted, which is what moves its replicas."""
    if member := home.find("Cluster", name):
        return home.extend([altered(member, {"deletion_timestamp": moment(at)})])
    if not (worker := home.find("MultiKueueCluster", name)):
        known = [each.name for kind in ("MultiKueueCluster", "Cluster") for each in home.manifests(kind)]
        raise missing("worker or member", name, known, "loseCluster.name")
    home.extend([altered(worker, status=Status((Condition("Active", "False", last_transition_time=moment(at)),)))])


def set_price(clusters: Clusters, price: Price) -> None:
    names = [clusters.resolve(price.cluster, "cluster")] if price.cluster else list(clusters.objects)
    flavors = {name: clusters.objects.get(name, Objects()).manifests("ResourceFlavor") for name in names}
    found = [(name, each) for name, listed in flavors.items() for each in listed if each.name == price.flavor]
    if not found:
        raise missing("flavor", price.flavor, {each.name for listed in flavors.values() for each in listed}, "flavor")
    text = ",".join(f"{resource}={nanos // NANO}.{nanos % NANO:09}" for resource, nanos in price.per_hour.items())
    for name, flavor in found:
        clusters.writable(name).extend(from_documents([edits.annotate(flavor.document(), {PRICE: text})], "prices"))
