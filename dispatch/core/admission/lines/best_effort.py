from bisect import bisect_left, insort
from collections.abc import Iterator
from dataclasses import dataclass

from dispatch.core.admission.lines import Line, by_rank
from dispatch.core.admission.lines.strict import is_shut_out, remove_ranked
from dispatch.core.admission.plans import Shape
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.workload import Workload

_FOR_EVER = 1 << 62


@dataclass(slots=True, eq=False)
class Lane:
    """Workloads that are parked together: the look-alikes of a shape, or one flawed workload."""

    line: Line
    shape: Shape
    workloads: list[Workload]
    rank: tuple[int, int, str]  # of the first
    parked_until: int = 0  # a count of the tree's wakes


class BestEffortLine(Line):
    """BestEffortFIFO. Parking marks a shape and waking moves a counter, so neither touches a workload."""

    has_sticky_head = True

    def __init__(self, queue: ClusterQueue) -> None:
        super().__init__(queue)
        self.tree = queue.tree
        self.by_owner: dict[Shape | Workload, Lane] = {}
        self.lanes: list[Lane] = []  # by rank
        self.cursor = 0  # every lane before it is parked
        self.wakes = 0
        self.untried_outsiders: list[Lane] = []

    def __iter__(self) -> Iterator[Workload]:
        for lane in self.lanes:
            yield from lane.workloads

    def join(self, workload: Workload) -> None:
        shape = workload.shape
        assert shape
        owner = workload if workload.flaw else shape
        lane = self.by_owner.get(owner)
        if lane is None:
            lane = self.by_owner[owner] = Lane(self, shape, [workload], workload.rank)
            self._file(lane)
            if workload.flaw and is_shut_out(workload):
                self.untried_outsiders.append(lane)
                self._shut_out_look_alikes()
        elif lane.workloads[-1].rank < workload.rank:
            lane.workloads.append(workload)
        else:
            insort(lane.workloads, workload, key=by_rank)
            if lane.workloads[0] is workload:
                self._unfile(lane)
                self._file(lane)
        workload.lane = lane

    def leave(self, workload: Workload) -> None:
        lane = workload.lane
        workloads = lane.workloads
        if workloads[0] is not workload:
            return remove_ranked(workloads, workload)
        del workloads[0]
        lanes, after = self.lanes, self.cursor + 1
        if not workloads:
            self._unfile(lane)
            del self.by_owner[workload if workload.flaw else lane.shape]
        elif (
            after <= len(lanes)
            and lanes[after - 1] is lane
            and (after == len(lanes) or workloads[0].rank < lanes[after].rank)
        ):
            lane.rank = workloads[0].rank  # the usual case: the head's lane keeps its place
        else:
            self._unfile(lane)
            self._file(lane)

    def _file(self, lane: Lane) -> None:
        lane.rank = lane.workloads[0].rank
        index = bisect_left(self.lanes, lane.rank, key=by_rank)
        self.lanes.insert(index, lane)
        if index < self.cursor:
            self.cursor = index

    def _unfile(self, lane: Lane) -> None:
        index = bisect_left(self.lanes, lane.rank, key=by_rank)
        del self.lanes[index]
        if index < self.cursor:
            self.cursor -= 1

    def head(self) -> Workload | None:
        wakes, lanes, sticky = self.tree.wakes, self.lanes, self.queue.sticky
        if sticky is not None and sticky.lane.line is self and sticky.lane.shape.failed_at != wakes:
            return sticky
        index = self.cursor
        if self.wakes != wakes:
            self.wakes, index = wakes, 0
        end = len(lanes)
        while index < end:
            lane = lanes[index]
            if lane.shape.failed_at != wakes and lane.parked_until <= wakes:
                self.cursor = index
                return lane.workloads[0]
            index += 1
        self.cursor = end
        return None

    def park(self, head: Workload) -> bool:
        if head.flaw is None:
            head.lane.shape.failed_at = self.tree.wakes
        else:
            head.lane.parked_until = _FOR_EVER if is_shut_out(head) else self.tree.wakes + 1
        if self.untried_outsiders:
            self._shut_out_look_alikes()
        return True

    def _shut_out_look_alikes(self) -> None:
        """An outsider that is parked with its look-alikes misses even its one try."""
        for lane in self.untried_outsiders:
            if lane.shape.failed_at == self.tree.wakes:
                lane.parked_until = _FOR_EVER
        self.untried_outsiders = [lane for lane in self.untried_outsiders if lane.parked_until != _FOR_EVER]

    def blocker(self, workload: Workload, head: Workload | None) -> Workload | None:
        parked = workload.lane.shape.failed_at == self.tree.wakes or workload.lane.parked_until > self.tree.wakes
        return None if parked or head is workload else head
