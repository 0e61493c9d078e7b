"""Quota in a cohort tree: what each node owns, lends, borrows and has free."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from queues.manifests.quantities import UNLIMITED

NO_LIMIT = UNLIMITED << 8
# Stands for a weight of 0: dividing by it is exact, and puts the share above any other.
_VANISHING_WEIGHT = 2.0**-200


@dataclass(slots=True, eq=False)
class Pair:
    """A flavor and a resource. Sets of pairs are masks of their bits."""

    flavor: str
    resource: str
    bit: int


class Account:
    """One node's quota and usage on one pair, in Kueue's units. Only `used` and the tallies change during a run."""

    __slots__ = (
        "borrowing_limit",
        "by_priority",
        "ceiling",
        "kept",
        "lending_limit",
        "limit",
        "listed",
        "node",
        "nominal",
        "pair",
        "parent",
        "releases",
        "root",
        "total",
        "used",
    )

    def __init__(self, node: Node, pair: Pair) -> None:
        self.node = node
        self.pair = pair
        self.parent: Account | None = node.parent.account(pair) if node.parent else None
        self.root: Account = self.parent.root if self.parent else self
        self.listed = False
        self.nominal = 0
        self.borrowing_limit: int | None = None
        self.lending_limit: int | None = None
        self.total = 0  # nominal, and what the children lend
        self.kept = 0  # the part of total that is never lent
        self.limit = NO_LIMIT if self.parent else 0  # total, and what it may borrow
        self.ceiling = 0  # the most it could use in an empty tree
        self.used = 0
        self.by_priority: dict[int, int] = {}  # of a ClusterQueue: what its workloads hold
        self.releases = 0  # of a root: how often quota was given back

    def add(self, amount: int) -> None:
        """Charge an amount, or refund a negative one. A parent sees only what goes beyond the kept part."""
        account: Account | None = self
        while account is not None:
            before = account.used
            account.used = after = before + amount
            if kept := account.kept:
                amount = (after if after > kept else kept) - (before if before > kept else kept)
            account = account.parent

    def has_room(self, amount: int) -> bool:
        """Whether `amount <= self.free()`, with no need to know how much is free."""
        account: Account | None = self
        while account is not None:
            used = account.used
            if used + amount > account.limit:
                return False
            if account.kept > used:
                amount -= account.kept - used
            account = account.parent
        return True

    def free(self) -> int:
        """Negative where usage is above a limit, as after a quota cut."""
        room = self.limit - self.used
        return room if self.parent is None else min(room, self.spare + self.parent.free())

    @property
    def spare(self) -> int:
        return self.kept - self.used if self.kept > self.used else 0

    def lender(self, amount: int) -> Account | None:
        """The lowest node whose own subtree has room for this much more."""
        account: Account | None = self
        while account is not None and account.used + amount > account.total:
            if account.kept > account.used:
                amount -= account.kept - account.used
            account = account.parent
        return account

    def borrow_level(self, amount: int) -> int:
        return (self.lender(amount) or self.root).node.height


Charges = tuple[tuple[Account, int], ...]


def charge(charges: Charges) -> None:
    for account, amount in charges:
        account.add(amount)


def refund(charges: Charges) -> None:
    for account, amount in charges:
        account.add(-amount)


def fit(charges: Charges) -> bool:
    for account, amount in charges:  # noqa: SIM110 (a generator would double the cost of the hottest test)
        if amount and not account.has_room(amount):
            return False
    return True


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A cohort, or the quota side of a ClusterQueue."""

    name: str
    weight: float = 1.0
    parent: Node | None = None
    children: list[Node] = field(default_factory=list)
    accounts: dict[Pair, Account] = field(default_factory=dict)
    active: bool = True
    height: int = 0
    luck: int = 0  # stands in where Kueue breaks a tie by chance
    _borrowing: list[tuple[int, list[Account]]] = field(default_factory=list)
    _listed: list[Account] = field(default_factory=list)

    def account(self, pair: Pair) -> Account:
        if pair not in self.accounts:
            self.accounts[pair] = Account(self, pair)
        return self.accounts[pair]

    def total_of(self, resource: str, figure: str) -> int:
        """One figure of the accounts of a resource, summed over flavors."""
        return sum(getattr(account, figure) for pair, account in self.accounts.items() if pair.resource == resource)

    def ancestors(self) -> Iterator[Node]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def subtree(self) -> Iterator[Node]:
        """Parents before their children."""
        yield self
        for child in self.children:
            yield from child.subtree()

    def is_over(self, pairs: Iterable[Pair]) -> bool:
        accounts = self.accounts
        for pair in pairs:
            account = accounts.get(pair)
            if account is not None and account.used > account.total:
                return True
        return False

    def is_borrowing(self) -> bool:
        for account in self._listed:  # noqa: SIM110 (as in `fit`)
            if account.used > account.total:
                return True
        return False

    def share(self) -> float:
        """Fair sharing's dominant resource share, in thousandths, unrounded and in Kueue's order of operations."""
        ratio = 0.0
        for lendable, accounts in self._borrowing:
            borrowed = 0
            for account in accounts:
                if account.used > account.total:
                    borrowed += account.used - account.total
            if borrowed and (candidate := borrowed * 1000.0 / lendable) > ratio:
                ratio = candidate
        return ratio / (self.weight or _VANISHING_WEIGHT)

    def derive_limits(self) -> None:
        """Work out all that follows from the stated quotas. Call it once, on the root."""
        nodes = list(self.subtree())
        for node in reversed(nodes):
            node.height = max((1 + child.height for child in node.children if child.active), default=0)
            for account in node.accounts.values():
                _gather(account)
        lendable: dict[Node, dict[str, int]] = {}
        for node in nodes:
            for pair in self.accounts if node.children else ():
                node.account(pair)
            for account in node.accounts.values():
                above = account.parent
                account.ceiling = min(_plus(account.kept, above.ceiling), account.limit) if above else account.total
            if node.children:
                lendable[node] = _ceilings_by_resource(node)
            node._listed = [account for account in node.accounts.values() if account.listed]
            node._borrowing = [
                (amount, accounts)
                for resource, amount in (lendable[node.parent].items() if node.parent else ())
                if amount > 0 and (accounts := [each for each in node._listed if each.pair.resource == resource])
            ]


def branches_to(nodes: Iterable[Node]) -> dict[Node, list[Node]]:
    """For each cohort above these nodes, the children through which they are reached."""
    branches: dict[Node, list[Node]] = {}
    for node in nodes:
        while node.parent:
            known = node.parent in branches
            branches.setdefault(node.parent, []).append(node)
            if known:
                break
            node = node.parent
    return branches


def _gather(account: Account) -> None:
    """The children have already added what they lend to `total`."""
    account.total = _plus(account.total, account.nominal)
    if account.parent is None:
        account.limit = account.total
        return
    if account.lending_limit is not None:
        account.kept = max(0, _minus(account.total, account.lending_limit))
    if account.borrowing_limit is not None:
        account.limit = _plus(account.total, account.borrowing_limit)
    account.parent.total = _plus(account.parent.total, _minus(account.total, account.kept))
    account.parent.listed |= account.listed


def _ceilings_by_resource(node: Node) -> dict[str, int]:
    ceilings: dict[str, int] = {}
    for pair, account in node.accounts.items():
        ceilings[pair.resource] = _plus(ceilings.get(pair.resource, 0), account.ceiling)
    return ceilings


def _plus(left: int, right: int) -> int:
    return min(left + right, UNLIMITED)


def _minus(left: int, right: int) -> int:
    return UNLIMITED if left == UNLIMITED != right else left - right
