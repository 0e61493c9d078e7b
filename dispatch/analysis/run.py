"""The one way to run a snapshot under a scenario. Pages, the API and commands all come through here."""

import gc
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from dispatch.analysis.reasons import Reasons
from dispatch.analysis.runtimes import Runtimes
from dispatch.core.admission.workload import ABSENT, Workload
from dispatch.core.clock import Mode, Settings
from dispatch.core.simulation import Simulation
from dispatch.core.site import Site
from dispatch.scenarios.arrivals import Arrivals, assume_arrivals
from dispatch.scenarios.editing import apply_scenario
from dispatch.scenarios.frame import Edited, Frame
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump, Objects
from queues.manifests.kinds import JOB_KINDS, KIND_NAMES
from queues.manifests.schema.base import Status
from queues.manifests.schema.configuration import Controller
lazy from dispatch.core.fleet import karmada
lazy from queues.manifests.jobs.reconciling import workloads_from_jobs

if TYPE_CHECKING:  # a dataclass would load a lazy name to read its annotations
    from queues.manifests.jobs.reconciling import JobLink

_WORKLOADS_BETWEEN_COLLECTIONS = 50_000  # about 200 MB
_discarded: list[int] = []  # the workloads of each run that nobody holds any more


class RunOptions(Struct, frozen=True, omit_defaults=True):
    mode: Mode = "now"
    at: int | None = None  # seconds since 1970; the snapshot's latest timestamp if not given
    seed: int = 0
    default_runtime: int | None = None
    version: str | None = None  # of Kueue, where the dump does not say
    horizon: int | None = None  # seconds after which the run stops
    keep_arriving: int | None = None  # seconds for which a forecast assumes more work like the snapshot's
    arrival_seed: int | None = None  # draws that work, where it must stay the same while `seed` varies


@dataclass
class Outcome:
    """A run and what went into it. Reasons, figures and tables are worked out from it only when asked for."""

    dump: Dump
    scenario: Sequence[Manifest]
    options: RunOptions
    edited: Edited
    simulation: Simulation
    taken_at: int
    jobs: dict[tuple[str, str], JobLink] = field(default_factory=dict)
    runtimes: dict[str, Runtimes] = field(default_factory=dict)

    @property
    def start(self) -> int:
        return self.simulation.settings.start

    @property
    def end(self) -> int:
        """In seconds since the start."""
        return self.simulation.clock.now

    @property
    def home(self) -> Objects:
        """Of the manager, or of the only cluster, as the scenario leaves them."""
        return self.edited.clusters[self.dump.home_name]

    @cached_property
    def version(self) -> str | None:
        controllers = self.home.all(Controller)
        return (self.options.version or "").removeprefix("v") or (controllers and controllers[0].release) or None

    def workloads(self) -> Iterator[tuple[Site, Workload]]:
        """Each once, with the cluster it was submitted to."""
        for site in self.simulation.sites.values():
            for workload in site.workloads:
                if workload.state is not ABSENT or workload.admissions:
                    yield site, workload

    @cached_property
    def reasons(self) -> Reasons:
        return Reasons(self.simulation)

    @cached_property
    def placements(self) -> list[karmada.Placement]:
        """Karmada's."""
        after = self.home
        if not any(KIND_NAMES.get(kind) == "karmada" for kind in after.by_kind):
            return []
        # They hang on no option, so runs of the unedited snapshot share them.
        known = self.dump.derived if after is self.dump.home else {}
        key = ("placements", self.edited.rebalance)
        if key not in known:
            known[key] = karmada.schedule(self.dump.home, after, rebalance=self.edited.rebalance)
        placements: list[karmada.Placement] = known[key]
        return placements


@contextmanager
def collector_paused() -> Iterator[None]:
    """A run makes many objects and frees few, so looking for garbage meanwhile is a fifth of its time wasted."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _free_earlier_runs() -> None:
    """A run is all cycles, and the collector, paused for most of it, would let a dozen pile up before it looked."""
    if sum(_discarded) >= _WORKLOADS_BETWEEN_COLLECTIONS:
        gc.collect()
        _discarded.clear()


def simulate(
    dump: Dump, scenario: Sequence[Manifest], options: RunOptions, progress: Callable[[float], None] | None = None
) -> Outcome:
    with collector_paused():
        outcome = prepare(dump, scenario, options)
        outcome.simulation.run(progress)
    return outcome


def prepare(dump: Dump, scenario: Sequence[Manifest], options: RunOptions, *, shortcuts: bool = True) -> Outcome:
    """Everything short of `simulation.run()`, before which a caller may still change each workload's runtime."""
    earliest, latest = time_span(dump)
    taken_at = latest if options.at is None else options.at
    origin = earliest if options.mode == "replay" and earliest is not None else taken_at
    edited = apply_scenario(dump, scenario, Frame(options.mode, origin, _arrivals(dump, options)))
    jobs: dict[tuple[str, str], JobLink] = {}
    clusters = {name: _with_jobs(objects, edited, jobs) for name, objects in edited.clusters.items()}
    _free_earlier_runs()
    start = taken_at
    if options.mode == "replay":
        unedited = all(clusters[name] is dump.clusters.get(name) for name in clusters)
        first = earliest if unedited else time_span(Dump(clusters))[0]
        start = taken_at if first is None else first
        taken_at = max(taken_at, start)
    changes = [
        each._replace(at=each.at + origin - start, objects=_with_jobs(each.objects, None, {}))
        for each in edited.changes
    ]
    settings = Settings(
        options.mode,
        start,
        taken_at,
        options.seed,
        options.horizon,
        edited.check_delay,
        edited.startup_delay,
        shortcuts,
    )
    outcome = Outcome(dump, scenario, options, edited, Simulation(clusters, settings, changes), taken_at, jobs)
    weakref.finalize(outcome, _discarded.append, sum(len(site.workloads) for site in outcome.simulation.sites.values()))
    of_jobs = {key: link.runtime for key, link in jobs.items() if link.runtime is not None}
    for name, site in outcome.simulation.sites.items():
        outcome.runtimes[name] = Runtimes(site, options.default_runtime, of_jobs)
        if options.mode != "now":
            outcome.runtimes[name].assign()
        if edited.assumed:
            for workload in site.workloads:
                if modelled := edited.arrivals.runtimes.get((workload.namespace, workload.name)):
                    workload.runtime, workload.runtime_source = modelled
    return outcome


def _arrivals(dump: Dump, options: RunOptions) -> Arrivals | None:
    """Made from the unedited snapshot, so that every scenario is given the same."""
    if options.mode != "forecast" or not options.keep_arriving:
        return None
    seconds = options.keep_arriving
    if options.arrival_seed is not None:
        options = structs.replace(options, seed=options.arrival_seed, arrival_seed=None)
    if dump.derived.get("arrivals", [None])[0] != options:
        sites = prepare(dump, [], structs.replace(options, keep_arriving=None)).simulation.sites
        dump.derived["arrivals"] = options, assume_arrivals(list(sites.values()), seconds, options.seed)
    arrivals: Arrivals = dump.derived["arrivals"][1]
    return arrivals


def _with_jobs(objects: Objects, edited: Edited | None, links: dict[tuple[str, str], JobLink]) -> Objects:
    if JOB_KINDS.isdisjoint(objects.by_kind):
        return objects
    made = workloads_from_jobs(objects)
    links |= made.jobs
    if edited:
        edited.notes += made.notes
    objects = objects.copy()
    objects.extend(made.workloads)
    return objects


def time_span(dump: Dump) -> tuple[int | None, int]:
    """When the first Workload was created, and the latest timestamp of all; in seconds since 1970."""
    if "time span" not in dump.derived:
        created: list[datetime] = []
        times: list[datetime] = []
        for objects in dump.clusters.values():
            for kind, manifests in objects.by_kind.items():
                values = [manifest.value for manifest in manifests.values()]
                stamps = [time for value in values if (time := value.metadata.creation_timestamp)]
                (created if kind == "Workload" else times).extend(stamps)
                statuses = [status for value in values if (status := getattr(value, "status", None))]
                conditions = (each for status in statuses if isinstance(status, Status) for each in status.conditions)
                times += [each.last_transition_time for each in conditions if each.last_transition_time]
        latest = max(created + times, default=None)
        dump.derived["time span"] = (
            int(min(created).timestamp()) if created else None,
            max(int(latest.timestamp()) if latest else 0, dump.taken_at or 0),
        )
    span: tuple[int | None, int] = dump.derived["time span"]
    return span
