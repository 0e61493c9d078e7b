"""A preemption loop, with the workloads in it and the settings that keep it going."""

from msgspec import Struct

from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.workload import Admission
from dispatch.core.clock import Livelock
from dispatch.words.units import joined


class Loop(Struct):
    at: int
    workloads: list[str]
    settings: list[str]
    message: str


def lost_in(livelock: Livelock) -> list[Admission]:
    """The later half of each workload's evictions, by when the loop has set in."""
    return [admission for admissions in livelock.evictions.values() for admission in admissions[len(admissions) // 2 :]]


def describe_loop(livelock: Livelock) -> Loop:
    lost = lost_in(livelock)
    victims = sorted({admission.workload.key for admission in lost})
    preemptors = sorted({admission.preempted_by.key for admission in lost if admission.preempted_by})
    settings = sorted({setting for admission in lost for setting in _settings(admission)})
    if victims == preemptors:
        story = f"{joined(victims)} preempt each other for ever"
    elif preemptors:
        pairs = sorted({(each.preempted_by.key, each.workload.key) for each in lost if each.preempted_by})
        steps = [f"{preemptor} preempts {victim}" for preemptor, victim in pairs]
        story = f"{joined(steps)}; Kueue then admits {'the victims' if victims[1:] else victims[0]} again, for ever"
    else:
        story = f"{joined(victims)} would be evicted and admitted again for ever"
    message = f"{story}. The settings behind it: {'; '.join(settings)}."
    return Loop(livelock.at, sorted({*victims, *preemptors}), settings, message)


def _settings(lost: Admission) -> list[str]:
    shape = lost.preempted_by and lost.preempted_by.shape
    if not shape:
        return ["Configuration: waitForPodsReady.timeout is shorter than the pods take to start"]
    queue = shape.queue
    settings = [
        f"ClusterQueue {queue.name}: {setting}" for setting in _policies(queue, same=queue.name == lost.queue.name)
    ]
    if queue.rules.fair_strategies and queue.name != lost.queue.name:
        settings.append(f"Configuration: fairSharing.preemptionStrategies: {', '.join(queue.rules.fair_strategies)}")
    return settings


def _policies(queue: ClusterQueue, *, same: bool) -> list[str]:
    preemption = queue.spec.preemption
    if same:
        policies = [f"preemption.withinClusterQueue: {preemption.within_cluster_queue}"] if queue.preempts_own else []
        policies += ["kueueui/share-preemption: true"] if queue.preempts_for_share else []
        policies += [f"admissionScope: {queue.spec.admission_mode}"] if queue.sharing else []
    else:
        policies = [f"preemption.reclaimWithinCohort: {preemption.reclaim_within_cohort}"]
        if queue.borrows_by_preempting and not queue.rules.fair_strategies:
            policies.append("preemption.borrowWithinCohort.policy: LowerPriority")
    return policies + (["flavorFungibility.whenCanPreempt: MayStopSearch"] if queue.stops_to_preempt else [])
