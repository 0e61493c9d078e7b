"""The order in which a cycle handles its entries."""

from collections.abc import Iterator

from dispatch.core.admission.assignment import Entry
from dispatch.core.admission.quota import Node, branches_to, charge, refund

Claim = tuple[bool, float, int, int, int]


def classical_place(entry: Entry) -> tuple[int, int, int, int]:
    rank = entry.workload.rank
    return entry.level, rank[0], rank[1], entry.queue.luck


def classical_order(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=classical_place)


def tournament(root: Node, entries: list[Entry]) -> Iterator[Entry]:
    """Fair sharing's order. Each winner is chosen on the usage as it is once the previous one has been handled."""
    winners: dict[Node, Entry] = {entry.queue: entry for entry in entries}
    contenders = branches_to(winners)
    claims: dict[Node, Claim] = {}

    def winner(node: Node) -> Entry:
        if node not in winners:
            children = contenders[node]
            winners[node] = winner(children[0] if len(children) == 1 else min(children, key=claim))
        return winners[node]

    def claim(child: Node) -> Claim:
        if child not in claims:
            entry = winner(child)
            request = entry.grant.request
            charge(request)
            share = child.share()
            over = child.is_over([account.pair for account, amount in request if amount])
            refund(request)
            rank = entry.workload.rank
            claims[child] = (over, share, rank[0], rank[1], entry.queue.luck)
        return claims[child]

    for _ in entries:
        entry = winner(root)
        yield entry
        # Only the winner's own path has a new usage, or a new field of contenders.
        node: Node = entry.queue
        emptied = True
        while node.parent:
            if emptied:
                contenders[node.parent].remove(node)
                emptied = not contenders[node.parent]
            claims.pop(node, None)
            node = node.parent
            del winners[node]
