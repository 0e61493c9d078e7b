"""One scheduling cycle among the ClusterQueues that can affect each other."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

from dispatch.core.admission.assignment import Entry, is_hopeless, judge
from dispatch.core.admission.flavors import FITS, REFUSED
from dispatch.core.admission.plans import Shape
from dispatch.core.admission.preemption.candidates import lift, restore
from dispatch.core.admission.queues import ClusterQueue, Rules, Tree
from dispatch.core.admission.quota import Charges, charge, fit, refund
from dispatch.core.admission.topology.domains import Placement
from dispatch.core.admission.tournament import classical_order, tournament
from dispatch.core.admission.workload import Admission, Memory, Workload


@dataclass(slots=True, eq=False)
class Arena:
    """One cohort tree; or, under topology, all of them, since they may share Nodes."""

    trees: list[Tree]
    rules: Rules
    has_topology: bool
    # Whether the order of reservations matters even among entries that do not compete, as it does for dispatch.
    keeps_order: bool
    offering: dict[ClusterQueue, None] = field(default_factory=dict)  # the queues that may have a head
    woken: bool = False


@dataclass(slots=True)
class Decisions:
    """What a cycle came to, over all arenas. The entries reserved are already charged."""

    number: int
    reserved: list[Entry] = field(default_factory=list)
    victims: dict[Admission, Workload] = field(default_factory=dict)  # each with its preemptor
    parked: int = 0
    heads: int = 0
    memories: list[tuple[Workload, Memory]] = field(default_factory=list)


def run_cycle(arena: Arena, decisions: Decisions) -> bool:
    """Returns whether the next cycle could go differently even if nothing else happens in this arena."""
    before = (len(decisions.reserved), len(decisions.victims), decisions.parked, len(decisions.memories))
    entries, hopeless, resumed = _judge_heads(arena, decisions)
    skipped = _handle(arena, entries, hopeless, decisions) if entries else ()
    for entry in entries:
        _put_back(entry, entry in skipped, decisions)
    for head, shape in hopeless:
        decisions.parked += shape.queue.line.park(head)
    return resumed or before != (
        len(decisions.reserved),
        len(decisions.victims),
        decisions.parked,
        len(decisions.memories),
    )


def _judge_heads(arena: Arena, decisions: Decisions) -> tuple[list[Entry], list[tuple[Workload, Shape]], bool]:
    """Each against the same usage. A hopeless head is not judged unless it turns out to matter to another."""
    entries, hopeless, resumed = [], [], False
    if arena.woken:
        arena.woken = False
        for tree in arena.trees:
            arena.offering.update(tree.waiting)
    for queue in list(arena.offering):
        line = queue.line
        head = line.head()
        if head is None:
            del arena.offering[queue]
            continue
        decisions.heads += 1
        shape, memory = head.shape, head.memory
        assert shape
        if head.flaw:
            decisions.parked += line.park(head)
            continue
        if memory:
            resumed = True
            cycle, generation = head.memory_stamp
            if cycle < decisions.number - 1 and generation != queue.generation:
                memory = None
            head.memory = None
        if shape.only_step and not memory and not arena.has_topology and is_hopeless(shape, shape.only_step):
            hopeless.append((head, shape))
        else:
            allowed = None if line.allowed == -1 else [line.allowed] * len(shape.plan.steps)
            entries.append(judge(head, shape, memory, allowed))
    return entries, hopeless, resumed


def _handle(
    arena: Arena, entries: list[Entry], hopeless: list[tuple[Workload, Shape]], decisions: Decisions
) -> set[Entry]:
    """Reserve and preempt in order, on a scratch usage. Returns the entries that lost to an earlier one."""
    shortcuts = arena.rules.shortcuts and not arena.has_topology
    actors = [entry for entry in entries if entry.acts] if shortcuts else entries
    if not actors:
        return set()
    scratch = _Scratch(decisions, arena.rules)
    left = len(actors)
    for entry in _in_order(arena, entries, actors, hopeless) if shortcuts else _full_order(arena, entries):
        scratch.handle(entry)
        left -= entry.acts or not shortcuts
        if not left:
            break
        if arena.rules.fair_strategies:
            scratch.restore_victims()
    scratch.undo()
    return scratch.skipped


def _in_order(
    arena: Arena, entries: list[Entry], actors: list[Entry], hopeless: list[tuple[Workload, Shape]]
) -> Iterable[Entry]:
    """Leaves out what cannot change any actor's fate."""
    wanted, overlap = 0, False
    for actor in actors:
        overlap = overlap or bool(wanted & actor.grant.flavors or actor.victims)
        wanted |= actor.grant.flavors
    may_hold = [
        judge(head, shape)
        for head, shape in hopeless
        if shape.only_step and shape.only_step.flavors & wanted and not shape.queue.reclaims_any
    ]
    holders = [entry for entry in entries + may_hold if entry.grant.flavors & wanted and entry.holds_room]
    if not holders and len(actors) == 1:
        return actors
    if not arena.rules.fair_strategies:
        return classical_order(actors + holders)
    if not holders and not overlap and not arena.keeps_order:
        return actors
    judged = {entry.queue for entry in may_hold}
    return _full_order(arena, entries + may_hold + [judge(*each) for each in hopeless if each[1].queue not in judged])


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
        self.served: set[tuple[int, int]] = set()

    def handle(self, entry: Entry) -> None:
        if entry.placements and self._recheck(entry) is None:
            self._judge_again(entry)
        if entry.mode == REFUSED:
            return
        if not entry.acts:
            if entry.holds_room:
                self.restore_victims()
                self._claim(_room(entry), entry.placements)
        elif (entry.victims and not self.decisions.victims.keys().isdisjoint(entry.victims)) or not self._recheck(
            entry
        ):
            self.skipped.add(entry)
            self.rules.met_tie |= entry.workload.rank[:2] in self.served
        else:
            self._serve(entry)

    def _serve(self, entry: Entry) -> None:
        self.served.add(entry.workload.rank[:2])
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
        again = judge(entry.workload, entry.workload.shape, None, [pick.flavor.bit for pick in entry.picks])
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


def _put_back(entry: Entry, skipped: bool, decisions: Decisions) -> None:
    head, queue = entry.workload, entry.queue
    if not skipped and entry.mode == FITS:
        return
    if not skipped and entry.victims:
        if queue.line.has_sticky_head:
            queue.sticky = head
    elif entry.memory and queue.line.remembers_scans:
        head.memory, head.memory_stamp = entry.memory, (decisions.number, queue.generation)
        decisions.memories.append((head, entry.memory))
    elif not skipped:
        decisions.parked += queue.line.park(head)
