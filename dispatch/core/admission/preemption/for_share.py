"""Preemption between LocalQueues under the proposed WeightedShare."""

from fractions import Fraction

from dispatch.core.admission.preemption.candidates import Test, mask_of, restore, take_out, trim
from dispatch.core.admission.queues import ClusterQueue, LocalQueue
from dispatch.core.admission.quota import Pair
from dispatch.core.admission.sharing import WeightedShare, is_below, plus
from dispatch.core.admission.workload import Admission, Workload


def search(preemptor: Workload, queue: ClusterQueue, contested: tuple[Pair, ...], fits: Test) -> list[Admission] | None:
    sharing, ours = queue.sharing, preemptor.local_queue
    assert isinstance(sharing, WeightedShare) and ours
    asked = preemptor.demand.totals
    wanted = plus(ours.held, asked)
    named = [resource for resource in ours.minimum if asked.get(resource)]
    meets_minimum = bool(named) and all(wanted[resource] <= ours.minimum[resource] for resource in named)
    if not meets_minimum and sharing.share(wanted) > sharing.entitlement(ours):
        return None

    mask = mask_of(contested)
    candidates: dict[LocalQueue, list[Admission]] = {}
    for admission in reversed(queue.running):
        theirs = admission.workload.local_queue
        if (
            theirs
            and theirs is not ours
            and admission.victim_order[0] <= preemptor.priority
            and admission.grant.pairs & mask
        ):
            candidates.setdefault(theirs, []).append(admission)
    held = {each: each.held for each in candidates}
    excess: dict[LocalQueue, Fraction] = {each: sharing.share(each.held) - sharing.entitlement(each) for each in held}

    removed = []
    while above := [each for each in candidates if excess[each] > 0 and candidates[each]]:
        theirs = min(above, key=lambda each: (-excess[each], candidates[each][-1].victim_order))
        admission = candidates[theirs].pop()
        left = plus(held[theirs], admission.grant.charges, sign=-1)
        excess_left = sharing.share(left) - sharing.entitlement(theirs)
        lowered = {
            resource: floor
            for resource, floor in theirs.minimum.items()
            if left.get(resource) != held[theirs].get(resource)
        }
        if is_below(left, lowered) or (excess_left < 0 and not meets_minimum):
            continue
        held[theirs], excess[theirs] = left, excess_left
        take_out(admission)
        removed.append(admission)
        if fits():
            return trim(removed, fits)
    restore(removed)
    return None
