"""Which clusters Karmada selects under spread constraints."""

import pytest

from tests.builders import flat, outcome_of
from tests.fleets.karmada import DYNAMIC, binding, member, members


def selected(*parts):
    (placement,) = outcome_of(*parts).placements
    return None if placement.error else "".join(each.name for each in placement.working if each.selected)


def regions(**clusters):
    """Each name is a region's letter and a cluster's."""
    return flat(member(name[1], cpus, spec={"region": name[0]}) for name, cpus in clusters.items())


def spread(by_region, by_cluster):
    bounds = {"region": by_region, "cluster": by_cluster}
    return {"spreadConstraints": [{"spreadByField": k, "minGroups": a, "maxGroups": b} for k, (a, b) in bounds.items()]}


@pytest.mark.parametrize(
    ("cpus", "held", "replicas", "most", "expected"),
    [
        ({"a": 5, "b": 5}, None, 1, 1, "a"),
        ({"a": 5, "b": 6}, None, 1, 1, "b"),
        ({"a": 1, "b": 9}, {"a": 1}, 2, 1, "a"),
        ({"a": 2, "b": 1}, {"a": 1, "b": 3}, 1, 1, "b"),
        ({"a": 1, "b": 0, "c": 5}, {"a": 1, "b": 1}, 6, 2, "ac"),
        ({"a": 1, "b": 0, "c": 5, "d": 4}, {"a": 1, "b": 1}, 9, 2, "cd"),
        ({"a": 1, "b": 0, "c": 5, "d": 4}, {"a": 1, "b": 1}, 10, 2, None),
    ],
    ids=[
        "name",
        "room",
        "current",
        "room with what it holds",
        "the last is traded first",
        "both are traded",
        "too few",
    ],
)
def test_by_cluster(cpus, held, replicas, most, expected):
    placement = DYNAMIC | {"spreadConstraints": [{"maxGroups": most}]}
    assert selected(members(**cpus), binding("shop", replicas, placement, held)) == expected


@pytest.mark.parametrize(("least", "expected"), [(2, "ab"), (3, None)])
def test_copies_need_enough_clusters_but_no_room(least, expected):
    placement = {"spreadConstraints": [{"minGroups": least, "maxGroups": 3}]}
    assert selected(members(a=0, b=0), binding("shop", 9, placement)) == expected


@pytest.mark.parametrize(
    ("fleet", "held", "by_region", "by_cluster", "expected"),
    [
        (regions(xa=99, xb=4, yc=5, yd=5), None, (1, 1), (1, 2), "cd"),
        (regions(xa=9, yb=9, yc=1), None, (1, 1), (1, 1), "b"),
        (regions(xa=9, yb=9), {"b": 1}, (1, 1), (1, 1), "b"),
        (regions(xa=9, xb=9, yc=9), {"c": 1}, (1, 1), (1, 1), "a"),
        (regions(xa=1, yb=9), {"a": 1}, (1, 1), (1, 1), "b"),
        (regions(xa=9, yb=9, yc=9), None, (1, 2), (2, 3), "bc"),
        (regions(xa=9, yb=1, yc=1), None, (1, 2), (2, 3), "bc"),
        (regions(xa=9, yb=9, zc=9), None, (1, 3), (1, 3), "a"),
        (regions(xa=9, yb=9, zc=9), None, (1, 3), (3, 3), "abc"),
        (regions(xa=9, xb=9, xc=9, yd=9), None, (2, 2), (1, 1), "ad"),
        (regions(xa=7, xb=9, xc=8, yd=6), None, (2, 2), (1, 3), "bcd"),
        (regions(xa=9, yb=9), None, (3, 3), (1, 3), None),
        (regions(xa=9, yb=9, zc=9), None, (1, 2), (3, 3), None),
    ],
    ids=[
        "most clusters with room",
        "the larger region",
        "the current region",
        "room before being current",
        "current counts only with room",
        "the best region is enough alone",
        "a second look counts the first copies as room",
        "no more regions than needed",
        "as many as the clusters need",
        "one from each region, past the maximum",
        "then by rank",
        "too few regions",
        "too few clusters",
    ],
)
def test_copies_by_region(fleet, held, by_region, by_cluster, expected):
    assert selected(fleet, binding("shop", 5, spread(by_region, by_cluster), held)) == expected


@pytest.mark.parametrize(
    ("fleet", "held", "least", "expected"),
    [
        (regions(xa=5, yb=99), None, 1, "a"),
        (regions(xa=4, yb=99), None, 1, "b"),
        (regions(xa=9, yb=4), {"b": 1}, 1, "b"),
        (regions(xa=9, yb=4, yc=9), {"b": 1}, 1, "bc"),
        (regions(xa=4, yb=4, yc=9), {"a": 1, "b": 1}, 1, "bc"),
        (regions(xa=4, yb=3, yc=9), {"a": 1, "b": 1}, 1, "a"),
        (regions(xa=2, yb=3, zc=3), None, 2, "bc"),
        (regions(xa=9, yb=2, zc=1), {"c": 1}, 2, "ac"),
    ],
    ids=[
        "room beyond the need counts for nothing",
        "room up to it does",
        "the current region",
        "the current region, of two sizes",
        "only the clusters needed are scored",
        "a second that is needed lowers the score",
        "a region's part is rounded up",
        "the current of two that fall short",
    ],
)
def test_a_division_by_region(fleet, held, least, expected):
    assert selected(fleet, binding("shop", 5, DYNAMIC | spread((least, least), (1, 2)), held)) == expected


def test_a_constraint_by_zone_only_filters():
    fleet = member("a", 9) + member("b", 1, spec={"zones": ["z"]}) + member("c", 1, spec={"zones": ["z"]})
    placement = {"spreadConstraints": [{"spreadByField": "zone", "maxGroups": 1}, {"maxGroups": 3}]}
    assert selected(fleet, binding("shop", 1, placement)) == "bc"
