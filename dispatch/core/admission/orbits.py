"""Arenas whose heads are tried in every cycle and never get anywhere. Their cycles are counted, not run."""

from collections import Counter
from math import lcm

from dispatch.core.admission.cycle import Arena
from dispatch.core.admission.queues import Tree
from dispatch.core.admission.workload import Memory, Workload

# The scan memory that each head of a cycle ended with.
Trace = dict[Workload, Memory]


class Orbits(dict[Arena, tuple[list[Trace], int]]):
    """By arena: the traces that it goes round, and the cycle in which it had the last of them."""

    def __init__(self) -> None:
        self._periods: Counter[int] = Counter()

    @property
    def period(self) -> int:
        """After how many cycles all of them are back where they were."""
        return lcm(*self._periods)

    def enter(self, arena: Arena, traces: list[Trace], cycle: int) -> None:
        self[arena] = traces, cycle
        self._periods[len(traces)] += 1

    def leave(self, arena: Arena, cycle: int) -> None:
        """Give its heads the memory that they would have after this cycle."""
        traces, since = self._remove(arena)
        for head in traces[-1]:
            head.memory = None
        for head, memory in traces[(cycle - since - 1) % len(traces)].items():
            if head.queued:
                head.memory, head.memory_stamp = memory, (cycle, head.memory_stamp[1])

    def divide(self, whole: Arena, parts: dict[Tree, Arena]) -> None:
        """Each part that has a head goes round by itself from now on, which may take it fewer cycles."""
        traces, cycle = self._remove(whole)
        own: dict[Arena, list[Trace]] = {parts[queue.tree]: [{} for _ in traces] for queue in whole.offering}
        for index, trace in enumerate(traces):
            for head, memory in trace.items():
                assert head.shape
                own[parts[head.shape.queue.tree]][index][head] = memory
        for part, rounds in own.items():
            self.enter(part, rounds[: rounds.index(rounds[-1]) + 1], cycle)

    def _remove(self, arena: Arena) -> tuple[list[Trace], int]:
        traces, cycle = self.pop(arena)
        self._periods[len(traces)] -= 1
        if not self._periods[len(traces)]:
            del self._periods[len(traces)]
        return traces, cycle
