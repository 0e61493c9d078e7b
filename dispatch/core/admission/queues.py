"""ClusterQueues and LocalQueues during a run."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dispatch.core.admission.quota import Account, Node
from queues.manifests.schema.kueue import (
    MULTIKUEUE_CONTROLLER,
    PROVISIONING_CONTROLLER,
    ClusterQueueSpec,
    ResourceFlavorSpec,
)

if TYPE_CHECKING:
    from dispatch.core.admission.demand import Demand, Obstacle
    from dispatch.core.admission.lines import Line
    from dispatch.core.admission.plans import Plan, Shape
    from dispatch.core.admission.sharing import Sharing
    from dispatch.core.admission.topology.domains import Domains
    from dispatch.core.admission.workload import Admission, Workload


@dataclass(slots=True, eq=False)
class Flavor:
    """Sets of flavors are masks of their bits."""

    name: str
    bit: int
    spec: ResourceFlavorSpec
    levels: list[str] | None = None  # of its Topology; None for a plain flavor
    domains: Domains | None = None  # None also where the Nodes are unknown
    # The same with every Node in service and no other pods but DaemonSets'. Only reasons ask for it.
    domains_at_best: Callable[[], Domains] | None = None


@dataclass(slots=True, eq=False)
class ResourceGroup:
    resources: tuple[str, ...]
    flavors: list[tuple[Flavor, dict[str, Account]]]
    considered: tuple[Flavor, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.considered = tuple(flavor for flavor, _ in self.flavors)


@dataclass(slots=True, eq=False)
class Check:
    name: str
    controller: str
    flavors: int  # those it applies to
    config: str = ""

    @property
    def delays_placement(self) -> bool:
        """Pods are placed by a worker, or once Nodes have been provisioned."""
        return self.controller in (MULTIKUEUE_CONTROLLER, PROVISIONING_CONTROLLER)


@dataclass(slots=True, eq=False)
class Rules:
    """What the Configuration decides for the whole cluster."""

    cluster: str
    fair_strategies: tuple[str, ...] = ()
    ignore_undeclared: bool = False
    # Off only in tests, which hold each exact shortcut against the plain rule.
    shortcuts: bool = True
    # Whether a decision hung on a tie that Kueue breaks by chance.
    met_tie: bool = False


class Tree:
    """The ClusterQueues under one root, which wake together."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.queues: list[ClusterQueue] = []
        self.wakes = 0
        self.waiting: dict[ClusterQueue, None] = {}  # active queues with a workload in line
        # What searches share while the usage stays as it is.
        self.cache: dict[Hashable, object] = {}
        self.orders_victims_by_usage = False
        self.has_topology = False


@dataclass(slots=True, eq=False, init=False, repr=False, kw_only=True)
class ClusterQueue(Node):
    spec: ClusterQueueSpec
    rules: Rules
    tree: Tree
    line: Line
    groups: list[ResourceGroup]
    checks: list[Check]
    inactive: Obstacle | None
    sharing: Sharing | None
    local_queues: list[LocalQueue]
    only_topology_flavors: bool

    shapes: dict[Hashable, Shape]
    plans: dict[Demand, Plan]  # shared by the shapes that differ only in priority or LocalQueue
    running: list[Admission]  # every reservation, in victim order
    resting: list[Workload]  # in back-off: they have a position, but are not in line
    sticky: Workload | None
    pending: int
    generation: int  # counts reservations and releases

    # The policies of the spec, as the questions that a cycle asks.
    preempts_own: bool
    preempts_equals: bool
    preempts_for_share: bool
    reclaims: bool
    reclaims_any: bool
    borrows_by_preempting: bool
    may_preempt_to_borrow: bool
    stops_to_borrow: bool
    stops_to_preempt: bool
    level_before_grade: bool
    any_fit_wins: bool
    first_fit_wins: bool

    def __init__(self, name: str, spec: ClusterQueueSpec, rules: Rules) -> None:
        Node.__init__(self, name, spec.weight)
        self.spec, self.rules = spec, rules
        self.groups, self.checks, self.local_queues = [], [], []
        self.shapes, self.plans, self.running, self.resting = {}, {}, [], []
        self.inactive = self.sharing = self.sticky = None
        self.pending = self.generation = 0
        self.only_topology_flavors = False

        preemption, fungibility = spec.preemption, spec.flavor_fungibility
        self.preempts_own = preemption.within_cluster_queue != "Never"
        self.preempts_equals = preemption.within_cluster_queue == "LowerOrNewerEqualPriority"
        self.reclaims = preemption.reclaim_within_cohort != "Never" and bool(spec.parent)
        self.reclaims_any = preemption.reclaim_within_cohort == "Any"
        self.borrows_by_preempting = preemption.borrow_within_cohort.policy != "Never"
        self.may_preempt_to_borrow = self.borrows_by_preempting or bool(
            rules.fair_strategies and preemption.reclaim_within_cohort != "Never"
        )
        self.preempts_for_share = False
        self.stops_to_borrow = fungibility.when_can_borrow != "TryNextFlavor"
        self.stops_to_preempt = fungibility.when_can_preempt != "TryNextFlavor"
        self.level_before_grade = fungibility.preference == "PreemptionOverBorrowing"
        self.any_fit_wins = rules.shortcuts and not self.stops_to_preempt and not self.level_before_grade
        self.first_fit_wins = self.any_fit_wins and self.stops_to_borrow

    @property
    def dispatches(self) -> bool:
        return any(check.controller == MULTIKUEUE_CONTROLLER for check in self.checks)


@dataclass(slots=True, eq=False)
class LocalQueue:
    namespace: str
    name: str
    queue_name: str
    queue: ClusterQueue | None
    weight: float = 1.0
    stop_policy: str = "None"
    # Why no workload of this LocalQueue is in line, and why none would pass at the head.
    held_back: Obstacle | None = None
    flaw: Obstacle | None = None
    minimum: dict[str, int] = field(default_factory=dict)
    maximum: dict[str, int] = field(default_factory=dict)
    # The rest is kept only under a `Sharing`.
    held: dict[str, int] = field(default_factory=dict)
    consumed: dict[str, int] = field(default_factory=dict)  # in billionths of a core or a byte
    sampled_at: int = 0
    workloads: int = 0  # pending or reserved
    standing: tuple[bool, float] = (False, 0.0)  # lower goes first

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name}"
