"""The queues and quota of one cluster, and the only ways in which they change."""

from bisect import bisect_left, insort
from collections.abc import Iterator

from dispatch.core.admission.assignment import Entry
from dispatch.core.admission.cycle import Arena, run_cycle
from dispatch.core.admission.orbits import Orbits, Trace
from dispatch.core.admission.preemption.candidates import put_back, victim_order
from dispatch.core.admission.queues import ClusterQueue, Flavor, LocalQueue, Rules, Tree
from dispatch.core.admission.quota import Node, Pair, charge, refund
from dispatch.core.admission.workload import Admission, Workload


class Cluster:
    def __init__(self, name: str, rules: Rules) -> None:
        self.name = name
        self.rules = rules
        self.flavors: dict[str, Flavor] = {}
        self.pairs: dict[tuple[str, str], Pair] = {}
        self.cohorts: dict[str, Node] = {}
        self.queues: dict[str, ClusterQueue] = {}
        self.local_queues: dict[tuple[str, str], LocalQueue] = {}
        self.arenas: dict[Tree, Arena] = {}
        self.dispatches = False  # if so, the order of reservations matters across arenas
        self.cycles = 0
        self.has_news = False  # whether anything has happened since it last settled
        self.stirred: dict[Arena, None] = {}  # those whose next cycle may differ from their last
        self._orbits = Orbits()

    def pair(self, flavor: str, resource: str) -> Pair:
        if (flavor, resource) not in self.pairs:
            self.pairs[flavor, resource] = Pair(flavor, resource, 1 << len(self.pairs))
        return self.pairs[flavor, resource]

    def join(self, workload: Workload, queue: ClusterQueue) -> None:
        queue.line.join(workload)
        workload.queued = True
        queue.pending += 1
        if queue.sharing and workload.local_queue:
            queue.sharing.count(workload.local_queue, 1)
        self.stir(queue)

    def stir(self, queue: ClusterQueue) -> None:
        """The queue may have a new head, or its workloads a new order as victims."""
        arena = self.arenas[queue.tree]
        if queue.active and queue.pending:
            arena.offering[queue] = queue.tree.waiting[queue] = None
        elif arena not in self._orbits or (self.rules.shortcuts and not _may_be_reclaimed(queue, arena)):
            return
        self.stirred[arena], self.has_news = None, True

    def leave(self, workload: Workload, queue: ClusterQueue) -> None:
        queue.line.leave(workload)
        workload.queued, workload.memory = False, None
        queue.pending -= 1
        if not queue.pending:
            queue.tree.waiting.pop(queue, None)
        if queue.sticky is workload:
            queue.sticky = None
        if queue.sharing and workload.local_queue:
            queue.sharing.count(workload.local_queue, -1)

    def wake(self, tree: Tree) -> None:
        tree.wakes += 1
        arena = self.arenas[tree]
        arena.woken[tree] = self.stirred[arena] = None
        self.has_news = True

    def hold(self, admission: Admission) -> None:
        """Enter a reservation that no cycle made, such as a recorded one."""
        shape = admission.workload.shape
        if shape and self.arenas[shape.queue.tree] is not self.arenas[admission.queue.tree]:
            self.run_as_one()  # preempted in one arena, it would queue in another
        put_back(admission)
        insort(admission.queue.running, admission, key=victim_order)
        self._tally(admission, 1)

    def release(self, admission: Admission) -> None:
        queue = admission.queue
        for account, amount in admission.grant.charges:
            account.add(-amount)
            account.root.releases += 1
        for placement in admission.placements:
            placement.vacate()
        del queue.running[bisect_left(queue.running, admission.victim_order, key=victim_order)]
        self._tally(admission, -1)
        self.wake(queue.tree)

    def _tally(self, admission: Admission, sign: int) -> None:
        queue, local_queue = admission.queue, admission.workload.local_queue
        queue.generation += 1
        if queue.tree.cache:
            queue.tree.cache.clear()
        if queue.preempts_own:
            priority = admission.victim_order[0]
            for account, amount in admission.grant.charges:
                if held := account.by_priority.pop(priority, 0) + sign * amount:
                    account.by_priority[priority] = held
        for placement in admission.placements:
            placement.mirror(sign)
        if queue.sharing and local_queue:
            queue.sharing.count(local_queue, sign)
            if queue.sharing.counts_reservations:
                queue.sharing.hold(local_queue, admission, sign)

    def cycles_until_settled(self, now: int) -> Iterator[tuple[list[Admission], dict[Admission, Workload]]]:
        """Yield each cycle's reservations and victims. The caller releases the victims before asking for the next.

        Kueue's cycles take a head from every queue at once. Arenas share nothing but the count of those cycles, so each
        runs its own to the end, and the count is worked out afterwards: up to the first repeat of a stalled cycle.
        Where reservations are dispatched in their order, those that have been stirred run as one for the while.
        """
        first = last = self.cycles
        repeats_from = first + 1
        while self.stirred:
            parts = list(self.stirred) if self.dispatches else [next(iter(self.stirred))]
            for arena in parts:
                if arena in self._orbits:
                    self._orbits.leave(arena, first)
            if len(parts) > 1:
                arena = self._join(parts)
            number = first
            stalled: list[Trace] = []
            while (decisions := run_cycle(arena, number + 1)).heads:
                number = decisions.number
                if decisions.reserved or decisions.victims:
                    reserved = [self._reserve(entry, now) for entry in decisions.reserved]
                    yield reserved, decisions.victims
                elif not decisions.parked:
                    trace = decisions.memories
                    if trace not in stalled and (trace or decisions.recalled or not self.rules.shortcuts):
                        stalled.append(trace)
                        continue
                    # A cycle that starts and ends with no memory is its own repeat.
                    since = len(stalled) - stalled.index(trace) if trace in stalled else 0
                    self._orbits.enter(arena, [*stalled[len(stalled) - since + 1 :], trace], number)
                    repeats_from = max(repeats_from, number - since)
                    break
                stalled, repeats_from = [], max(repeats_from, number + 1)
            last = max(last, number)
            del self.stirred[arena]
            if len(parts) > 1:
                self._part(arena, parts)
        self.cycles = repeats_from + self._orbits.period if self._orbits else last
        self.has_news = False

    def run_as_one(self) -> None:
        """From now on every queue takes its turn in the same cycles. For before the first of them."""
        self._join(list(dict.fromkeys(self.arenas.values())))

    def _join(self, parts: list[Arena]) -> Arena:
        """They include all that are stirred."""
        trees = [tree for part in parts for tree in part.trees]
        whole = Arena(trees, self.rules, parts[0].has_topology, any(part.keeps_order for part in parts))
        whole.woken, whole.barren = dict.fromkeys(trees), max(part.barren for part in parts)
        self.arenas.update(dict.fromkeys(trees, whole))
        self.stirred = {whole: None}
        return whole

    def _part(self, whole: Arena, parts: list[Arena]) -> None:
        """Once it has settled."""
        for part in parts:
            part.offering, part.woken, part.barren = {}, {}, whole.barren
            self.arenas.update(dict.fromkeys(part.trees, part))
        for queue in whole.offering:
            self.arenas[queue.tree].offering[queue] = None
        if whole in self._orbits:
            self._orbits.divide(whole, self.arenas)

    def _reserve(self, entry: Entry, now: int) -> Admission:
        workload, queue, grant, placements = entry.workload, entry.queue, entry.grant, entry.placements
        self.leave(workload, queue)
        if grant.charges is not grant.request:
            refund(grant.request)
            charge(grant.charges)
        admission = Admission(workload, queue, grant, placements, now, (workload.priority, -now, workload.uid))
        insort(queue.running, admission, key=victim_order)
        self._tally(admission, 1)
        return admission


def _may_be_reclaimed(queue: ClusterQueue, arena: Arena) -> bool:
    """By a head that spins."""
    return any(each.reclaims for each in arena.offering) and queue.is_over(queue.accounts)
