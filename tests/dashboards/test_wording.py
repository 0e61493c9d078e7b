from tests.builders import job, queue, running, simulate


def test_a_limit_that_keeps_idle_quota_from_a_workload_is_named():
    queues = [queue("team", 4, cohort="all", limits={"borrowingLimit": 0}), queue("idle", 8, cohort="all")]
    result = simulate(*queues, running("team/old", 4), job("team/new", 2))
    assert "2 GPUs short on default within the borrowing limit of team" in result["new"].reason.message
