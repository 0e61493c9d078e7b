"""Spread constraints: where replicas may go, among the candidates in rank order."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from dispatch.core.fleet.karmada.placement import ClusterWorking, Unschedulable
from queues.manifests.schema.karmada import PlacementSpec, Spread, WeightPreference

_CURRENT_SCORE = 100
_MOST_REGION_SETS = 1_000_000


class _Region(NamedTuple):
    """Sorts into the line-up: small regions first, then those of high merit."""

    size: int
    demerit: int
    name: str


def select(
    candidates: list[ClusterWorking], placement: PlacementSpec, replicas: int, region_of: Callable[[str], str]
) -> list[ClusterWorking]:
    ranked = sorted(candidates, key=lambda each: (each.tier, not each.current, -each.estimate - each.held, each.name))
    if not placement.spread_constraints or (placement.strategy == "Static" and placement.weights != WeightPreference()):
        return ranked
    by_field = {each.spread_by_field: each for each in placement.spread_constraints}
    duplicated = placement.strategy == "Duplicated"
    if "region" in by_field:
        regions: dict[str, list[ClusterWorking]] = {}
        for each in ranked:
            regions.setdefault(region_of(each.name), []).append(each)
        return _by_region(ranked, regions, by_field["region"], by_field.get("cluster"), replicas, duplicated)
    if "cluster" in by_field:
        return _by_cluster(ranked, by_field["cluster"], 0 if duplicated else replicas)
    raise Unschedulable("only spread constraints by cluster and by region can select clusters")


def _by_cluster(ranked: list[ClusterWorking], spread: Spread, needed: int) -> list[ClusterWorking]:
    if len(ranked) < spread.min_groups:
        raise Unschedulable(f"minGroups asks for {spread.min_groups} clusters, and {len(ranked)} passed the filter")
    if not spread.max_groups:
        raise Unschedulable("the spread constraint has no maxGroups, which Karmada reads as 0 clusters")
    taken, rest = ranked[: spread.max_groups], ranked[spread.max_groups :]
    room = sum(each.reach for each in taken)
    for position in reversed(range(len(taken))):
        if room >= needed or not rest:
            break
        roomiest = max(range(len(rest)), key=lambda index: rest[index].reach)
        if rest[roomiest].reach > taken[position].reach:
            room += rest[roomiest].reach - taken[position].reach
            taken[position], rest[roomiest] = rest[roomiest], taken[position]
    if room < needed:
        raise Unschedulable(f"{needed} replicas are wanted, and within maxGroups {spread.max_groups} only {room} fit")
    return taken


def _by_region(
    ranked: list[ClusterWorking],
    regions: dict[str, list[ClusterWorking]],
    spread: Spread,
    clusters: Spread | None,
    replicas: int,
    duplicated: bool,
) -> list[ClusterWorking]:
    least, most = (clusters.min_groups, clusters.max_groups) if clusters else (0, 0)
    target, run = -(-replicas // spread.min_groups), max(least, spread.min_groups)
    line_up = sorted(
        _Region(len(members), -(_copies_merit(members, replicas) if duplicated else _merit(members, target, run)), name)
        for name, members in regions.items()
    )
    chosen = _choose_regions(tuple(line_up), spread.min_groups, spread.max_groups, least)
    if not chosen:
        wanted = f"{spread.min_groups} to {spread.max_groups}"
        raise Unschedulable(f"no {wanted} of the {len(regions)} regions have {least} candidate clusters among them")
    firsts = [regions[name][0] for name in chosen]
    others = {each.name for name in chosen for each in regions[name][1:]}
    return firsts + [each for each in ranked if each.name in others][: max(0, most - len(firsts))]


def _mean_score(members: list[ClusterWorking]) -> int:
    return _CURRENT_SCORE * sum(each.current for each in members) // len(members)


def _copies_merit(members: list[ClusterWorking], replicas: int) -> int:
    roomy = [each for each in members if each.reach >= replicas]
    return 1000 * len(roomy) + _mean_score(roomy) if roomy else 0


def _merit(members: list[ClusterWorking], target: int, shortest: int) -> int:
    room = 0
    for length, each in enumerate(members, 1):
        room += each.reach
        if length >= shortest and room >= target:
            return 1000 * target + _mean_score(members[:length])
    return 1000 * min(target, room) + _mean_score(members)


@lru_cache(maxsize=4096)
def _choose_regions(line_up: tuple[_Region, ...], least: int, most: int, clusters: int) -> list[str]:
    options = sorted(_options(line_up, least, most, clusters))
    choice: list[str] = []
    for _, _, positions in options:
        names = [name for _, name in sorted((line_up[each].demerit, line_up[each].name) for each in positions)]
        if not choice or choice[: len(names)] == names:
            choice = names
        if len(choice) == least:
            break
    return choice


def _options(
    line_up: tuple[_Region, ...], least: int, most: int, clusters: int
) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    """The sets that qualify although no prefix of them does: total merit and size, negated, and their positions."""
    pending: list[tuple[int, int, tuple[int, ...]]] = [(0, 0, ())]
    for _ in range(_MOST_REGION_SETS):
        if not pending:
            return
        demerit, size, positions = pending.pop()
        if len(positions) >= least and size >= clusters:
            yield demerit, -size, positions
        elif len(positions) < most:
            last = len(line_up) - max(0, least - len(positions) - 1)
            pending.extend(
                (demerit + line_up[each].demerit, size + line_up[each].size, (*positions, each))
                for each in range(positions[-1] + 1 if positions else 0, last)
            )
    raise Unschedulable(f"not simulated: there are more than {_MOST_REGION_SETS:,} ways to choose the regions")
