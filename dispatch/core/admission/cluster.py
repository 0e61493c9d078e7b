"""The queues and quota of one cluster, and the only ways in which they change."""

from bisect import bisect_left, insort
from collections.abc import Iterator

from dispatch.core.admission.cycle import Arena, Decisions, run_cycle
from dispatch.core.admission.orbits import Orbits, Trace
from dispatch.core.admission.plans import Grant
from dispatch.core.admission.preemption.candidates import victim_order
from dispatch.core.admission.queues import ClusterQueue, Flavor, LocalQueue, Rules, Tree
from dispatch.core.admission.quota import Node, Pair, charge, refund
from dispatch.core.admission.topology.domains import Placement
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
        self.cycles = 0
        self.heads_tried = 0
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
        """The queue may have a new head."""
        if queue.active and queue.pending:
            arena = self.arenas[queue.tree]
            arena.offering[queue] = queue.tree.waiting[queue] = self.stirred[arena] = None
            self.has_news = True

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
        arena.woken = self.has_news = True
        self.stirred[arena] = None

    def hold(self, admission: Admission) -> None:
        """Enter a reservation that no cycle made, such as a recorded one."""
        charge(admission.grant.charges)
        for placement in admission.placements:
            placement.occupy()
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
        """Yield each cycle's reservations and victims. The caller releases the victims before asking for the next."""
        stalled: list[tuple[Trace, int]] = []
        while self.stirred or self._orbits:
            decisions = self._cycle()
            if not decisions.heads and not self._orbits:
                break
            self.cycles += 1
            self.heads_tried += decisions.heads
            if decisions.reserved or decisions.victims:
                stalled = []
                reserved = [self._reserve(e.workload, e.queue, e.grant, e.placements, now) for e in decisions.reserved]
                yield reserved, decisions.victims
            elif decisions.parked:
                stalled = []
            else:
                stalled.append((decisions.memories, self._orbits.phase(self.cycles)))
                if (first := stalled.index(stalled[-1])) < len(stalled) - 1:
                    self._leave_in_orbit([trace for trace, _ in stalled[first + 1 :]])
                    break
        self.has_news = False

    def _cycle(self) -> Decisions:
        decisions = Decisions(self.cycles + 1)
        arenas, self.stirred = self.stirred, {}
        for arena in arenas:
            if arena in self._orbits:
                self._orbits.leave(arena, self.cycles)
            if run_cycle(arena, decisions) or (arena.offering and not self.rules.shortcuts):
                self.stirred[arena] = None
            elif arena.offering:
                self._orbits.enter(arena, [{}], decisions.number)
        return decisions

    def _leave_in_orbit(self, traces: list[Trace]) -> None:
        """The cycles have come full circle, and will go round it until something happens."""
        while self.stirred and self.rules.shortcuts:
            arena, _ = self.stirred.popitem()
            heads = {queue.line.head() for queue in arena.offering}
            own = [{head: memory for head, memory in trace.items() if head in heads} for trace in traces]
            self._orbits.enter(arena, own, self.cycles)

    def _reserve(
        self, workload: Workload, queue: ClusterQueue, grant: Grant, placements: tuple[Placement, ...], now: int
    ) -> Admission:
        self.leave(workload, queue)
        if grant.charges is not grant.request:
            refund(grant.request)
            charge(grant.charges)
        admission = Admission(workload, queue, grant, placements, now, (workload.priority, -now, workload.uid))
        insort(queue.running, admission, key=victim_order)
        self._tally(admission, 1)
        return admission
