"""One run of a plan, cut down to what the search needs."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import inf
from typing import Literal

from msgspec import Struct

from dispatch.analysis.advisor.moves import Plan
from dispatch.analysis.fidelity.caveats import Caveat
from dispatch.analysis.metrics.conditions import Condition, is_of_team
from dispatch.analysis.metrics.summary import Summary, summary, takes_part, wait_of
from dispatch.analysis.run import Outcome
from dispatch.core.admission.quota import Charges
from dispatch.core.admission.workload import PENDING, WAITING, Workload
from dispatch.core.site import Site
from dispatch.words.units import resource_order

# Of a history: all of it, the part that the search sees, and the part that it does not.
Part = Literal["whole", "seen", "unseen"]
Place = tuple[str, str, str]  # cluster, queue, flavor


class Trial(Struct, frozen=True, array_like=True):
    plan: Plan
    part: Part
    seed: int = 0  # added to the one that was asked for


class Load(Struct, array_like=True):
    """Of one queue on one flavor. Amounts are of the flavor's foremost resource, times seconds."""

    place: Place
    ran: float = 0
    waited: float = 0  # only the team's, where the goal is a team's
    # What its workloads ask for in all, which gives the proportions of the resources.
    mix: dict[str, int] = {}


class Result(Struct, array_like=True):
    figures: Summary  # the team's, where the goal is a team's
    overall: Summary
    stranded: list[int]  # checksums of names
    loads: list[Load]
    # Only for runs of the whole. Of each namespace and of the highest priority: how many started, and their mean wait.
    groups: dict[str, tuple[int, float]] = {}
    caveats: list[Caveat] = []  # only for the baseline
    misrouted: int = 0  # of the goal's workloads: those that wait, and are in line for no quota


def result_of(outcome: Outcome, goal: Condition, left_out: Iterable[Workload]) -> Result:
    """`left_out` did not take part. Whether one of them could ever fit needs no run."""
    overall, now = summary(outcome), outcome.options.mode == "now"
    waiting = [each for _, each in outcome.workloads() if each.state in WAITING]
    stranded = [each for each in waiting if not now or outcome.reasons.causes.of(each).never]
    stranded += [each for each in left_out if each.shape and not each.shape.fits_an_empty_tree()]
    loads = [load for site in outcome.simulation.sites.values() for load in _loads(outcome, site, goal.team)]
    figures = goal.figures(outcome) if goal.team else overall
    own = [each for each in waiting if not goal.team or is_of_team(each, goal.team)]
    misrouted = sum(each.state == PENDING and bool(each.flaw or not each.shape) for each in own)
    return Result(figures, overall, [zlib.crc32(each.key.encode()) for each in stranded], loads, misrouted=misrouted)


def waits_by_group(outcome: Outcome) -> dict[str, tuple[int, float]]:
    started = [each for _, each in outcome.workloads() if each.admissions and takes_part(each)]
    priorities = {each.priority for each in started}
    waits: defaultdict[str, list[int]] = defaultdict(list)
    top = max(priorities) if len(priorities) > 1 else None
    for each in started:
        seconds = wait_of(each, outcome.end)
        waits[f"namespace {each.namespace}"].append(seconds)
        if each.priority == top:
            waits[f"priority {top}"].append(seconds)
    return {group: (len(own), sum(own) / len(own)) for group, own in waits.items()}


def _loads(outcome: Outcome, site: Site, team: str) -> Iterator[Load]:
    end = outcome.end
    # By what is charged: how many workloads, the seconds that they ran, and the seconds that they waited.
    totals: defaultdict[Charges, list[float]] = defaultdict(lambda: [0, 0, 0])
    since: dict[Workload, int] = {}
    for admission in site.history:
        workload, until = admission.workload, end if admission.until is None else admission.until
        entry = totals[admission.grant.charges]
        entry[0] += 1
        entry[1] += max(0, until - max(0, admission.reserved_at)) if end else admission.until is None
        if not admission.recorded and (not team or is_of_team(workload, team)):
            entry[2] += admission.reserved_at - since.get(workload, workload.created) if end else 0
        since[workload] = until
    for queue in site.cluster.queues.values():
        for workload in queue.line:
            for step in (
                workload.shape.plan.steps if workload.shape and (not team or is_of_team(workload, team)) else ()
            ):
                for option in step.options:
                    totals[option.charges][0] += 1
                    totals[option.charges][2] += (max(1, end - workload.created) if end else 1) / len(step.options)
    loads: dict[Place, Load] = {}
    for charges, (count, ran, waited) in totals.items():
        counted = set()
        for account, units in sorted(charges, key=lambda each: resource_order(each[0].pair.resource)):
            place = (site.name, account.node.name, account.pair.flavor)
            load = loads.get(place) or loads.setdefault(place, Load(place))
            load.mix[account.pair.resource] = load.mix.get(account.pair.resource, 0) + int(units * count)
            if place not in counted:
                counted.add(place)
                load.ran, load.waited = load.ran + units * ran, load.waited + units * waited
    for load in loads.values():
        load.mix = {resource: min(units, 2**63 - 1) for resource, units in load.mix.items()}
        yield load


def score(goal: Condition, result: Result | None, baseline: Result) -> tuple[float, float, float]:
    """Lower is better. Where the goal's own figure is flat, the waits show the way."""
    if result is None or result.overall.livelock:
        return inf, inf, inf
    figures = result.figures
    value = goal.value(figures)
    if value is None or goal.operator in ("=", "==", "!="):
        first = goal.shortfall(figures, baseline.figures)
    else:
        first = value if goal.operator.startswith("<") else -value
    return first, figures.wait.never_started or figures.waiting, figures.wait.mean_started or 0


def is_safe(result: Result | None, baseline: Result) -> bool:
    """No loop, and nobody stranded who was not. Where the baseline loops, who would have run is unknown."""
    if result is None or result.overall.livelock:
        return False
    return baseline.overall.livelock or set(result.stranded) <= set(baseline.stranded)
