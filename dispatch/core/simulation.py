"""A run: the clock jumps from instant to instant, and at each the clusters settle."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from heapq import heapify, heapreplace
from operator import attrgetter
from typing import NamedTuple

from dispatch.core import loading
from dispatch.core.admission.workload import Workload
from dispatch.core.clock import Clock, Livelock, Settings
from dispatch.core.site import Site
from queues.manifests.dump import Objects
from queues.manifests.schema.workload import Workload as WorkloadObject
lazy from dispatch.core.fleet import multikueue

_EVICTIONS_PER_WORKLOAD = 200
_INSTANTS_BETWEEN_REPORTS = 64


class Change(NamedTuple):
    """A cluster's objects are replaced whole. Workloads may change or go; new ones come by their creationTimestamp."""

    at: int
    cluster: str
    objects: Objects
    lost_flavors: frozenset[str] = frozenset()  # what holds quota of these is evicted


class Simulation:
    """The first cluster is the one that users submit to. Set each workload's runtime, then `run`."""

    def __init__(self, clusters: Mapping[str, Objects], settings: Settings, changes: Iterable[Change] = ()) -> None:
        self.settings = settings
        self.clock = Clock()
        self.sites = {name: Site(name, objects, self.clock, settings) for name, objects in clusters.items()}
        self.home = next(iter(self.sites.values()))
        self.changes = sorted(changes, key=lambda change: change[0])
        self.fleet: multikueue.Fleet | None = None
        self.livelock: Livelock | None = None
        self.instants = 0
        if len(self.sites) > 1 or any(queue.checks for queue in self.home.cluster.queues.values()):
            self.fleet = multikueue.Fleet(self.sites)
        for site in self.sites.values():
            sources = site.objects.all(WorkloadObject)
            if self.fleet and site is not self.home:
                sources = self.fleet.without_copies(site, sources)
            site.workloads = sorted(map(site.create, sources), key=attrgetter("uid"))
            site.workloads.sort(key=attrgetter("created"))
            self.clock.eviction_budget += _EVICTIONS_PER_WORKLOAD * len(sources)
        self._arrivals: list[tuple[Workload, Site]] = []  # the next is last
        self._samples: list[tuple[int, int, Site, int]] = []

    def run(self, progress: Callable[[float], None] | None = None, until: Callable[[], bool] | None = None) -> None:
        """`until` is asked after each instant, and ends the run by holding."""
        self._load()
        self._plan_samples()
        for change in self.changes:
            self.clock.set_timer(change.at, partial(self._change, self.sites[change.cluster], change))
        total = sum(len(site.workloads) for site in self.sites.values()) or 1
        finished, horizon = 0, self.settings.horizon
        try:
            while True:
                finished += self._instant()
                self.instants += 1
                if progress and not self.instants % _INSTANTS_BETWEEN_REPORTS:
                    progress(max(finished / total, self.clock.now / horizon if horizon else 0))
                due = None if self.settings.mode == "now" else self._next_instant()
                if (until and until()) or due is None:
                    return
                if horizon is not None and due > horizon:
                    self.clock.now = horizon
                    return
                self.clock.now = due
        except Livelock as livelock:
            self.livelock = livelock.with_traceback(None)

    def _load(self) -> None:
        mode = self.settings.mode
        recorded = []
        for site in self.sites.values():
            for workload in site.workloads:
                if mode == "replay" or (mode == "forecast" and workload.created > 0 and not workload.source.status):
                    self._arrivals.append((workload, site))
                elif admission := loading.load(site, workload):
                    recorded.append((site, admission))
        if len(self.sites) > 1:
            self._arrivals.sort(key=lambda arrival: arrival[0].created)
        self._arrivals.reverse()
        if self.fleet:
            self.fleet.load([admission for site, admission in recorded if site is self.home])
        for site, admission in recorded:
            if admission.until is None:
                loading.resume(site, admission)

    def _instant(self) -> int:
        """Returns how many workloads finished."""
        clock, arrivals = self.clock, self._arrivals
        now = clock.now
        finishes = clock.take_finishes() if self.settings.mode != "now" else []
        for admission in finishes:
            self.sites[admission.queue.rules.cluster].finish(admission)
        if finishes or (arrivals and arrivals[-1][0].created <= now):
            clock.note_progress()
        while arrivals and arrivals[-1][0].created <= now:
            workload, site = arrivals.pop()
            if not (workload.held_back and workload.held_back.code == "Deleted"):
                site.enqueue(workload)
        while True:
            clock.fire_timers()
            if self._samples:
                self._sample(now)
            clock.stop_if_in_circles()
            (self.fleet or self.home).settle()
            if not clock.has_timer_due():
                return len(finishes)

    def _next_instant(self) -> int | None:
        """Usage samples make instants, but do not keep the clock going."""
        due = self.clock.next_due()
        if self._arrivals and (due is None or self._arrivals[-1][0].created < due):
            due = self._arrivals[-1][0].created
        return min(due, self._next_sample()) if due is not None and self._samples else due

    def _plan_samples(self) -> None:
        sampled = [(site, index) for site in self.sites.values() for index in range(len(site.sampled))]
        self._samples = [(self.clock.now, serial, site, index) for serial, (site, index) in enumerate(sampled)]
        heapify(self._samples)

    def _next_sample(self) -> int:
        """An admission postpones its LocalQueue's sample, so the first in the heap may not be due yet."""
        while True:
            planned, serial, site, index = self._samples[0]
            local_queue, sharing = site.sampled[index]
            due = max(self.clock.now, local_queue.sampled_at + sharing.interval)
            if due == planned:
                return due
            heapreplace(self._samples, (due, serial, site, index))

    def _sample(self, now: int) -> None:
        while self._next_sample() <= now:
            _, serial, site, index = self._samples[0]
            local_queue, sharing = site.sampled[index]
            sharing.sample(local_queue, now)
            heapreplace(self._samples, (now + sharing.interval, serial, site, index))
            assert local_queue.queue
            site.cluster.stir(local_queue.queue)

    def _change(self, site: Site, change: Change) -> None:
        loading.reconfigure(site, change.objects, self.fleet.copies_on(site) if self.fleet else [], change.lost_flavors)
        self._plan_samples()
        if self.fleet and site is self.home:
            self.fleet.read_configuration()
            for worker in self.fleet.pass_on_priorities():
                self._change(worker, Change(change.at, worker.name, worker.objects))
