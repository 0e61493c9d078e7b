"""Objects that the configuration names and the input lacks, and queues that nothing can reach."""

from collections.abc import Iterator

from dispatch.analysis.findings.finding import Scene, Seen
from dispatch.analysis.fixes.repairs import flavor_repair, open_to_all, repair
from dispatch.analysis.reasons import obstacle_text
from dispatch.core.admission.queues import ClusterQueue, LocalQueue
from dispatch.core.admission.workload import Workload
from dispatch.words.units import joined

_ELSEWHERE = "If it is kept elsewhere, add it to the input."
# These are an operator's own doing, or are told of by the kind of object that is missing.
_NO_FAULT = ("Stopped", "Terminating", "FlavorNotFound", "AdmissionCheckNotFound", "TopologyNotFound")


def _waiting_in(scene: Scene) -> dict[object, list[Workload]]:
    """By ClusterQueue, or by the name of one that is missing."""
    found: dict[object, list[Workload]] = {}
    for cause, workloads in scene.waiting.items():
        shape, local_queue = cause.example.shape, cause.example.local_queue
        found.setdefault(shape.queue if shape else local_queue and local_queue.queue_name, []).extend(workloads)
    return found


def _references(scene: Scene, queue: ClusterQueue) -> Iterator[tuple[str, str]]:
    """A queue that Kueue recorded as active has all that it names, whatever the dump has."""
    builder = scene.site.builder
    if queue.active:
        return
    for name in queue.spec.flavor_names:
        if name not in builder.known_flavors:
            yield "ResourceFlavor", name
        elif (topology := builder.known_flavors[name].spec.topology_name) and topology not in builder.topologies:
            yield "Topology", topology
    for check in queue.checks:
        if check.name not in builder.known_checks:
            yield "AdmissionCheck", check.name


def missing_objects(scene: Scene) -> Iterator[Seen]:
    site, waiting = scene.site, _waiting_in(scene)
    users: dict[tuple[str, str], list[ClusterQueue]] = {}
    for queue in scene.queues:
        status = site.builder.sources[queue.name].status
        for kind, name in dict.fromkeys(_references(scene, queue)):
            if not status or site.objects.by_kind.get(kind) or not status.holds("Active"):
                users.setdefault((kind, name), []).append(queue)
    for (kind, name), queues in users.items():
        names = joined([queue.name for queue in queues])
        yield Seen(
            f"{kind.removeprefix('Resource')}Missing",
            "error",
            f"{kind} {name} is missing, so {names} {'admits' if len(queues) == 1 else 'admit'} nothing.",
            [f"{kind} {name}", *(f"ClusterQueue {queue.name}" for queue in queues)],
            ["A ClusterQueue is inactive until all its flavors, their Topologies and its admission checks exist."],
            [each for queue in queues for each in waiting.get(queue, ())],
            changes=[flavor_repair(site, name, queues)] if kind == "ResourceFlavor" else [],
            advice=_ELSEWHERE,
        )
    pointing: dict[str, list[LocalQueue]] = {}
    for local_queue in site.cluster.local_queues.values():
        if local_queue.queue is None:
            pointing.setdefault(local_queue.queue_name, []).append(local_queue)
    for name, local_queues in pointing.items():
        held = waiting.get(name, [])
        yield Seen(
            "ClusterQueueMissing",
            "error",
            f"ClusterQueue {name} is missing, so nothing sent to {joined([each.key for each in local_queues])} starts.",
            [f"LocalQueue {each.key}" for each in local_queues],
            waiting=held,
            find_changes=scene.fix(held, (repair,)) if held else None,
            advice=_ELSEWHERE,
        )


def unreachable_queues(scene: Scene) -> Iterator[Seen]:
    waiting = _waiting_in(scene)
    for queue in scene.queues:
        objects, held = [f"ClusterQueue {queue.name}"], waiting.get(queue, [])
        if queue.inactive and queue.inactive.code not in _NO_FAULT:
            yield Seen(
                "ClusterQueueInactive", "error", f"{obstacle_text(queue.inactive, queue.name)}.", objects, [], held
            )
        elif held and queue.inactive and queue.inactive.code == "Stopped":
            message = f"{obstacle_text(queue.inactive, queue.name)}, and work is waiting in it."
            yield Seen(
                "ClusterQueueStopped", "warning", message, objects, [], held, find_changes=scene.fix(held, (repair,))
            )
        # One that only lends its quota needs no selector.
        if queue.spec.namespace_selector is None and (queue.local_queues or not queue.parent):
            yield Seen(
                "NoNamespaceSelector",
                "error",
                f"ClusterQueue {queue.name} has no namespaceSelector, so it admits from no namespace.",
                objects,
                ["An absent selector matches nothing; {} matches every namespace."],
                held,
                changes=[open_to_all(queue)],
            )
