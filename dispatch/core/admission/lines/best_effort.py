from bisect import bisect_left, insort
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from dispatch.core.admission.lines import Line
from dispatch.core.admission.lines.smallest import SmallestRequests
from dispatch.core.admission.lines.strict import is_shut_out
from dispatch.core.admission.plans import Shape
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.workload import Place, Workload

_FOR_EVER = 1 << 62
# With fewer lanes, trying each costs less than keeping track of the smallest requests.
LONG_LINE = 24
_by_place = attrgetter("place")


@dataclass(slots=True, eq=False)
class Lane:
    """Workloads that are parked together: the look-alikes of a shape, or one flawed workload."""

    shape: Shape
    workloads: list[Workload]
    place: Place  # of the first
    flawed: bool
    parked_until: int = 0  # a count of the tree's wakes


class BestEffortLine(Line):
    """BestEffortFIFO. Parking marks a shape and waking moves a counter, so neither touches a workload."""

    has_sticky_head = True

    def __init__(self, queue: ClusterQueue) -> None:
        super().__init__(queue)
        self.tree = queue.tree
        self.sticks_first = queue.sharing is None  # a LocalQueue's standing comes before stickiness
        self.by_owner: dict[Shape | Workload | None, Lane] = {}
        self.lanes: list[Lane] = []  # by place
        self.cursor = 0  # every lane before it is parked
        self.wakes = 0
        self.untried_outsiders: list[Lane] = []
        self.smallest: SmallestRequests | None = None  # kept only while the line is long

    def __iter__(self) -> Iterator[Workload]:
        for lane in self.lanes:
            yield from lane.workloads

    def join(self, workload: Workload) -> None:
        owner = workload if workload.flaw else workload.shape
        lane = self.by_owner.get(owner)
        if lane is None:
            assert workload.shape
            lane = self.by_owner[owner] = Lane(workload.shape, [workload], workload.place, bool(workload.flaw))
            self._file(lane)
            if self.smallest:
                self.smallest.add(lane)
            if workload.flaw and is_shut_out(workload):
                self.untried_outsiders.append(lane)
                self._shut_out_look_alikes()
        elif lane.workloads[-1].place < workload.place:
            lane.workloads.append(workload)
        else:
            insort(lane.workloads, workload, key=_by_place)
            self._refile(lane)

    def leave(self, workload: Workload) -> None:
        owner = workload if workload.flaw else workload.shape
        lane = self.by_owner[owner]
        workloads = lane.workloads
        del workloads[0 if workloads[0] is workload else bisect_left(workloads, workload.place, key=_by_place)]
        lanes, after = self.lanes, self.cursor + 1
        if not workloads:
            self._unfile(lane)
            del self.by_owner[owner]
            if len(lanes) < LONG_LINE // 2:
                self.smallest = None
            elif self.smallest:
                self.smallest.remove(lane)
        elif (
            after <= len(lanes)
            and lanes[after - 1] is lane
            and (after == len(lanes) or workloads[0].place < lanes[after].place)
        ):
            lane.place = workloads[0].place  # the usual case: the head's lane stays where it is
        else:
            self._refile(lane)

    def move(self, workload: Workload, place: Place) -> None:
        lane = self.by_owner[workload if workload.flaw else workload.shape]
        del lane.workloads[bisect_left(lane.workloads, workload.place, key=_by_place)]
        workload.place = place
        insort(lane.workloads, workload, key=_by_place)
        self._refile(lane)

    def _refile(self, lane: Lane) -> None:
        if lane.place is not lane.workloads[0].place:
            self._unfile(lane)
            lane.place = lane.workloads[0].place
            self._file(lane)

    def _file(self, lane: Lane) -> None:
        index = bisect_left(self.lanes, lane.place, key=_by_place)
        self.lanes.insert(index, lane)
        if index < self.cursor:
            self.cursor = index

    def _unfile(self, lane: Lane) -> None:
        index = bisect_left(self.lanes, lane.place, key=_by_place)
        del self.lanes[index]
        if index < self.cursor:
            self.cursor -= 1

    def head(self) -> Workload | None:
        if self.sticks_first and (sticky := self.queue.sticky) is not None and self.is_ready(sticky):
            return sticky
        wakes, lanes, index = self.tree.wakes, self.lanes, self.cursor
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

    def is_hopeless(self) -> bool:
        if self.head() is None:
            return True
        if len(self.lanes) < LONG_LINE or not self.sticks_first:
            return False
        if self.smallest is None:
            self.smallest = SmallestRequests(self.queue)
            for lane in self.lanes:
                self.smallest.add(lane)
        return self.smallest.are_out_of_reach() and not any(map(self._is_open, self.smallest.unforeseeable))

    def park_the_rest(self) -> int:
        wakes, parked = self.tree.wakes, 0
        for lane in self.lanes[self.cursor :]:
            if lane.shape.failed_at != wakes and lane.parked_until <= wakes:
                lane.shape.failed_at, lane.workloads[0].memory = wakes, None
                parked += 1
        self.cursor = len(self.lanes)
        return parked

    def _is_open(self, lane: Lane) -> bool:
        return lane.shape.failed_at != self.tree.wakes and lane.parked_until <= self.tree.wakes

    def is_ready(self, workload: Workload) -> bool:
        return self._is_open(self.by_owner[workload if workload.flaw else workload.shape])

    def park(self, head: Workload) -> bool:
        if head.flaw:
            self.by_owner[head].parked_until = _FOR_EVER if is_shut_out(head) else self.tree.wakes + 1
        elif head.shape:
            head.shape.failed_at = self.tree.wakes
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
        return head if head is not workload and self.is_ready(workload) else None
