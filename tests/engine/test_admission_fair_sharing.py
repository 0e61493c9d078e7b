"""The LocalQueues of one ClusterQueue take turns by their past usage."""

import pytest

from tests.builders import (
    GPU,
    configuration,
    edits,
    flavor,
    groups,
    job,
    kube,
    local_queue,
    queue,
    replay,
    running,
    simulate,
)

BY_USAGE = {"admissionScope": {"admissionMode": "UsageBasedAdmissionFairSharing"}}
OWN = {"withinClusterQueue": "LowerPriority"}


def shared(gpus, settings=None, **spec):
    sharing = {"usageHalfLifeTime": "10m", "usageSamplingInterval": "5m", **(settings or {})}
    return configuration(admissionFairSharing=sharing) + queue("shared", gpus, **BY_USAGE, **spec)


def team(namespace, consumed=None, weight=1, name="main"):
    history = {"admissionFairSharingStatus": {"consumedResources": consumed or {}}}
    return [
        local_queue(namespace, "shared", name, fairSharing={"weight": weight})[0] | {"status": {"fairSharing": history}}
    ]


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("a", "b", "weights", "first"),
    [
        (team("a", {GPU: 2}), team("b", {GPU: 2}), {}, "a"),
        (team("a", {GPU: 3}), team("b", {GPU: 2}), {}, "b"),
        (team("a", {GPU: 3}), team("b", {GPU: 5}, weight=2), {}, "b"),
        (team("a", weight=0), team("b", {GPU: 999}), {}, "b"),
        (team("a", {GPU: 1}), team("b", {"cpu": 9}), {GPU: 10}, "b"),
        (team("a", {GPU: 1}), team("b", {"cpu": 11}), {GPU: 10}, "a"),
    ],
    ids=["equal", "lower", "twice the weight", "no weight", "a dear resource", "an unlisted resource weighs 1"],
)
def test_lower_usage_goes_ahead_of_priority(a, b, weights, first, strict):
    work = job("a/a", priority=9) + job("b/b")
    free, full = (simulate(shared(gpus, {"resourceWeights": weights}, strict=strict), a, b, work) for gpus in (1, 0))
    assert (free.named("running"), full[first].position) == ({first}, 0)


def test_a_replay_starts_with_no_history():
    assert replay(shared(1), team("a", {GPU: 9}), team("b"), job("a/a"), job("b/b"))["a"].starts == [0]


@pytest.mark.parametrize(("half_life", "second"), [("10m", "b"), ("0s", "again")])
def test_an_admission_counts_at_once_unless_the_half_life_is_zero(half_life, second):
    work = job("a/first"), job("a/again", at=1), job("b/b", at=2)
    result = simulate(shared(2, {"usageHalfLifeTime": half_life}), team("a"), team("b"), *work)
    assert result.named("running") == {"first", second}


@pytest.mark.parametrize(("history", "second"), [("2342m", "b"), ("2344m", "again")])
def test_the_entry_penalty_is_one_sample_of_the_request(history, second):
    # 8 * (1 - 0.5 ** (5m / 10m)) = 2.343
    work = job("a/first", 8), job("a/again", at=1), job("b/b", at=2)
    assert simulate(shared(9), team("a"), team("b", {GPU: history}), *work).named("running") == {"first", second}


@pytest.mark.parametrize("scenario", [(), edits({"at": "1000s", "apply": {"manifests": flavor("unused")}})])
@pytest.mark.parametrize(("runtime", "first"), [(1499, "busy"), (1500, "busy"), (1501, "idle")])
def test_history_decays_by_samples_that_miss_what_has_just_ended(runtime, first, scenario):
    # The idle team's 8 and the busy team's 0 are 2 and 1.5 at the fourth sample, and 1.41 and 1.65 at the fifth.
    work = running("busy/held", 2, in_queue="shared", runtime=runtime), job("busy/busy", 2), job("idle/idle", 2)
    parts = shared(2), team("busy"), team("idle", {GPU: 8}), *work
    assert simulate(*parts, mode="forecast", at=0, scenario=scenario)[first].starts == [runtime]


@pytest.mark.parametrize("preemptor", ["own/new", "owner/new"])
@pytest.mark.parametrize(
    ("name", "used", "victim"), [("other", 9, "high"), ("other", 1, "low"), ("other", 0, "low"), ("main", 9, "low")]
)
def test_victims_come_from_the_heavier_local_queue_unless_the_two_share_a_name(name, used, victim, preemptor):
    owner = queue("owner", 2, cohort="c", preemption={"reclaimWithinCohort": "Any"})
    teams = team("a", {GPU: 1}), team("b", {GPU: used}, name=name), team("own")
    low = running("a/low", in_queue="shared")
    high = running("b/high", in_queue="shared", priority=1, spec={"queueName": name})
    parts = shared(
        0,
        cohort="c",
        preemption=OWN | {"reclaimWithinCohort": "Any", "borrowWithinCohort": {"policy": "LowerPriority"}},
    )
    assert simulate(parts, owner, *teams, low, high, job(preemptor, at=1, priority=5)).victims_of(preemptor) == {victim}


def test_a_reservation_that_is_preempted_keeps_its_penalty():
    check = kube("AdmissionCheck", "slow", spec={"controllerName": "example.com/slow"})
    checked = shared(1, preemption=OWN, admissionChecksStrategy={"admissionChecks": [{"name": "slow"}]})
    work = job("a/victim"), job("b/urgent", at=5, priority=9), job("c/later", at=6)
    slow = edits(delays={"admissionChecks": "1h"})
    result = replay(check, checked, team("a"), team("b"), team("c"), *work, scenario=slow, horizon=10)
    assert (result["later"].position, result["victim"].position) == (0, 1)


@pytest.mark.parametrize(
    "difference",
    [
        {},
        {"name": "other"},
        {"minCount": 2},
        {"on": "default"},
        {"topologyRequest": {"podIndexLabel": "index"}},
        {"pod": {"tolerations": [{"operator": "Exists"}]}},
        {
            "pod": {
                "affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "a"}]}}
            }
        },
        {"pod": {"runtimeClassName": "other"}},
        {"pod": {"resources": {"requests": {GPU: 1}}}},
        {"pod": {"initContainers": [{"name": "setup", "resources": {"requests": {GPU: 1}}}]}},
        {"pod": {"containers": [{"name": "c", "ports": [{"containerPort": 80}], "resources": {"requests": {GPU: 1}}}]}},
    ],
    ids=str,
)
def test_a_failed_head_parks_only_its_exact_look_alikes(difference):
    """The lighter team's workload is tried first and may preempt nobody. The older one may, if it is tried."""
    equals = shared(2, preemption={"withinClusterQueue": "LowerOrNewerEqualPriority"})
    teams = team("light"), team("heavy", {GPU: "1m"}), team("holder", {GPU: 9})
    held = running("holder/held", 2, in_queue="shared", at=5)
    result = simulate(
        equals, *teams, held, job("light/newer", count=2, at=9), job("heavy/older", count=2, **difference)
    )
    assert result["held"].state == ("pending" if difference else "running")
    assert difference or result["older"].reason.code == "Parked"


def test_a_lighter_team_goes_ahead_even_of_a_preemptor():
    teams = team("light"), team("heavy", {GPU: "1m"}), team("holder", {GPU: 9})
    work = running("holder/held", in_queue="shared"), job("light/jumps", at=1), job("heavy/urgent", at=1, priority=5)
    assert simulate(shared(1, preemption=OWN), *teams, *work).victims_of("heavy/urgent") == {"held", "jumps"}


def test_usage_does_not_order_victims_of_different_cluster_queues():
    queues = shared(0, cohort="c"), queue("other", 0, cohort="c", **BY_USAGE), team("a", {GPU: 9}, name="heavy")
    owner = queue("owner", 2, cohort="c", preemption={"reclaimWithinCohort": "Any"})
    high = running("a/high", in_queue="shared", priority=1, spec={"queueName": "heavy"})
    assert simulate(*queues, owner, high, running("other/low"), job("owner/new", at=1)).victims_of("owner/new") == {
        "low"
    }


def test_within_its_team_a_preemptor_goes_ahead_of_a_higher_priority():
    """The higher one fits the freed GPU but is too large to preempt for, since it would borrow."""
    queues = shared(1, cohort="c", preemption=OWN), queue("idle", 1, cohort="c"), team("a")
    work = running("a/low", 2, in_queue="shared"), job("a/wide", 2, priority=9), job("a/preemptor", at=1, priority=1)
    assert simulate(*queues, *work).named("running") == {"preemptor"}


@pytest.mark.parametrize("strict", [False, True])
def test_an_invalid_workload_does_not_take_its_look_alikes_with_it(strict):
    closed = {"matchLabels": {"kubernetes.io/metadata.name": "a"}}
    work = job("b/stray"), job("a/first", at=1), job("a/second", at=2)
    result = replay(shared(1, strict=strict, namespaceSelector=closed), team("a"), team("b"), *work)
    assert [result[name].starts for name in ("stray", "first", "second")] == [[], [1], [101]]


def test_cpu_is_counted_in_cores():
    work = [job(key, at=at, requests={"cpu": 1}) for at, key in enumerate(["a/first", "b/b", "a/again"])]
    result = simulate(shared(0, resourceGroups=groups(2, "cpu")), team("a"), team("b", {"cpu": 1}), *work)
    assert result.named("running") == {"first", "again"}


def test_the_penalty_of_a_reservation_is_not_counted_again_once_it_is_admitted():
    check = kube("AdmissionCheck", "quick", spec={"controllerName": "example.com/quick"})
    checked = check + shared(9, admissionChecksStrategy={"admissionChecks": [{"name": "quick"}]})
    work = job("a/first", 8), job("a/again", at=1), job("b/b", at=1)
    assert simulate(checked, team("a"), team("b", {GPU: 3}), *work, mode="forecast", at=0)["again"].starts == [1]


def test_a_queue_that_does_not_ask_for_it_ignores_usage():
    parts = shared(1), queue("shared", 1), team("a", {GPU: 9}), team("b")
    assert simulate(*parts, job("a/older"), job("b/newer", at=1)).named("running") == {"older"}


def test_a_timed_edit_keeps_the_entry_penalty_of_a_workload_that_awaits_a_check():
    check = kube("AdmissionCheck", "slow", spec={"controllerName": "example.com/slow"})
    checked = shared(2, admissionChecksStrategy={"admissionChecks": [{"name": "slow"}]})
    work = (job("a/first"), job("a/again", at=10, priority=1), job("b/b", at=10))
    scenario = edits({"at": "5s", "apply": {"manifests": flavor("unused")}}, delays={"admissionChecks": "1m"})
    assert replay(check, checked, team("a"), team("b"), *work, scenario=scenario)["b"].starts == [70]


@pytest.mark.parametrize(("history", "second"), [("2342m", "b"), ("2344m", "again")])
def test_usage_is_sampled_every_five_minutes_unless_stated(history, second):
    parts = configuration(admissionFairSharing={"usageHalfLifeTime": "10m"}), queue("shared", 9, **BY_USAGE)
    work = job("a/first", 8), job("a/again", at=1), job("b/b", at=2)
    assert simulate(*parts, team("a"), team("b", {GPU: history}), *work).named("running") == {"first", second}


def test_a_reservation_that_is_deactivated_leaves_no_entry_penalty():
    check = kube("AdmissionCheck", "slow", spec={"controllerName": "example.com/slow"})
    checked = shared(1, admissionChecksStrategy={"admissionChecks": [{"name": "slow"}]})
    work = job("a/first"), job("a/again", at=10), job("b/b", at=10, priority=-1)
    off = {"at": "5s", "apply": {"manifests": job("a/first", spec={"active": False})}}
    result = replay(check, checked, team("a"), team("b"), *work, scenario=edits(off, delays={"admissionChecks": "1m"}))
    assert (result["first"].state, result["again"].starts) == ("inactive", [70])
