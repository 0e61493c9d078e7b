"""Queueing strategies. A line holds a ClusterQueue's pending workloads and decides which one is tried next."""

from collections.abc import Iterator
from operator import attrgetter
from typing import TYPE_CHECKING

from dispatch.core.admission.assignment import is_hopeless
from dispatch.core.admission.preemption.for_share import ground_of

if TYPE_CHECKING:
    from dispatch.core.admission.queues import ClusterQueue
    from dispatch.core.admission.workload import Place, Workload

by_rank = attrgetter("rank")
ALL = 1 << 62


class Line:
    has_sticky_head = False
    remembers_scans = True

    def __init__(self, queue: ClusterQueue) -> None:
        self.queue = queue
        # The flavors on which the last head may be tried.
        self.allowed = -1

    def __iter__(self) -> Iterator[Workload]:
        """Every workload in line, ready or not, in any order."""
        raise NotImplementedError

    def join(self, workload: Workload) -> None:
        raise NotImplementedError

    def leave(self, workload: Workload) -> None:
        raise NotImplementedError

    def head(self) -> Workload | None:
        """The workload to try in this cycle."""
        raise NotImplementedError

    def park(self, head: Workload) -> bool:
        """The head failed and has no flavor left to try. Returns whether it now steps aside until the next wake."""
        return False

    def remember(self, head: Workload) -> None:
        """The head failed, and was given a memory of the flavors that are left to try."""

    def hopeless_heads(self) -> int:
        """For how many cycles to come its head is surely hopeless at this usage, or ALL."""
        head = self.head()
        if head is None:
            return ALL
        plain = not head.flaw and head.memory is None and self.allowed == -1
        if not (plain and head.shape and is_hopeless(head.shape)):
            return 0
        return 0 if self.queue.preempts_for_share and ground_of(head) else ALL

    def pass_over(self, cycles: int) -> int:
        """Do what this many cycles would do with hopeless heads, and return in how many of them one is parked."""
        return 0

    def blocker(self, workload: Workload, head: Workload | None) -> Workload | None:
        """Once the cluster has settled on this head: who keeps the workload from being tried."""
        return None if head is workload else head


def place_of(workload: Workload) -> Place:
    return (*workload.local_queue.standing, *workload.rank) if workload.local_queue else workload.rank


def in_order(queue: ClusterQueue) -> list[Workload]:
    """As Kueue's visibility API lists them."""
    workloads = sorted([*queue.line, *queue.resting], key=by_rank)
    if queue.sticky:
        workloads.remove(queue.sticky)
        workloads.insert(0, queue.sticky)
    if queue.sharing:
        workloads.sort(key=attrgetter("local_queue.standing"))
    return workloads
