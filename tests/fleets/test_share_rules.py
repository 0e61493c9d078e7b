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


@pytest.mark.parametrize(("cpu", "victims"), [(2, {"old"}), (1, set())])
def test_a_minimum_is_a_ground_to_preempt_only_if_it_covers_every_resource_that_it_names(cpu, victims):
    floor = local_queue("b", "shared", annotations={"kueueui/min": f"{GPU}=2,cpu={cpu}"})
    work = held("a/old", 2), job("b/new", at=1, requests={GPU: 2, "cpu": 2})
    assert simulate(shared(0, **BOTH, **PREEMPTING), team("a", 0), floor, *work).victims_of("b/new") == victims


def test_entitlements_are_parts_of_what_the_queue_can_borrow_too():
    work = [held(f"a/old-{n}", at=n) for n in range(4)]
    parts = cohort("c", 2), shared(2, cohort="c", **PREEMPTING), team("a", 0), team("b", 3, at=9)
    assert simulate(*parts, *work).named("running") == {"old-0", "old-1", "b-00", "b-01"}


def test_a_team_gives_up_its_lowest_priority_and_then_its_latest():
    work = held("a/early"), held("a/late", at=1), held("a/high", at=2, priority=1), held("a/last", at=3, priority=1)
    result = simulate(shared(4, **PREEMPTING), team("a", 0), *work, team("b", 1, at=9, priority=1))
    assert result.victims_of("b/b-00") == {"late"}


def test_the_team_furthest_above_is_found_again_after_each_victim():
    work = [held(f"{name}/{name}-{n}", at=at + n) for name, at in [("a", 0), ("b", -10)] for n in range(6)]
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


def test_a_minimum_may_be_met_by_preempting_past_the_entitlement():
    result = simulate(shared(4, **PREEMPTING), team("a", 0), held("a/wide", 4), team("b", 1, least=3, gpus=3, at=9))
    assert result.victims_of("b/b-00") == {"wide"}


def test_a_team_never_preempts_its_own_for_a_minimum():
    work = [held(f"a/old-{n}", at=n) for n in range(3)]
    result = simulate(shared(4, **PREEMPTING), *work, team("a", 1, least=4, at=9), team("b", 0), held("b/one"))
    assert result.victims_of("a/a-00") == set()


def test_only_work_on_the_wanted_flavor_is_preempted_for_a_share():
    work = [held(f"a/on-{on}-{n}", on=on, at=at + n) for at, on in [(0, "x"), (5, "y")] for n in range(2)]
    result = simulate(shared({"x": 2, "y": 2}, **PREEMPTING), team("a", 0), *work, team("b", 1, on="x", at=9))
    assert result.victims_of("b/b-00") == {"on-x-1"}


@pytest.mark.parametrize("strategy", ["BestEffortFIFO", "StrictFIFO"])
@pytest.mark.parametrize(("gpus", "never"), [(2, False), (3, True)])
def test_a_workload_at_its_teams_maximum_holds_up_the_teams_later_work(strategy, gpus, never):
    work = held("a/old"), job("a/big", gpus, at=1), job("a/small", at=2), team("b", 1, gpus=9)
    result = simulate(shared(8, **WEIGHTED, queueingStrategy=strategy), team("a", 0, most=2), *work)
    assert (result["big"].reason.code, result["big"].reason.never) == ("LocalQueueMaximum", never)
    assert result["small"].reason.blockedBy == "a/big"


def test_a_maximum_does_not_bar_work_that_asks_for_none_of_it():
    work = held("a/old", 2), job("a/plain", at=1, requests={"cpu": 1})
    assert simulate(shared(0, **BOTH, **WEIGHTED), team("a", 0, most=1), *work)["plain"].state == "running"


def test_a_flavor_that_is_held_is_blamed_only_where_it_has_room():
    q = queue("q", {"x": 4, "y": 2}, **PER_FLAVOR)
    work = running("q/on-x", 2, on="x"), running("q/on-y", 2, on="y"), job("q/head", 4, on="x", at=1)
    blockers = [simulate(q, *work, job("q/any", gpus, at=2))["any"].reason.blockedBy for gpus in (2, 3)]
    assert blockers == ["q/head", None]


def test_each_workload_is_blocked_by_the_holder_of_its_own_flavor():
    work = job("q/for-x", 9, on="x"), job("q/for-y", 9, on="y", at=1), job("q/a", on="y", at=2)
    assert simulate(queue("q", {"x": 4, "y": 4}, **PER_FLAVOR), *work)["a"].reason.blockedBy == "q/for-y"


def test_a_workload_may_come_to_hold_what_an_earlier_look_alike_did_not():
    """Once the CPUs of `a` are held, the second job finds none and holds those of `b` as well."""
    q = queue("q", 0, resourceGroups=groups(1) + groups({"a": 4, "b": 1}, "cpu"), **PER_FLAVOR)
    gpus = [job(f"q/gpus-{at}", at=at, requests={GPU: 2, "cpu": 2}) for at in (0, 2)]
    on_a = job("q/on-a", at=1, requests={"cpu": 9}, on="a")
    on_b = job("q/on-b", at=3, requests={"cpu": 1}, on="b")
    assert simulate(q, *gpus, on_a, on_b)["on-b"].reason.blockedBy == "q/gpus-2"


def test_one_team_gives_up_as_many_workloads_as_it_takes():
    work = [held(f"a/old-{n}", at=n) for n in range(4)]
    result = simulate(shared(4, **PREEMPTING), team("a", 0), *work, team("b", 1, gpus=2, at=9))
    assert result.victims_of("b/b-00") == {"old-2", "old-3"}


def test_the_first_in_line_holds_room_in_the_cohort_as_a_strict_head_does():
    queues = queue("q", 4, cohort="c", **PER_FLAVOR), queue("guest", 0, cohort="c")
    result = simulate(*queues, running("guest/old"), job("q/head", 4, at=1), job("guest/new", at=2))
    assert result["new"].reason.blockedBy == "q/head"


def test_a_minimum_takes_as_many_victims_as_it_needs_from_one_queue():
    old = [held(f"a/old-{n}", at=n) for n in range(4)]
    result = simulate(shared(4, **PREEMPTING), team("a", 0), *old, team("b", 1, least=3, gpus=3, at=9))
    assert result.named("running") == {"old-0", "b-00"}
