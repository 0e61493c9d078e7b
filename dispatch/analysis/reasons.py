"""The one place where a cause is put into words."""

from msgspec import Struct, field

from dispatch.analysis.hardware import lacking_labels, nodes_of
from dispatch.core.admission.demand import Obstacle
from dispatch.core.admission.evidence import FlavorVerdict, NodeRoom, Shortfall
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.workload import Workload
from dispatch.core.causes import Cause, Causes
from dispatch.core.simulation import Simulation
from dispatch.words.units import amount, amounts, counted, duration, figure, joined, resource_order


class FlavorReason(Struct, rename="camel"):
    """One row of the flavor-by-verdict table."""

    message: str
    evidence: FlavorVerdict


class Reason(Struct, rename="camel"):
    code: str
    message: str
    blocked_by: str | None = None
    # True where no amount of waiting admits it.
    never: bool = False
    # True where it would be admitted if it were tried alone now.
    would_fit: bool = False
    flavors: list[FlavorReason] = field(default_factory=list)
    workers: dict[str, Reason] = field(default_factory=dict)
    # The count that `flavors` is for, where partial admission makes it less than was asked.
    shrunk_to: int | None = None


# In these, `{0}` and `{1}` are the obstacle's subject and detail.
_OBSTACLES = {
    "LocalQueueMissing": "Its LocalQueue {0} does not exist in namespace {namespace}",
    "LocalQueueStopped": "Its LocalQueue {0} is stopped ({1})",
    "ClusterQueueMissing": "Its LocalQueue points to ClusterQueue {0}, which does not exist",
    "QueueUnknown": "The dump lacks its {0} {1}, so why it waits cannot be worked out",
    "Gated": "Its admission is gated by {0}",
    "OnHold": "Its job has put it on hold ({0})",
    "RequestAboveLimit": "A container requests more {0} than its own limit",
    "AboveLimitRange": "It asks for more than LimitRange {0} allows, which is {1}",
    "BelowLimitRange": "It asks for less than LimitRange {0} demands, which is {1}",
    "RequestsAllDropped": (
        "ClusterQueue {queue} covers nothing that pod set {0} asks for, so Kueue leaves out the pod sets after it, and "
        "the API server refuses the admission. Give the queue a quota for one of those resources, or for pods"
    ),
    "NodesUnknown": "Kueue found no room for it in the topology, which cannot be checked because the dump lacks it",
    "Terminating": "ClusterQueue {queue} is being deleted",
    "Stopped": "ClusterQueue {queue} is stopped ({0})",
    "FlavorNotFound": "ClusterQueue {queue} is inactive because its flavor {0} does not exist",
    "AdmissionCheckNotFound": "ClusterQueue {queue} is inactive because its AdmissionCheck {0} does not exist",
    "AdmissionCheckInactive": "ClusterQueue {queue} is inactive because its AdmissionCheck {0} is not active",
    "MultipleMultiKueueAdmissionChecks": (
        "ClusterQueue {queue} is inactive because it has several MultiKueue checks: {0}"
    ),
    "MultiKueueAdmissionCheckAppliedPerFlavor": (
        "ClusterQueue {queue} is inactive because its MultiKueue check {0} misses a flavor"
    ),
    "MultiKueueWithProvisioningRequest": (
        "ClusterQueue {queue} is inactive because it has both MultiKueue and provisioning check {0}"
    ),
    "TopologyNotFound": "ClusterQueue {queue} is inactive because Topology {0} does not exist",
    "CohortCycle": "ClusterQueue {queue} is inactive because cohort {0} is its own ancestor",
    "Taint": "it does not tolerate the taint {0}:{1}",
    "NodeSelector": "it selects {0}, and the flavor has {1}",
    "NodeAffinity": "it requires {0}, and the flavor has {1}",
    "TopologyOnly": "the flavor is only for pod sets that ask for a topology",
    "NoTopology": "it asks for a topology, and the flavor has none",
    "LevelMissing": "the flavor's Topology has no level {0}",
}
_NAMESPACE = {
    "missing": "Its namespace {0} does not exist",
    "selector": "Its namespace {0} does not match the namespaceSelector of ClusterQueue {queue}",
    "no selector": "ClusterQueue {queue} has no namespaceSelector, which matches no namespace ({{}} matches all)",
}
_PLAIN = {
    "Livelock": "The run was stopped by a preemption loop before it could start and stay.",
    "NoCombination": (
        "Each pod set has a flavor on its own, but Kueue's greedy choice finds none that serves them together."
    ),
    "Parked": (
        "It could start now, but Kueue set it aside after an earlier try and looks again only when quota is released."
    ),
    "Skipped": "It could start on its own, but loses its room to another queue's head in every cycle.",
    "TooFewVictims": (
        "Kueue seeks too few victims for it, then finds no room and skips it, in every cycle. It does so where the "
        "resource pods is short, and under the preference PreemptionOverBorrowing."
    ),
    "WorkerUnknown": "The dump has nothing of this worker, so its room is unknown.",
    "WorkerDisconnected": "The worker is disconnected.",
    "NotNominated": "Not offered to this worker yet.",
    "CopyUnderWay": "Its copy has not reached this worker yet.",
}
_NO_PREEMPTION = {
    "Disabled": "{queue} does not preempt",
    "WouldBorrow": "it may not preempt: {queue} would be borrowing, and its borrowWithinCohort is Never",
    "NoCandidates": "nothing that holds it may be preempted",
    "NotEnough": "what it may preempt would not free enough",
    "FairShare": "fair sharing does not let it take that much from the other queues",
}
_OPENING_WORDS = ("it", "on", "the", "needs", "quota", "no", "one", "even", "with", "there")
_NOT_QUEUED_THERE = ("WorkerUnknown", "WorkerDisconnected", "NotNominated", "CopyUnderWay")
_LIMITS = {
    "nominalQuota": "the nominal quota of {0}",
    "borrowingLimit": "the borrowing limit of {0}",
    "lendingLimit": "the lending limit of {0}",
    "cohort": "the quota of cohort {0}",
}


def obstacle_text(obstacle: Obstacle, queue: str = "", namespace: str = "") -> str:
    if obstacle.code == "LocalQueueMissing" and not obstacle.subject:
        return "It names no LocalQueue"
    template = _NAMESPACE[obstacle.detail] if obstacle.code == "NamespaceMismatch" else _OBSTACLES[obstacle.code]
    return template.format(obstacle.subject, obstacle.detail, queue=queue, namespace=namespace)


class Reasons:
    """Words each distinct cause of a finished run once."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self.causes = Causes(simulation)
        self._worded: dict[Cause, Reason] = {}
        self._unlabelled: dict[tuple[str, str], str] = {}

    def of(self, workload: Workload) -> Reason:
        return self.word(self.causes.of(workload))

    def word(self, cause: Cause) -> Reason:
        if cause not in self._worded:
            evidence, shape = cause.evidence, cause.example.shape
            reason = Reason(cause.code, "", cause.blocker.key if cause.blocker else None, cause.never)
            reason.workers = {name: self.word(each) for name, each in cause.workers.items()}
            if evidence and shape:
                reason.flavors = [
                    FlavorReason(_sentence(self._verdict(cause, shape.queue, each)), each) for each in evidence.verdicts
                ]
                reason.would_fit = not cause.obstacle and evidence.outcome == "Admits"
                reason.shrunk_to = evidence.shrunk_to
            reason.message = self._message(cause, reason)
            self._worded[cause] = reason
        return self._worded[cause]

    def _message(self, cause: Cause, reason: Reason) -> str:
        workload, obstacle = cause.example, cause.obstacle
        queue = workload.shape.queue if workload.shape else None
        if cause.code in _PLAIN:
            return _PLAIN[cause.code]
        match obstacle:
            case Obstacle("AwaitingWorker"):
                return self._awaiting_worker(obstacle, reason)
            case Obstacle("AwaitingCheck", checks, "Retry"):
                return (
                    f"Admission check {checks} asked for a retry: it holds its quota until then, and will queue again."
                )
            case Obstacle("AwaitingCheck", checks):
                return f"It holds its quota and waits for admission check {checks}."
            case Obstacle("Backoff", until):
                return (
                    f"It is backing off after an eviction, for {duration(int(until) - self.simulation.clock.now)} more."
                )
            case Obstacle("LocalQueueMaximum", resource) if workload.local_queue:
                most = amount(resource, workload.local_queue.maximum[resource])
                return f"It would take LocalQueue {workload.local_queue.key} past its maximum of {most}."
            case Obstacle():
                return f"{obstacle_text(obstacle, queue.name if queue else '', workload.namespace)}."
        assert queue and cause.evidence
        decisive = cause.evidence.decisive
        own = self._own_need(cause, queue, decisive) if decisive and not reason.would_fit else ""
        size = "" if reason.shrunk_to is None else f"with {counted(reason.shrunk_to, 'pod')}"
        if own and size:
            own = f"{size} {own}" if cause.evidence.outcome == "Preempts" else f"even {size} {own}"
        if cause.blocker is None:
            return _sentence(own)
        if cause.code == "RoomHeld" and cause.blocker.shape:
            return (
                f"It {'fits' if reason.would_fit else 'could preempt'}, but Kueue holds the idle quota for "
                f"{cause.blocker.key}, the head of "
                f"{cause.blocker.shape.queue.name}, which might not get it back if it were lent."
            )
        where = f" on {decisive.flavor}" if decisive else ""
        otherwise = own or f"it would fit{where} now {size}".rstrip()
        link = "though" if reason.would_fit else "and"
        stuck = " The one ahead of it can never be admitted." if self.causes.of(cause.blocker).never else ""
        return f"It waits behind {cause.blocker.key}, {_role(cause, queue)}, {link} {otherwise}.{stuck}"

    def _own_need(self, cause: Cause, queue: ClusterQueue, verdict: FlavorVerdict) -> str:
        """In lower case, to stand alone or to follow another clause."""
        detail = self._verdict(cause, queue, verdict)
        if cause.never:
            assert cause.evidence
            if verdict.verdict == "Ineligible":
                rows = [
                    each
                    for each in cause.evidence.verdicts
                    if each.pod_set == verdict.pod_set and each.resources == verdict.resources
                ]
                detail = f"no flavor of {queue.name} suits it" + (
                    f" ({verdict.flavor}: {detail})" if len(rows) < 3 else ""
                )
            elif verdict.flavor:
                detail = f"on {verdict.flavor}, {detail}"
            return f"it can never be admitted: {detail}"
        if verdict.verdict in ("Short", "Preempts"):
            short = amounts({each.resource: each.short for each in verdict.shortfalls}, 2).replace(", ", " and ")
            why = _NO_PREEMPTION[verdict.no_preemption or "NotEnough"].format(queue=queue.name)
            if verdict.verdict == "Preempts" and cause.blocker:
                return f"it would have to preempt for {short} on {verdict.flavor}"
            lead = min(verdict.shortfalls, key=lambda each: resource_order(each.resource))
            # Idle quota that a limit keeps from it would otherwise make the shortfall look untrue.
            within = f" within {_LIMITS[lead.limit].format(lead.limit_of)}" if lead.limit.endswith("Limit") else ""
            return f"it is {short} short on {verdict.flavor}{within}" + ("" if cause.blocker else f", and {why}")
        if verdict.verdict == "Fits":
            return "Kueue's greedy choice of flavors would not serve its pod sets together"
        return f"on {verdict.flavor}, {detail}"

    def _verdict(self, cause: Cause, queue: ClusterQueue, verdict: FlavorVerdict) -> str:
        shortfalls = sorted(verdict.shortfalls, key=lambda each: resource_order(each.resource))
        why = _NO_PREEMPTION.get(verdict.no_preemption, "preemption could free it").format(queue=queue.name)
        room = verdict.nodes
        match verdict.verdict:
            case "Ineligible" if verdict.obstacle:
                return obstacle_text(verdict.obstacle)
            case "NotCovered":
                defaulted = cause.example.demand.defaulted
                added = [
                    f"{name} (which LimitRange {defaulted[name]} adds)" if name in defaulted else name
                    for name in verdict.resources
                ]
                return f"ClusterQueue {queue.name} has no quota for {joined(added)}"
            case "TooLarge":
                first = shortfalls[0]
                most = figure(first.resource, first.ceiling)
                return (
                    f"it asks for {amount(first.resource, first.requested)}, and {queue.name} can have {most} at most"
                )
            case "Short" | "Preempts":
                return f"{'; '.join(map(_shortfall, shortfalls))}; {why}"
            case "TooLargeForNodes" if room and room.for_now:
                return "the Nodes that it needs are cordoned, not ready, or taken by pods that Kueue did not place"
            case "TooLargeForNodes" if room and room.beside:
                return f"{_crowded(room)}, even on empty Nodes"
            case "TooLargeForNodes" if room:
                where = f"one {room.level}" if room.level else "the flavor's Nodes"
                holds = f"{where} would hold {room.on_empty} of its {counted(room.pods, 'pod')} even if empty"
                return "; ".join(
                    filter(None, [holds if room.nodes else "no Node counts", self._left_out(queue, verdict.flavor)])
                )
            case "NoRoomOnNodes" if room:
                return f"quota is free, but {_crowded(room)}; {why}"
        return "it fits"

    def _left_out(self, queue: ClusterQueue, flavor_name: str) -> str:
        """The Nodes that have the flavor's labels, but not one for every level of its Topology."""
        key = (queue.rules.cluster, flavor_name)
        if key not in self._unlabelled:
            site = self.simulation.sites[queue.rules.cluster]
            flavor = site.cluster.flavors[flavor_name]
            parts = [
                f"{joined(names)} {'lacks' if len(names) == 1 else 'lack'} the label {level}"
                for level, names in lacking_labels(site, flavor).items()
            ]
            self._unlabelled[key] = "; ".join(parts) if nodes_of(site, flavor) else "none has the flavor's nodeLabels"
        return self._unlabelled[key]

    def _awaiting_worker(self, obstacle: Obstacle, reason: Reason) -> str:
        by_code: dict[str, list[str]] = {}
        for name, each in reason.workers.items():
            by_code.setdefault(each.code if each.code in _NOT_QUEUED_THERE else "", []).append(name)
        if not reason.workers:
            return (
                f"It holds manager quota, but MultiKueueConfig {obstacle.subject or 'of its check'} is not in the dump."
            )
        if reason.never:
            return f"It can never be admitted on {joined(reason.workers)}, and holds manager quota for ever."
        parts = [f"waits in the queues of {joined(by_code[''])}"] if "" in by_code else ["waits for a worker"]
        if names := by_code.get("NotNominated"):
            due = f"in {duration(int(obstacle.detail) - self.simulation.clock.now)}" if obstacle.detail else ""
            parts.append(f"the next round is {due}" if due else f"the dispatcher has not offered it to {joined(names)}")
        if names := by_code.get("WorkerUnknown"):
            parts.append(f"the dump has nothing of {joined(names)}")
        if names := by_code.get("WorkerDisconnected"):
            parts.append(f"{joined(names)} cannot be reached")
        return f"It holds manager quota and {'; '.join(parts)}."


def _role(cause: Cause, queue: ClusterQueue) -> str:
    strategy = queue.spec.queueing_strategy
    if strategy == "StrictFIFOPerFlavor":
        return f"which holds its flavor in {queue.name}"
    if cause.blocker and queue.sharing and queue.sharing.bars(cause.blocker):
        return "which would pass their LocalQueue's maximum"
    return (
        f"the head of StrictFIFO queue {queue.name}"
        if strategy == "StrictFIFO"
        else f"which {queue.name} tries over and over"
    )


def _crowded(room: NodeRoom) -> str:
    pods = counted(room.pods, "pod")
    if room.beside:
        within = f" in one {room.level}" if room.level else ""
        return f"there is no room for its {pods}{within} beside pod set {room.beside}"
    if not room.now:
        sliced = f"there is no room for even one slice of {room.slice_size} pods"
        return sliced if room.slice_size > 1 else "no Node has room for even one of its pods"
    where = f"no single {room.level} has room for more than" if room.level else "its Nodes have room for only"
    return f"{where} {room.now} of its {pods}"


def _shortfall(each: Shortfall) -> str:
    limit = _LIMITS[each.limit].format(each.limit_of)
    return f"needs {amount(each.resource, each.requested)}, {figure(each.resource, each.available)} free within {limit}"


def _sentence(clause: str) -> str:
    """Only our own words are capitalised, never a name."""
    ours = clause.split(" ", 1)[0].rstrip(",") in _OPENING_WORDS
    return f"{clause[0].upper() if ours else clause[0]}{clause[1:]}."
