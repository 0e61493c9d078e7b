"""The victim search under fair sharing: take from whoever has the highest share."""

from collections import deque

from dispatch.core.admission.preemption.candidates import (
    Test,
    mask_of,
    own_candidates,
    put_back,
    reclaimable,
    restore,
    take_out,
    trim,
)
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Charges, Node, Pair, branches_to, charge, refund
from dispatch.core.admission.workload import Admission, Workload
from queues.manifests.schema.configuration import FINAL_SHARE

Candidates = dict[Node, deque[Admission]]


def search(
    preemptor: Workload, queue: ClusterQueue, request: Charges, contested: tuple[Pair, ...], fits: Test
) -> list[Admission] | None:
    mask = mask_of(contested)
    own = deque(own_candidates(preemptor, queue, mask))
    candidates: Candidates = {queue: own} if own else {}
    for other in queue.tree.queues if queue.reclaims else ():
        if other is not queue and other.active and other.is_over(contested):
            holders = [each for each in other.running if each.grant.pairs & mask]
            if found := reclaimable(preemptor, queue, holders):
                candidates[other] = deque(found)
    if not candidates:
        return None
    hunt = _Hunt(queue, request, fits)
    charge(request)
    set_aside: Candidates = {}
    enough = hunt.first_round(candidates, set_aside, within_nominal=not queue.is_over(contested)) or (
        len(queue.rules.fair_strategies) > 1 and hunt.second_round(set_aside)
    )
    refund(request)
    if enough:
        return trim(hunt.removed, fits)
    restore(hunt.removed)
    return None


class _Hunt:
    """Shares are taken with the preemptor's request charged and the victims so far removed."""

    def __init__(self, queue: ClusterQueue, request: Charges, fits: Test) -> None:
        self.queue = queue
        self.request = request
        self.fits = fits
        self.path: list[Node] = [queue, *queue.ancestors()]
        self.removed: list[Admission] = []
        self.candidates: Candidates = {}
        self.branches: dict[Node, list[Node]] = {}  # of each cohort, the children not yet struck off
        self.shares: dict[Node, float] = {}

    def first_round(self, candidates: Candidates, set_aside: Candidates, *, within_nominal: bool) -> bool:
        self.candidates, self.branches = candidates, branches_to(candidates)
        final = self.queue.rules.fair_strategies[0] == FINAL_SHARE
        while target := self._pick():
            waiting = candidates[target]
            if target is self.queue or within_nominal:
                if self._take(waiting.popleft()):
                    return True
                continue
            ours, theirs = self._sides(target)
            our_share, their_share = self._share(ours), self._share(theirs)
            while waiting:
                admission = waiting.popleft()
                if our_share <= _share_without(theirs, admission) if final else our_share < their_share:
                    if self._take(admission):
                        return True
                    break
                set_aside.setdefault(target, deque()).append(admission)
        return False

    def second_round(self, candidates: Candidates) -> bool:
        self.candidates, self.branches = candidates, branches_to(candidates)
        while target := self._pick():
            ours, theirs = self._sides(target)
            admission = candidates[target].popleft()
            candidates[target].clear()
            if self._share(ours) < self._share(theirs) and self._take(admission):
                return True
        return False

    def _take(self, admission: Admission) -> bool:
        """Remove a victim, and tell whether that is enough."""
        take_out(admission)
        self.removed.append(admission)
        node: Node | None = admission.queue
        while node:
            self.shares.pop(node, None)
            node = node.parent
        refund(self.request)
        enough = self.fits()
        charge(self.request)
        return enough

    def _share(self, node: Node) -> float:
        share = self.shares.get(node)
        if share is None:
            share = self.shares[node] = node.share()
        return share

    def _sides(self, target: Node) -> tuple[Node, Node]:
        """The children of the lowest common cohort: on the preemptor's side, and on the target's."""
        while target.parent and target.parent not in self.path:
            target = target.parent
        assert target.parent
        return self.path[self.path.index(target.parent) - 1], target

    def _pick(self) -> Node | None:
        root = self.path[-1]
        if root is self.queue:
            return root if self.candidates.get(root) else None
        return self._pick_under(root)

    def _pick_under(self, cohort: Node) -> Node | None:
        branches = self.branches.get(cohort, [])
        while True:
            branches[:] = [
                node
                for node in branches
                if (node.children or self.candidates[node])
                and (node in self.path or self._share(node) > 0 or node.is_borrowing())
            ]
            if not branches:
                return None
            best = branches[0] if len(branches) == 1 else self._highest(branches)
            if not best.children:
                return best
            if found := self._pick_under(best):
                return found
            branches.remove(best)

    def _highest(self, branches: list[Node]) -> Node:
        top = max(map(self._share, branches))
        tied = [node for node in branches if self.shares[node] == top]
        cohorts = [node for node in tied if node.children]
        if len(cohorts) > 1:
            self.queue.rules.met_tie = True
        if cohorts:
            return min(cohorts, key=lambda node: node.luck)
        return min(tied, key=lambda node: (node is self.queue, self.candidates[node][0].victim_order))


def _share_without(node: Node, admission: Admission) -> float:
    take_out(admission)
    share = node.share()
    put_back(admission)
    return share
