"""Workloads that could run, and do not get their turn."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from dispatch.analysis.fidelity.caveats import mostly_guessed, runtime_sources
from dispatch.analysis.findings.finding import Scene, Seen
from dispatch.analysis.fixes import jobs, policies, quota
from dispatch.analysis.fixes.changes import Changes
from dispatch.analysis.fixes.search import openings
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.workload import PENDING, Workload
from dispatch.words.units import counted, duration, joined

_LONG_WAIT = 3600
_OVERTAKERS = 5
_TIMES_THEIR_WAIT = 10


def overtaken(scene: Scene) -> Iterator[Seen]:
    """In each queue, whether the longest wait is far longer than that of the many who came later and went first."""
    outcome = scene.outcome
    mode, hopeless = (
        outcome.options.mode,
        {each for cause, held in scene.waiting.items() if cause.never or cause.obstacle for each in held},
    )
    if outcome.simulation.livelock or mostly_guessed(runtime_sources(outcome), outcome):
        return
    starts: dict[ClusterQueue, dict[Workload, int]] = {}
    for each in scene.site.workloads:
        if each.shape and (each.admissions or (each.state is PENDING and each not in hopeless)):
            starts.setdefault(each.shape.queue, {})[each] = (
                (each.admissions[0].at or 0) if each.admissions else outcome.end
            )
    for queue, started in starts.items():
        open_cases = [
            each
            for each in started
            if not (each.admissions and each.admissions[0].recorded) and not _has_run(each, mode)
        ]
        starved = max(open_cases, key=lambda each: started[each] - each.created, default=None)
        if starved is None or (waited := started[starved] - starved.created) < _LONG_WAIT:
            continue
        later = [
            each
            for each, at in started.items()
            if each.admissions and each.created > starved.created and at <= started[starved] - bool(starved.admissions)
        ]
        theirs = median([started[each] - each.created for each in later] or [0])
        if len(later) >= _OVERTAKERS and waited >= _TIMES_THEIR_WAIT * theirs:
            higher = sum(each.priority > starved.priority for each in later)
            verb = "has waited" if mode == "now" else f"waits, in the {mode},"
            yield Seen(
                "Starvation",
                "warning",
                f"{starved.key} {verb} {duration(waited)} in {queue.name}, "
                f"while {len(later):,} later workloads went first.",
                [f"ClusterQueue {queue.name}"],
                [f"Their median wait: {duration(theirs)}. {counted(higher, 'has', 'have')} a higher priority."],
                [starved],
                find_changes=partial(_its_turn, scene, queue, starved, later),
                mode="forecast" if mode == "now" else mode,
            )


def _has_run(workload: Workload, mode: str) -> bool:
    """One that has held quota has not been waiting ever since its creation."""
    status = workload.source.status
    return mode != "replay" and bool(status and (status.admission or status.condition("Evicted")))


def _its_turn(scene: Scene, queue: ClusterQueue, starved: Workload, later: list[Workload]) -> Changes:
    top = max(each.priority for each in later)
    if top > starved.priority:
        return [jobs.priority_change(scene.site.name, starved, top, f"the priority of {starved.key}")]
    return [policies.strategy(queue, "StrictFIFO")] if queue.spec.queueing_strategy == "BestEffortFIFO" else []


def never_started(scene: Scene) -> Iterator[Seen]:
    """At the end of a forecast, all that still runs is a service."""
    outcome = scene.outcome
    if outcome.options.mode == "now" or outcome.simulation.livelock or outcome.options.horizon:
        return
    held: dict[ClusterQueue, list[Workload]] = {}
    for cause, workloads in scene.waiting.items():
        if cause.code in ("InsufficientQuota", "NoRoomInTopology") and cause.example.shape:
            held.setdefault(cause.example.shape.queue, []).extend(workloads)
    for queue, workloads in held.items():
        if services := [
            each.workload.key for other in queue.tree.queues for each in other.running[:5] if each.at is not None
        ]:
            yield Seen(
                "StarvedByServices",
                "warning",
                f"{joined([each.key for each in workloads], 2)} cannot start in {queue.name} "
                "even once every job has ended: services hold the rest.",
                [f"ClusterQueue {queue.name}"],
                [f"Taken to run for ever: {joined(services)}.", scene.why(workloads[0])],
                workloads,
                find_changes=partial(_more_quota, scene, workloads[0]),
                advice="If they do end, say when with the annotation kueueui/runtime.",
                mode=outcome.options.mode,
            )


def _more_quota(scene: Scene, workload: Workload) -> Changes:
    return next(iter(openings(scene.outcome, scene.site, workload, (quota.raise_limits, quota.add_quota))), ())
