"""The Nodes of a topology flavor as a tree of domains, and how many pods of one kind each domain holds."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

from msgspec import structs

from dispatch.core.admission.demand import PodSetDemand
from dispatch.core.admission.topology.outlines import Outlines
from queues.manifests.decoding import fingerprint
from queues.manifests.quantities import to_units
from queues.manifests.schema.kubernetes import Node
from queues.manifests.schema.kueue import HOSTNAME
from queues.manifests.schema.pods import Toleration, untolerated

Path = tuple[str, ...]
_MOST_PODS = 2**31 - 1
_MOST_TABLES = 256
_FEW_SIZES = 32
_REPEATS = 16  # searches for victims change the same few leaves again and again
# With more kinds of pod than this in use, a table is seldom used twice before it is out of date.
FEW_KINDS = 32


class Domains:
    """Domains are numbered level by level in path order, so that a lower number wins a tie by path."""

    def __init__(
        self,
        flavor: str,
        levels: list[str],
        nodes: list[Node],
        other_pods: dict[str, dict[str, int]],
        tolerations: tuple[Toleration, ...],
        *,
        shortcuts: bool,
    ) -> None:
        self.shortcuts = shortcuts
        self.flavor = flavor
        self.levels = levels
        self.tolerations = tolerations
        self.by_hostname = levels[-1] == HOSTNAME
        members: dict[Path, list[Node]] = {}
        for node in nodes:
            members.setdefault(tuple(node.metadata.labels[level] for level in levels), []).append(node)
        self.paths = [sorted({path[: depth + 1] for path in members}) for depth in range(len(levels))]
        self.nodes = [members[path] for path in self.paths[-1]]
        self.parents: list[list[int]] = [[0] * len(self.paths[0])]
        self.children: list[list[list[int]]] = []
        for above, below in zip(self.paths, self.paths[1:], strict=False):
            number = {path: index for index, path in enumerate(above)}
            self.parents.append([number[path[:-1]] for path in below])
            self.children.append([[] for _ in above])
            for child, parent in enumerate(self.parents[-1]):
                self.children[-1][parent].append(child)
        self.leaves = {self.recorded_form(leaf): leaf for leaf in range(len(self.nodes))}
        self.capacity = [_capacity(each, other_pods) for each in self.nodes]
        self.left = [dict(each) for each in self.capacity]
        self.changes: list[int] = []  # the leaves whose room changed, in order
        self.twins: list[Domains] = []  # other flavors that see this one's placements, by hostname
        self._tables: dict[Hashable, Table] = {}
        self._open: dict[Hashable, list[bool]] = {}
        self._sizes = list({frozenset(each.items()): each for each in self.capacity}.values())
        self._outlines = Outlines(self._sizes)
        self._outlined: dict[PodKind, PodKind | None] = {}

    def recorded_form(self, leaf: int) -> Path:
        """As a topologyAssignment names it."""
        path = self.paths[-1][leaf]
        return path[-1:] if self.by_hostname else path

    def use(self, cost: dict[str, int], pods: Iterable[tuple[int, int]], sign: int) -> None:
        for leaf, count in pods:
            left = self.left[leaf]
            for resource, amount in cost.items():
                left[resource] = left.get(resource, 0) - sign * amount * count
            self.changes.append(leaf)

    def table(self, kind: PodKind, *, on_empty: bool) -> Table:
        key: Hashable = kind.key, on_empty
        if on_empty and self.shortcuts and kind.leader is None and len(self._sizes) <= _FEW_SIZES:
            # Pods of different sizes fill empty Nodes alike if each size of Node holds as many of them.
            counts = tuple([pods_in(each, kind.workers.on_node) for each in self._sizes])
            key = kind.filters, counts, kind.slice_level, kind.slice_size, kind.multiples
        table = self._tables.pop(key, None)
        if table is None or table.backlog > len(self.nodes):
            if not on_empty and (outline := self.outline_table(kind)):
                if not (short := self._short_leaves(kind, outline)):
                    return outline
                table = Table(self, kind, on_empty, short, like=outline)
            elif not on_empty and (rough := self.rough_table(kind)):
                table = Table(self, kind, on_empty, compress(range(len(self.nodes)), rough.pods[-1]))
            elif table is None:
                table = Table(self, kind, on_empty, range(len(self.nodes)))
        self._tables[key] = table
        if len(self._tables) > _MOST_TABLES:
            del self._tables[next(iter(self._tables))]
        table.catch_up()
        return table

    def rough_table(self, kind: PodKind) -> Table | None:
        """That of somewhat smaller pods, which many kinds share. No domain holds more of these than of those."""
        if self.shortcuts and len(self._tables) > FEW_KINDS and kind.rounded_down:
            return self.table(kind.rounded_down, on_empty=False)
        return None

    def outline_table(self, kind: PodKind) -> Table | None:
        """That of pods which ask only for the chief resource of these, which yet more kinds share."""
        if not self.shortcuts or len(self._tables) <= FEW_KINDS:
            return None
        if kind not in self._outlined:
            outline = self._outlines.of(kind.workers.on_node) if kind.leader is None else None
            self._outlined[kind] = kind.costing(outline) if outline else None
        outlined = self._outlined[kind]
        return self.table(outlined, on_empty=False) if outlined else None

    def _short_leaves(self, kind: PodKind, outline: Table) -> list[int]:
        """Those that may hold fewer of these pods than of their outline."""
        (chief,), holds = outline.kind.workers.on_node, outline.pods[-1]
        short = self._outlines.short_leaves(kind.workers.on_node, chief, self.left, self.changes)
        return [leaf for leaf in short if holds[leaf]]

    def open_to(self, kind: PodKind) -> list[bool]:
        if kind.filters not in self._open:
            if len(self._open) > _MOST_TABLES:
                self._open.clear()
            self._open[kind.filters] = [self.admits(leaf, kind.workers) for leaf in range(len(self.nodes))]
        return self._open[kind.filters]

    def admits(self, leaf: int, pod_set: PodSetDemand) -> bool:
        """Nodes are filtered only where each is a leaf of its own."""
        if not self.by_hostname:
            return True
        node, pod = self.nodes[leaf][0], pod_set.pod
        tainted = node.spec.taints and untolerated(node.spec.taints, pod.tolerations + self.tolerations)
        return not tainted and pod.suits_node(node.metadata.name, node.metadata.labels)


def _capacity(nodes: list[Node], other_pods: dict[str, dict[str, int]]) -> dict[str, int]:
    capacity: dict[str, int] = {}
    for node in nodes:
        for resource, nanos in node.status.allocatable.items():
            capacity[resource] = capacity.get(resource, 0) + to_units(resource, nanos)
        for resource, amount in other_pods.get(node.metadata.name, {}).items():
            capacity[resource] = capacity.get(resource, 0) - amount
    return capacity


def pods_in(left: dict[str, int], cost: dict[str, int]) -> int:
    count = _MOST_PODS
    for resource, amount in cost.items():
        if amount > 0 and (fitting := left.get(resource, 0) // amount) < count:
            count = fitting
    return count if count > 0 else 0


@dataclass(eq=False)
class PodKind:
    """All that decides how many of a request's pods a domain holds."""

    workers: PodSetDemand
    leader: dict[str, int] | None  # what the leader of a group costs
    slice_level: int
    slice_size: int
    multiples: tuple[int, ...]  # by level: a domain counts toward its parent in whole multiples of this
    filters: bytes = b""
    key: Hashable = None

    def __post_init__(self) -> None:
        pod = self.workers.pod
        self.filters = fingerprint((pod.node_selector, pod.required_terms, pod.tolerations))
        self.key = self.filters + fingerprint(
            (self.workers.on_node, self.leader, self.slice_level, self.slice_size, self.multiples)
        )

    @cached_property
    def rounded_down(self) -> PodKind | None:
        """To powers of two. None where it has a leader, or is round already."""
        cost = {resource: 1 << amount.bit_length() >> 1 for resource, amount in self.workers.on_node.items()}
        if self.leader is not None or cost == self.workers.on_node:
            return None
        return self.costing(cost)

    def costing(self, cost: dict[str, int]) -> PodKind:
        return replace(self, workers=structs.replace(self.workers, on_node=cost))


def _copied(counts: list[list[int]]) -> list[list[int]]:
    return [level.copy() for level in counts]


class Table:
    """By level and domain: the pods it holds, in slices too, and beside a leader (-1 where no leader fits)."""

    def __init__(
        self, domains: Domains, kind: PodKind, on_empty: bool, leaves: Iterable[int], like: Table | None = None
    ) -> None:
        """Only these leaves are counted. The others hold what they do in `like`, or else nothing."""
        self.domains = domains
        self.kind = kind
        self.on_empty = on_empty
        self.open = domains.open_to(kind)
        self.pods: list[list[int]] = _copied(like.pods) if like else [[0] * len(paths) for paths in domains.paths]
        self.units: list[list[int]] = self.pods
        if kind.slice_size > 1:
            self.units = _copied(like.units if like else self.pods)
        self.with_leader = [[-1] * len(paths) for paths in domains.paths] if kind.leader is not None else []
        self.seen = len(domains.changes)
        self._most: dict[int, int] = {}
        self._recount(leaves)

    @property
    def backlog(self) -> int:
        return 0 if self.on_empty else len(self.domains.changes) - self.seen

    def catch_up(self) -> None:
        if self.backlog:
            many = self.backlog > _REPEATS * len(self.open)
            self._recount(range(len(self.open)) if many else set(self.domains.changes[self.seen :]))
            self.seen = len(self.domains.changes)

    def most_units(self, level: int) -> int:
        """In one domain of this level; at -1, in all of them."""
        if level not in self._most:
            self._most[level] = sum(self.units[0]) if level < 0 else max(self.units[level], default=0)
        return self._most[level]

    def _recount(self, leaves: Iterable[int]) -> None:
        domains, kind = self.domains, self.kind
        rooms, cost = domains.capacity if self.on_empty else domains.left, kind.workers.on_node
        level = len(self.pods) - 1
        changed, room, count = [], None, 0
        for leaf in leaves:
            if self.open[leaf]:
                if rooms[leaf] != room:  # neighbours are often alike, such as empty ones
                    room = rooms[leaf]
                    count = pods_in(room, cost)
                if count != self.pods[level][leaf] or kind.leader is not None:
                    self.pods[level][leaf] = count
                    changed.append(leaf)
                if kind.leader is not None:
                    rest = {name: amount - kind.leader.get(name, 0) for name, amount in rooms[leaf].items()}
                    self.with_leader[level][leaf] = pods_in(rest, cost) if pods_in(rooms[leaf], kind.leader) else -1
        if changed:
            self._most.clear()
        while True:
            if self.units is not self.pods and level == kind.slice_level:
                for domain in changed:
                    self.units[level][domain] = self.pods[level][domain] // kind.slice_size
            if not level or not changed:
                return
            changed = list({domains.parents[level][domain] for domain in changed})
            level -= 1
            for domain in changed:
                self._sum_children(level, domain)

    def _sum_children(self, level: int, domain: int) -> None:
        children = self.domains.children[level][domain]
        span = slice(children[0], children[-1] + 1)
        below, multiple = self.pods[level + 1][span], self.kind.multiples[level + 1]
        total = self.pods[level][domain] = sum(below) if multiple == 1 else sum(n - n % multiple for n in below)
        if self.units is not self.pods and level < self.kind.slice_level:
            self.units[level][domain] = sum(self.units[level + 1][span])
        if self.with_leader:
            losses = [
                n - beside for n, beside in zip(below, self.with_leader[level + 1][span], strict=True) if beside >= 0
            ]
            self.with_leader[level][domain] = total - min(losses) if losses else -1


@dataclass(slots=True, eq=False)
class Placement:
    """Where the pods of one pod set go."""

    domains: Domains
    pod_set: str
    cost: dict[str, int]
    pods: list[tuple[int, int]]  # leaf, count

    def occupy(self) -> None:
        self.domains.use(self.cost, self.pods, 1)

    def vacate(self) -> None:
        self.domains.use(self.cost, self.pods, -1)

    def mirror(self, sign: int) -> None:
        """Show it to other flavors on the same Nodes, which see reservations but not the claims within a cycle."""
        for twin in self.domains.twins:
            named = ((twin.leaves.get(self.domains.recorded_form(leaf)), count) for leaf, count in self.pods)
            twin.use(self.cost, [(leaf, count) for leaf, count in named if leaf is not None], sign)

    def has_room(self) -> bool:
        """Kueue's recheck does not count `pods`."""
        cost = {resource: amount for resource, amount in self.cost.items() if resource != "pods"}
        return all(pods_in(self.domains.left[leaf], cost) >= count for leaf, count in self.pods)
