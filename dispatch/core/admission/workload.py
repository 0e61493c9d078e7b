"""A workload during a run, and its admissions."""

from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from dispatch.core.admission.demand import Demand, Obstacle
    from dispatch.core.admission.plans import Grant, Shape
    from dispatch.core.admission.queues import ClusterQueue, LocalQueue
    from dispatch.core.admission.topology.domains import Placement
    from dispatch.core.fleet.offers import Offer
    from queues.manifests.schema.workload import Workload as WorkloadObject

PENDING = "pending"
RESERVED = "reserved"
RUNNING = "running"
FINISHED = "finished"
INACTIVE = "inactive"
# Not a state of the result JSON: a workload that has not been created yet, or was deleted, is not listed as waiting.
ABSENT = "absent"
WAITING = (PENDING, RESERVED)

PREEMPTED = "preempted"
EVICTED = "evicted"

# For each step of a plan, the index of the flavor at which the next scan starts.
Memory = tuple[int, ...]
# What a line sorts by: a workload's rank, after its LocalQueue's standing where LocalQueues share.
Place = tuple[float | str, ...]


class Workload:
    """Times are seconds since the start of the run."""

    __slots__ = (
        "active",
        "admission",
        "admissions",
        "backoffs",
        "created",
        "demand",
        "flaw",
        "held_back",
        "local_queue",
        "memory",
        "memory_stamp",
        "name",
        "namespace",
        "offer",
        "past_execution",
        "place",
        "priority",
        "queued",
        "rank",
        "runtime",
        "runtime_source",
        "shape",
        "source",
        "state",
        "time_limit",
        "uid",
    )

    demand: Demand
    rank: tuple[int, int, str]  # the queue order: priority, queue time, uid
    priority: int
    active: bool
    time_limit: int | None
    memory_stamp: tuple[int, int]  # the cycle, and the queue's generation, when the memory was made
    place: Place

    def __init__(self, source: WorkloadObject, created: int, uid: str) -> None:
        self.source = source
        self.namespace = source.metadata.namespace
        self.name = source.metadata.name
        self.uid = uid
        self.created = created
        self.runtime: int | None = None  # None never ends
        self.runtime_source = ""
        self.local_queue: LocalQueue | None = None
        self.shape: Shape | None = None  # None where it has no ClusterQueue
        self.flaw: Obstacle | None = None  # found when it reaches the head
        self.held_back: Obstacle | None = None  # keeps it out of the queue
        self.state = ABSENT
        self.queued = False
        self.memory: Memory | None = None
        self.admission: Admission | None = None
        self.admissions: list[Admission] = []  # those that led to running
        self.past_execution = 0
        self.backoffs = 0
        self.offer: Offer | None = None  # of a copy on a MultiKueue worker: what it was made for

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def queue_time(self) -> int:
        return self.rank[1]

    def queue_at(self, time: int) -> None:
        self.place = self.rank = (-self.priority, time, self.uid)


class Admission(Struct, eq=False):
    """A quota reservation, from the cycle that made it to its release."""

    workload: Workload
    queue: ClusterQueue
    grant: Grant
    placements: tuple[Placement, ...]
    reserved_at: int
    victim_order: tuple[int, int, str]  # low priority, then the latest reservation, then uid
    recorded: bool = False  # in the snapshot, not made by this run
    at: int | None = None  # when it began to run
    until: int | None = None
    end: str | None = None
    preempted_by: Workload | None = None
    offer: Offer | None = None  # on a MultiKueue manager
