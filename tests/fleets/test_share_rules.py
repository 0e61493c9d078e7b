"""The bounds and ties of the two proposed queueing strategies."""

import pytest

from tests.builders import GPU, cohort, groups, job, local_queue, pod_set, queue, running, simulate, together
from tests.fleets.teams import PREEMPTING, WEIGHTED, shared, team

PER_FLAVOR = {"queueingStrategy": "StrictFIFOPerFlavor"}
BOTH = {"resourceGroups": together(default={GPU: 2, "cpu": 2})}


def held(key, gpus=1, **fields):
    return running(key, gpus, in_queue="shared", **fields)


def test_a_team_that_is_short_of_any_one_minimum_goes_first():
    floor = local_queue("a", "shared", annotations={"kueueui/min": f"{GPU}=1,cpu=1"})
    work = held("a/old"), job("b/older", at=1), job("a/new", at=2)
    assert simulate(shared(0, **BOTH, **WEIGHTED), floor, team("b", 0), *work).named("running") == {"old", "new"}


def test_entitlements_are_parts_of_what_the_queue_can_borrow_too():
    work = [held(f"a/old-{n}", at=n) for n in range(4)]
    parts = cohort("c", 2), shared(2, cohort="c", **PREEMPTING), team("a", 0), team("b", 3, at=9)
    assert simulate(*parts, *work).named("running") == {"old-0", "old-1", "b-00", "b-01"}


def test_a_team_gives_up_its_lowest_priority_and_then_its_latest():
    work = held("a/early"), held("a/late", at=1), held("a/high", at=2, priority=1), held("a/last", at=3, priority=1)
    result = simulate(shared(4, **PREEMPTING), team("a", 0), *work, team("b", 1, at=9, priority=1))
    assert result.victims_of("b/b-00") == {"late"}


def test_the_team_furthest_above_is_found_again_after_each_victim():
    work = [held(f"{name}/{name}-{n}", at=n) for name, count in [("a", 6), ("b", 6)] for n in range(count)]
    result = simulate(shared(12, **PREEMPTING), team("a", 0), team("b", 0), *work, team("c", 1, gpus=2, at=9))
    assert result.victims_of("c/c-00") == {"a-5", "b-5"}


def test_a_team_does_not_preempt_to_go_past_its_entitlement():
    work = [held(f"a/old-{n}") for n in range(6)]
    teams = team("a", 0), team("b", 1, gpus=3, at=1), team("c", 1, gpus=9, at=1)
    assert simulate(shared(6, **PREEMPTING), *teams, *work).victims_of("b/b-00") == set()


def test_a_maximum_holds_under_fifo_per_flavor_and_blocks_only_its_own_team():
    capped = team("a", 0, most=2), job("a/big", 3), job("a/small", at=1), team("b", 1, at=2)
    assert simulate(shared(8, **WEIGHTED, **PER_FLAVOR), *capped).named("running") == {"b-00"}


def test_an_invalid_workload_holds_its_flavors():
    above_limit = {"containers": [{"name": "c", "resources": {"requests": {GPU: 2}, "limits": {GPU: 1}}}]}
    work = job("q/bad", on="x", pod=above_limit), job("q/same", on="x", at=1), job("q/other", on="y", at=2)
    assert simulate(queue("q", {"x": 8, "y": 8}, **PER_FLAVOR), *work).named("running") == {"other"}


def test_a_workload_with_one_pod_set_that_no_flavor_suits_blocks_nobody():
    lost = job("q/lost", pod_sets=[pod_set(name="fine"), pod_set(9, name="big"), pod_set(name="odd", on="h100")])
    assert simulate(queue("q", 8, **PER_FLAVOR), lost, job("q/next", at=1)).named("running") == {"next"}


@pytest.mark.parametrize(("cpus", "admitted"), [(1, {"plain"}), (9, set())])
def test_every_group_in_which_a_workload_finds_nothing_is_held(cpus, admitted):
    q = queue("q", 0, resourceGroups=groups({"b300": 4}) + groups({"cores": 8}, "cpu"), **PER_FLAVOR)
    work = job("q/head", requests={GPU: 8, "cpu": cpus}), job("q/plain", requests={"cpu": 1}, at=1)
    assert simulate(q, *work).named("running") == admitted
