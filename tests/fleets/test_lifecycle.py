"""From the manager's reservation to the finish on a worker, and what goes wrong on the way."""

from dispatch.analysis.metrics.summary import summary
from queues.manifests.schema.scenario import scenario_document
from tests.builders import Result, job, kube, manager, outcome_of, queue, replay, simulate
from tests.fleets.fleet import COPY, PREEMPTS, connection, incremental, jobs, offered, over_time, worker, workers


def test_manager_quota_bounds_what_is_on_offer():
    result = simulate(manager("team", ["a"], gpus=2), jobs(3), workers=workers(a=8))
    assert result.named("running") == {"job-00", "job-01"}
    assert result["job-02"].reason.code == "InsufficientQuota"


def test_a_workload_that_no_worker_can_take_holds_manager_quota_for_ever():
    fleet = manager("team", ["a", "b"], gpus=8)
    result = replay(fleet, job("team/huge", 8), job("team/small", at=1), workers=workers(a=4, b=4))
    assert (result["huge"].state, result["small"].state) == ("reserved", "pending")
    assert result["huge"].reason.never


def test_a_waiting_workload_has_a_reason_on_each_worker():
    fleet = {"full": worker(4, job("team/own", 4)), "small": worker(2), "later": worker(8)}
    result = simulate(manager("team", ["full", "small", "later"]), incremental(2), job("team/x", 4), workers=fleet)
    codes = {name: reason["code"] for name, reason in result["x"].reason.workers.items()}
    assert codes == {"full": "InsufficientQuota", "small": "ExceedsQuota", "later": "NotNominated"}


def test_a_losing_copy_blocks_a_strict_queue_only_until_it_is_deleted():
    fleet = {"a": worker(4, job("team/own", 1, at=10), strict=True), "b": worker(8)}
    result = replay(manager("team", ["a", "b"]), incremental(), job("team/big", 8), workers=fleet)
    assert (result["big"].starts, result["big"].clusters) == ([300], ["b"])
    assert result["own"].starts == [300]


def test_a_preemption_for_a_losing_copy_is_wasted():
    fleet = {name: worker(4, job(f"team/own-{name}", 4, runtime=1000), **PREEMPTS) for name in "abc"}
    outcome = outcome_of(
        manager("team", list("abc")), job("team/x", 4, at=50, priority=9), workers=fleet, mode="replay"
    )
    result = Result(outcome)
    (winner,) = result["x"].clusters
    assert {name: result[f"own-{name}"].starts for name in "abc"} == {n: [0, 150 if n == winner else 50] for n in "abc"}
    assert (summary(outcome).preemptions, summary(outcome).wasted_preemptions) == (3, 2)


def test_an_eviction_on_a_worker_sends_the_workload_to_the_back():
    fleet = {"a": worker(4, job("team/own", 4, at=50, priority=9), **PREEMPTS)}
    result = replay(manager("team", ["a"], gpus=4), job("team/first", 4), job("team/second", 4, at=10), workers=fleet)
    assert result["second"].starts == [150]
    assert (result["first"].starts, result["first"].ends[0]) == ([0, 250], (50, "preempted"))


def test_a_preemption_on_the_manager_frees_the_worker_and_keeps_the_victims_place():
    work = job("team/first", 4) + job("team/second", 4, at=10) + job("team/urgent", 4, at=50, priority=9)
    checked = queue("team", 4, admissionChecksStrategy={"admissionChecks": [{"name": "dispatch"}]}, **PREEMPTS)
    result = replay(manager("team", ["a"]), checked, work, workers=workers(a=4))
    assert [result[name].starts for name in ("urgent", "first", "second")] == [[50], [0, 150], [250]]


def test_after_an_eviction_the_rounds_start_again():
    fleet = {"a": worker(4, job("team/own", 4, at=50, priority=9, runtime=9000), **PREEMPTS), "b": worker(4)}
    result = replay(manager("team", ["a", "b"]), incremental(), job("team/x", 4), workers=fleet)
    assert (result["x"].starts, result["x"].clusters) == ([0, 350], ["a", "b"])


def test_a_workers_own_workloads_compete_by_the_time_of_copying():
    fleet = {"a": worker(4, job("team/own", 4, at=50))}
    result = replay(manager("team", ["a"], gpus=4), job("team/first", 4), job("team/second", 4, at=1), workers=fleet)
    assert (result["own"].starts, result["second"].starts) == ([100], [200])


def test_a_worker_with_no_dump_is_never_taken_as_idle():
    result = replay(manager("team", ["unseen", "b"]), jobs(2, 4), workers=workers(b=4))
    assert [(each.starts, each.clusters) for each in result.values()] == [([0], ["b"]), ([100], ["b"])]
    assert "unseen" in result.caveats["WorkerUnknown"]


def test_a_scenario_adds_a_worker():
    aimed = [each | {"metadata": each["metadata"] | {"annotations": {"kueueui/cluster": "new"}}} for each in worker(4)]
    listed = kube("MultiKueueConfig", "fleet", spec={"clusters": ["a", "new"]})
    scenario = aimed + listed + kube("MultiKueueCluster", "new", spec={})
    result = simulate(manager("team", ["a"]), jobs(2, 4), workers=workers(a=4), scenario=scenario)
    assert sorted(cluster for each in result.values() for cluster in each.clusters) == ["a", "new"]


def lose_a(changes, *, runtime=5000, a=None, **settings):
    parts = manager("team", ["a", "b"]), incremental(**settings), job("team/x", 4, runtime=runtime)
    changes = {at: connection("a", up) for at, up in changes.items()}
    return Result(over_time(*parts, workers={"a": a or worker(4), "b": worker(4)}, changes=changes))


def test_a_lost_worker_keeps_its_workload_until_the_timeout():
    moved = lose_a({100: False})["x"]
    # The lost worker still uses up the first round.
    assert (moved.ends[0], moved.starts, moved.clusters) == ((1000, "evicted"), [0, 1300], ["a", "b"])
    assert lose_a({100: False}, workerLostTimeout="1m")["x"].ends[0] == (160, "evicted")


def test_the_timeout_starts_anew_with_each_loss():
    assert lose_a({100: False, 200: True})["x"].ends == [(5000, "finished")]
    assert lose_a({100: False, 200: True, 900: False})["x"].ends[0] == (1800, "evicted")


def test_the_manager_hears_of_a_finish_only_when_the_worker_is_back():
    assert lose_a({100: False, 700: True}, runtime=500)["x"].ends == [(700, "finished")]
    assert lose_a({100: False}, runtime=500)["x"].ends == [(1000, "evicted"), (1800, "finished")]


def test_the_old_job_runs_on_until_its_end_or_the_reconnection():
    busy = worker(4, job("team/own", 4, at=10))
    assert lose_a({100: False}, a=busy)["own"].starts == [5000]
    assert lose_a({100: False, 2000: True}, a=busy)["own"].starts == [2000]


def test_a_winner_that_is_taken_off_the_list_is_retried_at_once():
    shorter = kube("MultiKueueConfig", "fleet", spec={"clusters": ["b"]})
    parts = manager("team", ["a", "b"]), incremental(), jobs(2, 4)
    result = Result(over_time(*parts, workers=workers(a=4, b=8), changes={50: shorter}))
    assert (result["job-00"].starts, result["job-00"].clusters) == ([0, 50], ["a", "b"])
    assert result["job-01"].clusters == ["b"]


def promote(name, **when):
    return [scenario_document("s", edits=[{"setPriority": {"workloads": {"names": [name]}, "priority": 9}, **when}])]


def test_a_later_change_of_priority_reaches_the_copies():
    result = replay(manager("team", ["a"]), jobs(3, 4), workers=workers(a=4), scenario=promote("job-02", at="50s"))
    assert [result[f"job-0{n}"].starts for n in range(3)] == [[0], [200], [100]]


def test_a_change_of_priority_reaches_a_recorded_copy():
    fleet = {"a": worker(4, job("team/own", 4), job("team/x", 4, at=1, meta=COPY))}
    result = simulate(manager("team", ["a"]), offered("team/x", 4, ["a"]), workers=fleet, scenario=promote("x"))
    assert result.named("running") == {"x"}
