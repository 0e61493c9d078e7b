"""Nodes that a topology flavor does not see, or cannot use together."""

from collections.abc import Iterator

from dispatch.analysis.findings.finding import Scene, Seen, leading, total, wait
from dispatch.analysis.fixes import jobs, nodes, policies
from dispatch.analysis.fixes.hardware import allocatable, nodes_of
from dispatch.analysis.units import counted, joined
from dispatch.core.admission.workload import Workload


def missing_labels(scene: Scene) -> Iterator[Seen]:
    site = scene.site
    for flavor in list(site.cluster.flavors.values()):
        if lacking := nodes.lacking_labels(site, flavor):
            names = sorted({name for each in lacking.values() for name in each})
            held = [
                workload
                for cause, workloads in scene.waiting.items()
                if (decisive := cause.evidence and cause.evidence.decisive)
                and decisive.flavor == flavor.name
                and nodes.is_unlabelled(site, decisive)
                for workload in workloads
            ]
            left = sum(map(len, flavor.domains.nodes)) if flavor.domains else 0
            yield Seen(
                "TopologyLabelMissing",
                "warning" if left and not held else "error",
                f"{joined(names)} {'lacks' if len(names) == 1 else 'lack'} the label {joined(lacking)}, "
                f"so flavor {flavor.name} has {counted(left, 'Node') if left else 'no Node'} to place pods on.",
                [f"ResourceFlavor {flavor.name}", *(f"Node {name}" for name in names)],
                [
                    f"A Node counts only with the label of every level of Topology {flavor.spec.topology_name}: "
                    f"{', '.join(flavor.levels or ())}."
                ],
                held,
                other_cost=f"{counted(len(names), 'Node')} unused",
                changes=[nodes.labelling(site, level, each) for level, each in lacking.items()].copy,
            )


def fragmentation(scene: Scene) -> Iterator[Seen]:
    """Enough is idle on the flavor's Nodes in sum, but not where the pods could use it together."""
    site = scene.site
    short: dict[str, list[tuple[list[str], list[Workload]]]] = {}
    for cause, workloads in scene.waiting.items():
        if cause.code == "NoRoomInTopology" and cause.evidence and (decisive := cause.evidence.decisive):
            short.setdefault(decisive.flavor, []).append((decisive.resources, workloads))
    for name, groups in short.items():
        flavor = site.cluster.flavors[name]
        cordoned = [each for each in nodes_of(site, flavor) if each.ready and each.spec.unschedulable]
        idle = total([*(flavor.domains.left if flavor.domains else ()), allocatable(cordoned)])
        workloads = [
            workload
            for resources, alike in groups
            if all(alike[0].demand.totals.get(each, 0) <= idle.get(each, 0) for each in resources)
            for workload in alike
        ]
        if workloads:
            idle = {resource: idle.get(resource, 0) for resource in workloads[0].demand.totals}
            closed = f"That counts {joined([each.metadata.name for each in cordoned])}, cordoned."
            yield Seen(
                "Fragmentation",
                "warning",
                f"{wait(workloads)} although the Nodes of {name} have {leading(idle)} idle: the room is scattered.",
                [f"ResourceFlavor {name}"],
                [*[closed] * bool(cordoned), *map(scene.why, workloads[:4])],
                workloads,
                idle,
                changes=scene.fix(
                    workloads,
                    (nodes.restore_nodes,),
                    (jobs.loosen_topology,),
                    (policies.allow_preemption,),
                    (nodes.add_nodes,),
                ),
                advice="Room comes together as jobs end, unless smaller ones take it first. "
                "Smaller pods, or a flavor kept for large jobs, would prevent that.",
            )
