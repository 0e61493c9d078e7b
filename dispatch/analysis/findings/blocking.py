"""Workloads that fit, and wait for one that does not."""

from collections.abc import Iterator

from dispatch.analysis.findings.finding import Scene, Seen, lead_resource, total, wait
from dispatch.analysis.fixes import policies
from dispatch.analysis.fixes.changes import Effort
from dispatch.core.admission.quota import Account
from dispatch.core.admission.workload import Workload
from dispatch.core.causes import Cause
from dispatch.words.units import amount, joined

_AWAITED = ("Short", "Preempts")


def _held_up(scene: Scene, code: str) -> Iterator[tuple[Workload, list[Workload], dict[str, int], str]]:
    """Each blocker, those behind it that fit, and the free quota that they could use, also in words."""
    by_blocker: dict[Workload, list[Cause]] = {}
    for cause in scene.waiting:
        decisive = cause.evidence and cause.evidence.decisive
        if cause.code == code and cause.blocker and (not decisive or decisive.verdict == "Fits"):
            by_blocker.setdefault(cause.blocker, []).append(cause)
    for blocker, causes in by_blocker.items():
        accounts = {account.pair: account for cause in causes for account in _usable(scene, cause)}
        # As in the overview's conclusion: what the head is saving up is not wasted, unless there is nothing else.
        evidence = scene.outcome.reasons.causes.of(blocker).evidence
        saved = {each.flavor for each in (evidence.verdicts if evidence else ()) if each.verdict in _AWAITED}
        resource = lead_resource(pair.resource for pair in accounts)
        if any(pair.resource == resource and pair.flavor not in saved for pair in accounts):
            accounts = {pair: account for pair, account in accounts.items() if pair.flavor not in saved}
        flavors = sorted(pair.flavor for pair in accounts if pair.resource == resource)
        idle = total({pair.resource: account.free()} for pair, account in accounts.items())
        words = f"{amount(resource, idle.get(resource, 0))} of {joined(flavors)}" if flavors else "its quota"
        yield blocker, [each for cause in causes for each in scene.waiting[cause]], idle, words


def _usable(scene: Scene, cause: Cause) -> Iterator[Account]:
    assert cause.evidence and cause.example.shape
    accounts, pairs = cause.example.shape.queue.accounts, scene.site.cluster.pairs
    for verdict in cause.evidence.verdicts:
        if verdict.verdict == "Fits":
            yield from (accounts[pairs[verdict.flavor, resource]] for resource in verdict.resources)


def head_of_line(scene: Scene) -> Iterator[Seen]:
    for head, behind, idle, words in _held_up(scene, "BlockedByHead"):
        assert head.shape
        queue, for_ever = head.shape.queue, scene.outcome.reasons.causes.of(head).never
        strict = queue.spec.queueing_strategy != "BestEffortFIFO"
        yield Seen(
            "HeadOfLineBlocking",
            "error" if for_ever else "warning",
            f"{wait(behind)} behind {head.key} in {queue.name}, with {words} idle.",
            [f"ClusterQueue {queue.name}", f"Workload {head.key}"],
            [scene.why(head), *map(scene.why, behind[:1])],
            behind,
            idle,
            changes=[policies.strategy(queue, "BestEffortFIFO")] if strict else [],
            advice="Or give each flavor a ClusterQueue of its own, so that a head blocks only its own flavor."
            if len(queue.spec.flavor_names) > 1
            else "",
        )


def room_held(scene: Scene) -> Iterator[Seen]:
    for head, borrowers, idle, words in _held_up(scene, "RoomHeld"):
        assert head.shape
        queue = head.shape.queue
        policy = queue.spec.preemption.reclaim_within_cohort
        yield Seen(
            "HeadStopsLending",
            "warning",
            f"{wait(borrowers)} with {words} idle, which Kueue holds for {head.key}, the head of {queue.name}.",
            [f"ClusterQueue {queue.name}", f"Workload {head.key}"],
            [
                scene.why(head),
                f"With reclaimWithinCohort: {policy}, {queue.name} might not get back what it lends, "
                "so it lends nothing that its head needs.",
            ],
            borrowers,
            idle,
            changes=[policies.preemption(queue, "reclaimWithinCohort", "Any", Effort.SETTING)],
        )
