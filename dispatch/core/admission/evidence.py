"""Why a shape is not admitted, flavor by flavor, as data. It is gathered once a run has ended, and worded elsewhere."""

from typing import Literal, get_args

from msgspec import Struct, structs

from dispatch.core.admission.assignment import Entry, judge
from dispatch.core.admission.demand import Obstacle, PodSetDemand
from dispatch.core.admission.eligibility import unsuited
from dispatch.core.admission.flavors import FITS, WAITS, grade_flavor, is_refused, on_top_of
from dispatch.core.admission.plans import Option, Plan, Shape, Step
from dispatch.core.admission.preemption.candidates import lift, mask_of, own_candidates, restore
from dispatch.core.admission.queues import ClusterQueue, Flavor
from dispatch.core.admission.quota import Account, Pair, fit
from dispatch.core.admission.topology.placement import most_pods, place, placement_requests
from dispatch.core.admission.workload import Workload

# From the nearest to admission to the furthest.
Verdict = Literal[
    "Fits", "Preempts", "NoRoomOnNodes", "Short", "TooLargeForNodes", "TooLarge", "Ineligible", "NotCovered"
]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
FINAL = VERDICTS[VERDICTS.index("TooLargeForNodes") :]
Limit = Literal["nominalQuota", "borrowingLimit", "lendingLimit", "cohort"]
NoPreemption = Literal["", "Disabled", "WouldBorrow", "NoCandidates", "NotEnough", "FairShare"]
_HOLDERS_NAMED = 5


class Holder(Struct, rename="camel"):
    cluster_queue: str
    used: int
    borrowed: int


class Shortfall(Struct, rename="camel"):
    """In Kueue's units: millicores for CPU."""

    resource: str
    requested: int
    available: int
    short: int
    ceiling: int  # the most that the queue could have in an empty cohort
    limit: Limit
    limit_of: str
    held_by: list[Holder]


class NodeRoom(Struct, rename="camel"):
    pods: int
    now: int
    on_empty: int
    level: str  # empty where the pods may spread
    nodes: int
    beside: str = ""  # the pod sets with which it does not fit, where it would alone
    slice_size: int = 1
    # Whether it is too large only while Nodes are out of service, or taken by pods that Kueue did not place.
    for_now: bool = False


class FlavorVerdict(Struct, rename="camel", omit_defaults=True):
    pod_set: str
    flavor: str
    verdict: Verdict
    resources: list[str]
    obstacle: Obstacle | None = None
    shortfalls: list[Shortfall] = []
    no_preemption: NoPreemption = ""
    nodes: NodeRoom | None = None
    requests: dict[str, int] = {}  # of these pod sets alone
    chosen: bool = False  # the flavor that Kueue would take, where it would act

    @property
    def distance(self) -> tuple[int, float]:
        lack = max((each.short / each.requested for each in self.shortfalls), default=0.0)
        return VERDICTS.index(self.verdict), -1 if self.is_passing else lack

    @property
    def is_passing(self) -> bool:
        return self.verdict == "TooLargeForNodes" and self.nodes is not None and self.nodes.for_now


class Evidence(Struct):
    verdicts: list[FlavorVerdict]
    # The best flavor of the step that fares worst; None where nothing is requested.
    decisive: FlavorVerdict | None
    never: bool
    # The count that the verdicts are for, where partial admission makes it less than was asked.
    shrunk_to: int | None = None
    # What Kueue would do if it tried the workload alone. "Misjudges" is to act on it without making room.
    outcome: Literal["Admits", "Preempts", "Misjudges", "Nothing"] = "Nothing"


class Examiner:
    """Usage must not change while one is in use."""

    def __init__(self) -> None:
        self._holders: dict[Account, list[Holder]] = {}
        self._withholders: dict[Account, list[Account]] = {}
        self._lowest_borrowed: dict[Account, list[tuple[int, ClusterQueue]]] = {}

    def examine(self, workload: Workload, shape: Shape) -> Evidence:
        entry = attempt(workload, shape)
        plan, count = shape.plan, None
        if pod_set := shape.shrinkable:
            counts = {each.name: each.count for each in entry.grant.pod_sets}
            count = counts[pod_set.name] if entry.acts else pod_set.min_count or 0
            plan = shape.shrunk(pod_set.spec_count - count) if count < pod_set.count else plan
        evidence = self._examine(workload, plan, entry)
        evidence.shrunk_to = None if plan is shape.plan else count
        if entry.acts:
            lift(entry.victims or ())
            makes_room = fit(entry.grant.request)
            restore(entry.victims or ())
            evidence.outcome = "Misjudges" if not makes_room else "Admits" if entry.mode == FITS else "Preempts"
        return evidence

    def _examine(self, workload: Workload, plan: Plan, entry: Entry) -> Evidence:
        verdicts, best_by_step = [], []
        taken: dict[Account, int] = {}
        placed: dict[Flavor, list[PodSetDemand]] = {}
        for index, step in enumerate(plan.steps):
            options = {option.flavor: option for option in step.options}
            name = "+".join(pod_set.name for pod_set in step.pod_sets)
            found = [
                self._verdict(workload, plan, step, options[flavor], taken, placed.get(flavor, []))
                if flavor in options
                else _ineligible(plan, step, flavor)
                for flavor in step.considered
            ] or [FlavorVerdict(name, "", "NotCovered", sorted(step.requests))]
            if index < len(entry.grant.picks) and entry.grant.picks[index].flavor in options:
                _note_search(found[entry.grant.picks[index].index], entry)
            best = min(found, key=lambda each: (not each.chosen, each.distance))
            for option in step.options:
                if option.flavor.name == best.flavor:
                    taken |= dict(on_top_of(option.charges, taken))
                    placed.setdefault(option.flavor, []).extend(step.pod_sets)
            verdicts += found
            best_by_step.append(best)
        decisive = max(best_by_step, key=lambda each: each.distance, default=None)
        never = decisive is not None and decisive.verdict in FINAL and not decisive.is_passing
        # Pod sets that are too large together for one flavor may yet be given different ones.
        together = decisive and (decisive.verdict == "TooLarge" or (decisive.nodes and decisive.nodes.beside))
        return Evidence(verdicts, decisive, never and not (together and _could_split(plan)))

    def _verdict(
        self,
        workload: Workload,
        plan: Plan,
        step: Step,
        option: Option,
        taken: dict[Account, int],
        placed: list[PodSetDemand],
    ) -> FlavorVerdict:
        queue, charges = plan.queue, on_top_of(option.charges, taken)
        short = [(account, amount) for account, amount in charges if amount and not account.has_room(amount)]
        too_large = [(account, amount) for account, amount in short if amount > account.ceiling]
        verdict = FlavorVerdict(
            "+".join(each.name for each in step.pod_sets), option.flavor.name, "Fits", list(step.requests)
        )
        verdict.shortfalls = [self._shortfall(account, amount) for account, amount in too_large or short]
        verdict.requests = step.requests
        verdict.nodes, on_nodes = _node_room(plan, step, option.flavor, placed)
        if too_large or on_nodes == "TooLargeForNodes":
            verdict.verdict = "TooLarge" if too_large else on_nodes
        elif not short:
            verdict.verdict = on_nodes
        elif (graded := grade_flavor(workload, queue, charges)) and graded.grade > WAITS:
            verdict.verdict = "Preempts"
        else:
            verdict.verdict = "Short"
        if verdict.verdict in ("Short", "NoRoomOnNodes"):
            verdict.no_preemption = self._no_preemption(workload, queue, short or list(charges), refusable=bool(short))
        return verdict

    def _shortfall(self, account: Account, amount: int) -> Shortfall:
        available = max(0, account.free())
        binding, rest = account, amount
        while binding.parent and binding.used + rest <= binding.limit:
            rest, binding = rest - binding.spare, binding.parent
        limit: Limit = "borrowingLimit" if binding.parent else "nominalQuota" if binding is account else "cohort"
        name = binding.node.name
        if limit == "cohort":
            path = {account.node, *account.node.ancestors()}
            withholders = [each for each in self._withheld(binding) if each.node not in path]
            if withholders and sum(each.spare for each in withholders) >= amount - available:
                limit, name = "lendingLimit", withholders[0].node.name
        holders = self._held_by(binding)
        return Shortfall(
            account.pair.resource, amount, available, amount - available, account.ceiling, limit, name, holders
        )

    def _withheld(self, root: Account) -> list[Account]:
        if root not in self._withholders:
            accounts = (node.accounts.get(root.pair) for node in root.node.subtree())
            self._withholders[root] = sorted(
                (each for each in accounts if each and each.spare), key=lambda each: -each.spare
            )
        return self._withholders[root]

    def _held_by(self, top: Account) -> list[Holder]:
        if top not in self._holders:
            holders = [
                Holder(each.node.name, each.used, max(0, each.used - each.total))
                for each in _queue_accounts(top)
                if each.used
            ]
            self._holders[top] = sorted(holders, key=lambda each: (-each.borrowed, -each.used, each.cluster_queue))[
                :_HOLDERS_NAMED
            ]
        return self._holders[top]

    def _no_preemption(
        self, workload: Workload, queue: ClusterQueue, short: list[tuple[Account, int]], *, refusable: bool
    ) -> NoPreemption:
        if not (queue.preempts_own or queue.reclaims or queue.preempts_for_share):
            return "Disabled"
        own = any(priority < workload.priority for account, _ in short for priority in account.by_priority)
        if queue.preempts_equals and not own:
            own = any(own_candidates(workload, queue, mask_of(account.pair for account, _ in short)))
        borrowed = [
            priority
            for account, _ in (short if queue.reclaims else ())
            for priority, other in self._borrowers(account.root)
            if other is not queue
        ]
        if not own and not borrowed:
            return "NoCandidates"
        refused = refusable and any(is_refused(queue, account, amount) for account, amount in short)
        borrows = any(account.used + amount > account.total for account, amount in short)
        if refused or (borrows and not own and not queue.may_preempt_to_borrow):
            return "WouldBorrow"
        if own:
            return "NotEnough"
        if not queue.reclaims_any and min(borrowed) >= workload.priority:
            return "NoCandidates"
        return "FairShare" if borrows and queue.rules.fair_strategies else "NotEnough"

    def _borrowers(self, root: Account) -> list[tuple[int, ClusterQueue]]:
        """The two borrowers with the lowest priority on a pair, since one of them may be the preemptor's queue."""
        if root not in self._lowest_borrowed:
            queues = [each.node for each in _queue_accounts(root) if each.used > each.total and each.node.active]
            lowest = [
                (_lowest_priority(queue, root.pair), queue) for queue in queues if isinstance(queue, ClusterQueue)
            ]
            self._lowest_borrowed[root] = sorted(lowest, key=lambda each: each[0])[:2]
        return self._lowest_borrowed[root]


def attempt(workload: Workload, shape: Shape) -> Entry:
    """Of Kueue's tries, each going on where the last scan stopped: the one that acts, or else the first."""
    first = entry = judge(workload, shape)
    seen = set()
    while not entry.acts and entry.memory and entry.memory not in seen:
        seen.add(entry.memory)
        entry = judge(workload, shape, entry.memory)
    return entry if entry.acts else first


def _note_search(picked: FlavorVerdict, entry: Entry) -> None:
    """The victim search for the whole workload has the last word over the trials for each resource."""
    picked.chosen = entry.acts
    if entry.victims and picked.no_preemption:
        picked.verdict, picked.no_preemption = "Preempts" if picked.shortfalls else picked.verdict, ""
    elif picked.verdict == "Preempts" and entry.mode == WAITS and not entry.victims:
        picked.verdict, picked.no_preemption = "Short", "NotEnough"


def _queue_accounts(top: Account) -> list[Account]:
    return [
        node.accounts[top.pair]
        for node in top.node.subtree()
        if isinstance(node, ClusterQueue) and top.pair in node.accounts
    ]


def _lowest_priority(queue: ClusterQueue, pair: Pair) -> int:
    return next(each.victim_order[0] for each in queue.running if each.grant.pairs & pair.bit)


def _could_split(plan: Plan) -> bool:
    possible = [
        [o for o in step.options if all(amount <= account.ceiling for account, amount in o.charges)]
        for step in plan.steps
    ]
    return len(possible) > 1 and all(possible) and any(len(options) > 1 for options in possible)


def _ineligible(plan: Plan, step: Step, flavor: Flavor) -> FlavorVerdict:
    obstacle = next(filter(None, (unsuited(plan.queue, flavor, pod_set, step.requests) for pod_set in step.pod_sets)))
    return FlavorVerdict(
        "+".join(each.name for each in step.pod_sets), flavor.name, "Ineligible", list(step.requests), obstacle
    )


def _node_room(plan: Plan, step: Step, flavor: Flavor, earlier: list[PodSetDemand]) -> tuple[NodeRoom | None, Verdict]:
    """`earlier` are the workload's pod sets that go on this flavor first."""
    if not flavor.domains or any(check.flavors & flavor.bit and check.delays_placement for check in plan.queue.checks):
        return None, "Fits"
    pod_sets = [each for each in (*earlier, *step.pod_sets) if plan.counts[each]]
    requests = placement_requests([(each, plan.counts[each], [flavor]) for each in pod_sets])
    if not requests or pod_sets[-1] not in step.pod_sets:
        return None, "Fits"
    request = requests[-1]
    level = request.domains.levels[request.level] if request.required else ""
    counts = most_pods(request, on_empty=False), most_pods(request, on_empty=True)
    room = NodeRoom(request.count, *counts, level, sum(map(len, request.domains.nodes)))
    room.slice_size = request.kind.slice_size
    if place(requests) is not None:
        return room, "Fits"
    too_large = place(requests, on_empty=True) is None
    if (room.on_empty if too_large else room.now) >= room.pods:
        room.beside = "+".join(each.name for each in pod_sets if each is not request.kind.workers)
    if too_large and flavor.domains_at_best:
        at_best = [structs.replace(each, domains=flavor.domains_at_best()) for each in requests]
        room.for_now = place(at_best, on_empty=True) is not None
    return room, "TooLargeForNodes" if too_large else "NoRoomOnNodes"
