"""Taking up a fleet from dumps, which were made at slightly different moments."""

from dispatch.analysis.metrics.summary import summary
from queues.manifests.schema.scenario import scenario_document
from tests.builders import Result, condition, job, kube, manager, outcome_of, running, simulate
from tests.fleets.fleet import COPY, connection, incremental, offered, placed, worker, workers

ABC = manager("team", ["a", "b", "c"])


def forecast(*parts, at=0, **options):
    return simulate(*parts, mode="forecast", at=at, **options)


def test_rounds_resume_where_the_snapshot_left_them():
    result = forecast(ABC, incremental(), offered("team/x", 4, ["a", "b"], at=-400), workers=workers(a=1, b=1, c=4))
    assert (result["x"].starts, result["x"].clusters) == ([200], ["c"])


def test_an_overdue_round_is_held_at_once_and_the_next_five_minutes_later():
    result = forecast(ABC, incremental(), offered("team/x", 4, ["a"], at=-5000), workers=workers(a=1, b=1, c=4))
    assert result["x"].starts == [300]


def test_of_two_admitted_copies_the_earlier_wins_and_the_other_frees_its_quota():
    fleet = {
        "a": worker(4, running("team/x", 4, at=-5, meta=COPY), job("team/own", 4, at=-1)),
        "b": worker(4, running("team/x", 4, at=-9, meta=COPY)),
    }
    result = simulate(manager("team", ["a", "b"]), offered("team/x", 4, ["a", "b"], at=-10), workers=fleet, at=0)
    assert (result["x"].clusters, result["own"].state) == (["b"], "running")
    assert "DispatchRace" not in result.caveats


def test_a_recorded_copy_holds_its_workers_quota_until_the_finish():
    fleet = {"a": worker(4, running("team/x", 4, at=-40, meta=COPY))}
    result = forecast(manager("team", ["a"]), placed("team/x", 4, "a", at=-40), job("team/next", 4), workers=fleet)
    assert (result["x"].ends, result["next"].starts) == ([(60, "finished")], [60])


def test_a_copy_that_has_finished_finishes_the_managers_workload():
    fleet = {"a": worker(4, running("team/x", 4, at=-40, until=-1, meta=COPY))}
    assert (
        simulate(manager("team", ["a"]), placed("team/x", 4, "a", at=-40), workers=fleet, at=0)["x"].state == "finished"
    )


def test_a_copy_that_was_evicted_sends_the_managers_workload_back():
    evicted = job("team/x", 4, at=-40, meta=COPY, status={"conditions": [condition("Evicted", -1, reason="Preempted")]})
    fleet = {"a": worker(4, evicted, running("team/own", 4, at=-1)), "b": worker(4)}
    result = simulate(manager("team", ["a", "b"]), placed("team/x", 4, "a", at=-40), workers=fleet, at=0)
    assert result["x"].clusters == ["a", "b"]


def test_a_winner_whose_dump_is_older_still_counts_as_running_there():
    fleet = {"a": worker(4, job("team/x", 4, at=-2, meta=COPY))}
    outcome = outcome_of(manager("team", ["a"]), placed("team/x", 4, "a", at=-1), workers=fleet, at=0)
    assert summary(outcome).utilisation == 1


def test_an_old_manager_names_the_winner_only_in_a_message():
    check = {"name": "dispatch", "state": "Ready", "message": 'The workload got reservation on "b"'}
    recorded = running("team/x", 4, status={"admissionChecks": [check]})
    assert simulate(ABC, recorded, workers=workers(a=4))["x"].clusters == ["b"]


def test_the_timeout_of_a_lost_worker_runs_from_the_recorded_loss():
    fleet = {"a": worker(4, running("team/x", 4, at=-900, meta=COPY)), "b": worker(4)}
    parts = (
        manager("team", ["a", "b"]),
        connection("a", False, at=-600),
        placed("team/x", 4, "a", at=-900, runtime=9000),
    )
    result = forecast(*parts, workers=fleet)
    assert (result["x"].starts, result["x"].clusters) == ([-900, 300], ["a", "b"])


def test_a_scenario_that_drops_a_worker_moves_its_work():
    fleet = {"a": worker(4, running("team/x", 4, meta=COPY)), "b": worker(4)}
    shorter = kube("MultiKueueConfig", "fleet", spec={"clusters": ["b"]})
    outcome = outcome_of(manager("team", ["a", "b"]), placed("team/x", 4, "a"), workers=fleet, scenario=shorter)
    assert Result(outcome)["x"].clusters == ["a", "b"]


def test_a_scenario_that_deletes_a_workload_frees_its_worker():
    fleet = {"a": worker(4, running("team/x", 4, meta=COPY))}
    deletion = scenario_document("delete", edits=[{"deleteWorkloads": {"workloads": {"names": ["x"]}}}])
    parts = manager("team", ["a"]), placed("team/x", 4, "a"), job("team/next", 4)
    assert simulate(*parts, workers=fleet, scenario=[deletion]).named("running") == {"next"}


def test_the_second_that_it_took_to_make_a_copy_is_no_wait_for_a_round():
    work = placed("team/x", 1, "a", at=-400) + placed("team/y", 1, "b", at=-400)
    copies = {"a": running("team/x", at=-399, meta=COPY), "b": running("team/y", at=-100, meta=COPY)}
    outcome = outcome_of(ABC, work, workers={name: worker(1, copy) for name, copy in copies.items()}, at=0)
    assert summary(outcome).dispatch_wait == 300 / 2


def test_a_worker_with_no_dump_is_the_first_caveat():
    assert next(iter(simulate(ABC, workers=workers(a=1), version="0.17.0").caveats)) == "WorkerUnknown"
