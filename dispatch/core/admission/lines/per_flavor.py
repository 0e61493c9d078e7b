from bisect import bisect_right, insort
from collections.abc import Hashable, Iterator
from heapq import heapify, heappop, heappush

from dispatch.core.admission.assignment import judge, judge_quickly
from dispatch.core.admission.flavors import FITS, PREEMPTS, scan
from dispatch.core.admission.lines import Line, by_rank, place_of
from dispatch.core.admission.lines.strict import is_shut_out, remove_ranked
from dispatch.core.admission.plans import Shape
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Account
from dispatch.core.admission.workload import Workload


class PerFlavorLine(Line):
    """The proposed StrictFIFOPerFlavor: a workload that waits holds the flavors it waits for, and only those."""

    remembers_scans = False

    def __init__(self, queue: ClusterQueue) -> None:
        super().__init__(queue)
        # Workloads so alike that once the first has failed, the next can only add holds after someone else has.
        self.lanes: dict[Hashable, list[Workload]] = {}
        self.holds: list[tuple[Workload, int]] = []

    def __iter__(self) -> Iterator[Workload]:
        for lane in self.lanes.values():
            yield from lane

    def _lane_key(self, workload: Workload) -> Hashable:
        shape = _shape(workload)
        if is_shut_out(workload) or not all(step.options for step in shape.plan.steps):
            return None
        team = workload.local_queue if self.queue.sharing else None
        if not self.queue.rules.shortcuts:
            return workload
        return (team, shape.plan.steps[0].flavors if len(shape.plan.steps) == 1 else (shape, workload.flaw))

    def join(self, workload: Workload) -> None:
        insort(self.lanes.setdefault(self._lane_key(workload), []), workload, key=by_rank)

    def leave(self, workload: Workload) -> None:
        key = self._lane_key(workload)
        remove_ranked(self.lanes[key], workload)
        if not self.lanes[key]:
            del self.lanes[key]

    def head(self) -> Workload | None:
        turns = [(place_of(lane[0]), lane[0], lane) for key, lane in self.lanes.items() if key is not None]
        heapify(turns)
        self.holds, self.allowed = [], -1
        first, held, capped = None, 0, set()
        spent: list[list[Workload]] = []
        while turns:
            place, workload, lane = heappop(turns)
            if self.queue.sharing and (workload.local_queue in capped or self.queue.sharing.bars(workload)):
                capped.add(workload.local_queue)
                continue
            shape = _shape(workload)
            if self._acts(workload, shape, held):
                self.allowed = ~held
                return workload
            first = first or workload
            wanted = self._unusable(workload, shape, held)
            if wanted & ~held:
                self.holds.append((workload, wanted & ~held))
                held |= wanted
                for earlier in spent:
                    if (index := bisect_right(earlier, place, key=place_of)) < len(earlier):
                        heappush(turns, (place_of(earlier[index]), earlier[index], earlier))
                spent = []
            if any(step.flavors & ~held for step in shape.plan.steps):
                spent.append(lane)
        return first

    def _acts(self, workload: Workload, shape: Shape, held: int) -> bool:
        steps = shape.plan.steps
        if workload.flaw or not all(step.flavors & ~held for step in steps):
            return False
        if shape.only_step and not held and not self.queue.tree.has_topology:
            entry = judge_quickly(workload, shape, shape.only_step)
            return entry is not None and entry.acts
        return judge(workload, shape, None, [~held] * len(steps)).acts

    def _unusable(self, workload: Workload, shape: Shape, held: int) -> int:
        """The eligible flavors of each resource group in which the workload found none to use."""
        steps = shape.plan.steps
        if len(steps) == 1:
            return steps[0].flavors
        every = lacking = contested = 0
        taken: dict[Account, int] = {}
        for step in steps:
            every |= step.flavors
            choice = scan(workload, self.queue, step, 0, ~held, taken)
            if not choice or choice[1].grade < PREEMPTS:
                lacking |= step.flavors
                continue
            if choice[1].grade != FITS:
                contested |= step.flavors
            for account, amount in choice[0].charges:
                taken[account] = taken.get(account, 0) + amount
        return every if workload.flaw else lacking or contested or every

    def blocker(self, workload: Workload, head: Workload | None) -> Workload | None:
        if self._lane_key(workload) is None:
            return None
        place = place_of(workload)
        earlier = [(holder, flavors) for holder, flavors in self.holds if place_of(holder) < place]
        held = sum(flavors for _, flavors in earlier)
        for step in _shape(workload).plan.steps:
            if not step.flavors & ~held:
                return next(holder for holder, flavors in earlier if flavors & step.flavors)
        if head is not None and head is not workload and self.allowed != -1 and place_of(head) < place:
            return head
        wanted = sum({option.flavor.bit for step in _shape(workload).plan.steps for option in step.options})
        holder = next((holder for holder, flavors in earlier if flavors & wanted), None)
        return holder if holder and judge(workload, _shape(workload)).acts else None


def _shape(workload: Workload) -> Shape:
    assert workload.shape
    return workload.shape
