"""What Karmada's placements amount to: replicas that move, and capacity that is stranded."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from dispatch.core.fleet.karmada import Placement
from dispatch.core.fleet.karmada.members import Members
from queues.manifests.dump import Objects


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
        if now != previous:
            for name in now | previous:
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
