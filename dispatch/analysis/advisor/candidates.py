"""Which moves are worth a run, given the configuration and where work waited."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import product
from math import ceil

from dispatch.analysis.advisor.moves import Lever, Move, Plan, Quota, Setting, Shift, net_shifts
from dispatch.analysis.advisor.trials import Load, Place
from dispatch.analysis.fixes.policies import can_step
from dispatch.analysis.run import Outcome
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.site import Site
from dispatch.words.units import counting_unit, resource_order
from queues.manifests.quantities import UNLIMITED
from queues.manifests.schema.configuration import ALL_AT_ONCE, INCREMENTAL, Configuration

_NEW_COHORT = "shared"
_WORST_QUEUES = 3


def _has_limit(queue: ClusterQueue, field: str) -> bool:
    return any(getattr(account, field) is not None for account in queue.accounts.values())


def _strategy(name: str) -> Callable[[ClusterQueue], object]:
    return lambda queue: queue.spec.queueing_strategy != name


# A lever, a setting, its value, and the queues on which that would change something. The likeliest to help come first.
_QUEUE_SETTINGS: list[tuple[Lever, str, str, Callable[[ClusterQueue], object]]] = [
    ("strategy", "queueingStrategy", "BestEffortFIFO", _strategy("BestEffortFIFO")),
    ("limits", "borrowingLimit", "", lambda q: _has_limit(q, "borrowing_limit")),
    ("limits", "lendingLimit", "", lambda q: _has_limit(q, "lending_limit")),
    ("preemption", "reclaimWithinCohort", "Any", lambda q: q.parent and not q.reclaims_any),
    ("preemption", "withinClusterQueue", "LowerPriority", lambda q: not q.preempts_own or q.preempts_equals),
    ("preemption", "withinClusterQueue", "Never", lambda q: q.preempts_own),
    ("preemption", "reclaimWithinCohort", "Never", lambda q: q.reclaims),
    ("preemption", "reclaimWithinCohort", "LowerPriority", lambda q: q.parent and (q.reclaims_any or not q.reclaims)),
    ("preemption", "borrowWithinCohort", "LowerPriority", lambda q: q.reclaims and not q.may_preempt_to_borrow),
    (
        "strategy",
        "whenCanBorrow",
        "TryNextFlavor",
        lambda q: q.parent and q.stops_to_borrow and len(q.spec.flavor_names) > 1,
    ),
    ("strategy", "queueingStrategy", "StrictFIFO", _strategy("StrictFIFO")),
    ("limits", "lendingLimit", "0", lambda q: q.parent),
    ("limits", "borrowingLimit", "0", lambda q: q.parent),
    ("proposed", "queueingStrategy", "StrictFIFOPerFlavor", _strategy("StrictFIFOPerFlavor")),
]


def settings(outcome: Outcome, levers: Collection[Lever], loads: Sequence[Load]) -> list[Setting]:
    """Each for all the queues of a cluster, and then for those that waited most."""
    waited: Counter[tuple[str, str]] = Counter()
    for load in loads:
        waited[load.place[:2]] += int(load.waited)
    worst = [key for key, units in waited.most_common(_WORST_QUEUES) if units]
    broad: list[Setting] = []
    narrow: list[Setting] = []
    for site in outcome.simulation.sites.values():
        broad += _of_cluster(outcome, site, levers)
        for lever, name, value, applies in _QUEUE_SETTINGS:
            queues = tuple(each.name for each in site.cluster.queues.values() if lever in levers and applies(each))
            few = tuple(each for each in queues if (site.name, each) in worst)
            broad += [Setting(site.name, queues, name, value)] if queues else []
            narrow += [Setting(site.name, few, name, value)] if few else []
    for (cluster, name), factor in product(worst, (4, 2)):
        queue = outcome.simulation.sites[cluster].cluster.queues.get(name)
        if "weights" in levers and queue and queue.parent and queue.rules.fair_strategies:
            narrow.insert(0, Setting(cluster, (name,), "weight", f"{(queue.weight or 1) * factor:g}"))
    return list(dict.fromkeys([*broad, *narrow]))


def _of_cluster(outcome: Outcome, site: Site, levers: Collection[Lever]) -> Iterator[Setting]:
    queues = site.cluster.queues.values()
    # A live cluster's Configuration that the dump lacks cannot be written whole.
    known = site.objects.has(Configuration) or not any(each.status for each in site.builder.sources.values())
    alone = [each for each in queues if not each.parent and not each.dispatches]
    flavors = Counter(name for each in alone for name in each.spec.flavor_names)
    sharing = tuple(each.name for each in alone if any(flavors[name] > 1 for name in each.spec.flavor_names))
    if "cohorts" in levers and sharing and _NEW_COHORT not in site.cluster.cohorts:
        yield Setting(site.name, sharing, "cohort", _NEW_COHORT)
    if "weights" in levers and known and site.cluster.cohorts:
        yield Setting(site.name, (), "fair sharing", "off" if site.cluster.rules.fair_strategies else "on")
    if "dispatch" in levers and any(each.dispatches for each in queues):
        current = site.objects.configuration.multi_kueue
        step = current.incremental_dispatcher_config and current.incremental_dispatcher_config.step_size
        if current.dispatcher_name not in ("", ALL_AT_ONCE):
            yield Setting(site.name, (), "dispatcher", "all-at-once")
        if can_step(outcome):
            for size in (1, 2):
                if (current.dispatcher_name, step) != (INCREMENTAL, size):
                    yield Setting(site.name, (), "dispatcher", f"incremental with stepSize {size}")


class Holdings:
    """The queues' nominal quotas under a plan, and moves of them. A flavor's other resources follow its foremost."""

    def __init__(self, outcome: Outcome, plan: Plan, loads: Sequence[Load]) -> None:
        shifted = net_shifts(plan)
        self.quotas: dict[Place, dict[str, int]] = {}
        self.virtual: set[Place] = set()
        for site in outcome.simulation.sites.values():
            for queue in site.cluster.queues.values():
                for flavor, accounts in (each for group in queue.groups for each in group.flavors):
                    place = (site.name, queue.name, flavor.name)
                    finite = sorted(
                        (name for name, each in accounts.items() if each.nominal < UNLIMITED), key=resource_order
                    )
                    if finite:
                        self.quotas[place] = {name: accounts[name].nominal + shifted[*place, name] for name in finite}
                    if queue.dispatches:
                        self.virtual.add(place)
        self.loads = {load.place: load for load in loads if load.place in self.quotas}

    def _lead(self, place: Place) -> str:
        return next(iter(self.quotas[place]))

    def _held(self, place: Place) -> int:
        """In whole GPUs or CPUs."""
        return self.quotas[place][self._lead(place)] // counting_unit(self._lead(place))

    def waited(self) -> dict[Place, float]:
        return {
            place: load.waited / counting_unit(self._lead(place)) for place, load in self.loads.items() if load.waited
        }

    def total(self) -> int:
        return sum(map(self._held, self.quotas))

    def moves(self) -> Iterator[Move]:
        """Toward each queue's share of the demand, and from the least busy queue to each of those that waited most."""
        pools: dict[object, list[Place]] = {}
        for place in self.quotas:
            pools.setdefault((place[0], place[2], self._lead(place), place in self.virtual), []).append(place)
        waited = self.waited()
        demand = {place: load.ran / counting_unit(self._lead(place)) for place, load in self.loads.items()}
        # Waiting counts for as much as running in the second, which leans toward the queues that suffer.
        scale = sum(demand.values()) / (sum(waited.values()) or 1) or 1
        leaning = {place: units + scale * waited.get(place, 0) for place, units in demand.items()}
        for weights, part in ((demand, 1), (leaning, 1), (leaning, 0.4), (demand, 0.5)):
            shifts = [each for pool in pools.values() for each in self._toward(pool, weights, part)]
            if shifts:
                yield Quota(tuple(shifts))
        for place, part in product(sorted(waited, key=lambda each: -waited[each])[:2], (0.5, 0.15)):
            donors = [
                each for pool in pools.values() if place in pool for each in pool if each != place and self._held(each)
            ]
            if donor := min(donors, key=lambda each: leaning.get(each, 0) / self._held(each), default=None):
                yield Quota(tuple(self._transfer(donor, place, ceil(self._held(donor) * part))))

    def _toward(self, pool: list[Place], weights: Mapping[Place, float], part: float) -> Iterator[Shift]:
        wanted = apportion(sum(map(self._held, pool)), {place: weights.get(place, 0) for place in pool})
        gaps = {place: round((units - self._held(place)) * part) for place, units in wanted.items()}
        donors = sorted((place for place in gaps if gaps[place] < 0), key=lambda each: -gaps[each])
        for receiver in sorted(gaps, key=lambda each: -gaps[each]):
            while gaps[receiver] > 0 and donors:
                moved = min(gaps[receiver], -gaps[donors[-1]])
                yield from self._transfer(donors[-1], receiver, moved)
                gaps[receiver] -= moved
                gaps[donors[-1]] += moved
                if not gaps[donors[-1]]:
                    donors.pop()

    def _transfer(self, donor: Place, receiver: Place, whole: int) -> Iterator[Shift]:
        for resource, units in self.quotas[donor].items():
            by = units * whole // self._held(donor)
            by = whole * counting_unit(resource) if resource == self._lead(donor) else by - by % counting_unit(resource)
            if by and resource in self.quotas[receiver]:
                yield from (Shift(*donor, resource, -by), Shift(*receiver, resource, by))

    def extra(self, grants: Mapping[Place, int]) -> Quota:
        """Whole units of the foremost resource, and of the others as much as the queue has, or asks for, with each."""
        shifts = []
        for place, whole in grants.items():
            lead, quotas = self._lead(place), self.quotas[place]
            mixes = [quotas, self.loads[place].mix if place in self.loads else {}]
            for resource in quotas if whole else ():
                ratio = max(
                    (each.get(resource, 0) / each[lead] for each in mixes if each.get(lead)), default=resource == lead
                )
                grain = counting_unit(resource)
                if by := ceil(round(ratio * whole * counting_unit(lead) / grain, 6)) * grain:
                    shifts.append(Shift(*place, resource, min(by, UNLIMITED >> 4)))
        return Quota(tuple(shifts), extra=True)


def apportion(units: int, weights: Mapping[Place, float]) -> dict[Place, int]:
    """By the largest remainder. Empty where nothing has weight."""
    if not (total := sum(weights.values())):
        return {}
    exact = {place: units * weight / total for place, weight in weights.items()}
    shares = {place: int(value) for place, value in exact.items()}
    for place in sorted(exact, key=lambda each: shares[each] - exact[each])[: max(0, units - sum(shares.values()))]:
        shares[place] += 1
    return shares
