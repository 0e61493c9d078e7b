"""The one cause that keeps each workload waiting at the end of a run."""

from bisect import bisect_right
from dataclasses import dataclass, field

from dispatch.core.admission.assignment import Entry, judge
from dispatch.core.admission.demand import Obstacle
from dispatch.core.admission.evidence import Evidence, Examiner, Verdict, attempt
from dispatch.core.admission.plans import Shape
from dispatch.core.admission.queues import ClusterQueue, Tree
from dispatch.core.admission.workload import WAITING, Admission, Workload
from dispatch.core.simulation import Simulation

_CODES: dict[Verdict, str] = {
    "Preempts": "InsufficientQuota",
    "Short": "InsufficientQuota",
    "NoRoomOnNodes": "NoRoomInTopology",
    "TooLargeForNodes": "ExceedsTopology",
    "TooLarge": "ExceedsQuota",
    "Ineligible": "NoEligibleFlavor",
    "NotCovered": "ResourceNotCovered",
}
# These end without anyone changing the workload or the configuration.
_PASSING = ("Backoff", "Gated", "OnHold", "LocalQueueStopped", "Stopped", "AdmissionCheckInactive")
# With these, the dump lacks what it would take to say "never".
_UNKNOWN = ("NodesUnknown", "QueueUnknown")


@dataclass(slots=True, eq=False)
class Cause:
    """Shared by all the workloads that wait for the very same reason; `example` is one of them."""

    code: str
    example: Workload
    obstacle: Obstacle | None = None
    evidence: Evidence | None = None
    blocker: Workload | None = None
    never: bool = False
    workers: dict[str, Cause] = field(default_factory=dict)


class Causes:
    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self.examiner = Examiner()
        self._causes: dict[object, Cause] = {}
        self._evidence: dict[tuple[Shape, int], Evidence] = {}
        self._running_since: dict[tuple[ClusterQueue, int], list[int]] = {}
        self._heads: dict[ClusterQueue, Workload | None] = {}
        self._rivals: dict[Tree, list[Entry]] = {}

    def of(self, workload: Workload) -> Cause:
        """For a workload that is pending or reserved."""
        if workload.admission:
            return self._reserved(workload, workload.admission)
        shape, blocker, barred = workload.shape, None, None
        obstacle = workload.held_back or (shape and shape.queue.inactive) or workload.flaw
        if shape and not obstacle:
            queue = shape.queue
            barred = queue.sharing.bars(workload) if queue.sharing else None
            head = self.head(queue)
            blocker = None if barred else queue.line.blocker(workload, head)
        apart = workload.namespace if shape is None else shape.queue.preempts_equals and self._newer(workload, shape)
        key = (shape, obstacle, blocker, barred and workload.local_queue, apart)
        if key not in self._causes:
            self._causes[key] = self._pending(workload, obstacle, blocker, barred)
        return self._causes[key]

    def head(self, queue: ClusterQueue) -> Workload | None:
        """The workload that is tried over and over, if there is one."""
        if queue not in self._heads:
            self._heads[queue] = queue.line.head() if queue.active else None
        return self._heads[queue]

    def _newer(self, workload: Workload, shape: Shape) -> int:
        """How many of its own priority it may preempt. In that alone do look-alikes differ."""
        queue, key = shape.queue, (shape.queue, shape.priority)
        if key not in self._running_since:
            holders = (each.workload for each in (queue.running if queue.preempts_equals else ()))
            self._running_since[key] = sorted(each.queue_time for each in holders if each.priority == shape.priority)
        return len(self._running_since[key]) - bisect_right(self._running_since[key], workload.queue_time)

    def _pending(
        self, workload: Workload, obstacle: Obstacle | None, blocker: Workload | None, barred: str | None
    ) -> Cause:
        shape = workload.shape
        if shape is None:
            assert obstacle
            return Cause(obstacle.code, workload, obstacle, never=obstacle.code not in _PASSING + _UNKNOWN)
        if (key := (shape, self._newer(workload, shape))) not in self._evidence:
            self._evidence[key] = self.examiner.examine(workload, shape)
        evidence = self._evidence[key]
        cause = Cause("", workload, obstacle, evidence, blocker, evidence.never)
        if obstacle:
            cause.code = "ClusterQueueInactive" if obstacle is shape.queue.inactive else obstacle.code
            cause.never = obstacle.code not in _UNKNOWN and (cause.never or obstacle.code not in _PASSING)
        elif barred and workload.local_queue:
            cause.code, cause.obstacle = "LocalQueueMaximum", Obstacle("LocalQueueMaximum", barred)
            cause.never |= workload.demand.totals[barred] > workload.local_queue.maximum[barred]
        elif blocker:
            cause.code = "BlockedByHead"
        else:
            self._on_its_own(cause, workload, shape, evidence)
        return cause

    def _on_its_own(self, cause: Cause, workload: Workload, shape: Shape, evidence: Evidence) -> None:
        verdict = evidence.decisive.verdict if evidence.decisive else "Fits"
        if evidence.outcome == "Nothing":
            cause.code = _CODES.get(verdict, "NoCombination")
        elif self.simulation.livelock:
            cause.code = "Livelock"
        elif evidence.outcome == "Misjudges":
            cause.code = "TooFewVictims"
        elif self.head(shape.queue) is None:
            cause.code = "Parked"
        else:
            wanted = attempt(workload, shape).grant.pairs
            rivals = (each for each in self._holding_room(shape.queue.tree) if each.queue is not shape.queue)
            holder = next((each for each in rivals if each.grant.pairs & wanted), None)
            cause.code, cause.blocker = ("RoomHeld", holder.workload) if holder else ("Skipped", None)

    def _holding_room(self, tree: Tree) -> list[Entry]:
        if tree not in self._rivals:
            heads = [head for queue in tree.waiting if (head := self.head(queue)) and not head.flaw]
            entries = [judge(head, head.shape) for head in heads if head.shape]
            self._rivals[tree] = sorted((e for e in entries if e.holds_room), key=lambda e: (e.level, e.workload.rank))
        return self._rivals[tree]

    def _reserved(self, workload: Workload, admission: Admission) -> Cause:
        offer, fleet = admission.offer, self.simulation.fleet
        if offer is None or fleet is None:
            status = workload.source.status if admission.recorded else None
            waiting = status.unready(admission.grant.checks) if status else admission.grant.checks
            retrying = [check.name for check in status.admission_checks if check.state == "Retry"] if status else []
            obstacle = Obstacle("AwaitingCheck", ", ".join(retrying or waiting), "Retry" if retrying else "")
            return Cause("AwaitingCheck", workload, obstacle)
        dispatcher = fleet.dispatchers.get(offer.config)
        cause = Cause("AwaitingWorker", workload, Obstacle("AwaitingWorker", offer.config, str(offer.next_round or "")))
        for name in dict.fromkeys(
            [*(worker.name for worker in (dispatcher.workers if dispatcher else ())), *offer.nominated]
        ):
            worker, copy = fleet.workers[name], offer.copies.get(name)
            if not worker.connected or worker.site is None:
                cause.workers[name] = Cause("WorkerUnknown" if worker.connected else "WorkerDisconnected", workload)
            elif copy and copy.state in WAITING:
                cause.workers[name] = self.of(copy)
            else:
                cause.workers[name] = Cause("CopyUnderWay" if name in offer.nominated else "NotNominated", workload)
        cause.never = bool(cause.workers) and all(each.never for each in cause.workers.values())
        return cause
