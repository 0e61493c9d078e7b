"""Nodes that a topology flavor does not see or cannot use together, and Nodes too small for a pod."""

from collections.abc import Iterator
from functools import cache

from dispatch.analysis.findings.finding import AUTOSCALED, Scene, Seen, leading, total, wait
from dispatch.analysis.fixes import jobs, nodes, policies
from dispatch.analysis.hardware import allocatable, has_known_nodes, lacking_labels, nodes_of
from dispatch.core.admission.demand import PodSetDemand
from dispatch.core.admission.queues import Flavor
from dispatch.core.admission.topology.domains import pods_in
from dispatch.core.admission.workload import PENDING, Workload
from dispatch.words.units import amounts, counted, joined


def missing_labels(scene: Scene) -> Iterator[Seen]:
    site = scene.site
    for flavor in list(site.cluster.flavors.values()):
        if lacking := lacking_labels(site, flavor):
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
                changes=[nodes.labelling(site, level, each) for level, each in lacking.items()],
            )


def oversized_pods(scene: Scene) -> Iterator[Seen]:
    """Without a Topology, Kueue admits on quota alone a pod that no Node holds."""
    site = scene.site
    sizes = {
        flavor: list({frozenset(size.items()): size for size in (allocatable([node]) for node in found)}.values())
        for flavor in site.cluster.flavors.values()
        if flavor.levels is None and has_known_nodes(site, flavor) and (found := nodes_of(site, flavor))
    }
    if not sizes:
        return

    @cache
    def is_too_large(pod_set: PodSetDemand, flavor: Flavor) -> bool:
        listed = {
            name: units for name, units in pod_set.on_node.items() if any(name in n for n in sizes.get(flavor, ()))
        }
        return bool(pod_set.count and listed) and not any(pods_in(size, listed) for size in sizes[flavor])

    stuck: dict[Flavor, dict[Workload, PodSetDemand]] = {}
    for workload in site.workloads:
        for pod_set, flavors in _prospects(scene, workload):
            if flavors and all(is_too_large(pod_set, each) for each in flavors):
                stuck.setdefault(flavors[0], {})[workload] = pod_set
    for flavor, pod_sets in stuck.items():
        first, *rest = pod_sets
        others = f" and {len(rest):,} more" if rest else ""
        asked = {name: units for name, units in pod_sets[first].on_node.items() if name != "pods"}
        most = {name: max(size[name] for size in sizes[flavor]) for name in asked}
        yield Seen(
            "PodExceedsNodes",
            "warning",
            f"No Node of flavor {flavor.name} holds a pod of {first.key}{others}.",
            [f"ResourceFlavor {flavor.name}", *(f"Workload {each.key}" for each in pod_sets)],
            [
                f"One pod asks for {amounts(asked)}. No Node has more than {amounts(most)}.",
                "The flavor has no Topology, so Kueue admits it on quota alone. It then holds that quota while its "
                "pods stay unschedulable.",
            ],
            other_cost=f"{counted(len(pod_sets), 'workload')} that cannot run",
            advice=f"{AUTOSCALED} If not, split the work into smaller pods, or send it to a flavor with larger Nodes.",
        )


def _prospects(scene: Scene, workload: Workload) -> Iterator[tuple[PodSetDemand, list[Flavor]]]:
    """Each pod set, with the flavors of which it has, or would get, one."""
    if workload.admission and not workload.admission.queue.dispatches:
        given = {each.name: each.flavors for each in workload.admission.grant.pod_sets}
        for pod_set in workload.demand.pod_sets:
            for name in dict.fromkeys(given.get(pod_set.name, {}).values()):
                yield pod_set, [scene.site.cluster.flavors[name]]
    elif workload.state is PENDING and workload.shape and not workload.shape.queue.dispatches:
        for step in workload.shape.plan.steps:
            for pod_set in step.pod_sets:
                yield pod_set, [option.flavor for option in step.options]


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
                [*([closed] if cordoned else []), *map(scene.why, workloads[:4])],
                workloads,
                idle,
                find_changes=scene.fix(
                    workloads,
                    (nodes.restore_nodes,),
                    (jobs.loosen_topology,),
                    (policies.allow_preemption,),
                    (nodes.add_nodes,),
                ),
                advice="Room comes together as jobs end, unless smaller ones take it first. "
                "Smaller pods, or a flavor kept for large jobs, would prevent that.",
            )
