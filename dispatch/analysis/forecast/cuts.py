"""The dump that a cluster would have given at some moment of a replay."""

from datetime import UTC, datetime
from typing import Any

from msgspec import structs

from dispatch.analysis.run import Outcome
from dispatch.core.admission.workload import FINISHED, INACTIVE, Admission, Workload
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump, Objects
from queues.manifests.kinds import JOB_KINDS
from queues.manifests.schema.annotations import RUNTIME
from queues.manifests.schema.base import Condition, Metadata
from queues.manifests.schema.kueue import ORIGIN
from queues.manifests.schema.workload import (
    DomainAssignment,
    PodSetAssignment,
    RecordedAdmission,
    TopologyAssignment,
    WorkloadStatus,
)

# The replay has made the jobs' Workloads already, and those still to come must not be seen.
_WORK_KINDS = {"Workload", *JOB_KINDS}


class Cutter:
    """Its dumps state no runtime and hold nothing later than the cut. They are only for simulating, and lack JSON."""

    def __init__(self, replay: Outcome) -> None:
        self.replay = replay
        self.settings = {
            name: Objects(
                _without_runtime(each) if each.kind == "LocalQueue" else each
                for each in site.objects
                if each.kind not in _WORK_KINDS
            )
            for name, site in replay.simulation.sites.items()
        }
        self._finished: dict[Workload, Manifest] = {}

    def at(self, cut: int) -> Dump:
        clusters = {name: objects.copy() for name, objects in self.settings.items()}
        origin = {ORIGIN: self.replay.simulation.home.objects.configuration.multi_kueue.origin}
        for site, workload in self.replay.workloads():
            if workload.created > cut:
                continue
            last = next((each for each in reversed(workload.admissions) if (each.at or 0) <= cut), None)
            if last and last.until is not None and last.until <= cut:
                if last.end == FINISHED or (last is workload.admissions[-1] and workload.state in (FINISHED, INACTIVE)):
                    if workload not in self._finished:
                        self._finished[workload] = self._manifest(workload, self._status(last, ended=True))
                    clusters[site.name].extend([self._finished[workload]])
                    continue
                last = None
            clusters[site.name].extend([self._manifest(workload, self._status(last) if last else None)])
            if last and last.offer and last.offer.winner and last.offer.remote:
                clusters[last.offer.winner].extend([self._manifest(workload, self._status(last.offer.remote), origin)])
        return Dump(clusters)

    def _time(self, seconds: int | None) -> datetime:
        return datetime.fromtimestamp(self.replay.start + (seconds or 0), UTC)

    def _manifest(
        self, workload: Workload, status: WorkloadStatus | None, labels: dict[str, str] | None = None
    ) -> Manifest:
        metadata = _hidden(
            workload.source.metadata,
            creation_timestamp=self._time(workload.created),
            labels=labels or workload.source.metadata.labels,
        )
        value = structs.replace(workload.source, metadata=metadata, status=status)
        return Manifest("Workload", workload.namespace, workload.name, value, b"", "replay")

    def _status(self, admission: Admission, *, ended: bool = False) -> WorkloadStatus:
        times = {"QuotaReserved": admission.reserved_at, "Admitted": admission.at}
        times |= {"Finished": admission.until} if ended else {}
        placed = {
            each.pod_set: TopologyAssignment(
                domains=tuple(DomainAssignment(each.domains.recorded_form(leaf), count) for leaf, count in each.pods)
            )
            for each in admission.placements
        }
        pod_sets = tuple(
            PodSetAssignment(each.name, each.count, each.flavors, topology_assignment=placed.get(each.name))
            for each in admission.grant.pod_sets
        )
        return WorkloadStatus(
            conditions=tuple(
                Condition(kind, "True", last_transition_time=self._time(at)) for kind, at in times.items()
            ),
            admission=RecordedAdmission(admission.queue.name, pod_sets),
            cluster_name=(admission.offer and admission.offer.winner) or "",
        )


def _hidden(metadata: Metadata, **changed: Any) -> Metadata:
    annotations = {key: text for key, text in metadata.annotations.items() if key != RUNTIME}
    return structs.replace(metadata, annotations=annotations, **changed)


def _without_runtime(manifest: Manifest) -> Manifest:
    return structs.replace(manifest, value=structs.replace(manifest.value, metadata=_hidden(manifest.value.metadata)))
