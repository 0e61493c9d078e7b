"""What is read from the status in a snapshot, and what is inferred where a kind is missing from it."""

import pytest

from tests.builders import (
    GPU,
    condition,
    configuration,
    job,
    kube,
    local_queue,
    manager,
    queue,
    replay,
    running,
    simulate,
    when,
)

ACTIVE = {"status": {"conditions": [condition("Active")]}}


def recorded(parts, status=ACTIVE):
    """As if Kueue had written to the ClusterQueues."""
    return [each | status if each["kind"] == "ClusterQueue" else each for each in parts]


def without(kind, parts):
    return [each for each in parts if each["kind"] != kind]


@pytest.mark.parametrize(
    ("conditions", "starts"),
    [
        ([], [-30]),
        ([condition("Admitted", -20)], [-20]),
        ([condition("QuotaReserved", -20), condition("Admitted", -10)], [-10]),
        ([condition("QuotaReserved", -20, "False")], [0]),
    ],
    ids=["written by hand", "only admitted", "admitted after its checks", "left over from before an eviction"],
)
def test_when_a_recorded_admission_began(conditions, starts):
    held = running("q/a", at=-30, status={"conditions": conditions})
    assert simulate(queue("q", 1), held, at=0)["a"].starts == starts


def test_a_victim_that_ran_in_another_queue_goes_back_to_its_own():
    old = queue("old", 1, preemption={"withinClusterQueue": "LowerPriority"})
    result = simulate(queue("new", 1), old, running("new/moved", in_queue="old"), job("old/urgent", at=1, priority=1))
    assert (result.named("running"), result["moved"].clusterQueue) == ({"moved", "urgent"}, "new")


def test_a_recorded_pod_set_that_the_spec_lacks_is_still_charged():
    renamed = running("q/a", 4, name="renamed")
    assert simulate(queue("q", 4), renamed, job("q/b", at=1)).named("running") == {"a"}


@pytest.mark.parametrize(("status", "state"), [("True", "pending"), ("False", "running")])
def test_a_pod_group_waits_for_its_replacement_pods_except_in_a_replay(status, state):
    group = job("q/a", status={"conditions": [condition("WaitingForReplacementPods", 0, status, "PodsFailed")]})
    assert simulate(queue("q", 1), group)["a"].state == state
    assert replay(queue("q", 1), group)["a"].starts == [0]


@pytest.mark.parametrize(("admitted", "state"), [(True, "running"), (False, "pending")])
def test_a_queue_that_is_being_deleted_keeps_only_admitted_work(admitted, state):
    leaving = queue("q", 4)
    leaving[1]["metadata"]["deletionTimestamp"] = when(0)
    result = simulate(leaving, running("q/a", admitted=admitted), job("q/new"))
    assert (result["a"].state, result["new"].reason.code) == (state, "ClusterQueueInactive")


def test_a_cohort_that_is_its_own_parent_admits_nothing():
    circle = kube("Cohort", "x", spec={"parentName": "x"})
    assert simulate(circle, queue("q", 1, cohort="x"), job("q/a"))["a"].reason.code == "ClusterQueueInactive"


def test_a_queue_whose_topology_is_missing_admits_nothing():
    flavor = kube("ResourceFlavor", "default", spec={"nodeLabels": {"a": "b"}, "topologyName": "gone"})
    assert "gone" in simulate(queue("q", 1), flavor, job("q/a"))["a"].reason.message


@pytest.mark.parametrize(
    ("active", "others", "state"),
    [("True", [], "running"), ("False", [], "pending"), ("True", kube("ResourceFlavor", "other"), "pending")],
)
def test_a_flavor_is_assumed_only_for_an_active_queue_in_a_dump_with_no_flavors(active, others, state):
    q = recorded(without("ResourceFlavor", queue("q", 1)), {"status": {"conditions": [condition("Active", 0, active)]}})
    assert simulate(q, others, job("q/a"))["a"].state == state


@pytest.mark.parametrize(
    ("consumed", "settings", "first"), [(True, [], "light"), (False, [], "heavy"), (True, configuration(), "heavy")]
)
def test_recorded_usage_shows_that_admission_fair_sharing_is_on_unless_the_configuration_says(
    consumed, settings, first
):
    q = queue("q", 2, admissionScope={"admissionMode": "UsageBasedAdmissionFairSharing"})
    history = {"fairSharing": {"admissionFairSharingStatus": {"consumedResources": {GPU: 9}}}}
    q[-1] |= {"status": history} if consumed else {}
    work = job("q/first", priority=1), job("q/heavy", at=1), job("other/light", at=2)
    running_now = simulate(q, settings, local_queue("other", "q"), *work).named("running")
    assert running_now == {"first", first}


def test_a_local_queue_that_kueue_says_is_missing_is_not_assumed():
    missing = condition("QuotaReserved", 0, "False", "Inadmissible", "LocalQueue typo doesn't exist")
    typo = job("q/typo", spec={"queueName": "typo"}, status={"conditions": [missing]})
    result = simulate(recorded(without("LocalQueue", queue("q", 2))), typo, job("q/fine"))
    assert (result["typo"].reason.code, result["fine"].state) == ("LocalQueueMissing", "running")


@pytest.mark.parametrize("status", [{"clusterName": "a"}, {"nominatedClusterNames": ["a"]}])
def test_a_check_that_the_dump_lacks_is_taken_for_multikueues_if_it_has_dispatched(status):
    fleet = recorded(without("AdmissionCheck", manager("team", ["a"])))
    earlier = running(
        "team/earlier", until=0, status=status | {"admissionChecks": [{"name": "dispatch", "state": "Ready"}]}
    )
    result = simulate(fleet, earlier, job("team/new", at=1), workers={"a": queue("team", 1)})
    assert result["new"].clusters == ["a"]


def test_work_that_has_outlasted_its_runtime_ends_at_once():
    assert simulate(queue("q", 1), running("q/a", at=-500), mode="forecast", at=0)["a"].ends == [(0, "finished")]


def test_with_several_cluster_queues_no_local_queue_is_guessed():
    queues = recorded(without("LocalQueue", queue("a", 1) + queue("b", 1)))
    assert simulate(queues, job("b/new"))["new"].reason.code == "QueueUnknown"


def test_a_check_that_the_dump_lacks_and_that_never_dispatched_passes_like_any_other():
    checked = recorded(queue("q", 1, admissionChecksStrategy={"admissionChecks": [{"name": "budget"}]}))
    assert replay(checked, job("q/a"))["a"].starts == [0]
