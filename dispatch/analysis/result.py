"""The result that users script against: `simulate --format json`, and the API's `/runs/ID/result/`."""

from collections import Counter
from datetime import UTC, datetime

import msgspec
from msgspec import Raw, Struct

from dispatch.analysis.fidelity.caveats import caveats, runtime_sources
from dispatch.analysis.livelock import describe_loop
from dispatch.analysis.run import Outcome, collector_paused
from dispatch.core.admission.lines import in_order
from dispatch.core.admission.plans import Grant
from dispatch.core.admission.workload import ABSENT, INACTIVE, PENDING, RESERVED, Admission, Workload
from dispatch.core.causes import Cause
from dispatch.core.site import Site
from dispatch.scenarios.releases import MODELLED_VERSION

_encode = msgspec.json.Encoder(enc_hook=int).encode


class AdmissionRow(Struct, rename="camel", gc=False, omit_defaults=True):
    at: int | None
    until: int | None
    end: str | None
    cluster: str
    pod_sets: Raw
    preempted_by: str | None = None
    race: bool = False


class WorkloadRow(Struct, rename="camel", gc=False):
    namespace: str
    name: str
    cluster_queue: str | None
    state: str
    position: int | None
    reason: Raw | None
    admissions: list[AdmissionRow]


def timestamp(epoch: int) -> str:
    return datetime.fromtimestamp(epoch, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def positions(outcome: Outcome) -> dict[Workload, int]:
    return {
        workload: position
        for site in outcome.simulation.sites.values()
        for queue in site.cluster.queues.values()
        if queue.pending or queue.resting
        for position, workload in enumerate(in_order(queue))
    }


def listed_names(outcome: Outcome) -> dict[Workload, str]:
    """A worker's own workload whose name is taken elsewhere in the fleet is listed as `name@worker`."""
    if len(outcome.simulation.sites) == 1:
        return {}
    counts = Counter(workload.key for _, workload in outcome.workloads())
    home = outcome.simulation.home
    return {
        each: f"{each.name}@{site.name}"
        for site, each in outcome.workloads()
        if counts[each.key] > 1 and site is not home
    }


def queue_name(workload: Workload) -> str | None:
    admission = workload.admission or (
        workload.admissions[-1] if workload.admissions and workload.state != PENDING else None
    )
    return admission.queue.name if admission else workload.local_queue.queue_name if workload.local_queue else None


def state_of(workload: Workload) -> str:
    """One that a scenario deleted after it had run is listed as inactive."""
    return INACTIVE if workload.state is ABSENT else workload.state


def where_it_ran(admission: Admission, site: Site) -> tuple[str, Grant]:
    """The worker's flavors are lost once its copy is gone; the manager's then stand in."""
    offer = admission.offer
    if offer and offer.winner:
        return offer.winner, (offer.remote or admission).grant
    status = admission.workload.source.status if admission.recorded else None
    return (status and status.cluster_name) or site.name, admission.grant


def result_json(outcome: Outcome) -> bytes:
    simulation = outcome.simulation
    with collector_paused():
        return _encode(
            {
                "start": timestamp(outcome.start),
                "end": outcome.end,
                "mode": outcome.options.mode,
                "seed": outcome.options.seed,
                "kueue": {"version": outcome.version, "modelled": MODELLED_VERSION},
                "livelock": simulation.livelock and describe_loop(simulation.livelock),
                "caveats": caveats(outcome),
                "runtimes": runtime_sources(outcome),
                "workloads": _workload_rows(outcome),
                "bindings": [
                    {"namespace": each.namespace, "name": each.name, "clusters": each.clusters, "error": each.error}
                    for each in outcome.placements
                ],
            }
        )


def _workload_rows(outcome: Outcome) -> list[WorkloadRow]:
    places, names, reasons = positions(outcome), listed_names(outcome), outcome.reasons
    # Each distinct grant and cause is encoded once.
    pod_sets: dict[Grant, Raw] = {}
    worded: dict[Cause, Raw] = {}
    rows = []
    for site, workload in outcome.workloads():
        admissions = []
        for each in workload.admissions:
            cluster, grant = where_it_ran(each, site) if each.offer or each.recorded else (site.name, each.grant)
            if grant not in pod_sets:
                pod_sets[grant] = Raw(
                    _encode({p.name: {"count": p.count, "flavors": p.flavors} for p in grant.pod_sets})
                )
            row = AdmissionRow(each.at, each.until, each.end, cluster, pod_sets[grant])
            if each.preempted_by:
                row.preempted_by = each.preempted_by.key
            if each.offer:
                row.race = each.offer.raced
            admissions.append(row)
        reason = None
        if workload.state is PENDING or workload.state is RESERVED:
            cause = reasons.causes.of(workload)
            reason = worded.get(cause) or worded.setdefault(cause, Raw(_encode(reasons.word(cause))))
        name = names.get(workload, workload.name)
        rows.append(
            WorkloadRow(
                workload.namespace,
                name,
                queue_name(workload),
                state_of(workload),
                places.get(workload),
                reason,
                admissions,
            )
        )
    return rows
