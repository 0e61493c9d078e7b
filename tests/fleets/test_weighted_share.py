from random import Random

import pytest

from dispatch.scenarios.presets import scenarios_for
from dispatch.scenarios.proposals import nearest_deployable
from queues.manifests.errors import InputError
from tests.builders import GPU, dump_of, job, replay, simulate
from tests.fleets.teams import PREEMPTING, WEIGHTED, holding, shared, team


def test_quota_is_shared_by_weight_and_the_strategy_is_marked_as_proposed():
    result = simulate(shared(12, **WEIGHTED), team("a", 12, 1), team("b", 12, 2), team("c", 12, 3))
    assert holding(result) == {"a": 2, "b": 4, "c": 6}
    assert "WeightedShare" in result.caveats["ProposedStrategy"]


def test_no_quota_is_left_idle_for_the_sake_of_shares():
    assert holding(simulate(shared(8, **WEIGHTED), team("a", 9), team("b", 1, 9), team("c", 0, 9))) == {"a": 7, "b": 1}


def test_weight_zero_goes_last():
    assert holding(simulate(shared(4, **WEIGHTED), team("a", 4, 0), team("b", 3))) == {"a": 1, "b": 3}


def test_a_minimum_comes_before_weight():
    assert holding(simulate(shared(8, **WEIGHTED), team("a", 8, least=5), team("b", 8, 9))) == {"a": 5, "b": 3}


@pytest.mark.parametrize("strict", [False, True])
def test_a_maximum_blocks_only_its_own_queue(strict):
    result = simulate(shared(8, strict=strict, **WEIGHTED), team("a", 8, 9, most=2), team("b", 4))
    assert holding(result) == {"a": 2, "b": 4}
    assert result["a-02"].reason.code == "LocalQueueMaximum"


def test_the_share_is_that_of_the_dominant_resource():
    quotas = [{"name": GPU, "nominalQuota": 8}, {"name": "cpu", "nominalQuota": 8}]
    both = [{"coveredResources": [GPU, "cpu"], "flavors": [{"name": "default", "resources": quotas}]}]
    teams = team("a", 8, requests={GPU: 1, "cpu": 3}) + team("b", 8, requests={GPU: 1})
    assert holding(simulate(shared(8, resourceGroups=both, **WEIGHTED), teams)) == {"a": 2, "b": 6}


def test_without_preemption_a_late_heavy_queue_gains_as_work_ends():
    result = replay(shared(8, **WEIGHTED), team("light", 24), team("heavy", 24, 3, at=50))
    assert (holding(result, 50), holding(result, 100)) == ({"light": 8}, {"light": 2, "heavy": 6})


def test_preemption_takes_a_late_queue_to_its_entitlement_and_no_further():
    result = replay(shared(8, **PREEMPTING), team("light", 8), team("heavy", 8, 3, at=50), team("idle", 0, 99))
    assert holding(result, 50) == {"light": 2, "heavy": 6}


def test_preemption_spares_higher_priorities_and_minimums():
    late = team("late", 8, 3, at=50)
    assert holding(replay(shared(8, **PREEMPTING), team("a", 8, priority=1), late), 50) == {"a": 8}
    assert holding(replay(shared(8, **PREEMPTING), team("a", 8, least=5), late), 50) == {"a": 5, "late": 3}


def test_preemption_leaves_the_victim_its_entitlement_unless_a_minimum_is_being_met():
    big = team("a", 1, gpus=8)
    assert holding(replay(shared(8, **PREEMPTING), big, team("b", 1, at=50)), 50) == {"a": 1}
    assert holding(replay(shared(8, **PREEMPTING), big, team("b", 1, least=1, at=50)), 50) == {"b": 1}


def test_the_queue_furthest_above_its_entitlement_gives_first():
    teams = team("a", 5) + team("b", 4, at=1) + team("c", 1, at=50)
    assert holding(replay(shared(9, **PREEMPTING), teams), 50) == {"a": 4, "b": 4, "c": 1}


def test_one_teams_failure_does_not_park_the_look_alikes_of_a_team_that_may_preempt():
    result = replay(shared(4, **PREEMPTING), team("a", 4), job("a/more", at=50), team("b", 1, at=50))
    assert result["b-00"].starts == [50]


@pytest.mark.parametrize("seed", range(12))
def test_with_full_backlogs_no_team_could_take_a_unit_and_be_fairer(seed):
    rng = Random(seed)
    weights, gpus = {name: rng.randint(1, 6) for name in "abcd"}, rng.randint(4, 20)
    spec = PREEMPTING if seed % 2 else WEIGHTED
    result = simulate(shared(gpus, **spec), *(team(name, gpus, weight) for name, weight in weights.items()))
    held = holding(result)
    assert held.total() == gpus and not result.livelock
    assert max((held[name] - 1) / weights[name] for name in weights) <= min(held[n] / weights[n] for n in weights)


def test_a_minimum_above_the_maximum_is_refused():
    with pytest.raises(InputError, match=r"a/main.*nvidia\.com/gpu is above kueueui/max"):
        simulate(shared(8, **WEIGHTED), team("a", 1, least=4, most=2))


@pytest.mark.parametrize(("version", "has_it"), [("0.15.0", True), ("0.14.4", False)])
def test_admission_fair_sharing_stands_in_only_where_kueue_has_it_on(version, has_it):
    dump = dump_of(shared(8), team("a", 1))
    ((_, scenario),) = scenarios_for("weighted-share", dump)
    text = b"".join(each.raw for each in nearest_deployable(dump, scenario, version).manifests).decode()
    assert ("admissionMode" in text, "resourceWeights" in text) == (has_it, has_it)
