"""Preemption between LocalQueues under the proposed WeightedShare."""

from heapq import heapify, heappop, heappush
from typing import Literal, cast

from dispatch.core.admission.preemption.candidates import Test, mask_of, restore, take_out, trim, victim_order
from dispatch.core.admission.queues import ClusterQueue, LocalQueue
from dispatch.core.admission.quota import Pair
from dispatch.core.admission.sharing import WeightedShare, is_below, plus
from dispatch.core.admission.workload import Admission, Workload

# Of a LocalQueue: minus its excess, the victim order of its next candidate, what it holds, and its candidates left.
Prey = tuple[int, tuple[int, int, str], dict[str, int], list[Admission]]


def ground_of(preemptor: Workload) -> Literal["minimum", "entitlement"] | None:
    """What its LocalQueue would stay within, and so may preempt for."""
    ours, asked = preemptor.local_queue, preemptor.demand.totals
    assert ours and ours.queue and isinstance(ours.queue.sharing, WeightedShare)
    wanted = plus(ours.held, asked)
    named = [resource for resource in ours.minimum if asked.get(resource)]
    if named and all(wanted[resource] <= ours.minimum[resource] for resource in named):
        return "minimum"
    return None if ours.queue.sharing.excess(ours, wanted) > 0 else "entitlement"


def search(preemptor: Workload, queue: ClusterQueue, contested: tuple[Pair, ...], fits: Test) -> list[Admission] | None:
    sharing, ours = queue.sharing, preemptor.local_queue
    assert isinstance(sharing, WeightedShare)
    if not (ground := ground_of(preemptor)):
        return None
    meets_minimum = ground == "minimum"
    prey = list(_prey(queue, sharing, preemptor.priority, mask_of(contested), meets_minimum))
    removed = []
    while prey:
        shortfall, _, held, (admission, *rest) = heappop(prey)
        theirs = cast(LocalQueue, admission.workload.local_queue)
        if theirs is ours:
            continue
        if (left := _left_without(sharing, admission, held, meets_minimum)) is not None:
            take_out(admission)
            removed.append(admission)
            if fits():
                return trim(removed, fits)
            held, shortfall = left, -sharing.excess(theirs, left)
        if rest and (shortfall < 0 or meets_minimum):
            heappush(prey, (shortfall, rest[0].victim_order, held, rest))
    restore(removed)
    return None


def _left_without(
    sharing: WeightedShare, admission: Admission, held: dict[str, int], for_minimum: bool
) -> dict[str, int] | None:
    """What the victim's LocalQueue would keep; None if that is less than it is promised."""
    theirs = cast(LocalQueue, admission.workload.local_queue)
    left = plus(held, admission.grant.charges, sign=-1)
    lowered = {
        resource: floor for resource, floor in theirs.minimum.items() if left.get(resource) != held.get(resource)
    }
    return None if is_below(left, lowered) or (not for_minimum and sharing.excess(theirs, left) < 0) else left


def _prey(queue: ClusterQueue, sharing: WeightedShare, priority: int, pairs: int, for_minimum: bool) -> list[Prey]:
    """A heap of the LocalQueues above their entitlement. Searches share it while nothing changes."""
    key = (sharing, sharing.active_weight, priority, pairs, for_minimum)
    if key not in queue.tree.cache or not queue.rules.shortcuts:
        prey = []
        for theirs, known in sharing.as_prey.items():
            if key not in known or not queue.rules.shortcuts:
                known[key] = _as_prey(sharing, theirs, priority, pairs, for_minimum)
            if known[key]:
                prey.append(cast(Prey, known[key]))
        heapify(prey)
        queue.tree.cache[key] = prey
    return cast(list[Prey], queue.tree.cache[key])


def _as_prey(sharing: WeightedShare, theirs: LocalQueue, priority: int, pairs: int, for_minimum: bool) -> Prey | None:
    if (excess := sharing.excess(theirs, theirs.held)) <= 0:
        return None
    held = sharing.reservations[theirs]
    allowed = (each for each in held if each.victim_order[0] <= priority and each.grant.pairs & pairs)
    candidates = sorted(allowed, key=victim_order)
    if all(_left_without(sharing, each, theirs.held, for_minimum) is None for each in candidates):
        return None
    return -excess, candidates[0].victim_order, theirs.held, candidates
