"""Choosing the domains for a pod set."""

from collections.abc import Iterable, Sequence
from itertools import compress, pairwise

from msgspec import Struct

from dispatch.core.admission.demand import PodSetDemand
from dispatch.core.admission.queues import Flavor
from dispatch.core.admission.topology.domains import Domains, Placement, PodKind, Table
from queues.manifests.schema.workload import TopologyRequest

Spread = dict[int, int]  # by domain: units, or pods below the slice level


class PlacementRequest(Struct, eq=False):
    """A pod set, or a leader with its workers, on the topology flavor it was given."""

    domains: Domains
    kind: PodKind
    count: int
    leader: PodSetDemand | None
    level: int  # where the search starts
    required: bool
    big_first: bool

    @property
    def pod_sets(self) -> tuple[PodSetDemand, ...]:
        return (self.kind.workers, self.leader) if self.leader else (self.kind.workers,)

    @property
    def units(self) -> int:
        return self.count // self.kind.slice_size


def placement_requests(pod_sets: list[tuple[PodSetDemand, int, list[Flavor]]]) -> tuple[PlacementRequest, ...] | None:
    """None unless each pod set has exactly one topology flavor. One whose Nodes are unknown places nothing."""
    groups: dict[object, list[tuple[PodSetDemand, int]]] = {}
    given: dict[object, Flavor] = {}
    for pod_set, count, flavors in pod_sets:
        topological = {flavor for flavor in flavors if flavor.levels is not None}
        if len(topological) != 1:
            return None
        group: object = (pod_set.topology and pod_set.topology.pod_set_group_name) or pod_set
        groups.setdefault(group, []).append((pod_set, count))
        given[group] = topological.pop()
    requests = []
    for group in sorted(groups, key=lambda group: given[group].name):
        members = groups[group]
        for together in [members] if len(members) == 2 else [[member] for member in members]:
            if domains := given[group].domains:
                requests.append(_request(domains, together))
    return tuple(requests)


def _request(domains: Domains, members: list[tuple[PodSetDemand, int]]) -> PlacementRequest:
    (workers, count), *rest = sorted(members, key=lambda member: -member[1])
    leader = rest[0][0] if rest else None
    asked = workers.topology or TopologyRequest()
    last = len(domains.levels) - 1
    layers = [(domains.levels.index(layer.topology), layer.size) for layer in asked.layers]
    multiples = [1] * len(domains.levels)
    for (above, _), (level, size) in pairwise(layers):
        multiples[above + 1 : level + 1] = [size] * (level - above)
    slice_level, slice_size = layers[0] if layers else (last, 1)
    kind = PodKind(workers, leader.on_node if leader else None, slice_level, slice_size, tuple(multiples))
    named = asked.required or asked.preferred
    level = domains.levels.index(named) if named else 0 if layers else last
    return PlacementRequest(domains, kind, count, leader, level, bool(asked.required), big_first=bool(named))


def place(requests: Sequence[PlacementRequest], *, on_empty: bool = False) -> tuple[Placement, ...] | None:
    """Each request is placed for good before the next. The room is left as it was found."""
    if len(requests) == 1:
        if not on_empty and _is_far_off(requests[0]):
            return None
        return _place_one(requests[0], requests[0].domains.table(requests[0].kind, on_empty=on_empty))
    emptied = {each.domains: each.domains.left for each in requests} if on_empty else {}
    for domains in emptied:
        _swap_room(domains, [dict(room) for room in domains.capacity])
    placements: list[Placement] = []
    found = None
    for request in requests:
        found = _place_one(request, request.domains.table(request.kind, on_empty=False))
        if found is None:
            break
        for placement in found:
            placement.occupy()
            placement.mirror(1)
        placements += found
    for placement in placements:
        placement.vacate()
        placement.mirror(-1)
    for domains, left in emptied.items():
        _swap_room(domains, left)
    return None if found is None else tuple(placements)


def _swap_room(domains: Domains, left: list[dict[str, int]]) -> None:
    domains.changes += [leaf for leaf, (old, new) in enumerate(zip(domains.left, left, strict=True)) if old != new]
    domains.left = left


def can_place(requests: Sequence[PlacementRequest]) -> bool:
    if len(requests) > 1 or requests[0].leader:
        return place(requests) is not None
    (request,) = requests
    return not _is_far_off(request) and most_pods(request, on_empty=False) >= request.units * request.kind.slice_size


def _is_far_off(request: PlacementRequest) -> bool:
    """Whether even smaller pods find no room, which spares working out a table for these."""
    for smaller in (request.domains.outline_table, request.domains.rough_table):
        if (table := smaller(request.kind)) and _most_units(request, table) < request.units:
            return True
    return False


def most_pods(request: PlacementRequest, *, on_empty: bool) -> int:
    """How many of the pods could be placed."""
    return _most_units(request, request.domains.table(request.kind, on_empty=on_empty)) * request.kind.slice_size


def _most_units(request: PlacementRequest, table: Table) -> int:
    if request.kind.slice_level < request.level:
        return 0
    return table.most_units(request.level if request.required else -1)


def _place_one(request: PlacementRequest, table: Table) -> tuple[Placement, ...] | None:
    kind, domains = request.kind, request.domains
    if kind.slice_level < request.level or not (start := _choose(request, table)):
        return None
    level, spread, host = start
    while level < kind.slice_level:
        pooled = [child for domain in spread for child in domains.children[level][domain]]
        level += 1
        if not (step := _spread_all(request, table, level, _sorted(request, table, level, pooled))):
            return None
        spread, host = step
    spread = {domain: units * kind.slice_size for domain, units in spread.items()}
    while level < len(domains.levels) - 1:
        level += 1
        spread = _hand_down(table, level, spread)
    workers = Placement(
        domains, kind.workers.name, kind.workers.on_node, sorted(each for each in spread.items() if each[1])
    )
    if request.leader:
        return workers, Placement(domains, request.leader.name, request.leader.on_node, [(host, 1)])
    return (workers,)


def _choose(request: PlacementRequest, table: Table) -> tuple[int, Spread, int] | None:
    """The level at which the pods are first laid out, the domains chosen there, and the leader's among them."""
    level, need = request.level, request.units
    while True:
        units = (table.with_leader or table.units)[level]
        fewest = min((each for each in set(units) if each >= need), default=None)
        if fewest is not None:
            best = units.index(fewest)
            if request.kind.slice_size > 1:
                best = min((d for d, each in enumerate(units) if each == fewest), key=table.pods[level].__getitem__)
            return level, {best: need}, best
        if request.required or sum(table.units[0]) < need:
            return None
        if not request.big_first or not level:
            break
        level -= 1
    everywhere = range(len(units))
    ordered = _sorted(request, table, level, everywhere if request.leader else compress(everywhere, units))
    hosts = sorted(range(len(units)), key=lambda domain: -units[domain]) if request.leader else None
    found = _spread_all(request, table, level, ordered, hosts)
    return found and (level, *found)


def _sorted(request: PlacementRequest, table: Table, level: int, domains: Iterable[int]) -> list[int]:
    units, pods = table.units[level], table.pods[level]
    ordered = sorted(domains)
    if units is not pods:
        ordered.sort(key=pods.__getitem__)
    ordered.sort(key=units.__getitem__, reverse=request.big_first)
    return ordered


def _spread_all(
    request: PlacementRequest, table: Table, level: int, ordered: list[int], hosts: list[int] | None = None
) -> tuple[Spread, int] | None:
    """The workers over the domains, and the leader's domain."""
    units, need = table.units[level], request.units
    if not request.leader:
        spread = _spread(units, ordered, need, request.big_first)
        return None if spread is None else (spread, -1)
    beside, room = table.with_leader[level], sum(units[domain] for domain in ordered)
    able = [
        domain for domain in hosts or ordered if beside[domain] >= 0 and room - units[domain] + beside[domain] >= need
    ]
    if not able:
        return None
    host = able[0]
    if beside[host] >= need:
        host = min((domain for domain in able if beside[domain] >= need), key=beside.__getitem__)
        return {host: need}, host
    rest = _spread(units, [domain for domain in ordered if domain != host], need - beside[host], request.big_first)
    return None if rest is None else ({host: beside[host], **rest}, host)


def _spread(units: list[int], ordered: list[int], need: int, best_fit: bool) -> Spread | None:
    spread = {}
    for index, domain in enumerate(ordered):
        if units[domain] >= need:
            last = min((d for d in ordered[index:] if units[d] >= need), key=units.__getitem__) if best_fit else domain
            spread[last] = need
            return spread
        spread[domain] = units[domain]
        need -= units[domain]
    return None if need else spread


def _hand_down(table: Table, level: int, above: Spread) -> Spread:
    """Below the slice level each domain fills its own children, the smallest first."""
    multiple, pods = table.kind.multiples[level], table.pods[level]
    spread = {}
    for domain, need in above.items():
        for child in sorted(table.domains.children[level - 1][domain], key=pods.__getitem__):
            if given := min(need, pods[child] - pods[child] % multiple):
                spread[child] = given
                need -= given
    return spread
