"""The figures of a run. They need no tables and no reasons, so a search can afford them for every trial."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import ceil, inf
from typing import Any

from msgspec import Struct

from dispatch.analysis.run import Outcome
from dispatch.core.admission.plans import Grant
from dispatch.core.admission.workload import (
    FINISHED,
    INACTIVE,
    PENDING,
    PREEMPTED,
    RESERVED,
    RUNNING,
    WAITING,
    Admission,
    Workload,
)
from dispatch.core.fleet.offers import Offer
from dispatch.core.site import Site
from dispatch.words.units import counting_unit, resource_order
from queues.manifests.quantities import NANO, UNLIMITED, parse_amounts, units_per_whole
from queues.manifests.schema.annotations import PRICE
from queues.manifests.schema.kueue import ResourceFlavor
lazy from dispatch.analysis.metrics.karmada import moves


class Waits(Struct, rename="camel"):
    """In seconds. A workload that never starts ranks worst; a figure that it would decide is None."""

    count: int
    never_started: int
    mean: float | None
    p50: int | None
    p90: int | None
    p95: int | None
    p99: int | None
    longest: int | None
    mean_started: float | None = None  # comparable only between runs that start the same workloads
    of_started: Waits | None = None  # likewise; only where some start and some never do


class Summary(Struct, rename="camel"):
    mode: str
    start: int  # seconds since 1970
    end: int  # seconds since the start
    workloads: int
    admitted: int  # workloads that this run started, other than those that ran in the snapshot
    running: int
    waiting: int
    finished: int  # during this run
    wait: Waits
    preemptions: int
    # The scarce resource, in which the next figures are counted: GPUs if there are any, else CPU.
    resource: str | None
    utilisation: float | None  # of nominal quota, over the run; at its end in mode `now`
    goodput: float | None  # the same, less the work that was lost
    work_lost: float  # in resource-hours
    fairness: float | None  # Jain's index of how far each LocalQueue's demand was served, 1 being equal
    cost: float | None  # over the run; per hour in mode `now`
    overflow: float | None  # the share of dispatched workloads that ran off the preferred cluster
    dispatch_wait: float | None  # mean seconds from the manager's reservation to the winner's nomination
    wasted_preemptions: int
    races: int
    met_tie: bool
    livelock: bool
    replicas_moved: int
    bindings_failed: int
    quota: int = 0  # nominal, of the scarce resource, in Kueue's units


def wait_of(workload: Workload, end: int) -> int:
    """From its creation to its finish, or to the end of the run, less the time it ran."""
    ran, last = 0, end
    for admission in workload.admissions:
        until = end if admission.until is None else admission.until
        ran += until - (admission.at or 0)
        if workload.state in (FINISHED, INACTIVE):
            last = until
    return max(0, last - workload.created - ran)


def takes_part(workload: Workload) -> bool:
    """Whether a scenario could change its wait: not if it was over, or deactivated, before the run began."""
    if workload.state in (FINISHED, INACTIVE):
        last = workload.admissions[-1] if workload.admissions else None
        return last is not None and not (last.recorded and _was_finished(workload))
    return True


def team_of(workload: Workload) -> str:
    return f"{workload.namespace}/{workload.source.spec.queue_name}"


def _was_finished(workload: Workload) -> bool:
    return bool(workload.source.status and workload.source.status.holds("Finished"))


def is_stranded(workload: Workload, outcome: Outcome) -> bool:
    """Still waiting when nothing more can happen. With the clock held, nobody is yet."""
    return outcome.options.mode != "now" and workload.state in WAITING


def waits(workloads: Iterable[Workload], outcome: Outcome) -> Waits:
    end = outcome.end
    return summarise(
        [inf if is_stranded(each, outcome) else wait_of(each, end) for each in workloads if takes_part(each)]
    )


def summarise(seconds: Sequence[float]) -> Waits:
    """Percentiles by nearest rank. Infinity stands for never."""
    ordered = sorted(seconds) or [0]
    never = ordered.count(inf)

    def at(fraction: float) -> int | None:
        value = ordered[max(0, ceil(fraction * len(ordered)) - 1)]
        return None if value == inf else int(value)

    mean = None if never else sum(ordered) / len(ordered)
    started = ordered[: len(ordered) - never]
    mean_started = sum(started) / len(started) if started else None
    of_started = summarise(started) if never and started else None
    return Waits(len(seconds), never, mean, at(0.5), at(0.9), at(0.95), at(0.99), at(1), mean_started, of_started)


def scarce_resource(outcome: Outcome) -> str | None:
    asked: Counter[str] = Counter()
    for site in outcome.simulation.sites.values():
        for queue in site.cluster.queues.values():
            asked.update(dict.fromkeys((pair.resource for pair in queue.accounts), 0))
            asked.update(
                resource
                for shape in queue.shapes.values()
                for resource, units in shape.demand.totals.items()
                if units and resource in asked
            )
    return min(asked, key=lambda name: (not asked[name], resource_order(name)[0], -asked[name], name), default=None)


def runs_pods(admission: Admission) -> bool:
    """A manager's reservation only stands for what a worker runs, and a losing copy never gets its job."""
    offer = admission.workload.offer
    return (
        admission.at is not None
        and admission.grant.multikueue_config is None
        and (offer is None or offer.remote is admission)
    )


def real_capacity(site: Site, resource: str) -> int:
    """Nominal quota, less that of the queues that only dispatch."""
    nodes = [*site.cluster.cohorts.values(), *(q for q in site.cluster.queues.values() if not q.dispatches)]
    return sum(node.total_of(resource, "nominal") for node in nodes)


def prices(site: Site) -> dict[tuple[str, str], float]:
    """By flavor and resource: per hour and per one of Kueue's units. People price bytes by the GiB."""
    return {
        (name, resource): nanos / NANO / counting_unit(resource)
        for name, flavor in site.objects.named(ResourceFlavor).items()
        if PRICE in flavor.metadata.annotations
        for resource, nanos in parse_amounts(flavor.metadata.annotations[PRICE]).items()
    }


def preferred_workers(outcome: Outcome) -> dict[str, str]:
    """By MultiKueueConfig: the worker with the lowest priority number, or the first listed."""
    dispatchers = outcome.simulation.fleet.dispatchers if outcome.simulation.fleet else {}
    return {
        name: min(each.config.priorities.items(), key=lambda item: item[1])[0] for name, each in dispatchers.items()
    }


def dispatched(outcome: Outcome) -> list[Offer]:
    """Each placement on a worker that lasts into the run."""
    offers = (each.offer for each in outcome.simulation.home.history if each.until is None or each.until > 0)
    return [offer for offer in offers if offer and offer.winner]


def was_wasted(victim: Admission) -> bool:
    """Preempted for a copy that then ran elsewhere, or not at all."""
    copy = victim.preempted_by
    offer = copy and copy.offer
    return bool(
        offer and not victim.offer and not offer.is_open and (offer.remote is None or offer.remote.workload is not copy)
    )


def head_counts(workloads: Sequence[Workload], outcome: Outcome) -> dict[str, Any]:
    """The fields of a Summary that can be had for any group of workloads."""
    states = Counter(workload.state for workload in workloads if takes_part(workload))
    return {
        "workloads": len(workloads),
        "admitted": sum(1 for each in workloads if each.admissions and _is_new(each.admissions[0])),
        "running": states[RUNNING],
        "waiting": states[PENDING] + states[RESERVED],
        "finished": states[FINISHED],
        "wait": waits(workloads, outcome),
        "preemptions": sum(each.end == PREEMPTED for workload in workloads for each in workload.admissions),
    }


def summary(outcome: Outcome) -> Summary:
    simulation, end = outcome.simulation, outcome.end
    workloads = [workload for _, workload in outcome.workloads()]
    resource = scarce_resource(outcome)
    used, lost, cost = _work(outcome, resource or "")
    quota = min(UNLIMITED, sum(real_capacity(site, resource or "") for site in simulation.sites.values()))
    capacity = quota * (end or 1)
    known = 0 < capacity < UNLIMITED
    won = dispatched(outcome)
    placements = outcome.placements
    return Summary(
        mode=outcome.options.mode,
        start=outcome.start,
        end=end,
        **head_counts(workloads, outcome),
        resource=resource,
        quota=quota,
        utilisation=used / capacity if known else None,
        goodput=(used - lost[0]) / capacity if known else None,
        work_lost=lost[1] / 3600 / units_per_whole(resource or ""),
        fairness=_fairness(workloads, outcome, resource or ""),
        cost=cost,
        overflow=sum(map(simulation.fleet.overflowed, won)) / len(won) if won and simulation.fleet else None,
        dispatch_wait=sum(offer.wait_for_round for offer in won) / len(won) if won else None,
        wasted_preemptions=sum(
            was_wasted(each) for site in simulation.sites.values() for each in site.history if each.preempted_by
        ),
        races=sum(offer.raced for offer in won),
        met_tie=any(site.cluster.rules.met_tie for site in simulation.sites.values()),
        livelock=simulation.livelock is not None,
        replicas_moved=sum(each.moved for each in moves(placements)) if placements else 0,
        bindings_failed=sum(each.error is not None for each in placements),
    )


def _is_new(admission: Admission) -> bool:
    status = admission.workload.source.status
    return not (admission.recorded and status and (status.holds("Admitted") or not status.conditions))


def _work(outcome: Outcome, resource: str) -> tuple[int, tuple[int, int], float | None]:
    """In unit-seconds: what ran during the run; what of it was lost, and that with earlier progress; and the cost."""
    end, used, lost, lost_in_all, cost, priced = outcome.end, 0, 0, 0, 0.0, False
    for site in outcome.simulation.sites.values():
        price_list = prices(site)
        priced = priced or bool(price_list)
        rates: dict[Grant, tuple[int, float]] = {}
        for admission in filter(runs_pods, site.history):
            grant, began = admission.grant, admission.at or 0
            if grant not in rates:
                rates[grant] = (
                    sum(units for account, units in grant.charges if account.pair.resource == resource),
                    sum(units * price_list.get((a.pair.flavor, a.pair.resource), 0) for a, units in grant.charges),
                )
            units, hourly = rates[grant]
            until = end if admission.until is None else admission.until
            seconds = max(0, until - max(0, began)) if end else int(admission.until is None)
            used += units * seconds
            cost += hourly * (seconds / 3600 if end else seconds)
            if admission.end not in (None, FINISHED):
                lost += units * seconds
                lost_in_all += units * (until - began)
    return used, (lost, lost_in_all), cost if priced else None


def _could_be_served(workload: Workload) -> bool:
    """One that no quota holds would count its wait to the end of the run against its team."""
    shape = workload.shape
    return shape is not None and not workload.flaw and bool(shape.shrinkable or shape.fits_an_empty_tree())


def _fairness(workloads: list[Workload], outcome: Outcome, resource: str) -> float | None:
    served: Counter[object] = Counter()
    wanted: Counter[object] = Counter()
    end = outcome.end
    for workload in filter(takes_part, workloads):
        if workload.state == PENDING and not workload.admissions and not _could_be_served(workload):
            continue
        units = workload.demand.totals.get(resource, 0)
        ran = sum((end if each.until is None else each.until) - (each.at or 0) for each in workload.admissions)
        served[workload.local_queue] += units * (ran if end else workload.state == RUNNING)
        wanted[workload.local_queue] += units * (ran + wait_of(workload, end) if end else 1)
    ratios = [served[team] / wanted[team] for team in wanted if wanted[team]]
    squares = sum(ratio * ratio for ratio in ratios)
    return sum(ratios) ** 2 / (len(ratios) * squares) if len(ratios) > 1 and squares else None
