import pytest

from tests.builders import (
    condition,
    configuration,
    edits,
    flavor,
    job,
    kube,
    local_queue,
    queue,
    replay,
    running,
    simulate,
    when,
)


def checked(gpus=4, controller="example.com/approval", **rule):
    check = kube("AdmissionCheck", "approval", spec={"controllerName": controller})
    return check + queue("q", gpus, admissionChecksStrategy={"admissionChecks": [{"name": "approval", **rule}]})


def reserved(state, **fields):
    checks = [{"name": "approval", "state": state, "lastTransitionTime": when(0), **fields}]
    return running("q/held", 4, admitted=False, status={"admissionChecks": checks})


def delays(**fields):
    return kube("Scenario", "slow", "kueueui/v1", spec={"delays": fields})


def test_a_check_holds_quota_and_passes_only_as_time_goes_on():
    parts = checked() + job("q/a", 4) + job("q/b", 4)
    now = simulate(parts)
    assert (now["a"].state, now["a"].reason.code, now["a"].admissions, now["b"].state) == (
        "reserved",
        "AwaitingCheck",
        [],
        "pending",
    )
    assert replay(parts)["b"].starts == [100]
    assert "AdmissionCheckDelay" in now.caveats


def test_a_check_applies_only_on_its_flavors():
    result = simulate(checked({"own": 4, "rented": 4}, onFlavors=["rented"]), job("q/a", 4), job("q/b", 4, at=1))
    assert (result["a"].state, result["b"].state) == ("running", "reserved")


def test_a_scenario_sets_the_delays_of_checks_and_pods():
    result = replay(checked(), job("q/a", 4), job("q/b", 4), scenario=delays(admissionChecks="1m", podStartup="10s"))
    assert (result["a"].starts, result["a"].ends, result["b"].starts) == ([60], [(170, "finished")], [230])


def test_a_retry_keeps_its_quota_until_it_is_due_and_then_goes_to_the_back():
    parts = checked() + reserved("Retry", requeueAfterSeconds=60) + job("q/next", 4, at=1)
    assert simulate(parts, at=10)["next"].state == "pending"
    later = simulate(parts, at=10, mode="forecast")
    assert (later["next"].starts, later["held"].starts) == ([50], [150])


def test_a_rejection_deactivates():
    result = simulate(checked(), reserved("Rejected"), job("q/next", 4, at=1))
    assert (result["held"].state, result["next"].state) == ("inactive", "reserved")


def test_an_inactive_check_stops_its_queue():
    parts = checked()
    parts[0]["status"] = {"conditions": [{"type": "Active", "status": "False"}]}
    assert "approval is not active" in simulate(parts, job("q/a"))["a"].reason.message


def test_a_hold_takes_away_a_reservation_that_is_not_admitted():
    stopped = checked()
    stopped[-2]["spec"]["stopPolicy"] = "Hold"
    assert simulate(stopped, reserved("Pending"))["held"].state == "pending"


def test_the_execution_limit_adds_up_across_preemptions():
    limited = job("q/limited", runtime=500, spec={"maximumExecutionTimeSeconds": 60})
    policy = {"withinClusterQueue": "LowerPriority"}
    result = replay(
        queue("q", 1, preemption=policy), limited, job("q/urgent", at=40, priority=1), job("q/after", at=41)
    )
    assert (result["limited"].state, result["limited"].ends) == ("inactive", [(40, "preempted"), (160, "evicted")])
    assert result["after"].starts == [160]


def test_recorded_execution_counts_toward_the_limit():
    limited = running(
        "q/a", runtime=500, spec={"maximumExecutionTimeSeconds": 60}, status={"accumulatedPastExecutionTimeSeconds": 25}
    )
    assert simulate(queue("q", 1), limited, mode="forecast", at=10)["a"].ends == [(25, "evicted")]


def test_pods_that_start_too_slowly_back_off_and_are_given_up():
    settings = configuration(waitForPodsReady={"timeout": "1m", "requeuingStrategy": {"backoffLimitCount": 2}})
    result = replay(settings, queue("q", 1), job("q/a"), scenario=delays(podStartup="2m"))
    assert (result["a"].starts, result["a"].state) == ([0, 120, 300], "inactive")


def test_pods_that_always_start_too_slowly_are_a_loop():
    result = replay(
        configuration(waitForPodsReady={"timeout": "1m"}), queue("q", 1), job("q/a"), scenario=delays(podStartup="2m")
    )
    assert result.livelock["workloads"] == ["q/a"]
    assert "waitForPodsReady" in result.livelock["message"]


def test_a_reservation_counts_against_its_team_before_its_check_passes():
    parts = checked(2) + configuration(admissionFairSharing={"usageHalfLifeTime": "1h"}) + local_queue("other", "q")
    parts[2]["spec"]["admissionScope"] = {"admissionMode": "UsageBasedAdmissionFairSharing"}
    result = simulate(parts, job("q/first"), job("q/second", at=1), job("other/third", at=2))
    assert result.named("reserved") == {"first", "third"}


def test_a_bare_pod_that_starts_too_slowly_does_not_come_back():
    owner = {"ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "notebook", "uid": "p"}]}
    settings = configuration(waitForPodsReady={"timeout": "1m"})
    result = replay(settings, queue("q", 1), job("q/a", meta=owner), scenario=delays(podStartup="2m"))
    assert (result["a"].ends, result.livelock) == ([(60, "evicted")], None)


def too_slow(*work, **strategy):
    settings = configuration(waitForPodsReady={"timeout": "1m", "requeuingStrategy": strategy})
    return replay(settings, queue("q", 1), *work, scenario=delays(podStartup="2m"))


def test_the_back_off_doubles_up_to_its_maximum():
    result = too_slow(job("q/a"), backoffLimitCount=3, backoffBaseSeconds=30, backoffMaxSeconds=100)
    assert result["a"].starts == [0, 90, 210, 370]


@pytest.mark.parametrize(("timestamp", "again"), [("Eviction", 180), ("Creation", 120)])
def test_the_requeuing_strategy_sets_the_place_after_a_timeout(timestamp, again):
    result = too_slow(job("q/a"), job("q/b", at=1), job("q/c", at=2), backoffLimitCount=1, timestamp=timestamp)
    assert result["a"].starts == [0, again]


@pytest.mark.parametrize(("timestamp", "position"), [("Eviction", 1), ("Creation", 0)])
def test_the_requeuing_strategy_sets_the_place_after_a_recorded_timeout(timestamp, position):
    settings = configuration(waitForPodsReady={"timeout": "1m", "requeuingStrategy": {"timestamp": timestamp}})
    timed_out = job("q/old", status={"conditions": [condition("Evicted", 50, reason="PodsReadyTimeout")]})
    assert simulate(settings, queue("q", 0), timed_out, job("q/newer", at=20))["old"].position == position


def test_recorded_timeouts_count_toward_the_limit():
    settings = configuration(waitForPodsReady={"timeout": "1m", "requeuingStrategy": {"backoffLimitCount": 2}})
    tried = job("q/a", status={"requeueState": {"count": 2}})
    result = simulate(settings, queue("q", 1), tried, mode="forecast", at=0, scenario=delays(podStartup="2m"))
    assert (result["a"].starts, result["a"].state) == ([0], "inactive")


def test_a_new_reservation_gives_back_the_creation_time():
    sent_back = job("q/old", status={"conditions": [condition("Evicted", 50, reason="AdmissionCheck")]})
    newer = job("q/newer", at=20, status={"requeueState": {"requeueAt": when(70)}})
    q = queue("q", 1, preemption={"withinClusterQueue": "LowerPriority"})
    result = simulate(q, sent_back, newer, job("q/urgent", at=80, priority=1), mode="forecast", at=60)
    assert result["old"].starts == [0, 120]


def test_of_two_retrying_checks_the_later_decides():
    held = reserved("Retry", requeueAfterSeconds=60)
    checks = held[0]["status"]["admissionChecks"]
    checks.append(checks[0] | {"name": "budget", "lastTransitionTime": when(5), "requeueAfterSeconds": 85})
    assert simulate(checked(), held, job("q/next", 4, at=1), mode="forecast", at=10)["next"].starts == [80]
    assert "budget" in simulate(checked(), held, at=10)["held"].reason.message


def test_a_reservation_whose_checks_are_ready_is_admitted_at_once():
    assert simulate(checked(), reserved("Ready"))["held"].state == "running"


@pytest.mark.parametrize("scenario", [(), edits({"at": "30s", "apply": {"manifests": flavor("unused")}})])
def test_a_back_off_ends_on_time_whatever_is_edited_meanwhile(scenario):
    resting = job("q/a", status={"requeueState": {"count": 1, "requeueAt": when(60)}})
    assert simulate(queue("q", 1), resting, mode="forecast", at=0, scenario=scenario)["a"].starts == [60]


@pytest.mark.parametrize(
    ("fields", "state"),
    [
        ({"spec": {"active": False}}, "inactive"),
        ({"spec": {"queueName": "typo"}}, "pending"),
        ({"meta": {"annotations": {"kueue.x-k8s.io/admission-gated-by": "example.com/gate"}}}, "pending"),
    ],
)
def test_the_end_of_a_back_off_lifts_nothing_else(fields, state):
    resting = job("q/a", status={"requeueState": {"count": 1, "requeueAt": when(60)}}, **fields)
    result = simulate(queue("q", 1), resting, mode="forecast", at=0)
    assert (result["a"].state, result["a"].starts, result["a"].position) == (state, [], None)


@pytest.mark.parametrize(("admitted", "state"), [(True, "running"), (False, "pending")])
@pytest.mark.parametrize("lost", [{"spec": {"queueName": "gone"}}, {"spec": {"queueName": "stopped"}}])
def test_only_admitted_work_outlives_its_local_queue(lost, admitted, state):
    parts = checked() + local_queue("q", "q", "stopped", stopPolicy="Hold")
    assert simulate(parts, running("q/a", admitted=admitted, **lost))["a"].state == state


@pytest.mark.parametrize(("limit", "end"), [(110, (105, "finished")), (99, (104, "evicted"))])
def test_an_execution_limit_ends_only_what_would_outlast_it(limit, end):
    limited = job("q/a", at=5, spec={"maximumExecutionTimeSeconds": limit})
    assert replay(queue("q", 2), job("q/first"), limited)["a"].ends == [end]


def test_earlier_runs_can_take_a_workload_past_a_limit_that_it_would_keep_alone():
    limited = job("q/a", at=10, spec={"maximumExecutionTimeSeconds": 120})
    q = queue("q", 1, preemption={"withinClusterQueue": "LowerPriority"})
    result = replay(q, job("q/first", runtime=5), limited, job("q/urgent", at=50, priority=1))
    assert result["a"].ends == [(50, "preempted"), (230, "evicted")]


def test_a_check_on_every_flavor_holds_a_workload_that_asks_for_nothing():
    assert simulate(checked(), job("q/a", requests={}))["a"].state == "reserved"


def test_a_check_that_has_passed_is_not_named_as_awaited():
    both = queue("q", 4, admissionChecksStrategy={"admissionChecks": [{"name": "approval"}, {"name": "budget"}]})
    budget = kube("AdmissionCheck", "budget", spec={"controllerName": "example.com/budget"})
    message = simulate(checked(), both, budget, reserved("Ready"))["held"].reason.message
    assert "budget" in message and "approval" not in message


def test_a_bare_pod_that_has_not_started_survives_a_preemption():
    owner = {"ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "notebook", "uid": "p"}]}
    parts = checked(1)
    parts[2]["spec"]["preemption"] = {"withinClusterQueue": "LowerPriority"}
    result = simulate(parts, running("q/pod", admitted=False, meta=owner), job("q/urgent", at=1, priority=1))
    assert (result["pod"].state, result["urgent"].state) == ("pending", "reserved")
