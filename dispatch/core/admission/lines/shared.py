"""The two stock strategies where LocalQueues share a ClusterQueue: the one that stands lowest goes first."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from itertools import islice

from dispatch.core.admission.lines import Line, by_rank, place_of
from dispatch.core.admission.lines.best_effort import BestEffortLine
from dispatch.core.admission.lines.strict import StrictLine, remove_ranked
from dispatch.core.admission.plans import Shape
from dispatch.core.admission.queues import ClusterQueue, LocalQueue
from dispatch.core.admission.sharing import Sharing, WeightedShare
from dispatch.core.admission.workload import Place, Workload


def _team(workload: Workload) -> LocalQueue:
    assert workload.local_queue
    return workload.local_queue


class SharedStrictLine(Line):
    def __init__(self, queue: ClusterQueue, sharing: Sharing) -> None:
        super().__init__(queue)
        self.sharing = sharing
        self.lines = {team: StrictLine(queue) for team in queue.local_queues}
        self.heads: list[tuple[Place, Workload]] = []  # of each LocalQueue that has one, in order
        self.places: dict[LocalQueue, Place] = {}

    def __iter__(self) -> Iterator[Workload]:
        for line in self.lines.values():
            yield from line

    def _touch(self, workload: Workload) -> Line:
        self.sharing.changed[_team(workload)] = None
        return self.lines[_team(workload)]

    def join(self, workload: Workload) -> None:
        self._touch(workload).join(workload)

    def leave(self, workload: Workload) -> None:
        self._touch(workload).leave(workload)

    def park(self, head: Workload) -> bool:
        return self._touch(head).park(head)

    def head(self) -> Workload | None:
        for team in self.sharing.changed:
            if team in self.places:
                del self.heads[bisect_left(self.heads, (self.places.pop(team),))]
            if team in self.lines and (head := self.lines[team].head()) and not self.sharing.bars(head):
                self.places[team] = place_of(head)
                insort(self.heads, (self.places[team], head))
        self.sharing.changed.clear()
        return self.heads[0][1] if self.heads else None

    def blocker(self, workload: Workload, head: Workload | None) -> Workload | None:
        first = self.lines[_team(workload)].head()
        return super().blocker(workload, first if first and self.sharing.bars(first) else head)


class SharedBestEffortLine(BestEffortLine):
    """A lane has only each LocalQueue's first look-alike, so a new standing moves a few workloads, not all."""

    def __init__(self, queue: ClusterQueue, sharing: Sharing) -> None:
        super().__init__(queue)
        self.sharing = sharing
        self.teams: dict[LocalQueue, dict[Shape | Workload | None, list[Workload]]] = {}
        self.capped: dict[LocalQueue, Workload] = {}  # by whom, when the head was last sought
        self.has_bounds = any(team.maximum or team.minimum for team in queue.local_queues)

    def __iter__(self) -> Iterator[Workload]:
        for look_alikes in self.teams.values():
            for workloads in look_alikes.values():
                yield from workloads

    def join(self, workload: Workload) -> None:
        owner = workload if workload.flaw else workload.shape
        workloads = self.teams.setdefault(_team(workload), {}).setdefault(owner, [])
        insort(workloads, workload, key=by_rank)
        if workloads[0] is workload:
            self._enter(workload)
            if len(workloads) > 1:
                super().leave(workloads[1])

    def leave(self, workload: Workload) -> None:
        owner, look_alikes = workload if workload.flaw else workload.shape, self.teams[_team(workload)]
        workloads = look_alikes[owner]
        if workloads[0] is workload:
            if len(workloads) > 1:
                self._enter(workloads[1])
            super().leave(workload)
        remove_ranked(workloads, workload)
        if not workloads:
            del look_alikes[owner]

    def _enter(self, workload: Workload) -> None:
        workload.place = place_of(workload)
        super().join(workload)

    def head(self) -> Workload | None:
        if changed := self.sharing.changed:
            for team in changed:
                for workloads in self.teams.get(team, {}).values():
                    self.move(workloads[0], place_of(workloads[0]))
            changed.clear()
        self.capped = {}
        sticky = self.queue.sticky
        if sticky and not (self.is_ready(sticky) and self._is_allowed(sticky)):
            sticky = None
        first = super().head()
        if first and not self._is_allowed(first):
            # A LocalQueue with a maximum has shapes of its own, so passing over a lane passes over nobody else.
            firsts = (lane.workloads[0] for lane in islice(self.lanes, self.cursor + 1, None))
            first = next((each for each in firsts if self.is_ready(each) and self._is_allowed(each)), None)
        return sticky if sticky and (not first or _team(sticky).standing <= _team(first).standing) else first

    def hopeless_heads(self) -> int:
        if self.has_bounds:
            return 0
        if self.queue.preempts_for_share and isinstance(self.sharing, WeightedShare) and (head := self.head()):
            # Once one LocalQueue is beyond its entitlement, so are all behind it, and none may preempt for its share.
            team = _team(head)
            if self.sharing.excess(team, team.held) <= 0:
                return 0
        return super().hopeless_heads()

    def _is_allowed(self, workload: Workload) -> bool:
        team = _team(workload)
        if team.maximum and team not in self.capped and self.sharing.bars(workload):
            self.capped[team] = workload
        return team not in self.capped

    def blocker(self, workload: Workload, head: Workload | None) -> Workload | None:
        return super().blocker(workload, self.capped.get(_team(workload), head))
