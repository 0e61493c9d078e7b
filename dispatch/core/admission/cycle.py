"""One scheduling cycle among the ClusterQueues that can affect each other."""

from collections.abc import Iterable
from itertools import chain

from msgspec import Struct

from dispatch.core.admission.assignment import Entry, judge, judge_hopeless, judge_quickly
from dispatch.core.admission.flavors import FITS, WAITS
from dispatch.core.admission.lines import ALL
from dispatch.core.admission.plans import Shape
from dispatch.core.admission.preemption.candidates import lift, restore
from dispatch.core.admission.queues import ClusterQueue, Rules, Tree
from dispatch.core.admission.quota import Charges, charge, fit, refund
from dispatch.core.admission.topology.domains import Placement
from dispatch.core.admission.tournament import classical_order, classical_place, tournament
from dispatch.core.admission.workload import Admission, Memory, Workload

# Asking how many cycles will be barren costs about as much as running this many, so it is done only where runs of them
# have lately been longer.
BARREN_CYCLES = 8
_MOST_BARREN = 64


class Arena(Struct, eq=False):
    """One cohort tree; or several, where they may share Nodes or the order of their reservations matters."""

    trees: list[Tree]
    rules: Rules
    has_topology: bool
    # Whether the order of reservations matters even among entries that do not compete, as it does for dispatch.
    keeps_order: bool
    offering: dict[ClusterQueue, None] = {}  # the queues that may have a head
    woken: dict[Tree, None] = {}  # since the last cycle
    barren: int = 0  # lately: the cycles that only parked heads, less the cost of asking for each of the others
    hopeful: ClusterQueue | None = None  # the queue that last had a chance

    def halt(self) -> None:
        """Its queues admit nothing from now on."""
        self.offering.clear()
        for tree in self.trees:
            tree.waiting.clear()
            for queue in tree.queues:
                queue.active = False


class Decisions(Struct):
    """What a cycle came to. The entries reserved are already charged."""

    number: int  # of the last, where it stands for several that only parked heads
    reserved: list[Entry]
    victims: dict[Admission, Workload]  # each with its preemptor
    memories: dict[Workload, Memory]  # with which its heads ended
    heads: int = 0
    parked: bool = False
    recalled: bool = False  # whether any head began with a memory


def run_cycle(arena: Arena, number: int) -> Decisions:
    if arena.woken:
        for tree in arena.woken:
            arena.offering.update(tree.waiting)
        arena.woken.clear()
    if arena.barren >= BARREN_CYCLES and arena.rules.shortcuts and (passed := _pass_barren_cycles(arena)):
        arena.barren = min(arena.barren + passed, _MOST_BARREN)
        return Decisions(number + passed - 1, [], {}, {}, heads=passed, parked=True)
    decisions = Decisions(number, [], {}, {})
    entries, hopeless = _judge_heads(arena, decisions)
    if entries:
        skipped = _handle(arena, entries, hopeless, decisions)
        for entry in entries:
            if entry in skipped or entry.mode != FITS:
                _requeue(entry, entry in skipped, decisions)
    for head, shape in hopeless:
        if shape.queue.line.park(head):
            decisions.parked = True
    if decisions.parked and not decisions.reserved:
        arena.barren += arena.barren < _MOST_BARREN
    else:
        arena.barren = arena.barren - BARREN_CYCLES if arena.barren > BARREN_CYCLES else 0
    return decisions


def _pass_barren_cycles(arena: Arena) -> int:
    """Up to the first in which some head has a chance. Who had one last is asked first, since it mostly still has."""
    if arena.hopeful and arena.hopeful in arena.offering and not arena.hopeful.line.hopeless_heads():
        return 0
    fewest = ALL
    for queue in arena.offering:
        if (cycles := queue.line.hopeless_heads()) < fewest:
            fewest, arena.hopeful = cycles, queue
            if not cycles:
                return 0
    return max((queue.line.pass_over(fewest) for queue in arena.offering), default=0)


def _judge_heads(arena: Arena, decisions: Decisions) -> tuple[list[Entry], list[tuple[Workload, Shape]]]:
    """Each against the same usage. A hopeless head is not judged in full unless it turns out to matter to another."""
    entries, hopeless = [], []
    offering, plain = arena.offering, not arena.has_topology
    for queue in list(offering):
        line = queue.line
        head = line.head()
        if head is None or (shape := head.shape) is None:
            del offering[queue]
        elif head.flaw:
            _park(head, queue, decisions)
            decisions.heads += 1
        elif plain and shape.only_step and head.memory is None and line.allowed == -1:
            if entry := judge_quickly(head, shape, shape.only_step):
                entries.append(entry)
            else:
                hopeless.append((head, shape))
        else:
            allowed = None if line.allowed == -1 else [line.allowed] * len(shape.plan.steps)
            entries.append(judge(head, shape, _recall(head, queue, decisions), allowed))
    decisions.heads += len(entries) + len(hopeless)
    return entries, hopeless


def _recall(head: Workload, queue: ClusterQueue, decisions: Decisions) -> Memory | None:
    """Where its last scan stopped, unless a cycle has passed since and the queue's usage has changed."""
    memory, head.memory = head.memory, None
    if memory is None:
        return None
    decisions.recalled = True
    cycle, generation = head.memory_stamp
    return memory if cycle == decisions.number - 1 or generation == queue.generation else None


def _handle(
    arena: Arena, entries: list[Entry], hopeless: list[tuple[Workload, Shape]], decisions: Decisions
) -> set[Entry]:
    """Reserve and preempt in order, on a scratch usage. Returns the entries that lost to an earlier one."""
    if arena.rules.shortcuts and not arena.has_topology:
        actors = [entry for entry in entries if entry.mode == FITS or entry.victims]
        ordered = _in_order(arena, entries, actors, hopeless) if actors else ()
    else:
        actors, ordered = entries, _full_order(arena, entries)
    scratch = _Scratch(decisions, arena.rules)
    unhandled = set(actors)
    for entry in ordered:
        scratch.handle(entry)
        unhandled.discard(entry)
        if not unhandled:
            break
        if entry.mode == WAITS and hopeless and not scratch.victims and _have_lost(unhandled):
            for loser in unhandled:
                scratch.handle(loser)
            break
        if scratch.lifted and arena.rules.fair_strategies:
            scratch.restore_victims()
    if scratch.claims:
        scratch.undo()
    return scratch.skipped


def _in_order(
    arena: Arena, entries: list[Entry], actors: list[Entry], hopeless: list[tuple[Workload, Shape]]
) -> Iterable[Entry]:
    """Leaves out what cannot change any actor's fate."""
    if len(arena.trees) > 1:
        trees = {actor.queue.tree for actor in actors}
        entries = [entry for entry in entries if entry.queue.tree in trees]
        hopeless = [each for each in hopeless if each[1].queue.tree in trees]
    wanted, overlap = 0, False
    for actor in actors:
        overlap = overlap or bool(wanted & actor.grant.flavors or actor.victims)
        wanted |= actor.grant.flavors
    may_hold = [
        (head, shape)
        for head, shape in hopeless
        if shape.only_step and shape.only_step.flavors & wanted and not shape.queue.reclaims_any
    ]
    holders = [entry for entry in entries if entry.holds_room_of(wanted)]
    if not holders and not may_hold and len(actors) == 1:
        return actors
    if not arena.rules.fair_strategies:
        return _classical_order(actors, holders, may_hold, wanted)
    judged = [judge_hopeless(*each) for each in may_hold]
    is_held = holders or any(entry.holds_room_of(wanted) for entry in judged)
    if not is_held and (len(actors) == 1 or not (overlap or arena.keeps_order)):
        return actors
    done = {entry.queue for entry in judged}
    return _full_order(
        arena, entries + judged + [judge_hopeless(*each) for each in hopeless if each[1].queue not in done]
    )


def _classical_order(
    actors: list[Entry], holders: list[Entry], hopeless: list[tuple[Workload, Shape]], wanted: int
) -> list[Entry]:
    """One head that goes before every actor and leaves them no room settles it, so the rest need no judging."""
    if hopeless:
        first = min(map(classical_place, actors))
        for head, shape in sorted(hopeless, key=lambda each: each[0].rank):
            if (entry := judge_hopeless(head, shape)).holds_room_of(wanted):
                if classical_place(entry) < first and _crowds_out(entry, actors):
                    return [entry, *actors]
                holders.append(entry)
    return classical_order(actors + holders)


def _crowds_out(holder: Entry, actors: list[Entry]) -> bool:
    charge(room := _room(holder))
    lost = _have_lost(actors)
    refund(room)
    return lost


def _have_lost(actors: Iterable[Entry]) -> bool:
    """Where nobody has victims, later claims can only take more room."""
    return not any(each.victims or fit(each.grant.request) for each in actors)


def _full_order(arena: Arena, entries: list[Entry]) -> Iterable[Entry]:
    if not arena.rules.fair_strategies:
        return classical_order(entries)
    by_tree: dict[Tree, list[Entry]] = {}
    for entry in entries:
        by_tree.setdefault(entry.queue.tree, []).append(entry)
    trees = sorted(by_tree, key=lambda tree: tree.root.luck)
    return chain.from_iterable(tournament(tree.root, by_tree[tree]) for tree in trees)


class _Scratch:
    """The claims of one cycle, made on the real usage and undone afterwards."""

    def __init__(self, decisions: Decisions, rules: Rules) -> None:
        self.decisions = decisions
        self.rules = rules
        self.skipped: set[Entry] = set()
        self.claims: list[tuple[Charges, tuple[Placement, ...]]] = []
        self.victims: list[Admission] = []
        self.lifted = 0  # how many of the victims are out of the usage
        self.served: list[Workload] = []

    def handle(self, entry: Entry) -> None:
        if entry.placements and self._recheck(entry) is None:
            self._judge_again(entry)
        victims = entry.victims
        if entry.mode != FITS and not victims:
            if entry.holds_room:
                self.restore_victims()
                self._claim(_room(entry), entry.placements)
        elif (victims and not self.decisions.victims.keys().isdisjoint(victims)) or not self._recheck(entry):
            self.skipped.add(entry)
            if not self.rules.met_tie:
                self.rules.met_tie = any(each.rank[:2] == entry.workload.rank[:2] for each in self.served)
        else:
            self._serve(entry)

    def _serve(self, entry: Entry) -> None:
        self.served.append(entry.workload)
        if entry.victims:
            self._claim(entry.grant.request, entry.placements)
            self.victims += entry.victims
            self.decisions.victims.update(dict.fromkeys(entry.victims, entry.workload))
        else:
            charge(entry.grant.request)
            for placement in entry.placements:
                placement.occupy()
            self.decisions.reserved.append(entry)

    def _recheck(self, entry: Entry) -> bool | None:
        """With every victim so far gone, and its own. None where quota holds and only the placement has been taken."""
        if self.lifted < len(self.victims):
            lift(self.victims[self.lifted :])
            self.lifted = len(self.victims)
        if not entry.victims and not entry.placements:
            return fit(entry.grant.request)
        own = [victim for victim in entry.victims or () if victim not in self.decisions.victims]
        lift(own)
        passes = fit(entry.grant.request) and (all(each.has_room() for each in entry.placements) or None)
        restore(own)
        return passes

    def _judge_again(self, entry: Entry) -> None:
        self.restore_victims()
        assert entry.workload.shape
        entry.queue.tree.cache.clear()
        again = judge(entry.workload, entry.workload.shape, None, [pick.flavor.bit for pick in entry.grant.picks])
        entry.queue.tree.cache.clear()
        entry.grant, entry.mode, entry.level, entry.memory = again.grant, again.mode, again.level, again.memory
        entry.victims, entry.placements = again.victims, again.placements

    def _claim(self, charges: Charges, placements: tuple[Placement, ...]) -> None:
        charge(charges)
        for placement in placements:
            placement.occupy()
        self.claims.append((charges, placements))

    def restore_victims(self) -> None:
        restore(self.victims[: self.lifted])
        self.lifted = 0

    def undo(self) -> None:
        self.restore_victims()
        for charges, placements in self.claims:
            refund(charges)
            for placement in placements:
                placement.vacate()


def _room(entry: Entry) -> Charges:
    """What a head without victims keeps later entries from, because it might not get it back."""
    return tuple(
        (account, max(0, min(amount, (account.limit if entry.level else account.total) - account.used)))
        for account, amount in entry.grant.request
    )


def _requeue(entry: Entry, skipped: bool, decisions: Decisions) -> None:
    head, queue = entry.workload, entry.queue
    if not skipped and entry.victims:
        if queue.line.has_sticky_head:
            queue.sticky = head
    elif entry.memory and queue.line.remembers_scans:
        head.memory, head.memory_stamp = entry.memory, (decisions.number, queue.generation)
        decisions.memories[head] = entry.memory
        queue.line.remember(head)
    elif not skipped:
        _park(head, queue, decisions)


def _park(head: Workload, queue: ClusterQueue, decisions: Decisions) -> None:
    if queue.line.park(head):
        decisions.parked = True
