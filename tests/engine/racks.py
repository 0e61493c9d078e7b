"""A cluster with a topology."""

from tests.builders import flat, flavor, kube, node, outcome_of, queue

HOST = "kubernetes.io/hostname"
RACKS = {"a": ("r1", 4), "b": ("r1", 2), "c": ("r2", 3), "d": ("r2", 3), "e": ("r2", 1)}


def cluster(nodes=RACKS, levels=("rack", HOST), **spec):
    topology = kube("Topology", "hall", spec={"levels": [{"nodeLabel": level} for level in levels]})
    machines = flat(node(name, gpus, rack=rack, block="b1") for name, (rack, gpus) in nodes.items())
    return queue("q", 100, **spec) + flavor("default", topologyName="hall") + topology + machines


def placed(*parts):
    """Of the last workload."""
    admission = list(outcome_of(*parts).workloads())[-1][1].admission
    return admission and nodes_of(admission)


def nodes_of(admission):
    """By pod set, the pods on each Node."""
    return {
        each.pod_set: {each.domains.paths[-1][leaf][-1]: count for leaf, count in each.pods}
        for each in admission.placements
    }
