"""The tables of what happened: workloads, their reasons and sizes, admissions, and what each admission held."""

from collections.abc import Iterator

import msgspec
import polars as pl

from dispatch.analysis.fidelity.recorded import recorded_state
from dispatch.analysis.metrics.summary import is_stranded, runs_pods, takes_part, wait_of, was_wasted
from dispatch.analysis.result import positions, queue_name, state_of, where_it_ran
from dispatch.analysis.run import Outcome
from dispatch.analysis.tables import frame
from dispatch.core.admission.demand import Demand
from dispatch.core.admission.plans import Grant, Shape
from dispatch.core.admission.workload import FINISHED, PENDING, PREEMPTED, WAITING, Workload
from dispatch.core.building.gaps import recorded_message
from dispatch.core.causes import Cause
from dispatch.core.site import Site
from dispatch.words.units import amounts
from queues.manifests.jobs.origin import job_of

WORKLOADS = {
    "id": int,  # its row number; the same workload may have another in another run
    "cluster": str,  # where it was submitted
    "namespace": str,
    "name": str,
    "uid": str,  # breaks ties in a queue's order
    "job_kind": str,
    "job": str,
    "pod_names": str,  # separated by spaces
    "local_queue": str,
    "cluster_queue": str,
    "priority": int,
    "priority_class": str,
    "created": int,
    "queue_time": int,
    "state": str,
    "recorded_state": str,
    "position": int,
    "demand": int,  # into `demands`
    "pods": int,
    "size": str,
    "eligible": str,  # flavors, separated by spaces
    "flavors": str,  # of its last admission, likewise
    "ran_on": str,
    "reason": int,  # into `reasons`
    "kueue_message": str,
    "first_start": int,
    "last_start": int,
    "finish": int,
    "wait": int,
    "takes_part": bool,  # in the figures on waiting
    "stranded": bool,  # never starts
    "preemptions": int,
    "runtime": int,
    "runtime_source": str,
    "assumed": bool,
}
REASONS = {"reason": int, "code": str, "message": str, "blocked_by": str, "never": bool, "would_fit": bool, "json": str}
DEMANDS = {"demand": int, "resource": str, "amount": float}
ADMISSIONS = {
    "workload": int,
    "cluster": str,  # whose quota it holds
    "cluster_queue": str,
    "grant": int,  # into `grants`
    "reserved_at": int,
    "at": int,
    "until": int,
    "end": str,
    "preempted_by": int,
    "wasted": bool,
    "recorded": bool,
    "is_copy": bool,  # on a MultiKueue worker, of the manager's workload
    "runs_pods": bool,  # false for a manager's reservation and for a losing copy
    "ran_on": str,
    "raced": bool,
    "round_wait": int,
}
# The manager's workloads as they wait in a worker's queue. The columns are those of `workloads`.
COPIES = {
    "id": int,
    "cluster": str,
    "cluster_queue": str,
    "state": str,
    "position": int,
    "reason": int,
    "eligible": str,
}
GRANTS = {"grant": int, "flavor": str, "resource": str, "amount": float}


def tables(outcome: Outcome) -> dict[str, pl.DataFrame]:
    builder = _Builder(outcome)
    workloads, admissions = frame(WORKLOADS, builder.workloads()), frame(ADMISSIONS, builder.admissions())
    copies = frame(COPIES, builder.copies())
    reasons = [(number, outcome.reasons.word(cause)) for cause, number in builder.causes.items()]
    return {
        "workloads": workloads,
        "admissions": admissions,
        "copies": copies,
        "reasons": frame(
            REASONS,
            (
                (n, r.code, r.message, r.blocked_by, r.never, r.would_fit, msgspec.json.encode(r).decode())
                for n, r in reasons
            ),
        ),
        "demands": frame(
            DEMANDS,
            (
                (n, name, float(units))
                for demand, (n, *_) in builder.demands.items()
                for name, units in demand.totals.items()
            ),
        ),
        "grants": frame(
            GRANTS,
            ((n, flavor, name, float(units)) for held, n in builder.grants.items() for flavor, name, units in held),
        ),
    }


class _Builder:
    """Numbers each distinct demand, grant and cause as it is met."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self.ids = {workload: number for number, (_, workload) in enumerate(outcome.workloads())}
        self.places = positions(outcome)
        self.demands: dict[Demand, tuple[int, int, str]] = {}
        self.grants: dict[tuple[tuple[str, str, int], ...], int] = {}
        self._grant_numbers: dict[Grant, int] = {}
        self.causes: dict[Cause, int] = {}
        self.flavors: dict[Shape | Grant | None, str] = {None: ""}

    def workloads(self) -> Iterator[tuple[object, ...]]:
        return (self._workload(site, workload) for site, workload in self.outcome.workloads())

    def _workload(self, site: Site, workload: Workload) -> tuple[object, ...]:
        outcome, source, demand, shape = self.outcome, workload.source, workload.demand, workload.shape
        if demand not in self.demands:
            self.demands[demand] = (len(self.demands), demand.pods, amounts(demand.totals))
        admissions = workload.admissions
        last = admissions[-1] if admissions else None
        ran_on, grant = (
            where_it_ran(last, site) if last else (None, workload.admission.grant if workload.admission else None)
        )
        if grant and grant not in self.flavors:
            self.flavors[grant] = " ".join(
                dict.fromkeys(name for each in grant.pod_sets for name in each.flavors.values())
            )
        reason = self._reason(workload) if workload.state in WAITING else None
        key = (workload.namespace, workload.name)
        link = outcome.jobs.get(key)
        job = link or job_of(source)
        return (
            self.ids[workload],
            site.name,
            *key,
            workload.uid,
            job and job.kind,
            job and job.name,
            " ".join(link.pods) if link else "",
            source.spec.queue_name,
            queue_name(workload),
            workload.priority,
            source.spec.priority_class,
            workload.created,
            workload.queue_time,
            state_of(workload),
            recorded_state(source),
            self.places.get(workload),
            *self.demands[demand],
            self._eligible(shape),
            self.flavors[grant],
            ran_on,
            reason,
            recorded_message(source),
            admissions[0].at if admissions else None,
            last and last.at,
            last.until if last and workload.state == FINISHED else None,
            wait_of(workload, outcome.end),
            takes_part(workload),
            is_stranded(workload, outcome),
            sum(each.end == PREEMPTED for each in admissions),
            workload.runtime,
            workload.runtime_source,
            key in outcome.edited.assumed,
        )

    def _eligible(self, shape: Shape | None) -> str:
        if shape and shape not in self.flavors:
            self.flavors[shape] = " ".join(
                dict.fromkeys(each.flavor.name for step in shape.plan.steps for each in step.options)
            )
        return self.flavors[shape]

    def _reason(self, workload: Workload) -> int:
        return self.causes.setdefault(self.outcome.reasons.causes.of(workload), len(self.causes))

    def copies(self) -> Iterator[tuple[object, ...]]:
        for copy, position in self.places.items():
            if copy.offer and copy.offer.is_open and (shape := copy.shape):
                where = (shape.queue.rules.cluster, shape.queue.name)
                yield self._id(copy), *where, PENDING, position, self._reason(copy), self._eligible(shape)

    def _id(self, workload: Workload) -> int | None:
        return self.ids.get(workload.offer.original if workload.offer else workload)

    def _grant(self, grant: Grant) -> int:
        """By what it holds, since every recorded admission has a Grant of its own."""
        if grant not in self._grant_numbers:
            held = tuple([(account.pair.flavor, account.pair.resource, units) for account, units in grant.charges])
            self._grant_numbers[grant] = self.grants.setdefault(held, len(self.grants))
        return self._grant_numbers[grant]

    def admissions(self) -> Iterator[tuple[object, ...]]:
        for site in self.outcome.simulation.sites.values():
            for each in site.history:
                offer, preemptor = each.offer, each.preempted_by
                yield (
                    self._id(each.workload),
                    site.name,
                    each.queue.name,
                    self._grant(each.grant),
                    each.reserved_at,
                    each.at,
                    each.until,
                    each.end,
                    preemptor and self._id(preemptor),
                    preemptor is not None and was_wasted(each),
                    each.recorded,
                    each.workload.offer is not None,
                    runs_pods(each),
                    None if each.at is None else where_it_ran(each, site)[0],
                    offer is not None and offer.raced,
                    offer.wait_for_round if offer and offer.winner else None,
                )
