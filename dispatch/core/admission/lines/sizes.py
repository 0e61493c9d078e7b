"""What the lanes of a long line ask for, a byte for each, so that all those out of reach are found at once."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import partial

from msgspec import Struct

from dispatch.core.admission.flavors import is_lost
from dispatch.core.admission.plans import Shape
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Account

_NOT_ASKED = 255
_CODES = bytes(range(256))


class _Column:
    """For one account: each lane's amount, as its index among the distinct amounts."""

    def __init__(self, length: int, lacks: Callable[[int], bool]) -> None:
        self.lacks = lacks
        self.amounts = [0]
        self.codes = bytearray([_NOT_ASKED]) * length

    def set(self, index: int, amount: int) -> None:
        """Once the codes run out an amount is rounded down, which only lets more lanes seem within reach."""
        code = bisect_right(self.amounts, amount) - 1
        if self.amounts[code] != amount and len(self.amounts) < _NOT_ASKED:
            code += 1
            self.amounts.insert(code, amount)
            self.codes = self.codes.translate(_CODES[:code] + _CODES[code + 1 :] + _CODES[-1:])
        self.codes[index] = code

    def within_reach(self) -> int:
        """A byte for each lane, as one number."""
        amounts = self.amounts
        if len(amounts) > 1 and self.lacks(amounts[1]):
            reached = 1
        elif self.lacks(amounts[-1]):
            reached = bisect_left(amounts, True, 2, len(amounts) - 1, key=self.lacks)
        else:
            reached = len(amounts)
        return int.from_bytes(self.codes.translate((b"\1" * reached).ljust(256, b"\0")))


class _Way(Struct):
    """One flavor, for the lanes of one priority that ask for the same resources."""

    columns: dict[Account, _Column] = {}
    # While its roots' releases add up to this number, every lane is known to be out of reach.
    lost_at: int = -1


class Sizes:
    """Kept in the order of the line's lanes."""

    def __init__(self, queue: ClusterQueue) -> None:
        self.queue = queue
        self.ways: dict[tuple[int, tuple[Account, ...]], _Way] = {}
        self.unforeseeable = bytearray()  # the lanes of which only a try can tell

    def insert(self, index: int, shape: Shape, flawed: bool) -> None:
        step, priority = None if flawed else shape.only_step, shape.priority if self.queue.preempts_own else 0
        self.queue.tree.cache.pop(self, None)
        self.unforeseeable.insert(index, step is None)
        for way in self.ways.values():
            for column in way.columns.values():
                column.codes.insert(index, _NOT_ASKED)
        for option in step.options if step else ():
            way = self._way(priority, tuple([each[0] for each in option.charges]))
            way.lost_at = -1
            for account, amount in option.charges:
                way.columns[account].set(index, amount)

    def _way(self, priority: int, accounts: tuple[Account, ...]) -> _Way:
        if (priority, accounts) not in self.ways:
            length = len(self.unforeseeable)
            self.ways[priority, accounts] = _Way(
                {each: _Column(length, partial(is_lost, self.queue, priority, each)) for each in accounts}
            )
        return self.ways[priority, accounts]

    def remove(self, index: int) -> None:
        self.queue.tree.cache.pop(self, None)
        del self.unforeseeable[index]
        for way in self.ways.values():
            for column in way.columns.values():
                del column.codes[index]

    def within_reach(self) -> bytes:
        """0 for each lane that is surely hopeless at this usage, and 1 for the others."""
        cache = self.queue.tree.cache
        if not isinstance(found := cache.get(self), bytes):
            lanes = int.from_bytes(self.unforeseeable)
            for way in self.ways.values():
                releases = 0
                for account in way.columns:
                    releases += account.root.releases
                if releases != way.lost_at:
                    left = -1
                    for column in way.columns.values():
                        left &= column.within_reach()
                        if not left:
                            way.lost_at = releases
                            break
                    lanes |= left
            found = cache[self] = lanes.to_bytes(len(self.unforeseeable))
        return found
