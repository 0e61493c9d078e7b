"""MultiKueue's lifecycle: the manager reserves, workers get copies, and the first to admit keeps the workload."""

from collections import deque
from functools import partial
from random import Random

from dispatch.core import loading
from dispatch.core.admission.workload import ABSENT, EVICTED, PREEMPTED, Admission, Workload
from dispatch.core.fleet.dispatchers import Dispatcher
from dispatch.core.fleet.dispatchers.registry import DISPATCHERS, dispatcher_name
from dispatch.core.fleet.offers import Offer, Worker
from dispatch.core.site import Site
from queues.manifests.quantities import parse_duration
from queues.manifests.schema.annotations import LATENCY
from queues.manifests.schema.kueue import MultiKueueCluster, MultiKueueConfig
from queues.manifests.schema.workload import Workload as WorkloadObject

_ORIGIN = "kueue.x-k8s.io/multikueue-origin"
_WORKER_LOST_TIMEOUT = 900


class Fleet:
    def __init__(self, sites: dict[str, Site]) -> None:
        self.sites = sites
        self.manager, *self.remote_sites = sites.values()
        self.clock = self.manager.clock
        self.random = Random(self.manager.settings.seed)
        self.workers: dict[str, Worker] = {}
        self.dispatchers: dict[str, Dispatcher] = {}
        self.offers: dict[Offer, None] = {}  # every one whose reservation still stands
        self.rounds_due: deque[Offer] = deque()
        self.admitted: dict[Offer, None] = {}  # a copy was admitted since winners were last chosen
        self.sent_back: list[tuple[Offer, Admission]] = []
        self.recorded_copies: dict[tuple[str, str], dict[str, WorkloadObject]] = {}
        self.copies_made = 0
        for site in sites.values():
            site.fleet = self
        self.read_configuration()

    def read_configuration(self) -> None:
        objects = self.manager.objects
        settings, clusters = objects.configuration.multi_kueue, objects.named(MultiKueueCluster)
        configs = objects.named(MultiKueueConfig)
        for name in {*self.workers, *clusters, *(name for config in configs.values() for name in config.priorities)}:
            worker, cluster = self._worker(name), clusters.get(name)
            was_connected = worker.connected
            # Where the dump has no MultiKueueCluster at all, the kind is unknown, not empty.
            worker.connected = cluster.active if cluster else not clusters
            worker.latency = parse_duration(cluster.metadata.annotations.get(LATENCY, "0")) if cluster else 0
            if was_connected and not worker.connected:
                self._count_down(worker, self.clock.now)
        self.dispatchers = {
            name: DISPATCHERS.get(dispatcher_name(config, settings), Dispatcher)(
                [self.workers[worker] for worker in config.priorities], config, settings
            )
            for name, config in configs.items()
        }
        for offer in self.offers:
            if offer.is_open:
                self._copy_to_nominated(offer)
                self.admitted[offer] = None
                if offer.next_round is None:
                    self.rounds_due.append(offer)
            elif offer.winner:
                self._withdraw(offer, but=offer.winner)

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
            if metadata.labels.get(_ORIGIN) == origin and self.manager.objects.find(
                "Workload", metadata.name, metadata.namespace
            ):
                self.recorded_copies.setdefault((metadata.namespace, metadata.name), {})[site.name] = workload
            else:
                own.append(workload)
        return own

    def copies_on(self, site: Site) -> list[Workload]:
        return [offer.copies[site.name] for offer in self.offers if site.name in offer.copies]

    def load(self, admissions: list[Admission]) -> None:
        """Take up the offers that a snapshot records."""
        for admission in sorted(admissions, key=lambda each: (each.reserved_at, each.workload.rank)):
            original, status = admission.workload, admission.workload.source.status
            copies = self.recorded_copies.get((original.namespace, original.name), {})
            if status is None or not (status.cluster_name or status.nominated_cluster_names or copies):
                continue
            offer = self._open(admission, admission.grant.multikueue_config or "", admission.reserved_at)
            for name in status.nominated_cluster_names or ([status.cluster_name] if status.cluster_name else copies):
                offer.nominated[self._worker(name).name] = admission.reserved_at
            for name, source in copies.items():
                copy = offer.copies[name] = self.sites[name].create(source)
                copy.offer = offer
                offer.nominated[name] = copy.created
                if (held := loading.load(self.sites[name], copy)) and held.until is None:
                    loading.resume(self.sites[name], held)
            if admission.at is None:
                self._resume(offer)
            else:
                self._keep_winner(offer, status.cluster_name or next(iter(copies), ""))
        for name, cluster in self.manager.objects.named(MultiKueueCluster).items():
            if not cluster.active and cluster.status and (lost := cluster.status.condition("Active")):
                self._count_down(self.workers[name], loading.seconds(self.manager, lost.last_transition_time))

    def _resume(self, offer: Offer) -> None:
        self._copy_to_nominated(offer)
        dispatcher = self.dispatchers.get(offer.config)
        if dispatcher and dispatcher.interval is not None:
            self._plan_round(offer, dispatcher, offer.opened_at + dispatcher.interval * dispatcher.rounds_held(offer))
        else:
            self.rounds_due.append(offer)

    def _keep_winner(self, offer: Offer, winner: str) -> None:
        copy = offer.copies.get(winner)
        offer.winner, offer.remote = winner, copy.admission if copy else None
        self._withdraw(offer, but=winner)
        if copy and not copy.admission and copy.admissions and copy.admissions[-1].end in (EVICTED, PREEMPTED):
            offer.remote = copy.admissions[-1]
            self.sent_back.append((offer, offer.remote))

    def offer(self, admission: Admission, config: str) -> None:
        self.rounds_due.append(self._open(admission, config, self.clock.now))

    def _open(self, admission: Admission, config: str, opened_at: int) -> Offer:
        admission.offer = Offer(admission, config, opened_at)
        self.offers[admission.offer] = None
        return admission.offer

    def close(self, offer: Offer) -> None:
        del self.offers[offer]
        self._withdraw(offer, end=offer.admission.end or EVICTED)

    def _withdraw(self, offer: Offer, *, but: str | None = None, end: str = EVICTED) -> None:
        for name in [name for name in offer.copies if name != but]:
            copy = offer.copies.pop(name)
            if copy.admission:
                self.sites[name].release(copy.admission, end)
            self.sites[name].delete(copy)

    def note_admitted(self, copy: Workload) -> None:
        assert copy.offer
        self.admitted[copy.offer] = None

    def note_evicted(self, copy: Workload, admission: Admission) -> bool:
        """Returns whether the copy was the winner, which goes back to the manager instead of its worker's queue."""
        offer = copy.offer
        if offer is None or offer.remote is not admission:
            return False
        copy.state = ABSENT
        self.sent_back.append((offer, admission))
        return True

    def _count_down(self, worker: Worker, since: int) -> None:
        timeout = self.manager.objects.configuration.multi_kueue.worker_lost_timeout or _WORKER_LOST_TIMEOUT
        for offer in self.offers:
            if offer.winner == worker.name:
                retry = partial(self.manager.evict, offer.admission, EVICTED, to_the_back=True)
                self.clock.set_timer(since + timeout, retry, partial(_is_stranded, offer, worker))

    def settle(self) -> None:
        """Workloads are dispatched one at a time, in the order of their reservations, and the workers settle after each."""
        while True:
            self._settle_workers()
            while self.sent_back:
                offer, remote = self.sent_back.pop(0)
                if offer.admission.until is None:
                    offer.admission.preempted_by = remote.preempted_by
                    self.manager.evict(offer.admission, remote.end or EVICTED, to_the_back=True)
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

    def _hold_round(self, offer: Offer) -> None:
        dispatcher = self.dispatchers.get(offer.config)
        if dispatcher and offer.is_open:
            offer.nominated |= {
                worker.name: self.clock.now
                for worker in dispatcher.nominate(offer)
                if worker.name not in offer.nominated
            }
            self._copy_to_nominated(offer)
            offer.next_round = None
            if dispatcher.interval is not None:
                self._plan_round(offer, dispatcher, self.clock.now + dispatcher.interval)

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
        if worker.connected and worker.site and worker.name not in offer.copies:
            self.copies_made += 1
            if copy := worker.copy_of(offer.original, self.clock.now, self.copies_made):
                copy.offer, offer.copies[worker.name] = offer, copy
                worker.site.enqueue(copy)

    def _choose_winner(self, offer: Offer) -> None:
        dispatcher = self.dispatchers.get(offer.config)
        ranked = {
            name: (copy.admission.at, dispatcher.preference(name) if dispatcher else 0)
            for name, copy in offer.copies.items()
            if copy.admission and copy.admission.at is not None and self.workers[name].connected
        }
        if not ranked:
            return
        first = min(ranked.values())
        tied = sorted(name for name, rank in ranked.items() if rank == first)
        offer.raced = len(tied) > 1
        self._keep_winner(offer, self.random.choice(tied) if offer.raced else tied[0])
        self.manager.start(offer.admission, self.clock.now)


def _is_stranded(offer: Offer, worker: Worker) -> bool:
    return offer.admission.until is None and not worker.connected
