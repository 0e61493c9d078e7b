"""Running one possible future of a snapshot, for as long as it takes the waiting workloads to start."""

import gc
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from msgspec import Struct, structs

from dispatch.analysis.fidelity.caveats import mostly_guessed, runtime_sources
from dispatch.analysis.forecast.past import DAY, Luck, Past, is_drawn
from dispatch.analysis.forecast.pursuit import Pursuit, start_of
from dispatch.analysis.lookup import goes_by
from dispatch.analysis.result import positions, where_it_ran
from dispatch.analysis.run import RunOptions, collector_paused, prepare
from dispatch.core.admission.workload import FINISHED, PREEMPTED, Admission, Workload
from dispatch.core.simulation import Simulation
from dispatch.core.site import Site
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump, Objects
from queues.manifests.schema.workload import Workload as WorkloadObject

# A future with arrivals has no end of its own. It is followed for this many of them, or for as many as the snapshot
# has unfinished workloads, so that a large cluster is seen as far ahead as a small one; and for no longer than this.
ARRIVALS = 6000
LONGEST = 30 * DAY
_EVICTIONS_PER_ARRIVAL = 20
_MOST_AWAITED = 3
UNSUBMITTED = ""


class Begun(Struct, array_like=True, gc=False):
    """How one workload started in one future."""

    at: int
    cluster: str
    flavors: str
    after: list[str]  # whose end let it in, as namespace/name, or UNSUBMITTED


class Future(Struct, array_like=True):
    begun: list[Begun | None]  # in the order of `Futures.followed`
    looped: bool
    size: int  # workloads simulated


@dataclass(slots=True)
class Waiting:
    site: Site
    workload: Workload
    ran_before: int  # a recorded admission that it loses at once is not its start
    position: int | None = None
    undisturbed: Begun | None = None  # with the middle runtimes and no arrivals
    meets_loop: bool = False  # in that run


class Futures:
    """Everything that the futures of one snapshot share. `only` names the workloads to follow, as namespace/name."""

    def __init__(
        self, dump: Dump, scenario: Sequence[Manifest], options: RunOptions, only: Collection[str] | None = None
    ) -> None:
        with collector_paused():
            self.outcome = prepare(
                dump, scenario, structs.replace(options, mode="forecast", horizon=None, keep_arriving=None)
            )
            simulation = self.outcome.simulation
            self.sources = runtime_sources(self.outcome)
            self.needs_runtime = mostly_guessed(self.sources, self.outcome)
            self.pasts = {
                name: Past(site, self.outcome.runtimes[name].default) for name, site in simulation.sites.items()
            }
            self.live = {name: _still_matter(site) for name, site in simulation.sites.items()}
            pursuit = Pursuit(simulation)
            self.waiting = self._run_undisturbed(pursuit, only)
            self.followed = [] if self.needs_runtime else [each for each in self.waiting if each.undisturbed]
            if self.followed and pursuit.is_divided:
                self._drop_the_unrelated(pursuit)
            self.clusters = {name: self._lean(site) for name, site in simulation.sites.items()}
        live = [each for workloads in self.live.values() for each in workloads]
        self.scripted = bool(simulation.changes) or any(each.created > 0 for each in live)
        self.arriving = {name: past for name, past in self.pasts.items() if past.recent and not self.scripted}
        rate = sum(len(past.recent) / past.span for past in self.arriving.values())
        self.horizon = min(LONGEST, round(max(ARRIVALS, len(live)) / rate)) if rate else None
        self.varies = bool(self.arriving or simulation.fleet or any(map(is_drawn, live)))
        self._templates: dict[Workload, WorkloadObject] = {}

    def _drop_the_unrelated(self, pursuit: Pursuit) -> None:
        """Work that shares no quota and no Node with a followed workload cannot move its start."""
        related = {None, *(pursuit.arena_of(each.workload) for each in self.followed)}
        name = pursuit.simulation.home.name
        for workloads in (self.live[name], self.pasts[name].recent):
            workloads[:] = [each for each in workloads if pursuit.arena_of(each) in related]

    def _lean(self, site: Site) -> Objects:
        """Without the finished Workloads, and without their copies on a worker."""
        home = self.outcome.simulation.home
        kept, own = ({_key(each) for each in listed} for listed in (self.live[site.name], site.workloads))
        originals = {_key(each) for each in self.live[home.name]}
        lean = site.objects.copy()
        lean.by_kind["Workload"] = {
            key: manifest
            for key, manifest in site.objects.by_kind.get("Workload", {}).items()
            if key in (kept if key in own else originals)
        }
        return lean

    def _run_undisturbed(self, pursuit: Pursuit, only: Collection[str] | None) -> list[Waiting]:
        """Finds who waits, and who would not start even with no more work to come."""
        simulation = self.outcome.simulation
        waiting: list[Waiting] = []

        def note_who_waits() -> None:
            places = positions(self.outcome)
            for name, workloads in self.live.items():
                for each in workloads:
                    if (ran := _ran_before(each)) is not None and (only is None or goes_by(self.outcome, each, only)):
                        waiting.append(Waiting(simulation.sites[name], each, ran, places.get(each)))
            pursuit.follow((each.workload, each.ran_before) for each in waiting)

        def done() -> bool:
            if simulation.instants == 1:
                note_who_waits()
            return pursuit.is_over()

        simulation.run(until=done)
        if not simulation.instants:
            note_who_waits()
        ends = _Ends(simulation)
        for each in waiting:
            each.undisturbed = ends.begun(each.site, each.workload, each.ran_before)
            each.meets_loop = pursuit.loop_holds(each.workload)
        return waiting

    @collector_paused()
    def sample(self, number: int, progress: Callable[[float], None] | None = None) -> Future:
        """The same number gives the same future, in any process."""
        future = self._run_future(number, progress)
        gc.collect(0)  # the run is out of reach and still young, so this cheap collection frees it
        return future

    def _run_future(self, number: int, progress: Callable[[float], None] | None) -> Future:
        first = self.outcome.simulation
        random = Random(f"{first.settings.seed}/{number}")
        settings = replace(first.settings, seed=random.getrandbits(32), horizon=self.horizon)
        simulation = Simulation(self.clusters, settings, first.changes)
        twins, luck = {}, {name: past.luck(number, random) for name, past in self.pasts.items()}
        for name, site in simulation.sites.items():
            for original, twin in zip(self.live[name], site.workloads, strict=True):
                twins[original], twin.runtime = twin, luck[name].runtime(original)
        pursuit = Pursuit(simulation)
        for name, past in self.arriving.items():
            self._await_next(pursuit, simulation.sites[name], past.arrivals(random), luck[name])
        followed = [(simulation.sites[each.site.name], twins[each.workload], each.ran_before) for each in self.followed]

        def done() -> bool:
            if simulation.instants == 1:
                pursuit.follow(each[1:] for each in followed)
            return pursuit.is_over()

        simulation.run(progress, until=done)
        ends = _Ends(simulation)
        size = sum(len(site.workloads) for site in simulation.sites.values())
        return Future([ends.begun(*each) for each in followed], pursuit.met_loop, size)

    def _await_next(self, pursuit: Pursuit, site: Site, arrivals: Iterator[tuple[int, Workload]], luck: Luck) -> None:
        """Arrivals are made one at a time, since most futures end long before the last."""

        def arrive(model: Workload) -> None:
            if pursuit.is_open_around(model):
                self._submit(site, model, luck.runtime(model))
            self._await_next(pursuit, site, arrivals, luck)

        if coming := next(arrivals, None):
            site.clock.set_timer(coming[0], partial(arrive, coming[1]))

    def _submit(self, site: Site, model: Workload, runtime: int | None) -> None:
        if model not in self._templates:
            metadata = structs.replace(model.source.metadata, name=UNSUBMITTED)
            self._templates[model] = structs.replace(model.source, metadata=metadata, status=None)
        workload = site.create(self._templates[model])
        workload.created, workload.uid, workload.runtime = site.clock.now, f"~{len(site.workloads):09}", runtime
        workload.queue_at(workload.created)
        site.workloads.append(workload)
        site.clock.note_progress()
        site.clock.eviction_budget += _EVICTIONS_PER_ARRIVAL
        site.enqueue(workload)


def _key(workload: Workload) -> tuple[str, str]:
    return workload.namespace, workload.name


def _named(workload: Workload) -> str:
    return UNSUBMITTED if workload.name == UNSUBMITTED else workload.key


def _is_finished(workload: Workload) -> bool:
    return bool(workload.source.status and workload.source.status.holds("Finished"))


def _still_matter(site: Site) -> list[Workload]:
    """Where a dump has no LocalQueues, one recorded admission of each tells where it leads."""
    telling: Collection[Workload] = ()
    if "LocalQueue" not in site.objects.by_kind:
        admitted = (each for each in site.workloads if each.source.status and each.source.status.admission)
        telling = set({(each.namespace, each.source.spec.queue_name): each for each in admitted}.values())
    return [each for each in site.workloads if not _is_finished(each) or each in telling]


def _ran_before(workload: Workload) -> int | None:
    """After the first instant: None unless it was waiting, or has just lost the admission that the snapshot records."""
    if workload.created > 0 or not workload.source.spec.active or _is_finished(workload):
        return None
    status, first = workload.source.status, next(iter(workload.admissions), None)
    if first and first.recorded and status and (status.holds("Admitted") or not status.conditions):
        return 1 if first.end and first.end != FINISHED and workload.state != FINISHED else None
    return 0


class _Ends:
    """Who gave up quota when, in each cohort tree."""

    def __init__(self, simulation: Simulation) -> None:
        self.ended: dict[object, list[Admission]] = defaultdict(list)
        for site in simulation.sites.values():
            for each in site.history:
                if each.until is not None and each.until >= 0 and each.at is not None and each.end != PREEMPTED:
                    self.ended[each.queue.tree, each.until].append(each)

    def begun(self, site: Site, workload: Workload, ran_before: int) -> Begun | None:
        admission = start_of(workload, ran_before)
        if admission is None or admission.at is None:
            return None
        cluster, grant = where_it_ran(admission, site)
        last = (admission.offer and admission.offer.remote) or admission
        ended = self.ended.get((last.queue.tree, last.reserved_at), [])
        rivals = [each for each in ended[:50] if each.grant.flavors & grant.flavors] or ended
        after = [_named(each.workload) for each in rivals[:_MOST_AWAITED]]
        flavors = dict.fromkeys(name for pod_set in grant.pod_sets for name in pod_set.flavors.values())
        return Begun(admission.at, cluster, ", ".join(flavors), after)
