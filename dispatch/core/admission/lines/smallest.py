"""The smallest requests in a long line. Where even they are out of reach, so is every workload in it."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dispatch.core.admission.flavors import is_out_of_reach
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Account

if TYPE_CHECKING:
    from dispatch.core.admission.lines.best_effort import Lane


class SmallestRequests:
    def __init__(self, queue: ClusterQueue) -> None:
        self.queue = queue
        # By priority and the accounts of a flavor: for each account, the amounts asked for, in order.
        self.amounts: dict[tuple[int, tuple[Account, ...]], list[list[int]]] = {}
        self.unforeseeable: set[Lane] = set()  # those of which only a try can tell

    def _entries(self, lane: Lane) -> Iterator[tuple[list[int], int]]:
        for option in lane.shape.only_step.options if lane.shape.only_step and not lane.flawed else ():
            accounts, amounts = zip(*option.charges, strict=True)
            lists = self.amounts.setdefault((lane.shape.priority, accounts), [[] for _ in accounts])
            yield from zip(lists, amounts, strict=True)

    def add(self, lane: Lane) -> None:
        if lane.flawed or not lane.shape.only_step:
            self.unforeseeable.add(lane)
        for amounts, amount in self._entries(lane):
            insort(amounts, amount)

    def remove(self, lane: Lane) -> None:
        self.unforeseeable.discard(lane)
        for amounts, amount in self._entries(lane):
            del amounts[bisect_left(amounts, amount)]

    def are_out_of_reach(self) -> bool:
        return all(
            not lists[0]
            or any(self._lacks(priority, account, each[0]) for account, each in zip(accounts, lists, strict=True))
            for (priority, accounts), lists in self.amounts.items()
        )

    def _lacks(self, priority: int, account: Account, amount: int) -> bool:
        return amount > 0 and not account.has_room(amount) and is_out_of_reach(self.queue, priority, account, amount)
