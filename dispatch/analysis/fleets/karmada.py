"""What Karmada's placements amount to: replicas that move, capacity that is stranded, and what is not certain."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dispatch.core.fleet.karmada import Placement
from dispatch.core.fleet.karmada.members import Member, Members
from queues.manifests.dump import Objects
from queues.manifests.errors import listing
from queues.manifests.schema.karmada import ResourceBinding


@dataclass(slots=True)
class Move:
    """How one binding's replicas change."""

    namespace: str
    name: str
    # Replicas gained or lost, by cluster.
    change: dict[str, int]

    @property
    def started(self) -> int:
        return sum(count for count in self.change.values() if count > 0)

    @property
    def stopped(self) -> int:
        return self.started - sum(self.change.values())

    @property
    def moved(self) -> int:
        """Replicas that stop in one cluster and start in another."""
        return min(self.started, self.stopped)


@dataclass(slots=True)
class Fragmentation:
    """One cluster once the placements have taken effect. CPU is in millicores, the rest in whole units."""

    cluster: str
    replicas: int
    allocatable: dict[str, int]
    # Below zero where the bindings, which do not see each other, together take more than there is.
    left: dict[str, int]
    # What would stay idle if replicas like the fleet's own were added until the other resource ran out.
    stranded_cpu: int
    stranded_memory: int

    @property
    def overbooked(self) -> list[str]:
        return [resource for resource, amount in self.left.items() if amount < 0]


def running(placement: Placement) -> dict[str, int]:
    """Where its replicas run. After a failure the old ones run on, unless no cluster passed the filter."""
    if not placement.error:
        return placement.clusters
    return {} if placement.evicted else placement.previous


def moves(placements: Sequence[Placement]) -> list[Move]:
    """The bindings whose replicas differ from those in the snapshot, the most disturbed first."""
    found = []
    for placement in placements:
        now, previous = running(placement), placement.previous
        if now != previous:
            change = {name: now.get(name, 0) - previous.get(name, 0) for name in sorted(now | previous)}
            found.append(Move(placement.namespace, placement.name, {name: by for name, by in change.items() if by}))
    return sorted(found, key=lambda move: (-move.started - move.stopped, move.namespace, move.name))


def fragmentation(objects: Objects, placements: Sequence[Placement]) -> list[Fragmentation]:
    """By cluster name. `objects` are those that were scheduled."""
    asked: Counter[str] = Counter()
    replicas: Counter[str] = Counter()
    taken: dict[str, Counter[str]] = defaultdict(Counter)
    for placement in placements:
        now, previous = running(placement), placement.previous
        request = placement.request | {"pods": 1}
        replicas.update(now)
        for resource in ("cpu", "memory"):
            asked[resource] += request.get(resource, 0) * (sum(now.values()) or placement.replicas)
        for name in now | previous if now != previous else ():
            gained, cluster = now.get(name, 0) - previous.get(name, 0), taken[name]
            for resource, amount in request.items():
                cluster[resource] += gained * amount
    found = []
    for name, member in Members(objects).by_name.items():
        left = {
            resource: min(member.allocatable[resource], amount - taken[name][resource])
            for resource, amount in member.left.items()
        }
        cpu, memory = max(0, left.get("cpu", 0)), max(0, left.get("memory", 0))
        stranded = (0, 0)
        if asked["cpu"] and asked["memory"]:
            stranded = (cpu - memory * asked["cpu"] // asked["memory"], memory - cpu * asked["memory"] // asked["cpu"])
        found.append(
            Fragmentation(name, replicas[name], member.allocatable, left, *(max(0, each) for each in stranded))
        )
    return found


def caveats(objects: Objects, placements: Sequence[Placement]) -> list[tuple[str, str]]:
    """A code and a message for each thing that bears on these placements and may surprise."""
    members = Members(objects).by_name
    subjects: dict[tuple[str, str], list[str]] = defaultdict(list)
    for placement in placements:
        for note in _notes(objects, placement, members):
            subjects[note].append(f"{placement.namespace}/{placement.name}".lstrip("/"))
    for each in fragmentation(objects, placements):
        if each.overbooked:
            text = "Karmada schedules each binding without regard to the others, and together they overbook"
            subjects["KarmadaOverbooked", text].append(f"{each.cluster} ({', '.join(each.overbooked)})")
    return [(code, f"{text}: {listing(names)}.") for (code, text), names in subjects.items()]


def _notes(objects: Objects, placement: Placement, members: dict[str, Member]) -> Iterator[tuple[str, str]]:
    if placement.strategy in ("Dynamic", "Aggregated"):
        for resource in sorted(hidden_by_models(placement, members)):
            yield (
                "KarmadaResourceModels",
                f"The clusters' resource models do not cover {resource}, so Karmada finds no room for a pod that asks "
                "for it, however much is idle; turn off the CustomizedClusterResourceModeling gate. This affects",
            )
    unknown = {name for place, name in placement.spec.cluster_names() if name not in members and "exclude" not in place}
    if members and (unknown := unknown | (placement.previous.keys() - members.keys())):
        yield "KarmadaClusterMissing", f"The input has no Cluster {listing(sorted(unknown))}, named by"
    if placement.trigger == "OtherScheduler":
        yield "KarmadaOtherScheduler", "Another scheduler places these, so they are shown where they are"
    binding = objects.find(ResourceBinding.__name__, placement.name, placement.namespace)
    has_components = binding and isinstance(binding.value, ResourceBinding) and len(binding.value.spec.components) > 1
    if has_components or placement.spec.workload_affinity:
        yield "KarmadaNotModelled", "Workload affinity and multiple pod templates are taken as switched off for"


def hidden_by_models(placement: Placement, members: dict[str, Member]) -> set[str]:
    """The resources that a candidate has free and its models say nothing of."""
    return {
        each.scarcest
        for each in placement.working
        if not each.estimate and not each.filtered and each.scarcest in placement.request
        if (member := members[each.name]).uses_models and member.left.get(each.scarcest, 0) > 0
        if all(limit.name != each.scarcest for model in member.cluster.spec.resource_models for limit in model.ranges)
    }
