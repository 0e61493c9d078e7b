from tests.builders import configuration, job, kube, local_queue, queue, replay, running, simulate, when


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
