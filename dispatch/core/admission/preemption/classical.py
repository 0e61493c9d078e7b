"""The victim search where fair sharing is off."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import cast

from dispatch.core.admission.preemption.candidates import (
    Test,
    lift,
    mask_of,
    own_candidates,
    reclaimable,
    restore,
    take_out,
    trim,
    victim_order,
)
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Charges, Node, Pair
from dispatch.core.admission.workload import Admission, Workload


def search(
    preemptor: Workload, queue: ClusterQueue, request: Charges, contested: tuple[Pair, ...], fits: Test
) -> list[Admission] | None:
    own = partial(own_candidates, preemptor, queue, mask_of(contested))
    entitled, rivals = _other_candidates(preemptor, queue, request, contested) if queue.reclaims else ([], [])
    banned = not queue.borrows_by_preempting

    def within_nominal() -> bool:
        return all(account.used + amount <= account.total for account, amount in request)

    def borrowing_pass() -> list[Admission] | None:
        open_rivals = (
            [] if banned else [each for each in rivals if is_open(preemptor.priority, queue, each.victim_order[0])]
        )
        return _walk(queue, entitled + open_rivals, own(), contested, fits)

    def strict_pass() -> list[Admission] | None:
        others = entitled + rivals
        if queue.rules.shortcuts and not queue.tree.has_topology and not within_nominal():
            # The plain walk would remove every borrower before it reached our own workloads, and then spare most of
            # them. More room never hurts a quota test, so it ends as this does, whenever this succeeds.
            ours = _walk(queue, [], own(), contested, within_nominal)
            if not ours:
                return None
            lift(ours)
            theirs = [] if fits() else _walk(queue, others, [], contested, fits)
            restore(ours)
            if theirs is not None:
                return ours + theirs
        return _walk(queue, others, own(), contested, lambda: within_nominal() and fits())

    if not (entitled or rivals) or (
        banned and any(queue.accounts[p].used >= queue.accounts[p].total for p in contested)
    ):
        return borrowing_pass()
    if banned and not entitled:
        return strict_pass() or borrowing_pass()
    return borrowing_pass() or strict_pass()


def is_open(priority: int, queue: ClusterQueue, rival_priority: int) -> bool:
    """Whether `borrowWithinCohort` lets a borrower take a rival of this priority."""
    threshold = queue.spec.preemption.borrow_within_cohort.max_priority_threshold
    return rival_priority < priority and (threshold is None or rival_priority <= threshold)


def _other_candidates(
    preemptor: Workload, queue: ClusterQueue, request: Charges, contested: tuple[Pair, ...]
) -> tuple[list[Admission], list[Admission]]:
    """A borrower's workloads are *entitled* prey once the preemptor fits in a subtree below where the two meet."""
    entitled: list[Admission] = []
    rivals: list[Admission] = []
    below: Node = queue
    remainder = list(request)
    sheltered = False
    for cohort in queue.ancestors():
        sheltered = sheltered or all(account.used + amount <= account.total for account, amount in remainder)
        remainder = [
            (account.parent, max(0, amount - account.spare)) for account, amount in remainder if account.parent
        ]
        found = entitled if sheltered else rivals
        merges = bool(found)
        found += _borrowers(queue, cohort, below, contested)
        if merges:
            found.sort(key=victim_order)
        below = cohort
    return reclaimable(preemptor, queue, entitled), reclaimable(preemptor, queue, rivals)


def _borrowers(queue: ClusterQueue, cohort: Node, left_out: Node, contested: tuple[Pair, ...]) -> list[Admission]:
    """In victim order. The heads of one cycle share the list."""
    cache, key = queue.tree.cache, (cohort, contested)
    if key not in cache or not queue.rules.shortcuts:
        mask = mask_of(contested)
        queues = _borrowing_queues(cohort, contested)
        cache[key] = sorted([each for q in queues for each in q.running if each.grant.pairs & mask], key=victim_order)
    admissions = cast(list[Admission], cache[key])
    if not left_out.is_over(contested):
        return admissions
    ours = set(left_out.subtree())
    return [each for each in admissions if each.queue not in ours]


def _borrowing_queues(cohort: Node, contested: tuple[Pair, ...]) -> list[ClusterQueue]:
    queues = []
    for child in cohort.children:
        if child.active and child.is_over(contested):
            queues += [child] if isinstance(child, ClusterQueue) else _borrowing_queues(child, contested)
    return queues


def _walk(
    queue: ClusterQueue, others: list[Admission], own: Iterable[Admission], contested: tuple[Pair, ...], passes: Test
) -> list[Admission] | None:
    removed = []
    path = {queue, *queue.ancestors()}
    for admission in chain(others, own):
        # Another queue loses workloads only while it, and its branch of the tree, still borrows.
        node: Node | None = admission.queue
        while node is not None and node not in path and node.is_over(contested):
            node = node.parent
        if node in path:
            take_out(admission)
            removed.append(admission)
            if passes():
                return trim(removed, passes)
    restore(removed)
    return None
