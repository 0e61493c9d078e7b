"""Whether a pod set could use a flavor on an empty cluster of any size."""

from collections.abc import Collection

from dispatch.core.admission.demand import Obstacle, PodSetDemand
from dispatch.core.admission.queues import ClusterQueue, Flavor
from queues.manifests.schema.pods import PodSpec, untolerated


def asks_for_topology(pod_set: PodSetDemand) -> bool:
    return pod_set.topology is not None and pod_set.topology.asks


def wants_placement(queue: ClusterQueue, pod_set: PodSetDemand) -> bool:
    return queue.only_topology_flavors or asks_for_topology(pod_set)


def unsuited(queue: ClusterQueue, flavor: Flavor, pod_set: PodSetDemand, resources: Collection[str]) -> Obstacle | None:
    """`resources` are those that the flavor would serve."""
    pod, spec = pod_set.pod, flavor.spec
    if (flavor.levels is not None or pod_set.topology) and (problem := _topology(queue, flavor, pod_set, resources)):
        return problem
    if spec.node_taints and (taint := untolerated(spec.node_taints, pod.tolerations + spec.tolerations)):
        return Obstacle("Taint", taint.label, taint.effect)
    return _labels(pod, spec.node_labels) if spec.node_labels else None


def _topology(
    queue: ClusterQueue, flavor: Flavor, pod_set: PodSetDemand, resources: Collection[str]
) -> Obstacle | None:
    request = pod_set.topology
    if request is None or not request.asks:
        return Obstacle("TopologyOnly") if flavor.levels is not None and not queue.only_topology_flavors else None
    if flavor.levels is None:
        return Obstacle("NoTopology") if any(resource in pod_set.per_pod for resource in resources) else None
    named = [level for level in (request.required, request.preferred) if level is not None]
    named += [layer.topology for layer in request.layers]
    if not named and not request.unconstrained:
        return Obstacle("LevelMissing")
    # No levels at all stands for a Topology that the dump lacks.
    missing = (level for level in named if flavor.levels and level not in flavor.levels)
    return next((Obstacle("LevelMissing", level) for level in missing), None)


def _labels(pod: PodSpec, labels: dict[str, str]) -> Obstacle | None:
    """Only the keys that this flavor has are looked at."""
    for key, wanted in pod.node_selector.items():
        if labels.get(key, wanted) != wanted:
            return Obstacle("NodeSelector", f"{key}={wanted}", labels[key])
    failed = None
    for term in pod.required_terms:
        failed = next(
            (each for each in term.match_expressions if each.key in labels and not each.matches(labels)), None
        )
        if failed is None:
            return None
    if failed is None:
        return None
    wanted = f"{failed.key} {failed.operator} {', '.join(failed.values)}"
    return Obstacle("NodeAffinity", wanted.strip(), labels[failed.key])
