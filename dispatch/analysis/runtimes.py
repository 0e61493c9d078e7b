"""How long each workload runs, and where that figure comes from."""

import re
from bisect import bisect_right
from collections.abc import Hashable, Mapping
from functools import cached_property

from dispatch.core.admission.workload import Workload
from dispatch.core.site import Site
from queues.manifests.jobs.origin import is_service, job_of
from queues.manifests.quantities import parse_duration
from queues.manifests.schema.annotations import RUNTIME
from queues.manifests.schema.base import epoch
from queues.manifests.schema.workload import Workload as WorkloadObject

DEFAULT_RUNTIME = 3600

STATED = "stated"
OBSERVED = "observed"
SIMILAR = "similar"
MAXIMUM = "maximum"
DEFAULT = "default"
SERVICE = "service"
SOURCES = {
    STATED: "stated by kueueui/runtime",
    OBSERVED: "from their own recorded run",
    SIMILAR: "estimated from finished workloads like them",
    MAXIMUM: "taken to use their maximum execution time",
    DEFAULT: "given the default runtime",
    SERVICE: "taken for services, which never end",
}
_ENOUGH_SAMPLES = 3
_SERIAL_PART = re.compile(r"-?[a-z]*\d[a-z0-9]*")


def since(source: WorkloadObject, condition: str) -> int | None:
    """When a condition that holds came true, in seconds since 1970."""
    held = source.status and source.status.holds(condition)
    return epoch(held.last_transition_time) if held else None


def observed_runtime(workload: Workload) -> int | None:
    ended = since(workload.source, "Finished")
    began = None if ended is None else since(workload.source, "Admitted")
    return None if ended is None or began is None else max(1, ended - began)


def elapsed(workload: Workload, now: int) -> int:
    """How long it had been running at a moment, in seconds since 1970."""
    began = since(workload.source, "Admitted")
    return 0 if began is None else max(0, now - began)


def kinship(workload: Workload) -> list[Hashable]:
    """Keys of the workloads like it, the closest first."""
    owner = job_of(workload.source)
    team = (workload.namespace, workload.source.spec.queue_name)
    series = (team, _SERIAL_PART.sub("", owner.name if owner else workload.name), workload.priority)
    queue = workload.local_queue.queue_name if workload.local_queue else ""
    return [(series, workload.demand.likeness), series, (team, workload.demand.likeness), team, queue, None]


class Runtimes:
    def __init__(self, site: Site, default: int | None, of_jobs: Mapping[tuple[str, str], int]) -> None:
        self.site = site
        self.default = default or DEFAULT_RUNTIME
        self.of_jobs = of_jobs
        self.of_local_queues = {
            (each.namespace, each.name): parse_duration(each.value.metadata.annotations[RUNTIME])
            for each in site.objects.manifests("LocalQueue")
            if RUNTIME in each.value.metadata.annotations
        }

    def assign(self) -> None:
        for workload in self.site.workloads:
            stated = workload.source.metadata.annotations.get(RUNTIME)
            if stated is None:
                workload.runtime, workload.runtime_source = self._work_out(workload)
            else:
                workload.runtime, workload.runtime_source = parse_duration(stated), STATED

    def _work_out(self, workload: Workload) -> tuple[int | None, str]:
        source, settings = workload.source, self.site.settings
        observed, service = observed_runtime(workload), is_service(source)
        stated = self.of_jobs.get((workload.namespace, workload.name))
        if stated is None and not service:
            stated = self.of_local_queues.get((workload.namespace, source.spec.queue_name))
        if stated is not None:
            return stated, STATED
        if observed is not None:
            return observed, OBSERVED
        if service:
            return None, SERVICE
        # A replay starts it afresh, but it is still known to last longer than it has run.
        so_far, most = elapsed(workload, settings.undated), source.spec.maximum_execution_time_seconds
        samples = self.samples(workload)
        if most and not samples:
            return most, MAXIMUM
        # An estimate never ends a running workload at once: the longer it has run, the longer it has left.
        longer = samples[bisect_right(samples, so_far) :]
        estimate = longer[len(longer) // 2] if longer else max(2 * so_far, 0 if samples else self.default)
        return min(estimate, most or estimate), SIMILAR if samples else DEFAULT

    def samples(self, workload: Workload) -> list[int]:
        """The runtimes, in order, of the closest kin of which there are enough."""
        if not self._history:
            return []
        return next(
            (found for key in kinship(workload) if len(found := self._history.get(key, [])) >= _ENOUGH_SAMPLES),
            self._history[None],
        )

    @cached_property
    def _history(self) -> dict[Hashable, list[int]]:
        history: dict[Hashable, list[int]] = {}
        for workload in self.site.workloads:
            if (observed := observed_runtime(workload)) is not None:
                for key in kinship(workload):
                    history.setdefault(key, []).append(observed)
        for samples in history.values():
            samples.sort()
        return history
