"""WeightedShare where shares are exactly equal, with weights that floating point would tell apart."""

import pytest

from tests.builders import running, simulate
from tests.fleets.teams import PREEMPTING, WEIGHTED, shared, team


def holds(name, count, at=0, **fields):
    return [running(f"{name}/old-{name}-{n}", at=at + n, in_queue="shared", **fields) for n in range(count)]


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(("light", "heavy"), [(0.1, 0.3), (0.7, 2.1), (1, 3)])
@pytest.mark.parametrize(("a_at", "b_at", "first"), [(8, 9, "a-00"), (9, 8, "b-00")])
def test_of_teams_that_stand_level_the_older_workload_goes_first(strict, light, heavy, a_at, b_at, first):
    teams = team("a", 1, light, at=a_at), team("b", 1, heavy, at=b_at)
    result = simulate(shared(5, strict=strict, **WEIGHTED), *teams, *holds("a", 1), *holds("b", 3))
    assert result.named("running") & {"a-00", "b-00"} == {first}


@pytest.mark.parametrize(
    ("of_a", "of_b", "victim"),
    [({"at": 5}, {}, "old-a-2"), ({}, {"at": 5}, "old-b-2"), ({"at": 5}, {"priority": -1}, "old-b-2")],
)
def test_of_teams_equally_far_above_the_lowest_priority_and_then_the_latest_gives(of_a, of_b, victim):
    work = *holds("a", 3, **of_a), *holds("b", 3, **of_b)
    result = simulate(shared(6, **PREEMPTING), team("a", 0), team("b", 0), *work, team("c", 1, at=9))
    assert result.victims_of("c/c-00") == {victim}


def test_preemption_may_bring_both_teams_exactly_to_their_entitlements():
    result = simulate(shared(10, **PREEMPTING), team("a", 0, 0.7), *holds("a", 10), team("b", 4, 0.3, at=20))
    assert result.named("pending") == {"old-a-7", "old-a-8", "old-a-9", "b-03"}
