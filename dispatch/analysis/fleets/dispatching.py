"""Where a MultiKueue manager's work went, and what the dispatching cost.

Work is counted in the run's scarce resource: in unit-hours over the run, or in units held where the clock stands still.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct

from dispatch.analysis.metrics.summary import dispatched, real_capacity, runs_pods, scarce_resource, team_of, was_wasted
from dispatch.analysis.run import Outcome
from dispatch.core.admission.plans import Grant
from dispatch.core.admission.workload import PENDING, RESERVED, WAITING, Admission
from dispatch.core.fleet.dispatchers import Dispatcher
from dispatch.core.fleet.dispatchers.registry import dispatcher_name
from dispatch.core.fleet.multikueue import Fleet
from dispatch.core.fleet.offers import Offer, Worker
from dispatch.scenarios.releases import nearest
from dispatch.words.units import amount, counted, counting_unit, duration, joined, noun, number
from queues.manifests.quantities import is_bytes


class Dispatch(Struct, rename="camel"):
    config: str
    name: str
    title: str
    description: str
    nearest: str | None  # what Kueue itself offers, for one that is only proposed

    @property
    def label(self) -> str:
        return self.title + (" (proposed)" if self.nearest else "")


class WorkerFigures(Struct, rename="camel"):
    name: str
    connected: bool
    has_dump: bool  # without one, nothing is known of its quota, its own work or its preemptions
    added: bool  # by the scenario
    preferred: bool
    placed: int
    raced: int
    work: float
    share: float  # of all dispatched work
    round_wait: float | None  # mean seconds until it was nominated, of those it won
    capacity: int | None
    own_work: float | None
    offered: int  # workloads that wait at the end, and for which it is nominated
    wasted_preemptions: int | None


class Flow(Struct, rename="camel"):
    local_queue: str
    cluster_queue: str
    cluster: str | None  # None for those that still wait
    workloads: int
    raced: int


class FleetFigures(Struct, rename="camel"):
    resource: str
    over_time: bool
    dispatchers: list[Dispatch]
    workers: list[WorkerFigures]
    flows: list[Flow]
    placed: int
    raced: int
    on_preferred: float | None  # the share of the work
    delayed: int  # placements that waited for a later round
    round_wait: int  # the seconds that they waited for it, in all
    wasted_preemptions: int
    wasted_work: float  # in unit-hours: what the victims had done
    waiting_for_quota: int
    waiting_for_worker: int

    @property
    def preferred(self) -> list[str]:
        return [each.name for each in self.workers if each.preferred]

    @property
    def unknown(self) -> list[str]:
        return [each.name for each in self.workers if not each.has_dump]

    @property
    def mean_round_wait(self) -> float:
        return self.round_wait / (self.placed or 1)

    def worded(self, work: float) -> str:
        return hours(self.resource, work) if self.over_time else amount(self.resource, work)

    @property
    def headline(self) -> str:
        spilled = sorted((each for each in self.workers if each.placed and not each.preferred), key=lambda w: -w.placed)
        text = "Nothing runs on a worker."
        if self.on_preferred is not None:
            text = f"{self.on_preferred:.0%} of the work runs on {joined(self.preferred) or 'a preferred worker'}"
            # Over time, a workload that is evicted is placed again.
            what = "placement" if self.over_time else "workload"
            overflow = counted(sum(each.placed for each in spilled), f"{what} overflows", f"{what}s overflow")
            text += f"; {overflow} to {joined(each.name for each in spilled)}." if spilled else "."
        if self.delayed:
            waited = duration(self.round_wait / self.delayed)
            text += f" {self.delayed:,} waited for a later round, {waited} on average."
        waits = {"a worker": self.waiting_for_worker, "the manager's quota": self.waiting_for_quota}
        if parts := [f"{counted(count, 'waits', 'wait')} for {what}" for what, count in waits.items() if count]:
            text += f" {joined(parts)}."
        return text


def hours(resource: str, unit_hours: float) -> str:
    """`12.5 GPU-hours`."""
    unit = "GiB" if is_bytes(resource) else noun(resource, plural=False)
    return f"{number(unit_hours / counting_unit(resource))} {unit}-hours"


def held_for(admission: Admission, end: int) -> float:
    """Hours within the run; where the clock stands still, 1 if it runs now."""
    if not end:
        return admission.until is None
    return max(0, (end if admission.until is None else admission.until) - max(0, admission.at or 0)) / 3600


def fleet_figures(outcome: Outcome) -> FleetFigures | None:
    fleet = outcome.simulation.fleet
    return _Tally(outcome, fleet).figures() if fleet and fleet.workers else None


class _Tally:
    def __init__(self, outcome: Outcome, fleet: Fleet) -> None:
        self.outcome, self.fleet = outcome, fleet
        self.resource = scarce_resource(outcome) or "cpu"
        self.won = dispatched(outcome)
        self.by_winner: dict[str | None, list[Offer]] = defaultdict(list)
        for offer in self.won:
            self.by_winner[offer.winner].append(offer)
        self.work = {offer: self._work(offer.admission, (offer.remote or offer.admission).grant) for offer in self.won}
        # Where no dispatched workload asks for the scarce resource, each counts the same.
        self.weight = self.work if any(self.work.values()) else dict.fromkeys(self.won, 1.0)
        self.open = [offer for offer in fleet.offers if offer.is_open]

    def _units(self, grant: Grant) -> int:
        return sum(units for account, units in grant.charges if account.pair.resource == self.resource)

    def _work(self, admission: Admission, grant: Grant) -> float:
        return self._units(grant) * held_for(admission, self.outcome.end)

    def _share(self, offers: Iterable[Offer]) -> float:
        return sum(self.weight[offer] for offer in offers) / (sum(self.weight.values()) or 1)

    def figures(self) -> FleetFigures:
        fleet, won = self.fleet, self.won
        waiting = [
            (each, each.shape.queue.name)
            for each in fleet.manager.workloads
            if each.state in WAITING and each.shape and each.shape.queue.dispatches
        ]
        flows: Counter[tuple[str, str, str | None]] = Counter((team_of(each), queue, None) for each, queue in waiting)
        routes = {offer: (team_of(offer.original), offer.admission.queue.name, offer.winner) for offer in won}
        flows.update(routes.values())
        races = Counter(route for offer, route in routes.items() if offer.raced)
        wasted = [each for site in fleet.remote_sites for each in site.history if was_wasted(each)]
        listed = [
            worker
            for each in fleet.dispatchers.values()
            for worker in sorted(each.workers, key=lambda w: each.priorities[w.name])
        ]
        return FleetFigures(
            resource=self.resource,
            over_time=self.outcome.end > 0,
            dispatchers=[self._dispatch(name, each) for name, each in fleet.dispatchers.items()],
            workers=[self._worker(each) for each in dict.fromkeys([*listed, *fleet.workers.values()])],
            flows=[Flow(*route, count, races[route]) for route, count in flows.most_common()],
            placed=len(won),
            raced=races.total(),
            on_preferred=self._share(offer for offer in won if not fleet.overflowed(offer)) if won else None,
            delayed=sum(offer.wait_for_round > 0 for offer in won),
            round_wait=sum(offer.wait_for_round for offer in won),
            wasted_preemptions=len(wasted),
            wasted_work=sum(
                self._units(each.grant) * ((each.until or 0) - (each.at or 0)) / 3600
                for each in filter(runs_pods, wasted)
            ),
            waiting_for_quota=sum(each.state == PENDING for each, _ in waiting),
            waiting_for_worker=sum(each.state == RESERVED for each, _ in waiting),
        )

    def _dispatch(self, config: str, dispatcher: Dispatcher) -> Dispatch:
        name = dispatcher_name(dispatcher.config, dispatcher.settings)
        instead = nearest(name, self.outcome.version) if dispatcher.proposed else None
        return Dispatch(config, name, dispatcher.title, dispatcher.describe(), instead)

    def _worker(self, worker: Worker) -> WorkerFigures:
        site, won = worker.site, self.by_winner[worker.name]
        history = site.history if site else []
        own = sum(self._work(each, each.grant) for each in history if not each.workload.offer and runs_pods(each))
        return WorkerFigures(
            name=worker.name,
            connected=worker.connected,
            has_dump=site is not None,
            added=site is not None and worker.name not in self.outcome.dump.clusters,
            preferred=any(worker.name in each.preferred for each in self.fleet.dispatchers.values()),
            placed=len(won),
            raced=sum(offer.raced for offer in won),
            work=sum(self.work[offer] for offer in won),
            share=self._share(won),
            round_wait=sum(offer.wait_for_round for offer in won) / len(won) if won and site else None,
            capacity=real_capacity(site, self.resource) if site else None,
            own_work=own if site else None,
            offered=sum(worker.name in offer.nominated for offer in self.open),
            wasted_preemptions=sum(map(was_wasted, history)) if site else None,
        )
