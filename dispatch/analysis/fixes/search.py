"""Repair until the workload is admitted, then take back all that was not needed. Every step is a re-run."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from msgspec import structs

from dispatch.analysis.fixes import jobs, nodes, policies, quota
from dispatch.analysis.fixes.changes import Change, Changes, Remedy, drafted, objects_of, spots_of
from dispatch.analysis.fixes.parts import Parts, Trees, can_narrow
from dispatch.analysis.fixes.repairs import repair
from dispatch.analysis.run import Outcome, RunOptions, simulate
from dispatch.core.admission.workload import FINISHED, RESERVED, RUNNING, WAITING, Workload
from dispatch.core.site import Site
from dispatch.words.units import counting_unit
from queues.manifests.decoding import Manifest
from queues.manifests.errors import InputError
from queues.manifests.quantities import is_bytes
from queues.manifests.reading import from_documents

Tactic = tuple[Remedy, ...]

# At each step, the first of a tactic's remedies that has something to propose is applied.
_FIRST: Tactic = (repair, quota.cover_resources, policies.clear_the_way)
TACTICS: dict[str, Tactic] = {
    "settings": (
        *_FIRST,
        policies.offer_to_all,
        quota.raise_limits,
        nodes.restore_nodes,
        quota.list_flavor,
        quota.move_quota,
        quota.add_quota,
    ),
    "move": (*_FIRST, quota.move_quota),
    "preempt": (*_FIRST, policies.allow_preemption, policies.raise_weight),
    "priority": (repair, jobs.raise_priority, quota.raise_limits, policies.allow_preemption),
    "jump": (repair, jobs.raise_priority, quota.move_quota, quota.add_quota),
    "loosen": (*_FIRST, jobs.loosen_topology),
    "shrink": (*_FIRST, jobs.shrink),
    "add": (*_FIRST, quota.add_quota, nodes.add_nodes, quota.list_flavor, jobs.loosen_topology),
}

_MOST_OPENINGS = 2
_MOST_STEPS = 24
# Those ahead in the queue take what is added. After this many steps there are evidently many, and amounts double.
_PATIENT_STEPS = 6
_MIB = 2**20


def find_in(outcome: Outcome, cluster: str, key: str) -> Workload:
    return next(each for each in outcome.simulation.sites[cluster].workloads if each.key == key)


def is_through(outcome: Outcome, workload: Workload) -> bool:
    """Whether Kueue has done its part. An admission check, or a worker that the dump lacks, is for others to decide."""
    if workload.state != RESERVED:
        return workload.state in (RUNNING, FINISHED)
    workers = outcome.reasons.causes.of(workload).workers.values()
    if workload.admission and workload.admission.offer:
        unknown = bool(workers) and all(each.code == "WorkerUnknown" for each in workers)
        return unknown or any(each.code == "AwaitingCheck" for each in workers)
    return True


def openings(
    outcome: Outcome, site: Site, workload: Workload, tactic: Tactic, whole: Site | None = None
) -> list[Changes]:
    """What the tactic proposes for the obstacle at hand, untried."""
    spots = spots_of(outcome, site, workload, whole)
    for remedy in tactic:
        if found := list(islice(filter(None, (changes for spot in spots for changes in remedy(spot))), 8)):
            return found
    return []


class Fixer:
    def __init__(self, base: Outcome, site: Site, workload: Workload, *along: Workload) -> None:
        """Those `along` with it wait in the same queue, and must be admitted too."""
        self.base, self.site, self.workload, self.along = base, site, workload, along
        self.parts = Parts(base, site, workload) if can_narrow(base) else None
        self.whole = site if self.parts else None
        self.options = structs.replace(base.options, at=base.taken_at)
        self.on_run: Callable[[], None] = lambda: None
        self._works: dict[Hashable, bool] = {}
        self._minimal: dict[Hashable, Changes] = {}
        self._forecasts: dict[Trees | None, Outcome] = {}

    def fixes(self, tactic: Tactic) -> Iterator[Changes]:
        for opening in openings(self.base, self.site, self.workload, tactic)[:_MOST_OPENINGS]:
            if changes := self._repaired(opening, tactic):
                yield self._minimised(changes)

    def run(self, changes: Changes) -> Outcome:
        """Raises InputError where the API would refuse the changes."""
        manifests = self._manifests(changes)
        return self._run(manifests, self._reached_by(manifests), self.options)

    def verify(self, changes: Changes) -> Outcome:
        """A run of all that the changes could touch."""
        manifests = self._manifests(changes)
        is_enough = self.parts and self.parts.shows_all_of(manifests)
        return self._run(manifests, self._reached_by(manifests) if is_enough else None, self.options)

    def forecasts(self, changes: Changes) -> tuple[Outcome, Outcome]:
        """Without the changes, and with them."""
        manifests, options = self._manifests(changes), self.options
        trees = self._reached_by(manifests)
        if options.mode == "now":
            options = structs.replace(options, mode="forecast")
        if trees not in self._forecasts:
            self._forecasts[trees] = self._run([], trees, options)
        return self._forecasts[trees], self._run(manifests, trees, options) if changes else self._forecasts[trees]

    def _manifests(self, changes: Changes) -> list[Manifest]:
        return from_documents(drafted(changes, objects_of(self.base)).manifests(), "fix")

    def _reached_by(self, manifests: list[Manifest]) -> Trees | None:
        return self.parts.reached_by(manifests) if self.parts else None

    def _run(self, manifests: list[Manifest], trees: Trees | None, options: RunOptions) -> Outcome:
        self.on_run()
        if self.parts and trees:
            return self.parts.run(trees, manifests, options)
        return simulate(self.base.dump, [*self.base.scenario, *manifests], options)

    @cached_property
    def before(self) -> dict[tuple[str, str], Workload]:
        """With nothing changed, by cluster and key."""
        return {(site.name, each.key): each for site, each in self.base.workloads()}

    def target(self, outcome: Outcome) -> Workload:
        """The first that is not through yet, or else the last."""
        *firsts, last = (find_in(outcome, self.site.name, each.key) for each in (self.workload, *self.along))
        return next((each for each in firsts if not is_through(outcome, each)), last)

    def admits(self, outcome: Outcome) -> bool:
        return not outcome.simulation.livelock and is_through(outcome, self.target(outcome))

    def works(self, changes: Changes) -> bool:
        key = _signature(changes)
        if key not in self._works:
            try:
                self._works[key] = bool(changes) and self.admits(self.run(changes))
            except InputError:
                self._works[key] = False
        return self._works[key]

    def _repaired(self, changes: Changes, tactic: Tactic) -> Changes | None:
        for step in range(_MOST_STEPS):
            if self._works.get(_signature(changes)):
                return changes
            try:
                outcome = self.run(changes)
            except InputError:
                return None
            self._works[_signature(changes)] = self.admits(outcome)
            if self.works(changes):
                return changes
            workload, begun = self.target(outcome), {change.wording for change in changes}
            if outcome.simulation.livelock or workload.state not in WAITING:
                return None
            options = openings(outcome, outcome.simulation.sites[self.site.name], workload, tactic, self.whole)
            # Stay with the flavor, worker or donor that was begun with.
            more = min(options, key=lambda option: option[0].wording not in begun, default=())
            before, changes = changes, _joined(changes, more, doubling=step >= _PATIENT_STEPS)
            if _signature(before) == _signature(changes):
                return None
        return None

    def _minimised(self, changes: Changes) -> Changes:
        """Until no change can be left out, and no amount be one unit less."""
        key = _signature(changes)
        while key not in self._minimal:
            before = _signature(changes)
            for index in reversed(range(len(changes))):
                changes = self._least(changes, index)
            if _signature(changes) == before:
                self._minimal[key] = changes
        return self._minimal[key]

    def _least(self, changes: Changes, index: int) -> Changes:
        def with_amount(amount: int) -> Changes:
            kept = [replace(changes[index], amount=amount)] if amount > 0 else []
            return [*changes[:index], *kept, *changes[index + 1 :]]

        if self.works(with_amount(0)):
            return with_amount(0)
        amount, (whole, unit) = changes[index].amount, _grains(changes[index])
        if not amount:
            return changes
        for grain in (whole, unit):
            if not self.works(with_amount(amount - unit)):
                break
            low, high = 0, -(-amount // grain)
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (low, middle) if self.works(with_amount(middle * grain)) else (middle, high)
            amount = min(amount - unit * (grain == unit), high * grain)
        return with_amount(amount) if amount else changes


def _grains(change: Change) -> tuple[int, int]:
    """The amount that people count in, and the least that is told apart."""
    return counting_unit(change.resource), _MIB if is_bytes(change.resource) else 1


def _signature(changes: Changes) -> Hashable:
    return tuple((change.identity, change.amount) for change in changes)


def _joined(changes: Changes, more: Changes, *, doubling: bool) -> Changes:
    joined = {change.identity: change for change in changes}
    for change in more:
        earlier = joined.setdefault(change.identity, change)
        if earlier is not change:
            joined[change.identity] = replace(earlier, amount=earlier.amount * (1 + doubling) + change.amount)
    return list(joined.values())
