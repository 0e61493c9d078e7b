"""Dividing replicas among the selected clusters. Each function writes its weights and result into the working."""

from heapq import heapify, heapreplace

from dispatch.core.fleet.karmada.bindings import Demand
from dispatch.core.fleet.karmada.placement import ClusterWorking, Unschedulable


def ties_descend(uid: str) -> bool:
    """Whether the uid's FNV-1a hash is odd. Its basis and its prime are odd, so each odd byte flips the last bit."""
    return bool(uid) and sum(uid.encode()) % 2 == 0


def apportion(seats: int, weights: list[int]) -> list[int]:
    """Webster's method. A tie goes to whoever has fewer so far, then to the earlier in the list."""
    total = sum(weights)
    if not total:
        return [0] * len(weights)
    # Hand out at once every seat whose quotient is above one that leaves some over; the rest go one at a time.
    safe = 2 * seats - len(weights)
    got = [-((total - weight * safe) // (2 * total)) for weight in weights] if safe > 0 else [0] * len(weights)
    claims = [(-weight / (2 * got[index] + 1), got[index], index) for index, weight in enumerate(weights)]
    heapify(claims)
    for _ in range(seats - sum(got)):
        index = claims[0][2]
        got[index] += 1
        heapreplace(claims, (-weights[index] / (2 * got[index] + 1), got[index], index))
    return got


def _share(seats: int, weighed: list[ClusterWorking], uid: str) -> None:
    by_name = sorted(weighed, key=lambda each: each.name, reverse=ties_descend(uid))
    weights = [each.weight for each in by_name]
    total = sum(weights) or 1
    for each, got in zip(by_name, apportion(seats, weights), strict=True):
        each.replicas += got
        each.share = each.weight / total


def divide_statically(selected: list[ClusterWorking], weights: dict[str, int], demand: Demand) -> None:
    listed = any(weights[each.name] for each in selected)
    for each in selected:
        each.weight = weights[each.name] if listed else 1
    _share(demand.replicas, selected, demand.resource.uid)


def divide_by_room(selected: list[ClusterWorking], demand: Demand, *, aggregated: bool, overflows: bool) -> None:
    if not overflows:
        return _divide_tier(selected, demand.replicas, demand, aggregated)
    rest = demand.replicas
    for tier in sorted({each.tier for each in selected}):
        members = [each for each in selected if each.tier == tier]
        if taken := min(rest, sum(each.reach for each in members)):
            _divide_tier(members, taken, demand, aggregated)
            rest -= taken
    if rest:
        raise Unschedulable(
            f"{demand.replicas} replicas are wanted, and with overflow only {demand.replicas - rest} fit"
        )
    return None


def _divide_tier(selected: list[ClusterWorking], replicas: int, demand: Demand, aggregated: bool) -> None:
    held = sum(each.held for each in selected)
    growing = not demand.fresh and held <= replicas
    if not demand.fresh and held > replicas:
        by_name = {each.name: each for each in selected}
        selected = [by_name[name] for name in demand.held if name in by_name]
    for each in selected:
        each.weight = each.reach if demand.fresh else each.estimate if growing else each.held
        each.replicas = each.held if growing else 0
    kept = held if growing else 0
    room = sum(each.weight for each in selected)
    if kept + room < replicas:
        raise Unschedulable(f"{replicas} replicas are wanted, and only {kept + room} fit")
    if aggregated:
        selected = _fewest(selected, replicas - kept, holders_first=growing)
    _share(replicas - kept, selected, demand.resource.uid)


def _fewest(selected: list[ClusterWorking], replicas: int, *, holders_first: bool) -> list[ClusterWorking]:
    ordered = sorted(selected, key=lambda each: (holders_first and not each.held, -each.weight))
    for length, each in enumerate(ordered, 1):
        replicas -= each.weight
        if replicas <= 0:
            return ordered[:length]
    return ordered
