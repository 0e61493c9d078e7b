"""Following waiting workloads through a run, until each has started."""

from collections import defaultdict
from collections.abc import Iterable

from dispatch.core.admission.cycle import Arena
from dispatch.core.admission.workload import FINISHED, Admission, Workload
from dispatch.core.simulation import Simulation

# A workload, and how many of its admissions are past.
Followed = tuple[Workload, int]


def start_of(workload: Workload, ran_before: int) -> Admission | None:
    """An admission that is taken back within the second is no start."""
    for each in workload.admissions[ran_before:]:
        if each.until != each.at or each.end == FINISHED:
            return each
    return None


class Pursuit:
    """Cohorts that share no quota and no Node are followed apart: a preemption loop in one stops no other."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        # Dispatch and timed edits can move work from one to another.
        self.is_divided = not (simulation.fleet or simulation.changes)
        self._left: dict[Arena | None, list[Followed]] = defaultdict(list)
        self._looping: set[Arena] = set()
        if self.is_divided:
            simulation.clock.on_circle = self._give_up

    def arena_of(self, workload: Workload) -> Arena | None:
        """By its queue's name, since it may be of another run. Settled only once the snapshot is loaded."""
        cluster = self.simulation.home.cluster
        queue = cluster.queues.get(workload.shape.queue.name) if workload.shape and self.is_divided else None
        return cluster.arenas[queue.tree] if queue else None

    def follow(self, followed: Iterable[Followed]) -> None:
        for each in followed:
            if (arena := self.arena_of(each[0])) not in self._looping:
                self._left[arena].append(each)

    def is_over(self) -> bool:
        while self._left and not self._is_open(last := next(reversed(self._left))):
            del self._left[last]
        return not self._left

    def is_open_around(self, workload: Workload) -> bool:
        """Whether work like it could still move a start."""
        return self._is_open(self.arena_of(workload))

    @property
    def met_loop(self) -> bool:
        return bool(self.simulation.livelock or self._looping)

    def loop_holds(self, workload: Workload) -> bool:
        return bool(self.simulation.livelock) or self.arena_of(workload) in self._looping

    def _is_open(self, arena: Arena | None) -> bool:
        left = self._left.get(arena)
        while left and start_of(*left[-1]):
            left.pop()
        return bool(left)

    def _give_up(self, victim: Workload) -> None:
        arena = self.simulation.home.cluster.arenas[victim.admissions[-1].queue.tree]
        self._looping.add(arena)
        self._left.pop(arena, None)
        arena.halt()
