"""Karmada's answer for a whole fleet, on apply and after a rebalance."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from dispatch.analysis.metrics.karmada import fragmentation, moves, running
from dispatch.analysis.run import Outcome
from dispatch.core.fleet.karmada import Placement, schedule
from dispatch.words.units import amount, counted, figure, joined
from queues.manifests.dump import Objects
from queues.manifests.schema.karmada import Cluster, Strategy

STRATEGIES: dict[Strategy, str] = {
    "Duplicated": "Duplicated",
    "Static": "Static weights",
    "Dynamic": "Dynamic weight",
    "Aggregated": "Aggregated",
}


class Stages(NamedTuple):
    on_apply: list[Placement]
    rebalanced: list[Placement]


class MemberState(Struct, rename="camel"):
    """CPU is in millicores, the rest in whole units."""

    replicas: int
    allocatable: dict[str, int]
    left: dict[str, int]  # below zero where the bindings together overbook it
    stranded_cpu: int
    stranded_memory: int

    @property
    def room(self) -> list[tuple[str, int, int]]:
        return [(name, self.left.get(name, 0), self.allocatable.get(name, 0)) for name in ("cpu", "memory")]

    @property
    def stranded(self) -> str:
        """At most one of the two is."""
        if self.stranded_cpu:
            return amount("cpu", self.stranded_cpu)
        return figure("memory", self.stranded_memory) if self.stranded_memory else ""


class Stage(Struct, rename="camel"):
    """Counted against the snapshot. A replica that moves is one started and one stopped."""

    changed: int  # bindings
    failed: int
    moved: int
    started: int
    stopped: int
    members: dict[str, MemberState]

    @property
    def replicas(self) -> int:
        return sum(each.replicas for each in self.members.values())

    @property
    def stranded_cpu(self) -> int:
        return sum(each.stranded_cpu for each in self.members.values())

    @property
    def stranded_memory(self) -> int:
        return sum(each.stranded_memory for each in self.members.values())

    @property
    def stranded(self) -> tuple[int, int]:
        return self.stranded_cpu, self.stranded_memory

    @property
    def overbooked(self) -> list[str]:
        return [name for name, each in self.members.items() if min(each.left.values(), default=0) < 0]

    @property
    def effect(self) -> str:
        """`moves 4 replicas and starts 2`."""
        counts = {"moves": self.moved, "starts": self.started - self.moved, "stops": self.stopped - self.moved}
        done = [(verb, count) for verb, count in counts.items() if count]
        parts = [
            f"{verb} {f'{count:,}' if later else counted(count, 'replica')}" for later, (verb, count) in enumerate(done)
        ]
        return " and ".join(parts) or "moves nothing"


class Division(Struct, rename="camel"):
    bindings: int
    strategies: dict[str, int]
    regions: dict[str, str]
    recorded: dict[str, int]  # replicas by cluster, in the snapshot
    on_apply: Stage
    rebalanced: Stage
    rebalances: bool  # whether the scenario itself asks for the rebalance

    @property
    def result(self) -> Stage:
        return self.rebalanced if self.rebalances else self.on_apply

    @property
    def headline(self) -> str:
        now, later = self.on_apply, self.rebalanced
        text = (
            f"On {counted(len(now.members), 'cluster')} and {counted(self.bindings, 'binding')}, Karmada {now.effect}"
        )
        text += "." if later == now else f"; with a rebalance it {later.effect}."
        if now.failed:
            text += f" {counted(now.failed, 'binding')} cannot be placed."
        if now.overbooked:
            text += f" Together they overbook {joined(now.overbooked)}."
        return text


def stages(outcome: Outcome) -> Stages:
    """One of the two is the run's own answer, by whether its scenario rebalances."""
    own, rebalances = outcome.placements, outcome.edited.rebalance
    other = schedule(outcome.dump.home, outcome.home, rebalance=not rebalances) if own else []
    return Stages(other, own) if rebalances else Stages(own, other)


def division(outcome: Outcome, both: Stages) -> Division | None:
    objects, (placements, later) = outcome.home, both
    if not placements and not objects.has(Cluster):
        return None
    recorded: Counter[str] = Counter()
    for each in placements:
        recorded.update(each.previous)
    return Division(
        len(placements),
        dict(Counter(each.strategy for each in placements).most_common()),
        {name: cluster.spec.region for name, cluster in objects.named(Cluster).items()},
        dict(sorted(recorded.items())),
        _stage(objects, placements),
        _stage(objects, later),
        outcome.edited.rebalance,
    )


def _stage(objects: Objects, placements: Sequence[Placement]) -> Stage:
    changes = moves(placements)
    return Stage(
        len(changes),
        sum(each.error is not None for each in placements),
        sum(each.moved for each in changes),
        sum(each.started for each in changes),
        sum(each.stopped for each in changes),
        {
            each.cluster: MemberState(
                each.replicas, each.allocatable, each.left, each.stranded_cpu, each.stranded_memory
            )
            for each in fragmentation(objects, placements)
        },
    )


def split(replicas: Mapping[str, int]) -> str:
    """`a=2 b=4`."""
    return " ".join(f"{name}={count}" for name, count in sorted(replicas.items()))


def unsplit(text: str) -> dict[str, int]:
    return {name: int(count) for name, count in re.findall(r"(\S+)=(\d+)", text)}


def disturbed(placement: Placement) -> int:
    """How many of its replicas move, start or stop."""
    return sum(each.started + each.stopped - each.moved for each in moves([placement]))


def outcome_split(placement: Placement) -> str:
    return split(running(placement))
