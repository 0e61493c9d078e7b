from collections.abc import Iterator
from heapq import heapify, heappop, heappush

from dispatch.core.admission.lines import Line
from dispatch.core.admission.queues import ClusterQueue, LocalQueue
from dispatch.core.admission.sharing import Sharing
from dispatch.core.admission.workload import Workload

# Standing, not sticky, rank: a rank is unique, and the serial number tells a LocalQueue's latest claim from stale ones.
Claim = tuple[tuple[bool, float], bool, tuple[int, int, str], int, LocalQueue]


class SharedLine(Line):
    """A line of the queue's own strategy for each LocalQueue; the head of the one that stands lowest goes first."""

    def __init__(self, queue: ClusterQueue, sharing: Sharing, strategy: type[Line]) -> None:
        super().__init__(queue)
        self.sharing = sharing
        self.has_sticky_head = strategy.has_sticky_head
        self.lines = {local_queue: strategy(queue) for local_queue in queue.local_queues}
        self.claims: list[Claim] = []
        self.latest: dict[LocalQueue, int] = {}
        self.serial = 0
        self.wakes = 0
        self.sticky: Workload | None = None
        self.stepped_aside: dict[LocalQueue, None] = {}  # whose first workload was parked since the last wake

    def __iter__(self) -> Iterator[Workload]:
        for line in self.lines.values():
            yield from line

    def _line_of(self, workload: Workload) -> Line:
        assert workload.local_queue
        self.sharing.changed[workload.local_queue] = None
        return self.lines[workload.local_queue]

    def join(self, workload: Workload) -> None:
        self._line_of(workload).join(workload)

    def leave(self, workload: Workload) -> None:
        self._line_of(workload).leave(workload)

    def park(self, head: Workload) -> bool:
        return self._line_of(head).park(head)

    def head(self) -> Workload | None:
        self._refresh()
        while self.claims:
            *_, rank, serial, local_queue = self.claims[0]
            if self.latest.get(local_queue) != serial:
                heappop(self.claims)
                continue
            head = self.lines[local_queue].head()
            if head is not None and head.rank == rank:
                return head
            # Its first workload was parked as a look-alike of another LocalQueue's.
            heappop(self.claims)
            self._claim(local_queue)
        return None

    def _refresh(self) -> None:
        changed, queue = self.sharing.changed, self.queue
        if self.wakes != queue.tree.wakes:
            self.wakes = queue.tree.wakes
            changed.update(self.stepped_aside)
            self.stepped_aside = {}
        if self.sticky is not queue.sticky:
            changed.update(
                {each.local_queue: None for each in (self.sticky, queue.sticky) if each and each.local_queue}
            )
            self.sticky = queue.sticky
        for local_queue in changed:
            self._claim(local_queue)
        changed.clear()
        if len(self.claims) > 4 * len(self.lines):
            self.claims = [claim for claim in self.claims if self.latest.get(claim[4]) == claim[3]]
            heapify(self.claims)

    def _claim(self, local_queue: LocalQueue) -> None:
        line = self.lines.get(local_queue)
        head = line.head() if line is not None else None
        if self.has_sticky_head and local_queue.workloads:
            self.stepped_aside[local_queue] = None
        if head is None or self.sharing.bars(head):
            self.latest.pop(local_queue, None)
            return
        self.serial += 1
        self.latest[local_queue] = self.serial
        heappush(
            self.claims, (local_queue.standing, head is not self.queue.sticky, head.rank, self.serial, local_queue)
        )

    def blocker(self, workload: Workload, head: Workload | None) -> Workload | None:
        assert workload.local_queue
        line = self.lines[workload.local_queue]
        first = line.head()
        return line.blocker(workload, first if first is not None and self.sharing.bars(first) else head)
