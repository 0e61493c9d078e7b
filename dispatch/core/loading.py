"""Bringing a site to the state that a snapshot records, or that it had before its configuration changed."""

import re
from functools import partial

from dispatch.core.admission.demand import Obstacle
from dispatch.core.admission.sharing import UsageSharing
from dispatch.core.admission.workload import (
    ABSENT,
    EVICTED,
    FINISHED,
    INACTIVE,
    PENDING,
    PREEMPTED,
    Admission,
    Workload,
)
from dispatch.core.building.gaps import recorded_message
from dispatch.core.site import Site
from queues.manifests.dump import Objects
from queues.manifests.schema.base import Condition, Time
from queues.manifests.schema.workload import Workload as WorkloadObject
from queues.manifests.schema.workload import WorkloadStatus

_NO_PLACEMENT = re.compile(r"topology|requested level", re.IGNORECASE)
_ORPHANING = ("LocalQueueMissing", "ClusterQueueMissing", "Terminating")


def seconds(site: Site, time: Time | None, otherwise: int = 0) -> int:
    return otherwise if time is None else int(time.timestamp()) - site.settings.start


def _since(site: Site, condition: Condition | None, otherwise: int = 0) -> int:
    return seconds(site, condition.last_transition_time, otherwise) if condition else otherwise


def load(site: Site, workload: Workload) -> Admission | None:
    """Returns a reservation that is yet to be resumed, once every workload holds its quota."""
    status = workload.source.status
    if status is None:
        site.enqueue(workload)
        return None
    workload.past_execution = status.past_execution_seconds
    finished, reserved = status.holds("Finished"), status.holds("QuotaReserved")
    admission = None
    if status.admission and (reserved or not status.condition("QuotaReserved")):
        reserved_at = _since(site, reserved or status.holds("Admitted"), min(0, workload.created))
        admission = site.binder.recorded(workload, status.admission, reserved_at)
    if finished:
        workload.state = FINISHED
        if admission and (admitted := status.holds("Admitted")):
            admission.at, admission.until, admission.end = _since(site, admitted), _since(site, finished), FINISHED
            workload.admissions.append(admission)
            site.history.append(admission)
        return None
    if admission is None:
        _load_pending(site, workload, status)
        return None
    site.cluster.hold(admission)
    site.take_up(admission)
    if status.holds("Admitted") or not status.conditions:
        site.start(admission, _since(site, status.holds("Admitted"), admission.reserved_at), recorded=True)
    return admission


def _load_pending(site: Site, workload: Workload, status: WorkloadStatus) -> None:
    evicted, pods_ready = status.holds("Evicted"), site.pods_ready
    by_eviction = not pods_ready or pods_ready.requeuing_strategy.timestamp == "Eviction"
    if evicted and (evicted.reason == "AdmissionCheck" or (evicted.reason == "PodsReadyTimeout" and by_eviction)):
        workload.queue_at(_since(site, evicted))
    if status.requeue_state:
        workload.backoffs = status.requeue_state.count
        if (until := seconds(site, status.requeue_state.requeue_at)) > 0:
            return site.rest(workload, until)
    unknown = site.builder.gaps.assumed.keys() & {"Node", "Topology", "ResourceFlavor"}
    if unknown and not workload.flaw and _NO_PLACEMENT.search(recorded_message(workload.source)):
        workload.flaw = Obstacle("NodesUnknown")
        if site.cluster.dispatches and not site.unplaceable:
            site.cluster.run_as_one()  # a victim in any tree brings it back, in the very next cycle
        site.unplaceable.append(workload)
    site.enqueue(workload)


def resume(site: Site, admission: Admission) -> None:
    """Do what Kueue's controllers are about to do with a recorded reservation."""
    status = admission.workload.source.status
    assert status
    retries = [
        seconds(site, check.last_transition_time) + check.requeue_after_seconds
        for check in status.admission_checks
        if check.state == "Retry"
    ]
    if give_up_if_due(site, admission):
        return
    if any(check.state == "Rejected" for check in status.admission_checks):
        site.deactivate(admission)
    elif retries:
        site.after(admission, max(retries), partial(site.evict, admission, EVICTED, to_the_back=True))
    elif evicted := status.holds("Evicted"):
        site.evict(admission, PREEMPTED if evicted.reason == "Preempted" else EVICTED)
    elif admission.at is None and not admission.offer:
        site.await_checks(admission, status.unready(admission.grant.checks))


def give_up_if_due(site: Site, admission: Admission) -> bool:
    workload, queue = admission.workload, admission.queue
    local_queue = workload.local_queue
    policies = (queue.spec.stop_policy, local_queue.stop_policy if local_queue else "None")
    orphaned = any(each and each.code in _ORPHANING for each in (workload.held_back, queue.inactive))
    if not workload.source.spec.active:
        site.deactivate(admission)
    elif "HoldAndDrain" in policies or (admission.at is None and ("Hold" in policies or orphaned)):
        site.evict(admission, EVICTED)
    return admission.until is not None


def reconfigure(site: Site, objects: Objects, copies: list[Workload], lost_flavors: frozenset[str]) -> None:
    """A timed edit: build the cluster anew and carry every workload over. Queues forget, as on a restart."""
    old, workloads = site.cluster, [*site.workloads, *copies]
    resting = {workload: workload.held_back for queue in old.queues.values() for workload in queue.resting}
    site.configure(objects)
    site.unplaceable = []
    site.cluster.cycles, site.cluster.rules.met_tie = old.cycles, old.rules.met_tie
    for key, local_queue in site.cluster.local_queues.items():
        before = old.local_queues.get(key)
        local_queue.consumed, local_queue.sampled_at = (
            (before.consumed, before.sampled_at) if before else ({}, site.clock.now)
        )
    site.rank_local_queues()

    deleted, stranded = [], []
    for workload in workloads:
        current = None if workload.offer else objects.find("Workload", workload.name, workload.namespace)
        reactivated = False
        if current and isinstance(current.value, WorkloadObject):
            reactivated = current.value.spec.active and not workload.source.spec.active
            workload.source = current.value
            if reactivated:
                workload.past_execution = workload.backoffs = 0
        elif not workload.offer:
            deleted.append(workload)
        workload.queued, workload.memory = False, None
        site.binder.bind(workload)
        workload.queue_at(workload.queue_time)
        if workload.admission and not _carry_over(site, workload.admission, lost_flavors):
            stranded.append(workload.admission)
        elif workload in resting and workload.shape and not workload.held_back:
            workload.held_back = resting[workload]
            workload.shape.queue.resting.append(workload)
        elif workload.state == PENDING or (workload.state == INACTIVE and reactivated):
            site.enqueue(workload)
    for workload in deleted:
        workload.held_back = workload.held_back if workload.state != ABSENT else Obstacle("Deleted")
        if workload.state != FINISHED:
            site.delete(workload)
    for admission in stranded:
        if admission.until is None:
            site.evict(admission, EVICTED)
    for workload in workloads:
        if workload.admission:
            give_up_if_due(site, workload.admission)


def _carry_over(site: Site, admission: Admission, lost_flavors: frozenset[str]) -> bool:
    """In place, since timers refer to it. False where a Node or flavor that it ran on is gone."""
    new = site.binder.carried_over(admission)
    placed = sum(len(each.pods) for each in admission.placements)
    admission.queue, admission.grant, admission.placements = new.queue, new.grant, new.placements
    admission.victim_order = new.victim_order
    site.cluster.hold(admission)
    sharing, local_queue = admission.queue.sharing, admission.workload.local_queue
    if isinstance(sharing, UsageSharing) and local_queue:
        if admission.at is not None:
            sharing.hold(local_queue, admission, 1)
        elif not admission.recorded:
            sharing.reserve(local_queue, admission.workload)
    flavors = (account.pair.flavor for account, _ in admission.grant.charges)
    return placed == sum(len(each.pods) for each in admission.placements) and lost_flavors.isdisjoint(flavors)
