"""Preemption and sharing settings that do nothing, and preemption that does too much."""

from collections.abc import Iterator
from functools import partial

from dispatch.analysis.fidelity.caveats import mostly_guessed, runtime_sources
from dispatch.analysis.findings.finding import Scene, Seen, in_mode
from dispatch.analysis.fixes import policies
from dispatch.analysis.fixes.changes import Change, Effort, named, queue_setting, switch
from dispatch.analysis.livelock import describe_loop, lost_in
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.workload import Admission, Workload
from dispatch.scenarios import edits
from dispatch.words.units import counted, duration, joined
from queues.manifests.schema.configuration import Configuration

_THRASHING = 3  # preemptions of one workload


def _ineffective(
    queues: list[ClusterQueue],
    setting: str,
    unless: str,
    advice: str,
    changes: list[Change],
    code: str = "PreemptionWithoutEffect",
) -> Iterator[Seen]:
    if queues:
        message = f"{setting} on {joined([queue.name for queue in queues])} has no effect {unless}."
        yield Seen(
            code, "warning", message, [f"ClusterQueue {queue.name}" for queue in queues], changes=changes, advice=advice
        )


def _unset(queues: list[ClusterQueue], what: str, **policies: str) -> list[Change]:
    wording = f"set {what} to Never on {joined(map(named, queues))}"
    return [queue_setting(queue, wording, lambda each: edits.set_preemption(each, **policies)) for queue in queues]


def without_effect(scene: Scene) -> Iterator[Seen]:
    site, fair = scene.site, bool(scene.site.cluster.rules.fair_strategies)
    reclaiming = [each for each in scene.queues if each.spec.preemption.reclaim_within_cohort != "Never"]
    alone = [each for each in reclaiming if not each.parent]
    unset = _unset(alone, "the cohort policies", reclaim="Never", borrow="Never")
    advice = "If it is meant to share quota, give it a cohort instead."
    yield from _ineffective(alone, "reclaimWithinCohort", "without a cohort", advice, unset)
    only = [each for each in reclaiming if each.parent and len(each.tree.queues) == 1]
    unset = _unset(only, "the cohort policies", reclaim="Never", borrow="Never")
    advice = "If it is meant to share quota, check the spelling of its cohort's name."
    yield from _ineffective(only, "reclaimWithinCohort", "while no other queue is in its cohort tree", advice, unset)
    ignored = [each for each in scene.queues if each.parent and each.borrows_by_preempting and fair]
    unset = _unset(ignored, "borrowWithinCohort", borrow="Never")
    yield from _ineffective(
        ignored, "borrowWithinCohort", "under fair sharing", "Weights decide who may preempt to borrow.", unset
    )
    # Without the Configuration, nothing says that fair sharing is off.
    if site.objects.has(Configuration) and not fair:
        weighted = [each for each in scene.queues if each.weight != 1]
        enable = switch(
            Effort.PREEMPTION,
            "turn fair sharing on",
            lambda draft: draft.configure(site.name, partial(edits.set_fair_sharing, on=True)),
        )
        yield from _ineffective(
            weighted, "fairSharing.weight", "while fair sharing is off", "", [enable], "WeightWithoutEffect"
        )


def _gentler(lost: list[Admission]) -> list[Change]:
    """One step less of each right by which they were preempted."""
    pairs = [
        (each.preempted_by.shape.queue, each.queue) for each in lost if each.preempted_by and each.preempted_by.shape
    ]
    changes = {}
    for queue, victims in dict.fromkeys(pairs):
        if queue.name == victims.name:
            field, value = "withinClusterQueue", "LowerPriority" if queue.preempts_equals else "Never"
        elif queue.borrows_by_preempting:
            field, value = "borrowWithinCohort", "Never"
        else:
            field, value = "reclaimWithinCohort", "LowerPriority" if queue.reclaims_any else "Never"
        changes[queue, field] = policies.preemption(queue, field, value)
    return list(changes.values())


def loop(scene: Scene) -> Iterator[Seen]:
    livelock = scene.outcome.simulation.livelock
    lost = lost_in(livelock) if livelock else []
    if livelock and lost[0].queue.rules.cluster == scene.site.name:
        described = describe_loop(livelock)
        yield Seen(
            "PreemptionLoop",
            "error",
            described.message.partition(" The settings behind it")[0],
            [f"Workload {key}" for key in described.workloads],
            [
                *described.settings,
                *([f"It begins {duration(livelock.at)} into the {scene.outcome.options.mode}."] if livelock.at else []),
            ],
            other_cost=f"{counted(len(described.workloads), 'workload')} making no progress",
            find_changes=partial(_gentler, lost),
            mode=scene.outcome.options.mode,
        )


def _interrupted(workload: Workload) -> list[Admission]:
    """An admission undone in the instant it was made lost nothing: that is a backlog sorting itself out."""
    return [each for each in workload.admissions if each.preempted_by and each.until != each.reserved_at]


def thrashing(scene: Scene) -> Iterator[Seen]:
    """Counts the preemptions that Kueue recorded, and those of the run unless its runtimes are guesses."""
    outcome = scene.outcome
    if outcome.simulation.livelock:
        return
    mode, trusted = outcome.options.mode, not mostly_guessed(runtime_sources(outcome), outcome)
    victims: dict[ClusterQueue, dict[Workload, int]] = {}
    for workload in scene.site.workloads:
        status = workload.source.status if mode != "replay" else None
        times = status.preemptions if status and not status.holds("Finished") else 0
        times += len(_interrupted(workload)) if trusted and workload.admissions else 0
        if times >= _THRASHING and workload.shape:
            victims.setdefault(workload.shape.queue, {})[workload] = times
    for queue, counts in victims.items():
        worst = sorted(counts, key=lambda each: -counts[each])
        lost = [each for workload in worst for each in _interrupted(workload)]
        seconds = sum((each.until or 0) - (each.at or 0) for each in lost)
        who = f"{worst[0].key} is" if len(worst) == 1 else f"{len(worst):,} workloads are"
        yield Seen(
            "Thrashing",
            "warning",
            f"{who} preempted again and again in {queue.name}{in_mode(mode)}.",
            [f"ClusterQueue {queue.name}", *(f"Workload {each.key}" for each in worst[:10])],
            [f"{each.key}: {counts[each]:,} times." for each in worst[:5]],
            other_cost=counted(sum(counts.values()), "preemption")
            + (f", {duration(seconds)} of running lost" if seconds else ""),
            find_changes=partial(_calmer, lost),
            advice="Checkpoints would keep the work; more nominal quota would keep it from running on borrowed quota.",
            mode="forecast" if mode == "now" else mode,
        )


def _calmer(lost: list[Admission]) -> list[Change]:
    by_queue = [each.preempted_by.shape.queue for each in lost if each.preempted_by and each.preempted_by.shape]
    worst = max(dict.fromkeys(by_queue), key=by_queue.count, default=None)
    return _gentler(
        [
            each
            for each in lost
            if each.preempted_by and each.preempted_by.shape and each.preempted_by.shape.queue is worst
        ]
    )
