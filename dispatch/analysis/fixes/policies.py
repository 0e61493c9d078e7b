"""Remedies that change who goes first: strategy, preemption, weight and dispatch."""

from collections.abc import Iterator
from functools import partial
from math import ceil

from dispatch.analysis.fixes.changes import Change, Changes, Effort, Spot, named, queue_setting, switch
from dispatch.analysis.fixes.drafts import Draft
from dispatch.analysis.run import Outcome
from dispatch.core.admission.queues import ClusterQueue
from dispatch.scenarios import edits
from dispatch.scenarios.releases import MODELLED_VERSION, STEP_SIZE_SINCE, release
from dispatch.words.units import number
from queues.manifests.schema.configuration import ALL_AT_ONCE, INCREMENTAL

_FREEABLE = ("Short", "NoRoomOnNodes")
_MOST_WEIGHT_GAIN = 32


def strategy(queue: ClusterQueue, name: str) -> Change:
    return queue_setting(queue, f"switch {named(queue)} to {name}", partial(edits.set_strategy, strategy=name))


def preemption(queue: ClusterQueue, field: str, value: str, effort: Effort = Effort.PREEMPTION) -> Change:
    argument = {"withinClusterQueue": "within", "reclaimWithinCohort": "reclaim", "borrowWithinCohort": "borrow"}[field]
    return queue_setting(
        queue,
        f"set {field}: {value} on {named(queue)}",
        lambda each: edits.set_preemption(each, **{argument: value}),
        effort,
    )


def dispatcher(cluster: str, name: str, step_size: int | None = None) -> Change:
    edit = partial(edits.set_dispatcher, dispatcher=name, step_size=step_size)
    steps = f" with stepSize: {step_size}" if step_size else ""
    wording = f"switch to the {name.partition('dispatcher-')[2]} dispatcher{steps}"
    return switch(Effort.SETTING, wording, lambda draft: draft.configure(cluster, edit))


def can_step(outcome: Outcome) -> bool:
    """Whether this Kueue has the incremental dispatcher's stepSize."""
    settings = edits.settings_in(edits.configuration_of(outcome.simulation.home.objects))
    return edits.api_version(settings) == "v1beta2" and release(outcome.version or MODELLED_VERSION) >= STEP_SIZE_SINCE


def clear_the_way(spot: Spot) -> Iterator[Changes]:
    blocker = spot.cause.blocker
    if blocker and blocker.shape:
        queue = blocker.shape.queue
        if spot.cause.code == "RoomHeld":
            yield [preemption(queue, "reclaimWithinCohort", "Any", Effort.SETTING)]
        if queue.spec.queueing_strategy != "BestEffortFIFO":
            yield [strategy(queue, "BestEffortFIFO")]


def offer_to_all(spot: Spot) -> Iterator[Changes]:
    in_rounds = spot.site.objects.configuration.multi_kueue.dispatcher_name == INCREMENTAL
    if in_rounds and any(each.code == "NotNominated" for each in spot.cause.workers.values()):
        yield [dispatcher(spot.site.name, ALL_AT_ONCE)]


def allow_preemption(spot: Spot) -> Iterator[Changes]:
    """Every right that the queue lacks. The search then takes away those that are not needed, from the last."""
    if not spot.verdicts(*_FREEABLE):
        return
    queue = spot.queue
    lacking = [
        ("withinClusterQueue", "LowerPriority", not queue.preempts_own),
        ("reclaimWithinCohort", "LowerPriority", queue.parent and not queue.reclaims),
        ("reclaimWithinCohort", "Any", queue.parent and not queue.reclaims_any),
        ("borrowWithinCohort", "LowerPriority", queue.parent and not queue.borrows_by_preempting),
    ]
    yield [preemption(queue, field, value) for field, value, lacks in lacking if lacks]


def raise_weight(spot: Spot) -> Iterator[Changes]:
    if not spot.verdicts("Short"):
        return
    queue = spot.queue
    if queue.rules.fair_strategies and queue.reclaims and queue.weight < _MOST_WEIGHT_GAIN:

        def edit(draft: Draft, by: int) -> None:
            draft.edit(spot.site.name, "ClusterQueue", queue.name, partial(edits.set_weight, weight=queue.weight + by))

        wording = f"raise the weight of {named(queue)} from {number(queue.weight)} to {{}}"
        gain = ceil(max(1, queue.weight) * _MOST_WEIGHT_GAIN)
        yield [Change(Effort.PREEMPTION, wording, edit, "", gain, lambda by: number(queue.weight + by))]
