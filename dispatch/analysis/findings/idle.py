"""Quota that waiting work ought to have and cannot get: idle beyond a limit, or its own and lent."""

from collections import Counter
from collections.abc import Iterator

from dispatch.analysis.findings.finding import Scene, Seen, lead_resource, leading, wait
from dispatch.analysis.fixes import policies, quota
from dispatch.analysis.hardware import accounts_by_pair, runs_here
from dispatch.core.admission.evidence import FlavorVerdict, Shortfall
from dispatch.core.admission.lines import by_rank
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Account, Pair
from dispatch.core.admission.workload import Workload
from dispatch.words.units import amount, amounts, figure, joined

_BARRIERS = {
    "borrowingLimit": "The borrowingLimit of {0} keeps it from borrowing more.",
    "lendingLimit": "The lendingLimit of {0} keeps its idle quota from being lent.",
    "nominalQuota": "{0} is in no cohort, so it cannot borrow.",
    "cohort": "The idle quota is held back by lending limits, or lies outside cohort {0}.",
}


def _short(scene: Scene) -> Iterator[tuple[ClusterQueue, FlavorVerdict, list[Workload]]]:
    """Each flavor on which only quota is lacking, for workloads that need no other."""
    for cause, workloads in scene.waiting.items():
        if cause.code == "InsufficientQuota" and cause.evidence and cause.evidence.decisive and cause.example.shape:
            decisive = cause.evidence.decisive
            for verdict in cause.evidence.verdicts:
                if verdict.verdict == "Short" and (verdict.pod_set, verdict.resources) == (
                    decisive.pod_set,
                    decisive.resources,
                ):
                    yield cause.example.shape.queue, verdict, workloads


def _idle_by_pair(scene: Scene) -> dict[Pair, int]:
    def idle(accounts: list[Account]) -> int:
        used = sum(each.used for each in accounts if isinstance(each.node, ClusterQueue))
        return sum(each.nominal for each in accounts) - used

    return {
        pair: idle([each for each in accounts if runs_here(each.node)])
        for pair, accounts in accounts_by_pair(scene.site).items()
    }


def out_of_reach(scene: Scene) -> Iterator[Seen]:
    idle, pairs = _idle_by_pair(scene), scene.site.cluster.pairs
    held: dict[tuple[ClusterQueue, str], tuple[FlavorVerdict, list[Workload]]] = {}
    for queue, verdict, workloads in _short(scene):
        if not queue.dispatches and all(
            idle[pairs[verdict.flavor, each.resource]] >= each.requested for each in verdict.shortfalls
        ):
            held.setdefault((queue, verdict.flavor), (verdict, []))[1].extend(workloads)
    for (queue, flavor), (verdict, workloads) in held.items():
        unused = {resource: max(0, idle[pairs[flavor, resource]]) for resource in verdict.resources}
        yield Seen(
            "IdleQuotaOutOfReach",
            "warning",
            f"{wait(workloads)} in {queue.name}, "
            f"which cannot borrow enough of the {leading(unused)} of {flavor} idle elsewhere.",
            [f"ClusterQueue {queue.name}", f"ResourceFlavor {flavor}"],
            [*(_BARRIERS[each.limit].format(each.limit_of) for each in verdict.shortfalls), scene.why(workloads[0])],
            workloads,
            unused,
            find_changes=scene.fix(
                workloads, (quota.raise_limits,), (quota.move_quota,), most=_held_by(unused, workloads)
            ),
        )


def _held_by(unused: dict[str, int], workloads: list[Workload]) -> int:
    """How many of the first in line the idle quota would hold together; at least one."""
    left = Counter(unused)
    for count, workload in enumerate(sorted(workloads, key=by_rank)):
        left.subtract({resource: workload.demand.totals.get(resource, 0) for resource in unused})
        if min(left.values()) < 0:
            return max(1, count)
    return len(workloads)


def not_reclaimed(scene: Scene) -> Iterator[Seen]:
    """A queue that is within its own quota of the resource that matters most, while others borrow it."""
    pairs = scene.site.cluster.pairs
    held: dict[tuple[ClusterQueue, bool], tuple[FlavorVerdict, list[Shortfall], dict[Workload, None]]] = {}
    for queue, verdict, workloads in _short(scene):
        lead = queue.accounts[pairs[verdict.flavor, lead_resource(verdict.resources)]]
        owned = lead.used + workloads[0].demand.totals.get(lead.pair.resource, 1) <= lead.nominal
        lent = all(
            each.limit == "cohort" and any(holder.borrowed for holder in each.held_by) for each in verdict.shortfalls
        )
        accounts = [(queue.accounts[pairs[verdict.flavor, each.resource]], each) for each in verdict.shortfalls]
        beyond = [each for account, each in accounts if account.used + each.requested > account.nominal]
        if owned and lent and (verdict.no_preemption == "WouldBorrow" if beyond else not queue.reclaims_any):
            held.setdefault((queue, bool(beyond)), (verdict, beyond, {}))[2].update(dict.fromkeys(workloads))
    for (queue, _), (verdict, beyond, members) in held.items():
        workloads, resource = list(members), lead_resource(verdict.resources)
        account = queue.accounts[pairs[verdict.flavor, resource]]
        owns, uses = amount(resource, account.nominal), figure(resource, account.used)
        borrowers = list(
            dict.fromkeys(
                holder.cluster_queue for each in verdict.shortfalls for holder in each.held_by if holder.borrowed
            )
        )
        objects = [f"ClusterQueue {name}" for name in (queue.name, *borrowers)]
        evidence = [
            f"{queue.name} owns {owns} of {verdict.flavor}, and uses {uses}. Borrowing now: {joined(borrowers)}.",
            scene.why(workloads[0]),
        ]
        if beyond:
            needs = amounts({each.resource: each.requested for each in beyond}).replace(", ", " and ")
            message = (
                f"{wait(workloads)} in {queue.name}, which owns {owns} but not the {needs} that go with them, "
                "and a borrower may not preempt."
            )
            yield Seen(
                "BorrowingPreventsReclaim",
                "warning",
                message,
                objects,
                evidence,
                workloads,
                find_changes=scene.fix(workloads, (quota.move_quota,), (quota.add_quota,)),
            )
        else:
            policy = queue.spec.preemption.reclaim_within_cohort
            message = (
                f"{wait(workloads)} in {queue.name}, which cannot take back the quota that it has lent: "
                f"its reclaimWithinCohort is {policy}."
            )
            reclaim = [policies.preemption(queue, "reclaimWithinCohort", "Any")]
            yield Seen("LentQuotaNotReclaimed", "warning", message, objects, evidence, workloads, changes=reclaim)
