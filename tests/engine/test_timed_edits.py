"""What a run carries over when its configuration changes on the way."""

import pytest

from tests.builders import configuration, edits, job, local_queue, queue, replay, simulate, when

BY_USAGE = {"admissionScope": {"admissionMode": "UsageBasedAdmissionFairSharing"}}
SHARING = configuration(admissionFairSharing={"usageHalfLifeTime": "1h"})


def apply(manifests, at="50s"):
    return edits({"at": at, "apply": {"manifests": manifests}})


def test_a_local_queue_that_is_added_later_has_no_history():
    parts = SHARING, queue("q", 1, **BY_USAGE), job("q/first"), job("q/second", at=1), job("late/new", at=2)
    assert replay(*parts, scenario=apply(local_queue("late", "q")))["new"].starts == [100]


def test_a_back_off_that_ends_in_a_stopped_local_queue_admits_nothing():
    resting = job("q/a", status={"requeueState": {"count": 1, "requeueAt": when(60)}})
    stop = apply(local_queue("q", "q", stopPolicy="Hold"))
    assert (
        simulate(queue("q", 1), resting, mode="forecast", at=0, scenario=stop)["a"].reason.code == "LocalQueueStopped"
    )


def test_a_workload_that_is_deleted_before_its_creation_never_arrives():
    deletion = edits({"at": "50s", "deleteWorkloads": {"workloads": {"names": ["late"]}}})
    result = replay(queue("q", 1), job("q/first"), job("q/late", at=70), job("q/last", at=80), scenario=deletion)
    assert result["last"].starts == [100]


@pytest.mark.parametrize("strategy", ["BestEffortFIFO", "StrictFIFO", "StrictFIFOPerFlavor"])
@pytest.mark.parametrize("sharing", [{}, BY_USAGE])
def test_a_namespace_that_is_let_in_later_gets_its_turn(strategy, sharing):
    def q(selector):
        return queue("q", 1, queueingStrategy=strategy, namespaceSelector=selector, **sharing)

    own = {"matchLabels": {"kubernetes.io/metadata.name": "q"}}
    parts = SHARING, q(own), local_queue("other", "q"), job("other/stray"), job("q/own", runtime=10, at=1)
    result = replay(*parts, scenario=apply(q({})))
    assert (result["own"].starts, result["stray"].starts) == ([1], [50])


@pytest.mark.parametrize(("horizon", "state"), [(99, "running"), (100, "finished")])
def test_the_horizon_is_the_last_second_that_is_run(horizon, state):
    assert replay(queue("q", 1), job("q/a"), horizon=horizon)["a"].state == state


@pytest.mark.parametrize("at", ["45s", "500s"])
def test_an_edit_neither_resets_an_execution_limit_nor_revives_what_it_ended(at):
    q = queue("q", 1, preemption={"withinClusterQueue": "LowerPriority"})
    work = job("q/a", spec={"maximumExecutionTimeSeconds": 60}), job("q/urgent", at=40, priority=1)
    result = replay(q, *work, scenario=apply(local_queue("unused", "q"), at))
    assert result["a"].ends == [(40, "preempted"), (160, "evicted")]
