"""One cluster over time: what becomes of a workload between its arrival and its end."""

from functools import partial
from typing import TYPE_CHECKING

from dispatch.core.admission.demand import Obstacle
from dispatch.core.admission.sharing import UsageSharing
from dispatch.core.admission.topology.placement import place
from dispatch.core.admission.workload import (
    ABSENT,
    EVICTED,
    FINISHED,
    INACTIVE,
    PENDING,
    PREEMPTED,
    RESERVED,
    RUNNING,
    Admission,
    Workload,
)
from dispatch.core.building.cluster import ClusterBuilder
from dispatch.core.building.workloads import Binder
from dispatch.core.clock import Clock, Settings
from queues.manifests.dump import Objects
from queues.manifests.jobs.origin import is_bare_pod
from queues.manifests.schema.workload import Workload as WorkloadObject

if TYPE_CHECKING:
    from dispatch.core.fleet.multikueue import Fleet


class Site:
    def __init__(self, name: str, objects: Objects, clock: Clock, settings: Settings) -> None:
        self.name = name
        self.clock = clock
        self.settings = settings
        self.fleet: Fleet | None = None
        self.workloads: list[Workload] = []  # its own: no copies from a manager
        self.history: list[Admission] = []  # every reservation, copies' too
        self.unplaceable: list[Workload] = []  # held up by Nodes that the dump lacks, until something is released
        self.configure(objects)

    def configure(self, objects: Objects) -> None:
        settings = self.settings
        self.objects = objects
        self.pods_ready = objects.configuration.pods_ready
        self.builder = ClusterBuilder(self.name, objects, seed=settings.seed, shortcuts=settings.shortcuts)
        self.binder = Binder(self.builder, reads_status=settings.mode != "replay")
        self.cluster = self.builder.cluster
        self.sampled = [
            (local_queue, queue.sharing)
            for queue in self.cluster.queues.values()
            if isinstance(queue.sharing, UsageSharing)
            for local_queue in queue.local_queues
        ]
        if settings.mode == "replay":
            for local_queue, _ in self.sampled:
                local_queue.consumed = {}
        self.rank_local_queues()

    def rank_local_queues(self) -> None:
        for queue in self.cluster.queues.values():
            if queue.sharing:
                for local_queue in queue.local_queues:
                    queue.sharing.rank(local_queue)

    def create(self, source: WorkloadObject) -> Workload:
        metadata, settings = source.metadata, self.settings
        created = int(metadata.creation_timestamp.timestamp()) if metadata.creation_timestamp else settings.undated
        # The name makes the uid unique where a file repeats one; a workload without a uid goes last in its second.
        workload = Workload(
            source, created - settings.start, f"{metadata.uid or '~'} {metadata.namespace}/{metadata.name}"
        )
        self.binder.bind(workload)
        workload.queue_at(workload.created)
        return workload

    def enqueue(self, workload: Workload) -> None:
        workload.state = PENDING if workload.active else INACTIVE
        if workload.shape and not workload.held_back and workload.state is PENDING:
            self.cluster.join(workload, workload.shape.queue)

    def rest(self, workload: Workload, until: int) -> None:
        """Back off: keep a place in the queue, but do not take part."""
        if not workload.shape or workload.held_back or not workload.source.spec.active:
            return self.enqueue(workload)
        workload.state, workload.held_back = PENDING, Obstacle("Backoff", str(until))
        workload.shape.queue.resting.append(workload)
        self.clock.set_timer(until, partial(self._end_rest, workload), lambda: self._rests(workload))

    def _rests(self, workload: Workload) -> bool:
        return workload.held_back is not None and workload.held_back.code == "Backoff"

    def _end_rest(self, workload: Workload) -> None:
        self.dequeue(workload)
        self.enqueue(workload)

    def dequeue(self, workload: Workload) -> None:
        if workload.shape and workload.queued:
            self.cluster.leave(workload, workload.shape.queue)
            self.cluster.wake(workload.shape.queue.tree)
        elif workload.shape and self._rests(workload):
            workload.shape.queue.resting.remove(workload)
            workload.held_back = None

    def settle(self) -> None:
        for reserved, victims in self.cluster.cycles_until_settled(self.clock.now):
            for admission in reserved:
                workload = admission.workload
                if workload.rank[1] != workload.created:
                    workload.queue_at(workload.created)
                self.take_up(admission)
                if admission.queue.checks:
                    self.await_checks(admission, admission.grant.checks)
                else:
                    self.start(admission, admission.reserved_at)
            for victim, preemptor in victims.items():
                victim.preempted_by = preemptor
                self.evict(victim, PREEMPTED)
            if victims:
                self.clock.stop_if_in_circles()

    def take_up(self, admission: Admission) -> None:
        admission.workload.admission, admission.workload.state = admission, RESERVED
        self.history.append(admission)

    def await_checks(self, admission: Admission, pending: list[str]) -> None:
        """Outside controllers decide when a check passes. With the clock held, none does."""
        sharing, local_queue = admission.queue.sharing, admission.workload.local_queue
        if isinstance(sharing, UsageSharing) and local_queue and not admission.recorded:
            sharing.reserve(local_queue, admission.workload)
        if not pending:
            self._pass_checks(admission)
        elif self.settings.mode != "now":
            self.after(
                admission, admission.reserved_at + self.settings.check_delay, partial(self._pass_checks, admission)
            )

    def after(self, admission: Admission, time: int, action: partial[None]) -> None:
        self.clock.set_timer(time, action, lambda: admission.until is None)

    def _pass_checks(self, admission: Admission) -> None:
        grant = admission.grant
        if grant.multikueue_config is not None and self.fleet:
            return self.fleet.offer(admission, grant.multikueue_config)
        if grant.to_place_later:
            # Where the pods do not fit, the ProvisioningRequest is taken to have brought Nodes of its own.
            admission.placements = place(grant.to_place_later) or ()
            for placement in admission.placements:
                placement.occupy()
                placement.mirror(1)
        self.start(admission, self.clock.now)

    def start(self, admission: Admission, at: int, *, recorded: bool = False) -> None:
        workload, sharing = admission.workload, admission.queue.sharing
        admission.at, workload.state = at, RUNNING
        workload.admissions.append(admission)
        if sharing and isinstance(sharing, UsageSharing) and (local_queue := workload.local_queue):
            sharing.hold(local_queue, admission, 1)
            if not recorded:
                sharing.admit(local_queue, workload, at)
                self.cluster.stir(admission.queue)
        if workload.offer and self.fleet:
            return self.fleet.note_admitted(workload)
        delay = 0 if recorded else self.settings.startup_delay
        if delay and self.pods_ready and delay > (timeout := self.pods_ready.timeout or delay):
            return self.after(admission, at + timeout, partial(self._time_out, admission))
        due = None if workload.runtime is None else at + delay + workload.runtime
        limit = workload.time_limit
        if limit and (due is None or due > at + limit - workload.past_execution):
            self.after(admission, at + limit - workload.past_execution, partial(self.deactivate, admission))
        elif due is not None:
            self.clock.finish_at(due if due > 0 else 0, admission)

    def release(self, admission: Admission, end: str) -> None:
        workload, sharing, now = admission.workload, admission.queue.sharing, self.clock.now
        self.cluster.release(admission)
        admission.until, admission.end, workload.admission = now, end, None
        if admission.at is not None:
            workload.past_execution += now - admission.at
            if sharing and isinstance(sharing, UsageSharing) and workload.local_queue:
                sharing.hold(workload.local_queue, admission, -1)
        if admission.offer and self.fleet:
            self.fleet.close(admission.offer)
        while self.unplaceable:
            waiting = self.unplaceable.pop()
            if waiting.queued:
                self.dequeue(waiting)
                waiting.flaw = None
                self.enqueue(waiting)

    def finish(self, admission: Admission) -> None:
        if admission.offer and self.fleet and self.fleet.finishes_unheard(admission.offer):
            return
        self.release(admission, FINISHED)
        admission.workload.state = FINISHED

    def deactivate(self, admission: Admission) -> None:
        self.release(admission, EVICTED)
        admission.workload.state = INACTIVE
        _drop_entry_penalty(admission.workload)

    def evict(self, admission: Admission, end: str, *, to_the_back: bool = False) -> None:
        """A victim keeps its queue time; one that a check sent back starts anew."""
        workload = admission.workload
        self.release(admission, end)
        self.clock.note_eviction(admission)
        if workload.offer and self.fleet and self.fleet.note_evicted(workload, admission):
            return
        if admission.at is not None and workload.source.metadata.owner_references and is_bare_pod(workload.source):
            workload.state = FINISHED
            return
        if to_the_back:
            workload.queue_at(self.clock.now)
        self.enqueue(workload)

    def _time_out(self, admission: Admission) -> None:
        assert self.pods_ready
        workload, strategy = admission.workload, self.pods_ready.requeuing_strategy
        workload.backoffs += 1
        if strategy.backoff_limit_count is not None and workload.backoffs > strategy.backoff_limit_count:
            return self.deactivate(admission)
        if is_bare_pod(workload.source):
            return self.evict(admission, EVICTED)
        self.release(admission, EVICTED)
        self.clock.note_eviction(admission)
        if strategy.timestamp == "Eviction":
            workload.queue_at(self.clock.now)
        delay = min(strategy.backoff_base_seconds << (workload.backoffs - 1), strategy.backoff_max_seconds)
        self.rest(workload, self.clock.now + delay)

    def delete(self, workload: Workload) -> None:
        if workload.admission:
            self.release(workload.admission, EVICTED)
        _drop_entry_penalty(workload)
        self.dequeue(workload)
        workload.state = ABSENT


def _drop_entry_penalty(workload: Workload) -> None:
    """It outlasts an eviction, but not the workload."""
    local_queue = workload.local_queue
    if local_queue and local_queue.queue and isinstance(sharing := local_queue.queue.sharing, UsageSharing):
        sharing.forgive(local_queue, workload)
