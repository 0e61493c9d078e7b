"""Judging one head alone: flavors, topology, victims and partial admission."""

from collections.abc import Sequence

from msgspec import Struct

from dispatch.core.admission.flavors import FITS, REFUSED, WAITS, is_lost, is_out_of_reach, is_refused, scan
from dispatch.core.admission.plans import Grant, Option, Plan, Shape, Step
from dispatch.core.admission.preemption.candidates import beyond_victims, has_no_candidates, lift, restore
from dispatch.core.admission.preemption.for_share import ground_of
from dispatch.core.admission.preemption.search import find_victims
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Account, Pair
from dispatch.core.admission.topology.domains import Placement
from dispatch.core.admission.topology.placement import can_place, place
from dispatch.core.admission.workload import Admission, Memory, Workload


class Entry(Struct, eq=False):
    """A head, and what it could get."""

    workload: Workload
    queue: ClusterQueue
    grant: Grant
    mode: int  # REFUSED, FITS, or WAITS for "needs victims"
    level: int
    memory: Memory | None
    victims: list[Admission] | None = None
    placements: tuple[Placement, ...] = ()

    @property
    def acts(self) -> bool:
        return self.mode == FITS or self.victims is not None

    @property
    def holds_room(self) -> bool:
        return self.mode == WAITS and not self.victims and not self.queue.reclaims_any

    def holds_room_of(self, flavors: int) -> bool:
        return bool(self.grant.flavors & flavors) and self.holds_room


def judge(
    workload: Workload, shape: Shape, memory: Memory | None = None, allowed: Sequence[int] | None = None
) -> Entry:
    """`allowed` has, for each step, the flavors that may be tried."""
    entry = _assign(workload, shape.plan, memory, allowed)
    pod_set = shape.shrinkable
    if pod_set is None or entry.acts:
        return entry
    # Success need not be monotonic, so these must be the very probes that Kueue makes.
    low, high = 0, pod_set.spec_count - (pod_set.min_count or 0) + 1
    while low < high:
        cut = (low + high) // 2
        probe = _assign(workload, shape.shrunk(cut), memory, allowed)
        if probe.acts:
            entry, high = probe, cut
        else:
            low = cut + 1
    return entry


def _assign(workload: Workload, plan: Plan, memory: Memory | None, allowed: Sequence[int] | None) -> Entry:
    queue, steps = plan.queue, plan.steps
    picks: tuple[Option, ...] = ()
    stops: Memory = ()
    contested: tuple[Pair, ...] = ()
    levels = [0]
    taken: dict[Account, int] | None = {} if len(steps) > 1 else None
    mode, victims = FITS, None
    for index, step in enumerate(steps):
        start = memory[index] if memory and index < len(memory) else 0
        choice = scan(workload, queue, step, start, allowed[index] if allowed and index < len(allowed) else -1, taken)
        if not choice:
            # A pod set that lacks one flavor has none.
            mode, picks, stops, levels = REFUSED, picks[: step.first], stops[: step.first], levels[: step.first + 1]
            break
        option, (grade, _, level, short, victims), stop = choice
        picks += (option,)
        stops += (stop,)
        levels.append(level)
        contested += short
        if grade != FITS:
            mode = WAITS
        if taken is not None:
            for account, amount in option.charges:
                taken[account] = taken.get(account, 0) + amount
    grant = plan.grant(picks)
    entry = Entry(workload, queue, grant, mode, max(levels), stops if any(stops) else None)
    if mode != REFUSED and grant.to_place != ():
        _place(entry, contested)
    elif mode == WAITS:
        is_the_trial = len(steps) == len(grant.request) == 1 and contested[0].resource != "pods"
        entry.victims = victims if is_the_trial and queue.rules.shortcuts else _search(entry, contested)
    return entry


def _search(entry: Entry, contested: tuple[Pair, ...]) -> list[Admission] | None:
    # Kueue's real search, unlike its trials and its recheck, leaves out `pods` and amounts of 0.
    request = tuple([each for each in entry.grant.request if each[1] and each[0].pair.resource != "pods"])
    return find_victims(entry.workload, entry.queue, request, tuple(dict.fromkeys(contested)), entry.grant.to_place)


def _place(entry: Entry, contested: tuple[Pair, ...]) -> None:
    """Flavors were chosen on quota alone; the pods must now fit on their Nodes."""
    requests = entry.grant.to_place
    if requests and entry.mode == FITS and (placements := place(requests)) is not None:
        entry.placements = placements
        return
    if not requests or (placements := entry.grant.on_empty_nodes()) is None:
        entry.mode = REFUSED
        return
    entry.mode, entry.placements = WAITS, placements
    placed = {pod_set.name for request in requests for pod_set in request.pod_sets}
    given = {item for pod_set in entry.grant.pod_sets if pod_set.name in placed for item in pod_set.flavors.items()}
    pairs = [account.pair for account, _ in entry.grant.request]
    entry.victims = _search(entry, (*contested, *(pair for pair in pairs if (pair.resource, pair.flavor) in given)))
    if entry.victims:
        lift(entry.victims)
        entry.placements = place(requests) or ()
        restore(entry.victims)


def is_hopeless(shape: Shape) -> bool:
    """Whether a try would surely come to nothing and leave no memory, unless it may preempt for its share."""
    if shape.only_step is None:
        return False
    for option in shape.only_step.options:
        root = option.blocked_root
        if root is not None and root.releases == option.blocked_at and shape.priority <= option.blocked_up_to:
            continue
        for account, amount in option.charges:
            if is_lost(shape.queue, shape.priority, account, amount):
                option.block(account, shape.priority)
                break
        else:
            if not (option.flavor.domains and _lacks_nodes(shape, option)):
                return False
    return True


def _lacks_nodes(shape: Shape, option: Option) -> bool:
    """Whatever the quota. Only of the last flavor, since a scan that stops at another leaves a memory."""
    if option.resume or not has_no_candidates(shape.queue, shape.priority):
        return False
    grant = option.grant = option.grant or shape.plan.grant((option,))
    requests = grant.to_place
    # With a leader, less room may mean another layout, and one that succeeds.
    return requests is not None and len(requests) == 1 and not requests[0].leader and not can_place(requests)


def judge_hopeless(workload: Workload, shape: Shape) -> Entry:
    """`judge` for a hopeless head with no Nodes to fit: it waits for the flavor on which it would borrow the least."""
    assert shape.only_step
    queue, best, least, highest = shape.queue, None, 0, 0
    for option in shape.only_step.options:
        lost = doubtful = fitting = -1  # the highest borrow level of each kind of amount
        for account, amount in option.charges:
            level = account.borrow_level(amount)
            if not amount or account.has_room(amount):
                fitting = level if level > fitting else fitting
            elif is_refused(queue, account, amount):
                break
            elif level > lost and beyond_victims(queue, shape.priority, account, amount):
                lost = level
            elif level > doubtful:
                doubtful = level
        else:
            if doubtful > lost:
                return judge(workload, shape)  # only a search for victims can tell its level
            if best is None or lost < least:
                best, least, highest = option, lost, max(lost, fitting)
    if best is None:
        return Entry(workload, queue, shape.plan.grant(()), REFUSED, 0, None)
    grant = best.grant = best.grant or shape.plan.grant((best,))
    return Entry(workload, queue, grant, WAITS, highest, None) if grant.to_place == () else judge(workload, shape)


def judge_quickly(workload: Workload, shape: Shape, step: Step) -> Entry | None:
    """`judge` for a scan from the top, of one step, with no Nodes to fit. None where it surely does not act.

    A flavor that is out of reach stays so until quota is released on it, so most failures cost a few comparisons.
    """
    queue, hopeful = shape.queue, False
    for option in step.options:
        root = option.blocked_root
        if root is not None and root.releases == option.blocked_at and shape.priority <= option.blocked_up_to:
            continue
        level = 0
        for account, amount in option.charges:
            if amount and not account.has_room(amount):
                level = -1
                if is_out_of_reach(queue, shape.priority, account, amount):
                    option.block(account, shape.priority)
                    break
            elif level >= 0 and account.used + amount > account.total:
                level = max(level, account.borrow_level(amount))
        else:
            if level >= 0 and queue.first_fit_wins:
                grant = option.grant = option.grant or shape.plan.grant((option,))
                if grant.to_place == ():
                    return Entry(workload, queue, grant, FITS, level, (option.resume,) if option.resume else None)
            hopeful = True
    return judge(workload, shape) if hopeful or (queue.preempts_for_share and ground_of(workload)) else None
