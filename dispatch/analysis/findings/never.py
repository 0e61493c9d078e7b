"""Workloads that no amount of waiting admits."""

from collections.abc import Iterator

from dispatch.analysis.findings.finding import Scene, Seen
from dispatch.analysis.fixes import jobs, nodes, quota
from dispatch.analysis.fixes.repairs import repair
from dispatch.analysis.fixes.search import Tactic
from dispatch.analysis.result import queue_name
from dispatch.core.admission.workload import Workload
from dispatch.core.causes import Cause
from dispatch.words.units import joined

# The findings on the configuration tell of these, with the workloads that they hold up.
_TOLD_ELSEWHERE = ("ClusterQueueInactive", "ClusterQueueMissing")
_OWN_CODE = ("LocalQueueMissing", "NamespaceMismatch", "ResourceNotCovered")
_TACTICS: tuple[Tactic, ...] = (
    (repair, quota.exclude_resources, quota.raise_limits, jobs.loosen_topology),
    (repair, quota.cover_resources, quota.add_quota, nodes.add_nodes, quota.list_flavor, jobs.loosen_topology),
)


def never_fits(scene: Scene) -> Iterator[Seen]:
    alike: dict[tuple[str, str], list[Workload]] = {}
    for cause, workloads in scene.waiting.items():
        if cause.never and not _is_told_elsewhere(scene, cause):
            queue = queue_name(cause.example)
            subject = f"ClusterQueue {queue}" if queue else f"Namespace {cause.example.namespace}"
            alike.setdefault((subject, cause.code), []).extend(workloads)
    for (subject, code), workloads in alike.items():
        first = min(workloads, key=lambda each: each.rank)
        reason = scene.outcome.reasons.of(first)
        who = first.key if len(workloads) == 1 else f"{first.key} and {len(workloads) - 1:,} more"
        detail = reason.message.removeprefix("It can never be admitted: ")
        evidence = [f"{name}: {each.message}" for name, each in reason.workers.items()]
        if code in ("ExceedsQuota", "ExceedsTopology", "NoEligibleFlavor") and len(reason.flavors) > 1:
            evidence = [f"{each.evidence.flavor}: {each.message}" for each in reason.flavors]
        if reason.workers:
            detail = "no worker could ever admit it, and it holds manager quota meanwhile."
        yield Seen(
            code if code in _OWN_CODE else "NeverFits",
            "error",
            f"{who} will never start: {detail[:1].lower() + detail[1:] if detail.startswith(('It', 'A ')) else detail}",
            [subject],
            [
                *evidence,
                *_context(scene, first, code),
                *map(scene.why, [each for each in workloads[:4] if each is not first]),
            ],
            workloads,
            find_changes=scene.fix(workloads, *_TACTICS),
        )


def _context(scene: Scene, workload: Workload, code: str) -> Iterator[str]:
    """What the namespace has in place of what the workload needs."""
    site, namespace = scene.site, workload.namespace
    if code == "LocalQueueMissing":
        known = [each.key for each in site.cluster.local_queues.values() if each.namespace == namespace]
        yield f"Its namespace has {f'LocalQueue {joined(known)}' if known else 'no LocalQueue'}."
    elif code == "NamespaceMismatch" and (found := site.builder.gaps.namespaces.get(namespace)):
        labels = [f"{key}={value}" for key, value in found.metadata.labels.items()]
        yield f"Namespace {namespace} has {f'the labels {joined(labels)}' if labels else 'no labels'}."


def _is_told_elsewhere(scene: Scene, cause: Cause) -> bool:
    if cause.code in _TOLD_ELSEWHERE or (cause.obstacle and cause.obstacle.detail == "no selector"):
        return True
    decisive = cause.evidence and cause.evidence.decisive
    return bool(decisive and nodes.is_unlabelled(scene.site, decisive))
