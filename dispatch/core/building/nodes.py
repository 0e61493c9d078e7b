"""The Nodes of each topology flavor, less what other pods take from them."""

from functools import cache, partial

from dispatch.core.admission.cluster import Cluster
from dispatch.core.admission.queues import Flavor
from dispatch.core.admission.sharing import plus
from dispatch.core.admission.topology.domains import Domains
from dispatch.core.building.gaps import Gaps
from dispatch.core.building.requests import Requests
from queues.manifests.dump import Objects
from queues.manifests.schema.kubernetes import Node, Pod
from queues.manifests.schema.pods import Toleration

_PLACED_BY_KUEUE = tuple(
    f"kueue.x-k8s.io/podset-{kind}-topology" for kind in ("required", "preferred", "unconstrained", "slice-required")
)
_OUT_OF_SERVICE = tuple(
    Toleration(key=f"node.kubernetes.io/{why}", operator="Exists")
    for why in ("unschedulable", "not-ready", "unreachable")
)


def labelled_for(flavor: Flavor, node: Node) -> bool:
    return flavor.spec.node_labels.items() <= node.metadata.labels.items()


def attach_nodes(cluster: Cluster, objects: Objects, requests: Requests, gaps: Gaps) -> None:
    flavors = [flavor for flavor in cluster.flavors.values() if flavor.levels]
    if not flavors:
        return
    if not objects.has(Node) or gaps.hides(Node):
        for flavor in flavors:
            gaps.assume("Node", flavor.name)
        return
    nodes = list(objects.named(Node).values())
    usable, other_pods = [node for node in nodes if node.usable], _other_pods(objects.all(Pod), requests)
    for flavor in flavors:
        flavor.domains = _domains(flavor, usable, other_pods, shortcuts=cluster.rules.shortcuts)
        if other_pods or len(usable) < len(nodes):
            flavor.domains_at_best = cache(partial(_domains_at_best, flavor, nodes, objects, requests))
    by_hostname = [flavor.domains for flavor in flavors if flavor.domains and flavor.domains.by_hostname]
    for domains in by_hostname:
        domains.twins = [
            each for each in by_hostname if each is not domains and each.leaves.keys() & domains.leaves.keys()
        ]


def _domains(flavor: Flavor, nodes: list[Node], other_pods: dict[str, dict[str, int]], *, shortcuts: bool) -> Domains:
    levels = flavor.levels or []
    members = [node for node in nodes if labelled_for(flavor, node) and set(levels) <= node.metadata.labels.keys()]
    return Domains(flavor.name, levels, members, other_pods, flavor.spec.tolerations, shortcuts=shortcuts)


def _domains_at_best(flavor: Flavor, nodes: list[Node], objects: Objects, requests: Requests) -> Domains:
    daemons = [pod for pod in objects.all(Pod) if any(o.kind == "DaemonSet" for o in pod.metadata.owner_references)]
    domains = _domains(flavor, nodes, _other_pods(daemons, requests), shortcuts=False)
    domains.tolerations += _OUT_OF_SERVICE
    return domains


def _other_pods(pods: list[Pod], requests: Requests) -> dict[str, dict[str, int]]:
    taken: dict[str, dict[str, int]] = {}
    for pod in pods:
        node = pod.spec.node_name
        placed = any(key.startswith(_PLACED_BY_KUEUE) for key in pod.metadata.annotations)
        if node and not placed and pod.status.phase not in ("Succeeded", "Failed"):
            taken[node] = plus(taken.get(node, {}), requests.on_node(pod.spec))
    return taken
