"""A pod's outline is its chief resource alone, such as its GPUs. On most Nodes that decides how many fit."""

from bisect import bisect_left, insort

Amounts = dict[str, int]

_FEW_AMOUNTS = 32
_PRECISION = 128  # bits, which keep any two ratios of 64-bit amounts apart


class Outlines:
    def __init__(self, sizes: list[Amounts]) -> None:
        self._largest: Amounts = {}
        for size in sizes:
            self._largest |= {name: amount for name, amount in size.items() if amount > self._largest.get(name, 0)}
        self._asked: dict[str, set[int]] = {}
        self._ratios: dict[tuple[str, str], _Ratios] = {}

    def of(self, cost: Amounts) -> Amounts | None:
        """What takes the most of a Node. None where that comes in so many amounts that few pods would share it."""
        if len(cost) < 2:
            return None
        chief = max(cost, key=lambda resource: cost[resource] / self._largest.get(resource, 1))
        asked = self._asked.setdefault(chief, set())
        asked.add(cost[chief])
        return {chief: cost[chief]} if cost[chief] > 0 and len(asked) <= _FEW_AMOUNTS else None

    def short_leaves(self, cost: Amounts, chief: str, left: list[Amounts], changes: list[int]) -> list[int]:
        """Those on which these pods would use up some other resource before the chief one."""
        short = []
        for resource, amount in cost.items():
            if amount > 0 and resource != chief:
                if (resource, chief) not in self._ratios:
                    self._ratios[resource, chief] = _Ratios(resource, chief)
                ratios = self._ratios[resource, chief]
                ratios.catch_up(left, changes)
                short += ratios.below(cost)
        return short


class _Ratios:
    """The leaves in order of how much of one resource they have left for each unit of another."""

    def __init__(self, resource: str, per: str) -> None:
        self.resource = resource
        self.per = per
        self.seen: int | None = None  # how many of the changes
        self.of_leaf: dict[int, tuple[int, int]] = {}
        self.ordered: list[tuple[int, int]] = []  # ratio and leaf, of those that have any `per` left

    def catch_up(self, left: list[Amounts], changes: list[int]) -> None:
        for leaf in range(len(left)) if self.seen is None else set(changes[self.seen :]):
            if leaf in self.of_leaf:
                del self.ordered[bisect_left(self.ordered, self.of_leaf.pop(leaf))]
            if left[leaf].get(self.per, 0) > 0:
                self.of_leaf[leaf] = self._ratio(left[leaf]), leaf
                insort(self.ordered, self.of_leaf[leaf])
        self.seen = len(changes)

    def below(self, cost: Amounts) -> list[int]:
        return [leaf for _, leaf in self.ordered[: bisect_left(self.ordered, (self._ratio(cost),))]]

    def _ratio(self, amounts: Amounts) -> int:
        return (amounts.get(self.resource, 0) << _PRECISION) // amounts[self.per]
