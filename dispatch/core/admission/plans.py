"""All that can be known of a shape in its queue before any usage is looked at."""

from msgspec import Struct

from dispatch.core.admission.demand import Demand, Obstacle, PodSetDemand
from dispatch.core.admission.eligibility import unsuited, wants_placement
from dispatch.core.admission.queues import ClusterQueue, Flavor
from dispatch.core.admission.quota import Account, Charges
from dispatch.core.admission.topology.domains import Placement
from dispatch.core.admission.topology.placement import PlacementRequest, place, placement_requests
from queues.manifests.schema.kueue import MULTIKUEUE_CONTROLLER, PROVISIONING_CONTROLLER


class Option(Struct, eq=False):
    """An eligible flavor for one step."""

    flavor: Flavor
    index: int
    resume: int  # where the next scan starts if this one stops here
    charges: Charges
    # While the root's count of releases stays at this number, the option is out of reach up to this priority.
    blocked_root: Account | None = None
    blocked_at: int = -1
    blocked_up_to: int = 0
    grant: Grant | None = None  # where this is the plan's only step

    def block(self, account: Account, priority: int) -> None:
        self.blocked_root, self.blocked_at, self.blocked_up_to = account.root, account.root.releases, priority


class Step(Struct, eq=False):
    """One flavor to choose: for a pod set, or a group of them, in one resource group."""

    pod_sets: tuple[PodSetDemand, ...]
    requests: dict[str, int]
    options: tuple[Option, ...]
    first: int  # the index of these pod sets' first step
    flavors: int = 0
    considered: tuple[Flavor, ...] = ()  # empty where the queue does not cover the resource


class PodSetGrant(Struct, eq=False):
    name: str
    count: int
    flavors: dict[str, str]


class Grant(Struct, eq=False):
    """Flavors and amounts for a whole workload. Admissions of one plan on the same flavors share one."""

    pod_sets: tuple[PodSetGrant, ...]
    request: Charges  # what the scheduler tests
    charges: Charges  # what is held afterwards: less where a partial admission ignored reclaimable pods
    flavors: int
    picks: tuple[Option, ...] = ()
    pairs: int = 0
    to_place: tuple[PlacementRequest, ...] | None = ()  # None where no single topology flavor was given
    to_place_later: tuple[PlacementRequest, ...] = ()
    checks: list[str] = []
    multikueue_config: str | None = None
    _on_empty: list[tuple[Placement, ...] | None] = []

    def on_empty_nodes(self) -> tuple[Placement, ...] | None:
        """Where its pods would go if no workload held any Node, which never changes."""
        if not self._on_empty:
            self._on_empty.append(place(self.to_place or (), on_empty=True))
        return self._on_empty[0]

    def complete(self, queue: ClusterQueue) -> None:
        """Fill in what follows from its request: its pairs, its checks, and when its pods are placed."""
        for account, _ in self.request:
            self.pairs |= account.pair.bit
        for check in queue.checks:
            if check.flavors & self.flavors or check.flavors == -1:
                if check.controller == MULTIKUEUE_CONTROLLER:
                    self.multikueue_config = check.config
                    self.to_place = ()
                else:
                    self.checks.append(check.name)
                if check.controller == PROVISIONING_CONTROLLER and self.to_place:
                    self.to_place_later, self.to_place = self.to_place, ()


class Plan:
    """The steps of flavor assignment for given pod counts."""

    __slots__ = ("counts", "demand", "flaw", "grants", "queue", "steps")

    def __init__(self, queue: ClusterQueue, demand: Demand, counts: dict[PodSetDemand, int]) -> None:
        self.queue = queue
        self.demand = demand
        self.counts = counts
        self.steps: list[Step] = []
        self.grants: dict[tuple[Option, ...], Grant] = {}
        together: dict[object, list[PodSetDemand]] = {}
        for pod_set in demand.pod_sets:
            group = pod_set.topology.pod_set_group_name if pod_set.topology else None
            together.setdefault(group or pod_set, []).append(pod_set)
        self.flaw: Obstacle | None = None
        for number, pod_sets in enumerate(together.values(), 1):
            before = len(self.steps)
            self._add_steps(tuple(pod_sets))
            # Kueue stops at a pod set whose requests were all dropped, and the API refuses so short an admission.
            if len(self.steps) == before and number < len(together) and pod_sets[0].per_pod:
                self.flaw = self.flaw or Obstacle("RequestsAllDropped", pod_sets[0].name)

    def _requests(self, pod_set: PodSetDemand, count: int) -> dict[str, int]:
        requests = {resource: amount * count for resource, amount in pod_set.per_pod.items()}
        if any("pods" in group.resources for group in self.queue.groups):
            requests["pods"] = count
        return requests

    def _add_steps(self, pod_sets: tuple[PodSetDemand, ...]) -> None:
        first = len(self.steps)
        left: dict[str, int] = {}
        for pod_set in pod_sets:
            for resource, amount in self._requests(pod_set, self.counts[pod_set]).items():
                left[resource] = left.get(resource, 0) + amount
        for group in self.queue.groups:
            requests = {resource: left.pop(resource) for resource in group.resources if resource in left}
            if requests:
                step = Step(pod_sets, requests, (), first, considered=group.considered)
                for index, (flavor, accounts) in enumerate(group.flavors):
                    if not any(unsuited(self.queue, flavor, pod_set, requests) for pod_set in pod_sets):
                        charges = tuple([(accounts[resource], amount) for resource, amount in requests.items()])
                        step.options += (Option(flavor, index, (index + 1) % len(group.flavors), charges),)
                        step.flavors |= flavor.bit
                self.steps.append(step)
        uncovered = {resource: amount for resource, amount in left.items() if amount}
        if uncovered and not self.queue.rules.ignore_undeclared:
            self.steps.append(Step(pod_sets, uncovered, (), first))

    def grant(self, picks: tuple[Option, ...]) -> Grant:
        """The picks may stop short, where a pod set was refused."""
        grant = self.grants.get(picks)
        if grant is None:
            grant = self.grants[picks] = self._make_grant(picks)
        return grant

    def _make_grant(self, picks: tuple[Option, ...]) -> Grant:
        given: dict[PodSetDemand, dict[str, str]] = {pod_set: {} for pod_set in self.demand.pod_sets}
        flavors: dict[PodSetDemand, list[Flavor]] = {pod_set: [] for pod_set in self.demand.pod_sets}
        request: dict[Account, int] = {}
        held: dict[Account, int] = {}
        mask = 0
        for step, pick in zip(self.steps, picks, strict=False):
            mask |= pick.flavor.bit
            for pod_set in step.pod_sets:
                flavors[pod_set].append(pick.flavor)
                count = self.counts[pod_set]
                for account, _ in pick.charges:
                    resource = account.pair.resource
                    each = 1 if resource == "pods" else pod_set.per_pod.get(resource)
                    if each is not None:
                        given[pod_set][resource] = pick.flavor.name
                        request[account] = request.get(account, 0) + each * count
                        held[account] = held.get(account, 0) + each * min(count, pod_set.count)
        pod_sets = tuple([PodSetGrant(each.name, self.counts[each], given[each]) for each in given])
        charges = tuple(request.items())
        grant = Grant(pod_sets, charges, charges if held == request else tuple(held.items()), mask, picks)
        to_place = [each for each in given if self.counts[each] and wants_placement(self.queue, each)]
        if to_place:
            grant.to_place = placement_requests([(each, self.counts[each], flavors[each]) for each in to_place])
        grant.complete(self.queue)
        return grant


class Shape:
    """The look-alikes of one ClusterQueue: equal in priority and in all they ask for."""

    __slots__ = ("_plans", "demand", "only_step", "plan", "priority", "queue", "shrinkable")

    def __init__(self, queue: ClusterQueue, priority: int, demand: Demand) -> None:
        self.queue = queue
        self.priority = priority
        self.demand = demand
        if demand not in queue.plans:
            queue.plans[demand] = Plan(queue, demand, {pod_set: pod_set.count for pod_set in demand.pod_sets})
        self.plan = queue.plans[demand]
        self._plans: dict[int, Plan] = {}
        self.shrinkable = next(
            (each for each in demand.pod_sets if each.min_count is not None and each.min_count < each.spec_count), None
        )
        # The common case, in which failure can be foreseen without a scan.
        simple = len(self.plan.steps) == 1 and not self.shrinkable
        self.only_step = self.plan.steps[0] if simple and queue.rules.shortcuts else None

    def fits_an_empty_tree(self) -> bool:
        return all(
            any(all(units <= account.ceiling for account, units in option.charges) for option in step.options)
            for step in self.plan.steps
        )

    def shrunk(self, cut: int) -> Plan:
        """As in Kueue, a probe of partial admission ignores reclaimable pods."""
        if cut not in self._plans:
            counts = {each: each.spec_count - cut * (each is self.shrinkable) for each in self.demand.pod_sets}
            self._plans[cut] = Plan(self.queue, self.demand, counts)
        return self._plans[cut]
