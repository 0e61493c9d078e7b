from bisect import bisect_left, insort
from collections.abc import Iterator
from operator import attrgetter

from msgspec import Struct

from dispatch.core.admission.assignment import is_hopeless
from dispatch.core.admission.lines import ALL, Line
from dispatch.core.admission.lines.sizes import Sizes
from dispatch.core.admission.lines.strict import is_shut_out
from dispatch.core.admission.plans import Shape
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.workload import Place, Workload

# With fewer lanes, looking at each costs less than keeping their sizes.
LONG_LINE = 24
_OPEN = bytearray([1])
_by_place = attrgetter("place")


class Lane(Struct, eq=False):
    """Workloads that are parked together: the look-alikes of a shape, or one flawed workload."""

    shape: Shape
    workloads: list[Workload]
    first: Workload  # among many queues, going through the list for it mostly misses the CPU's caches
    place: Place  # of the first
    flawed: bool
    shut_out: bool = False  # no wake brings it back


class BestEffortLine(Line):
    """BestEffortFIFO. Parking marks a lane and waking moves a counter, so neither touches a workload."""

    has_sticky_head = True

    def __init__(self, queue: ClusterQueue) -> None:
        super().__init__(queue)
        self.tree = queue.tree
        self.sticks_first = queue.sharing is None  # a LocalQueue's standing comes before stickiness
        self.by_owner: dict[Shape | Workload | None, Lane] = {}
        self.lanes: list[Lane] = []  # by place
        self.open = bytearray()  # for each lane, 0 if it is parked
        self.wakes = 0  # the tree's count when `open` was last right
        self.cursor = 0  # where the last head's lane was
        self.untried_outsiders: list[Lane] = []
        self.remembering: set[Workload] = set()  # at least those that have a memory
        self.sizes: Sizes | None = None  # kept only while the line is long

    def __iter__(self) -> Iterator[Workload]:
        for lane in self.lanes:
            yield from lane.workloads

    def join(self, workload: Workload) -> None:
        owner = workload if workload.flaw else workload.shape
        lane = self.by_owner.get(owner)
        if lane is None:
            assert workload.shape
            lane = self.by_owner[owner] = Lane(
                workload.shape, [workload], workload, workload.place, bool(workload.flaw)
            )
            self._file(lane, 1)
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
                self.sizes = None
            if lane.flawed and lane in self.untried_outsiders:
                self.untried_outsiders.remove(lane)
        elif (
            after <= len(lanes)
            and lanes[after - 1] is lane
            and (after == len(lanes) or workloads[0].place < lanes[after].place)
        ):
            # The usual case: the head's lane stays where it is.
            lane.first, lane.place = workloads[0], workloads[0].place
        else:
            self._refile(lane)

    def move(self, workload: Workload, place: Place) -> None:
        lane = self._lane_of(workload)
        del lane.workloads[bisect_left(lane.workloads, workload.place, key=_by_place)]
        workload.place = place
        insort(lane.workloads, workload, key=_by_place)
        self._refile(lane)

    def _refile(self, lane: Lane) -> None:
        if lane.place is not lane.workloads[0].place:
            is_open = self._unfile(lane)
            lane.first, lane.place = lane.workloads[0], lane.workloads[0].place
            self._file(lane, is_open)

    def _file(self, lane: Lane, is_open: int) -> None:
        index = bisect_left(self.lanes, lane.place, key=_by_place)
        self.lanes.insert(index, lane)
        self.open.insert(index, is_open)
        if self.sizes:
            self.sizes.insert(index, lane.shape, lane.flawed)

    def _unfile(self, lane: Lane) -> int:
        """Returns whether it was open."""
        index = self._index(lane)
        del self.lanes[index]
        if self.sizes:
            self.sizes.remove(index)
        return self.open.pop(index)

    def _index(self, lane: Lane) -> int:
        lanes, cursor = self.lanes, self.cursor
        return (
            cursor if cursor < len(lanes) and lanes[cursor] is lane else bisect_left(lanes, lane.place, key=_by_place)
        )

    def _lane_of(self, workload: Workload) -> Lane:
        return self.by_owner[workload if workload.flaw else workload.shape]

    def head(self) -> Workload | None:
        if self.wakes != self.tree.wakes:
            self.wakes, self.open = self.tree.wakes, _OPEN * len(self.lanes)
        if self.sticks_first and (sticky := self.queue.sticky) is not None and self.is_ready(sticky):
            return sticky
        while (index := self.open.find(1)) >= 0:
            lane = self.lanes[index]
            if not lane.flawed or self._is_open(lane):
                self.cursor = index
                return lane.first
            self.open[index] = 0
        return None

    def is_ready(self, workload: Workload) -> bool:
        return self._is_open(self._lane_of(workload))

    def _is_open(self, lane: Lane) -> bool:
        if lane.flawed and (lane.shut_out or self._is_parked(self.by_owner.get(lane.shape))):
            return False
        return not self._is_parked(lane)

    def _is_parked(self, lane: Lane | None) -> bool:
        return lane is not None and self.wakes == self.tree.wakes and not self.open[self._index(lane)]

    def park(self, head: Workload) -> bool:
        lanes, index = self.lanes, self.cursor
        if index >= len(lanes) or lanes[index].first is not head:
            index = self._index(self._lane_of(head))
        self.open[index] = 0
        lane = lanes[index]
        if lane.flawed:
            lane.shut_out = is_shut_out(head)
        if self.untried_outsiders:
            self._shut_out_look_alikes()
        return True

    def _shut_out_look_alikes(self) -> None:
        """An outsider that is parked with its look-alikes misses even its one try."""
        for lane in self.untried_outsiders:
            lane.shut_out = lane.shut_out or self._is_parked(self.by_owner.get(lane.shape))
        self.untried_outsiders = [lane for lane in self.untried_outsiders if not lane.shut_out]

    def remember(self, head: Workload) -> None:
        self.remembering.add(head)

    def hopeless_heads(self) -> int:
        if self.head() is None:
            return ALL
        if self.untried_outsiders or (self.queue.sticky and self.is_ready(self.queue.sticky)):
            return 0
        if not self.sizes and len(self.lanes) >= LONG_LINE:
            self.sizes = Sizes(self.queue)
            for index, lane in enumerate(self.lanes):
                self.sizes.insert(index, lane.shape, lane.flawed)
        doubtful, index = self.sizes.within_reach() if self.sizes else self.open, self.cursor - 1
        while (index := doubtful.find(1, index + 1)) >= 0:
            lane = self.lanes[index]
            if lane.flawed and not self._is_open(lane):
                self.open[index] = 0
            elif self.open[index] and (lane.flawed or not is_hopeless(lane.shape)):
                return self.open.count(1, 0, index)
        return ALL

    def pass_over(self, cycles: int) -> int:
        # The first `cycles` ones become noughts.
        before, self.open = self.open, self.open.replace(b"\1", b"\0", cycles)
        if self.remembering:
            self.remembering = {each for each in self.remembering if each.memory}
            for workload in self.remembering:
                lane = self._lane_of(workload)
                if lane.workloads[0] is workload and before[index := self._index(lane)] != self.open[index]:
                    workload.memory = None
        return min(cycles, before.count(1))

    def blocker(self, workload: Workload, head: Workload | None) -> Workload | None:
        return head if head is not workload and self.is_ready(workload) else None
