"""Who may be a victim, in what order, and what both of Kueue's searches do with them."""

from collections.abc import Callable, Iterable, Iterator
from functools import cmp_to_key
from operator import attrgetter

from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Account, Pair
from dispatch.core.admission.workload import Admission, Workload

victim_order = attrgetter("victim_order")
Test = Callable[[], bool]


def mask_of(pairs: Iterable[Pair]) -> int:
    mask = 0
    for pair in pairs:
        mask |= pair.bit
    return mask


def beyond_victims(queue: ClusterQueue, priority: int, account: Account, amount: int) -> bool:
    """For an amount that does not fit: true only where no set of victims could make room for it."""
    if queue.preempts_own:
        below = priority + queue.preempts_equals
        own = 0
        for level, held in account.by_priority.items():
            if level < below:
                own += held
        amount -= own
        if own and account.has_room(amount):
            return False
    if not queue.reclaims:
        return True
    # Directly under the root, a queue that may not preempt to borrow takes from others only to end within nominal.
    confined = not queue.may_preempt_to_borrow and account.parent is account.root
    return account.used + amount > (account.total if confined else account.ceiling)


def has_no_candidates(queue: ClusterQueue, priority: int) -> bool:
    """True only where there is nobody whom its policies could take."""
    outranks = (
        queue.preempts_own and queue.running and queue.running[0].victim_order[0] < priority + queue.preempts_equals
    )
    return not (outranks or queue.reclaims)


def own_candidates(preemptor: Workload, queue: ClusterQueue, contested: int) -> Iterable[Admission]:
    """Mostly found one by one, since a search seldom needs more than the first few."""
    candidates = _outranked(preemptor, queue, contested)
    return by_local_queue_usage(candidates) if queue.tree.orders_victims_by_usage else candidates


def _outranked(preemptor: Workload, queue: ClusterQueue, contested: int) -> Iterator[Admission]:
    priority = preemptor.priority
    for admission in queue.running if queue.preempts_own else ():
        theirs = admission.victim_order[0]
        if theirs >= priority:
            if theirs > priority or not queue.preempts_equals:
                break
            if admission.workload.queue_time <= preemptor.queue_time:
                continue
        if admission.grant.pairs & contested:
            yield admission


def reclaimable(preemptor: Workload, queue: ClusterQueue, admissions: list[Admission]) -> list[Admission]:
    """Those of other queues' admissions that the preemptor's policy lets it take."""
    if not queue.reclaims_any:
        admissions = [each for each in admissions if each.victim_order[0] < preemptor.priority]
    return by_local_queue_usage(admissions) if queue.tree.orders_victims_by_usage else admissions


def by_local_queue_usage(candidates: Iterable[Admission]) -> list[Admission]:
    return sorted(candidates, key=cmp_to_key(_compare_by_usage))


def _compare_by_usage(left: Admission, right: Admission) -> int:
    """Not a key function: usage counts only between differently named LocalQueues of one ClusterQueue."""
    ours, theirs, sharing = left.workload.local_queue, right.workload.local_queue, left.queue.sharing
    comparable = left.queue is right.queue and sharing and sharing.orders_victims
    if comparable and ours and theirs and ours.name != theirs.name and ours.standing != theirs.standing:
        return -1 if ours.standing > theirs.standing else 1
    return -1 if left.victim_order < right.victim_order else 1


def take_out(admission: Admission) -> None:
    for account, amount in admission.grant.charges:
        account.add(-amount)
    for placement in admission.placements:
        placement.vacate()


def put_back(admission: Admission) -> None:
    for account, amount in admission.grant.charges:
        account.add(amount)
    for placement in admission.placements:
        placement.occupy()


def lift(admissions: Iterable[Admission]) -> None:
    for admission in admissions:
        take_out(admission)


def restore(admissions: Iterable[Admission]) -> None:
    for admission in admissions:
        put_back(admission)


def trim(removed: list[Admission], passes: Test) -> list[Admission]:
    """Spare every victim but the last that turns out not to be needed, and put all of them back."""
    needed = [removed[-1]]
    for admission in removed[-2::-1]:
        put_back(admission)
        if not passes():
            take_out(admission)
            needed.append(admission)
    restore(needed)
    return needed
