"""MultiKueue's lifecycle: the manager reserves, workers get copies, and the first to admit keeps the workload."""

import re
from collections import deque
from collections.abc import Container
from functools import partial
from random import Random

from msgspec import structs

from dispatch.core import loading
from dispatch.core.admission.workload import ABSENT, EVICTED, FINISHED, Admission, Workload
from dispatch.core.fleet.dispatchers import Dispatcher
from dispatch.core.fleet.dispatchers.registry import DISPATCHERS, dispatcher_name
from dispatch.core.fleet.offers import Offer, Worker
from dispatch.core.site import Site
from queues.manifests.quantities import parse_duration
from queues.manifests.schema.annotations import LATENCY
from queues.manifests.schema.kueue import ORIGIN, MultiKueueCluster, MultiKueueConfig
from queues.manifests.schema.workload import Workload as WorkloadObject
from queues.manifests.schema.workload import WorkloadStatus

_WORKER_LOST_TIMEOUT = 900
# Seconds that a real manager may take to make a copy, which are no wait for a round.
_COPYING_TIME = 10
# Before Kueue 0.13, only the check's message names the winner.
_WINNER_IN_MESSAGE = re.compile(r'reservation on "([^"]+)"')


class Fleet:
    def __init__(self, sites: dict[str, Site]) -> None:
        self.sites = sites
        self.manager, *self.remote_sites = sites.values()
        self.clock = self.manager.clock
        self.random = Random(self.manager.settings.seed)
        self.workers: dict[str, Worker] = {}
        self.dispatchers: dict[str, Dispatcher] = {}
        self.dispatch_settings: object = None
        self.offers: dict[Offer, None] = {}  # every one whose reservation still stands
        self.rounds_due: deque[Offer] = deque()
        self.admitted: dict[Offer, None] = {}  # a copy was admitted since winners were last chosen
        self.ended: deque[Offer] = deque()  # the winner stopped on its worker, and the manager is about to hear
        self.recorded_copies: dict[tuple[str, str], dict[str, WorkloadObject]] = {}
        self.copies_made = 0
        for site in sites.values():
            site.fleet = self
        self.read_configuration()

    def read_configuration(self) -> None:
        objects = self.manager.objects
        settings, clusters = objects.configuration.multi_kueue, objects.named(MultiKueueCluster)
        configs = objects.named(MultiKueueConfig)
        listed = [name for config in configs.values() for name in config.priorities]
        for name in dict.fromkeys([*self.workers, *clusters, *listed]):
            worker, cluster = self._worker(name), clusters.get(name)
            was_connected = worker.connected
            # Where the dump has no MultiKueueCluster at all, the kind is unknown, not empty.
            worker.connected = cluster.active if cluster else not objects.has(MultiKueueCluster)
            worker.latency = parse_duration(cluster.metadata.annotations.get(LATENCY, "0")) if cluster else 0
            if was_connected and not worker.connected:
                self._lose(worker, self.clock.now)
            elif worker.connected and not was_connected:
                self._regain(worker)
        # A dispatcher may keep accounts, which an edit to something else must not reset.
        if self.dispatch_settings != (configs, settings):
            self.dispatch_settings = (configs, settings)
            self.dispatchers = {
                name: DISPATCHERS.get(dispatcher_name(config, settings), Dispatcher)(
                    [self.workers[worker] for worker in config.priorities], config, settings
                )
                for name, config in configs.items()
            }
        for offer in list(self.offers):
            self._drop_unlisted(offer)
            if offer.is_open:
                self._copy_to_nominated(offer)
                self.admitted[offer] = None
                if offer.next_round is None:
                    self.rounds_due.append(offer)

    def pass_on_priorities(self) -> list[Site]:
        """Copies follow their original's priority in place. Returns the workers whose queues that reorders."""
        reordered: dict[Site, None] = {}
        for offer in self.offers:
            for name, copy in offer.copies.items():
                if copy.priority != offer.original.priority and self.workers[name].connected:
                    copy.source = _with_priority_of(offer.original, copy.source)
                    reordered[self.sites[name]] = None
        return list(reordered)

    def _drop_unlisted(self, offer: Offer) -> None:
        dispatcher = self.dispatchers.get(offer.config)
        if dispatcher is None:
            return
        listed = dispatcher.priorities
        if offer.winner and offer.winner not in listed:
            self.manager.after(offer.admission, self.clock.now, self._retry(offer))
        elif not offer.winner:
            offer.nominated = {name: since for name, since in offer.nominated.items() if name in listed}
            self._withdraw(offer, but=listed)

    def _retry(self, offer: Offer) -> partial[None]:
        return partial(self.manager.evict, offer.admission, EVICTED, to_the_back=True)

    def _worker(self, name: str) -> Worker:
        if name not in self.workers:
            site = self.sites.get(name)
            self.workers[name] = Worker(name, None if site is self.manager else site)
        return self.workers[name]

    def without_copies(self, site: Site, workloads: list[WorkloadObject]) -> list[WorkloadObject]:
        """A worker's own workloads. Copies are set aside for `load`."""
        origin, own = self.manager.objects.configuration.multi_kueue.origin, []
        for workload in workloads:
            metadata = workload.metadata
            if metadata.labels.get(ORIGIN) == origin and self.manager.objects.find(
                "Workload", metadata.name, metadata.namespace
            ):
                self.recorded_copies.setdefault((metadata.namespace, metadata.name), {})[site.name] = workload
            else:
                own.append(workload)
        return own

    def overflowed(self, offer: Offer) -> bool:
        dispatcher = self.dispatchers.get(offer.config)
        return dispatcher is None or offer.winner not in dispatcher.preferred

    def copies_on(self, site: Site) -> list[Workload]:
        left_behind = self.workers[site.name].left_behind if site.name in self.workers else []
        return [offer.copies[site.name] for offer in self.offers if site.name in offer.copies] + left_behind

    def load(self, admissions: list[Admission]) -> None:
        """Take up the offers that a snapshot records."""
        for admission in sorted(admissions, key=lambda each: (each.reserved_at, each.workload.rank)):
            original, status = admission.workload, admission.workload.source.status
            copies = self.recorded_copies.get((original.namespace, original.name), {})
            if status is None:
                continue
            winner = "" if admission.at is None else status.cluster_name or _named_in_message(status)
            is_offered = status.nominated_cluster_names and not status.unready(admission.grant.checks)
            if not (winner or copies or is_offered):
                continue
            offer = self._open(admission, admission.grant.multikueue_config or "", admission.reserved_at)
            for name in [winner] if winner else status.nominated_cluster_names:
                offer.nominated[self._worker(name).name] = admission.reserved_at
            for name, source in copies.items():
                copy = offer.copies[name] = self.sites[name].create(_with_priority_of(original, source))
                copy.offer = offer
                in_first_round = copy.created - offer.opened_at <= _COPYING_TIME
                offer.nominated[self._worker(name).name] = offer.opened_at if in_first_round else copy.created
                if (held := loading.load(self.sites[name], copy)) and held.until is None:
                    loading.resume(self.sites[name], held)
            if admission.at is None:
                self._drop_unlisted(offer)
                self._resume(offer)
            else:
                self._resume_winner(offer, winner or next(iter(self._first_admitted(offer) or offer.nominated)))
                self._drop_unlisted(offer)
        for name, cluster in self.manager.objects.named(MultiKueueCluster).items():
            if not cluster.active and cluster.status and (lost := cluster.status.condition("Active")):
                self._lose(self.workers[name], loading.seconds(self.manager, lost.last_transition_time))

    def _resume(self, offer: Offer) -> None:
        self._copy_to_nominated(offer)
        dispatcher = self.dispatchers.get(offer.config)
        if dispatcher and dispatcher.interval is not None:
            due = offer.opened_at + dispatcher.interval * dispatcher.rounds_held(offer)
            self._plan_round(offer, dispatcher, max(due, self.clock.now))
        else:
            self.rounds_due.append(offer)

    def _keep_winner(self, offer: Offer, winner: str) -> None:
        copy = offer.copies.get(winner)
        offer.winner, offer.remote = winner, copy.admission if copy else None
        self._withdraw(offer, but=[winner])

    def _resume_winner(self, offer: Offer, winner: str) -> None:
        """The worker's dump may be ahead of the manager's, and show that the job has stopped."""
        self._keep_winner(offer, winner)
        copy = offer.copies.get(winner)
        if copy is None or copy.admission:
            return
        if copy.admissions:
            offer.remote = copy.admissions[-1]
            self.ended.append(offer)
        elif copy.source.status and copy.source.status.holds("Evicted"):
            self.manager.after(offer.admission, self.clock.now, self._retry(offer))
        else:
            return
        self.sites[winner].delete(copy)

    def offer(self, admission: Admission, config: str) -> None:
        """Rounds are counted from the reservation, even while other checks hold back the copies."""
        offer = self._open(admission, config, admission.reserved_at if admission.grant.checks else self.clock.now)
        offer.next_round = offer.opened_at
        self.rounds_due.append(offer)

    def _open(self, admission: Admission, config: str, opened_at: int) -> Offer:
        admission.offer = Offer(admission, config, opened_at)
        self.offers[admission.offer] = None
        return admission.offer

    def close(self, offer: Offer) -> None:
        del self.offers[offer]
        self._withdraw(offer, end=offer.admission.end or EVICTED)

    def _withdraw(self, offer: Offer, *, but: Container[str] = (), end: str = EVICTED) -> None:
        for name in [name for name in offer.copies if name not in but]:
            copy, worker = offer.copies.pop(name), self.workers[name]
            if not worker.connected:
                self._leave_behind(offer, copy, worker)
                continue
            if copy.admission:
                self.sites[name].release(copy.admission, end)
            self.sites[name].delete(copy)

    def _leave_behind(self, offer: Offer, copy: Workload, worker: Worker) -> None:
        """Nothing can be deleted on a lost worker: a job there runs on to its end."""
        worker.left_behind.append(copy)
        began, runtime = offer.admission.at, offer.original.runtime
        if copy.admission and copy.admission is offer.remote and began is not None and runtime is not None:
            self.clock.finish_at(max(self.clock.now + 1, began + runtime), copy.admission)

    def note_admitted(self, copy: Workload) -> None:
        assert copy.offer
        self.admitted[copy.offer] = None

    def note_evicted(self, copy: Workload, admission: Admission) -> bool:
        """Returns whether the copy was the winner, which goes back to the manager instead of its worker's queue."""
        offer = copy.offer
        if offer is None or offer.remote is not admission:
            return False
        copy.state = ABSENT
        self.ended.append(offer)
        return True

    def finishes_unheard(self, offer: Offer) -> bool:
        """On a lost worker the job ends, but the manager's workload stays admitted."""
        worker = self.workers.get(offer.winner or "")
        if worker is None or worker.connected:
            return False
        if worker.site and offer.remote and offer.remote.until is None:
            worker.site.finish(offer.remote)
        self.ended.append(offer)
        return True

    def _hear_of_end(self, offer: Offer) -> None:
        worker, remote = self.workers[offer.winner or ""], offer.remote
        if offer.admission.until is not None:
            return
        if not worker.connected:
            worker.unheard.append(offer)
        elif remote is None or remote.end == FINISHED:
            self.manager.finish(offer.admission)
        else:
            offer.admission.preempted_by = remote.preempted_by
            self.manager.evict(offer.admission, remote.end or EVICTED, to_the_back=True)

    def _lose(self, worker: Worker, since: int) -> None:
        stated = self.manager.objects.configuration.multi_kueue.worker_lost_timeout
        worker.lost_at = since
        deadline = since + (_WORKER_LOST_TIMEOUT if stated is None else stated)
        for offer in self.offers:
            if offer.winner == worker.name:
                self.clock.set_timer(deadline, self._retry(offer), partial(_is_stranded, offer, worker, since))

    def _regain(self, worker: Worker) -> None:
        self.ended += worker.unheard
        for copy in worker.left_behind:
            self.sites[worker.name].delete(copy)
        worker.lost_at, worker.unheard, worker.left_behind = None, [], []

    def settle(self) -> None:
        """Workloads are dispatched one at a time, in the order of their reservations. Workers settle after each."""
        while True:
            self._settle_workers()
            while self.ended:
                self._hear_of_end(self.ended.popleft())
            self.clock.stop_if_in_circles()
            self.manager.settle()
            if not self.rounds_due and not any(site.cluster.has_news for site in self.remote_sites):
                return
            while self.rounds_due:
                self._hold_round(self.rounds_due.popleft())
                self._settle_workers()

    def _settle_workers(self) -> None:
        while True:
            for site in self.remote_sites:
                if site.cluster.has_news:
                    site.settle()
            if not self.admitted:
                return
            admitted, self.admitted = self.admitted, {}
            for offer in admitted:
                if offer.is_open:
                    self._choose_winner(offer)
                elif offer.remote is None and (copy := offer.copies.get(offer.winner or "")):
                    # The worker's dump was taken before it admitted the copy that the manager's dump shows as running.
                    offer.remote = copy.admission

    def _hold_round(self, offer: Offer) -> None:
        dispatcher = self.dispatchers.get(offer.config)
        if dispatcher is None or not offer.is_open:
            return
        now, interval = self.clock.now, dispatcher.interval
        due = now if offer.next_round is None else offer.next_round
        missed = min((now - due) // interval, len(dispatcher.workers)) if interval else 0
        for held in range(missed + 1):
            for worker in dispatcher.nominate(offer):
                offer.nominated.setdefault(worker.name, due + held * (interval or 0))
        self._copy_to_nominated(offer)
        offer.next_round = None
        if interval is not None:
            self._plan_round(offer, dispatcher, due + (missed + 1) * interval)

    def _plan_round(self, offer: Offer, dispatcher: Dispatcher, time: int) -> None:
        if not dispatcher.remaining(offer):
            return
        offer.next_round = time
        if time <= self.clock.now:
            # With no wait between rounds, a workload goes through all of them before the next has its first.
            self.rounds_due.insert(0 if dispatcher.interval == 0 else len(self.rounds_due), offer)
        else:
            self.clock.set_timer(time, partial(self.rounds_due.append, offer), lambda: offer.is_open)

    def _copy_to_nominated(self, offer: Offer) -> None:
        for name, since in offer.nominated.items():
            worker = self.workers[name]
            if name not in offer.copies:
                if worker.latency and since + worker.latency > self.clock.now:
                    self.clock.set_timer(
                        since + worker.latency, partial(self._copy, offer, worker), lambda: offer.is_open
                    )
                else:
                    self._copy(offer, worker)

    def _copy(self, offer: Offer, worker: Worker) -> None:
        if worker.connected and worker.site and worker.name in offer.nominated and worker.name not in offer.copies:
            self.copies_made += 1
            if copy := worker.copy_of(offer.original, self.clock.now, self.copies_made):
                copy.offer, offer.copies[worker.name] = offer, copy
                worker.site.enqueue(copy)

    def _first_admitted(self, offer: Offer) -> list[str]:
        dispatcher = self.dispatchers.get(offer.config)
        ranked = {
            name: (copy.admission.at, dispatcher.preference(name) if dispatcher else 0)
            for name, copy in offer.copies.items()
            if copy.admission and copy.admission.at is not None and self.workers[name].connected
        }
        first = min(ranked.values(), default=None)
        return sorted(name for name, rank in ranked.items() if rank == first)

    def _choose_winner(self, offer: Offer) -> None:
        tied = self._first_admitted(offer)
        if not tied:
            return
        offer.raced = len(tied) > 1
        self._keep_winner(offer, self.random.choice(tied) if offer.raced else tied[0])
        self.manager.start(offer.admission, self.clock.now)


def _with_priority_of(original: Workload, copy: WorkloadObject) -> WorkloadObject:
    return structs.replace(copy, spec=structs.replace(copy.spec, priority=original.priority))


def _is_stranded(offer: Offer, worker: Worker, since: int) -> bool:
    return offer.admission.until is None and worker.lost_at == since


def _named_in_message(status: WorkloadStatus) -> str:
    return next(
        (found[1] for check in status.admission_checks if (found := _WINNER_IN_MESSAGE.search(check.message))), ""
    )
