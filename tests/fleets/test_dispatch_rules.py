"""The ties, bounds and odd workers of MultiKueue's lifecycle and its dispatchers."""

import pytest

from tests.builders import (
    GPU,
    Result,
    configuration,
    edits,
    flavor,
    groups,
    job,
    kube,
    local_queue,
    manager,
    queue,
    replay,
    running,
    simulate,
    together,
    when,
)
from tests.fleets.fleet import (
    BY_WEIGHT,
    COPY,
    connection,
    incremental,
    jobs,
    offered,
    over_time,
    placed,
    ranked,
    worker,
    workers,
)

AB = manager("team", ["a", "b"])
BUDGET = kube("AdmissionCheck", "budget", spec={"controllerName": "example.com/budget"})


def checks(*rules):
    listed = [{"name": each} if isinstance(each, str) else each for each in rules]
    return {"admissionChecksStrategy": {"admissionChecks": listed}}


def ordered(**priorities):
    return manager("team", ranked(**priorities), annotations={"kueueui/threshold": "0.5"})


@pytest.mark.parametrize(
    ("controller", "rules"),
    [
        ("multikueue", ["dispatch", "second"]),
        ("provisioning-request", ["dispatch", "second"]),
        ("multikueue", [{"name": "dispatch", "onFlavors": ["x"]}]),
    ],
    ids=["two dispatching checks", "beside a ProvisioningRequest", "on only some flavors"],
)
def test_a_manager_queue_that_is_set_up_wrongly_is_inactive(controller, rules):
    second = kube("AdmissionCheck", "second", spec=AB[3]["spec"] | {"controllerName": f"kueue.x-k8s.io/{controller}"})
    wrong = queue("team", {"x": 1, "y": 1}, **checks(*rules))
    reason = simulate(AB, second, wrong, job("team/x"), workers=workers(a=1, b=1))["x"].reason
    assert (reason.code, reason.never) == ("ClusterQueueInactive", True)


def test_a_reservation_on_a_worker_does_not_win():
    fleet = {"a": worker(1, BUDGET, **checks("budget")), "b": worker(1)}
    (admission,) = simulate(AB, job("team/x"), workers=fleet)["x"].admissions
    assert (admission["cluster"], admission.get("race")) == ("b", None)


def test_a_copy_that_was_admitted_on_a_lost_worker_does_not_win():
    fleet = {"a": worker(1, running("team/x", at=-5, meta=COPY)), "b": worker(1)}
    result = simulate(AB, connection("a", False), offered("team/x", 1, ["a", "b"], at=-9), workers=fleet, at=0)
    assert result["x"].clusters == ["b"]


def test_each_worker_that_has_no_copy_says_why():
    slow = kube("MultiKueueCluster", "slow", meta={"annotations": {"kueueui/latency": "5s"}}, spec={})
    fleet = manager("team", ["lost", "unseen", "slow"]) + connection("lost", False) + slow
    reason = simulate(fleet, job("team/x"), workers=workers(lost=1, slow=1))["x"].reason
    codes = {name: each["code"] for name, each in reason.workers.items()}
    assert codes == {"lost": "WorkerDisconnected", "unseen": "WorkerUnknown", "slow": "CopyUnderWay"}


def test_a_listed_worker_with_no_multikueue_cluster_is_not_connected():
    listed = kube("MultiKueueConfig", "fleet", spec={"clusters": ["a", "typo"]})
    reason = simulate(manager("team", ["a"]), listed, job("team/x"), workers=workers(a=0))["x"].reason
    assert reason.workers["typo"]["code"] == "WorkerDisconnected"


def test_copies_of_one_second_queue_in_the_order_of_their_reservations():
    work = job("team/z"), job("team/a", at=1)
    fleet = {"a": worker(1, running("team/own", runtime=50))}
    result = simulate(manager("team", ["a"]), *work, workers=fleet, mode="forecast", at=1)
    assert (result["z"].starts, result["a"].starts) == ([49], [149])


def test_work_that_is_retried_goes_behind_what_was_waiting():
    fleet = {"a": worker(1, running("team/x", meta=COPY)), "b": worker(1)}
    parts = manager("team", ["b"], gpus=1), placed("team/x", 1, "a"), job("team/waiting", at=1)
    assert simulate(*parts, workers=fleet, at=9).named("running") == {"waiting"}


def test_a_copy_under_another_managers_origin_is_the_workers_own():
    fleet = {"a": worker(1, running("team/x", meta=COPY))}
    ours = configuration(multiKueue={"origin": "ours"})
    result = simulate(manager("team", ["a"]), ours, offered("team/x", 1, ["a"]), workers=fleet)
    assert (result["x"].state, result["x@a"].state) == ("reserved", "running")


def test_incremental_goes_by_the_list_and_not_by_name():
    assert simulate(manager("team", ["b", "a"]), incremental(), job("team/x"), workers=workers(a=1, b=1))[
        "x"
    ].clusters == ["b"]


def test_a_recorded_round_that_was_not_full_still_counts():
    parts = manager("team", list("abcd")), incremental(2), offered("team/x", 1, list("abc"), at=-400)
    assert simulate(*parts, workers=workers(a=0, b=0, c=0, d=1), mode="forecast", at=0)["x"].starts == [200]


def test_ordered_rounds_resume_by_tier():
    parts = manager("team", ranked(a=1, b=1, c=2)), offered("team/x", 1, ["a", "b"], at=-100)
    assert simulate(*parts, workers=workers(a=0, b=0, c=1), mode="forecast", at=0)["x"].starts == [200]


def test_a_worker_that_is_taken_off_the_list_loses_its_waiting_copy():
    shorter = kube("MultiKueueConfig", "fleet", spec={"clusters": ["b"]})
    fleet = {"a": worker(1, job("team/on-a")), "b": worker(1, job("team/on-b", runtime=200))}
    x = Result(over_time(AB, job("team/x", at=1), workers=fleet, changes={50: shorter}))["x"]
    assert (x.starts, x.clusters) == ([200], ["b"])


@pytest.mark.parametrize(("on_a", "on_b", "state"), [(5, 5, "running"), (5, 4, "reserved"), (4, 4, "reserved")])
def test_a_tier_is_passed_over_once_every_worker_has_reached_the_threshold(on_a, on_b, state):
    fleet = {"a": worker(10, running("team/on-a", on_a)), "b": worker(10, running("team/on-b", on_b)), "c": worker(7)}
    assert simulate(ordered(a=1, b=1, c=2), job("team/x", 7), workers=fleet)["x"].state == state


@pytest.mark.parametrize(("gpus", "state"), [(1, "running"), (0, "reserved")])
def test_one_resource_that_the_workload_asks_for_makes_a_worker_full(gpus, state):
    def both(cpus):
        return {"resourceGroups": together(default={GPU: 2, "cpu": cpus})}

    home = queue("team", 0, **both(9), **checks("dispatch"))
    fleet = {"a": worker(0, running("team/own"), **both(1)), "b": worker(0, **both(9))}
    result = simulate(ordered(a=1, b=2), home, job("team/x", requests={GPU: gpus, "cpu": 2}), workers=fleet)
    assert result["x"].state == state


@pytest.mark.parametrize(
    ("a", "link"),
    [
        (worker(9, stopPolicy="Hold"), []),
        (worker(9, namespaceSelector=None), []),
        (queue("other", 9), []),
        (
            worker(
                9,
                kube(
                    "LocalQueue",
                    "main",
                    meta={"namespace": "team"},
                    spec={"clusterQueue": "team", "stopPolicy": "Hold"},
                ),
            ),
            [],
        ),
        (worker(9), connection("a", False)),
    ],
    ids=["stopped", "closed to the namespace", "no LocalQueue", "a stopped LocalQueue", "disconnected"],
)
@pytest.mark.parametrize("dispatcher", [ordered(a=1, b=2), AB + BY_WEIGHT], ids=["ordered", "dynamic weight"])
def test_no_time_is_lost_on_a_worker_that_cannot_take_the_workload(dispatcher, a, link):
    assert simulate(dispatcher, link, job("team/x"), workers={"a": a, "b": worker(1)})["x"].clusters == ["b"]


def test_dynamic_weight_breaks_a_tie_by_the_list():
    assert simulate(manager("team", ["b", "a"]), BY_WEIGHT, job("team/x"), workers=workers(a=4, b=4))["x"].clusters == [
        "b"
    ]


def test_dynamic_weight_charges_a_worker_for_every_pod():
    # Credits before each choice: 3 and 1, then 1.86 and 2.14, then 5.19 and -1.19.
    result = simulate(AB, BY_WEIGHT, *(job(f"team/job-{n}", count=4) for n in range(3)), workers=workers(a=24, b=8))
    assert [each.clusters for each in result.values()] == [["a"], ["b"], ["a"]]


def test_dynamic_weight_passes_over_room_that_is_split_between_flavors():
    fleet = {"a": worker({"x": 3, "y": 3}), "b": worker(4)}
    assert simulate(AB, BY_WEIGHT, job("team/x", count=4), workers=fleet)["x"].clusters == ["b"]


def test_incremental_offers_to_three_at_first_unless_told_otherwise():
    default = configuration(multiKueue={"dispatcherName": "kueue.x-k8s.io/multikueue-dispatcher-incremental"})
    result = replay(manager("team", list("abcd")), default, jobs(2, runtime=900), workers=workers(a=0, b=0, c=1, d=1))
    assert [each.starts for each in result.values()] == [[0], [300]]


def test_recorded_nominations_get_no_copies_until_the_other_checks_pass():
    waiting = offered("team/x", 1, ["a"])
    waiting[0]["status"]["admissionChecks"].append({"name": "budget", "state": "Pending"})
    parts = AB, BUDGET, queue("team", 9, **checks("dispatch", "budget")), waiting
    assert simulate(*parts, workers=workers(a=1, b=1))["x"].state == "reserved"


def test_a_copy_whose_original_is_gone_still_takes_its_workers_quota():
    fleet = {"a": worker(1, running("team/orphan", meta=COPY))}
    assert simulate(manager("team", ["a"]), job("team/x"), workers=fleet)["x"].state == "reserved"


def test_a_recorded_copy_on_a_drained_worker_is_evicted_and_the_workload_moves():
    fleet = {"a": worker(1, running("team/x", meta=COPY), stopPolicy="HoldAndDrain"), "b": worker(1)}
    assert simulate(AB, placed("team/x", 1, "a"), workers=fleet)["x"].clusters == ["a", "b"]


def test_what_a_preemption_on_the_manager_frees_on_a_worker_is_used_at_once():
    home = queue("team", 1, preemption={"withinClusterQueue": "LowerPriority"}, **checks("dispatch"))
    external = configuration(multiKueue={"dispatcherName": "example.com/ours"})
    fleet = {"a": worker(1, running("team/x", meta=COPY), job("team/own", at=1))}
    parts = manager("team", ["a"]), home, external, placed("team/x", 1, "a"), job("team/urgent", at=2, priority=1)
    assert simulate(*parts, workers=fleet).named("running") == {"own"}


def test_a_copy_under_way_is_not_made_once_another_worker_has_won():
    slow = kube("MultiKueueCluster", "a", meta={"annotations": {"kueueui/latency": "5s"}}, spec={})
    fleet = {"a": worker(1, job("team/own", at=9)), "b": worker(1)}
    assert replay(AB, slow, job("team/x"), workers=fleet)["own"].starts == [9]


def test_a_workload_that_is_deleted_while_on_offer_gets_no_further_rounds():
    deletion = edits({"at": "50s", "deleteWorkloads": {"workloads": {"names": ["x"]}}})
    fleet = {"a": worker(0), "b": worker(1, job("team/own", at=400))}
    assert replay(AB, incremental(), job("team/x"), workers=fleet, scenario=deletion)["own"].starts == [400]


def test_a_job_that_is_left_on_a_lost_worker_outlasts_an_edit_there():
    lose = {"at": "100s", "loseCluster": {"name": "a"}}
    edit = {"at": "2000s", "cluster": "a", "apply": {"manifests": flavor("unused")}}
    fleet = {"a": worker(1, job("team/own", at=10)), "b": worker(1)}
    result = replay(AB, incremental(), job("team/x", runtime=5000), workers=fleet, scenario=edits(lose, edit))
    assert result["own"].starts == [5000]


@pytest.mark.parametrize("resources", [together(default={GPU: 99, "cpu": 2}), groups(99) + groups({"cores": 2}, "cpu")])
def test_dynamic_weight_goes_by_the_scarcest_resource(resources):
    ample = {"resourceGroups": together(default={GPU: 4, "cpu": 4})}
    fleet = {"a": worker(0, resourceGroups=resources), "b": worker(0, **ample)}
    parts = AB, queue("team", 0, **ample, **checks("dispatch")), BY_WEIGHT, job("team/x", requests={GPU: 1, "cpu": 1})
    assert simulate(*parts, workers=fleet)["x"].clusters == ["b"]


def test_all_at_once_offers_a_recorded_workload_to_the_workers_that_it_had_not_reached():
    assert simulate(AB, offered("team/x", 1, ["a"]), workers=workers(a=0, b=1))["x"].clusters == ["b"]


def test_recorded_offers_get_their_missing_copies_in_the_order_of_their_reservations():
    first, second = offered("team/first", 1, ["a"], at=-9), offered("team/second", 1, ["a"], at=-5)
    second[0]["metadata"]["creationTimestamp"] = when(-99)
    assert simulate(manager("team", ["a"]), first, second, workers=workers(a=1)).named("running") == {"first"}


@pytest.mark.parametrize("urgent", ["one", "two"])
@pytest.mark.parametrize("settings", [{}, {"fairSharing": {}}])
def test_heads_that_do_not_compete_on_the_manager_are_still_dispatched_in_their_order(settings, urgent):
    names = ("one", "two")
    queues = (queue(name, {name: 1}, cohort="c", **checks("dispatch")) for name in names)
    work = (job(f"{name}/{name}", priority=int(name == urgent)) for name in names)
    fleet = {"a": worker(1, *(local_queue(name, "team") for name in names))}
    result = simulate(manager("team", ["a"]), configuration(**settings), *queues, *work, workers=fleet)
    assert result.named("running") == {urgent}
