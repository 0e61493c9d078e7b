"""Workers that are lost, that join late, or that no MultiKueueConfig lists."""

import pytest

from tests.builders import Result, configuration, edits, job, kube, local_queue, manager, replay, simulate
from tests.fleets.fleet import BY_WEIGHT, PREEMPTS, connection, incremental, over_time, worker, workers


def test_a_queue_whose_multikueue_config_is_missing_reserves_nothing():
    fleet = [each for each in manager("team", ["a"]) if each["kind"] != "MultiKueueConfig"]
    another = kube("MultiKueueConfig", "another", spec={"clusters": ["a"]})
    result = simulate(fleet, another, job("team/x"), workers=workers(a=4))
    assert (result["x"].state, result["x"].reason.code) == ("pending", "ClusterQueueInactive")


def test_nothing_is_reserved_while_every_worker_is_lost():
    # So the urgent workload, though it comes later, still finds the manager's quota free.
    outage = edits({"at": "10s", "for": "90s", "loseCluster": {"name": "a"}})
    work = job("team/first", runtime=5), job("team/x", at=20), job("team/urgent", at=30, priority=9)
    result = replay(manager("team", ["a"], gpus=1), *work, workers=workers(a=4), scenario=outage)
    assert (result["urgent"].starts, result["x"].starts) == ([100], [200])


def test_a_dump_with_no_multikueue_config_at_all_says_so():
    fleet = [each for each in manager("team", ["a"]) if each["kind"] != "MultiKueueConfig"]
    x = simulate(fleet, job("team/x"), workers=workers(a=4))["x"]
    assert (x.state, "MultiKueueConfig fleet is not in the dump" in x.reason.message) == ("reserved", True)


def test_copies_that_cannot_be_deleted_on_lost_workers_do_not_save_the_others():
    blocked = {name: worker(2, job(f"team/on-{name}", at=10), strict=True) for name in "abc"}
    changes = {50: connection("a", up=False) + connection("b", up=False)}
    changes[400] = connection("a", up=True) + connection("b", up=False)
    parts = manager("team", list("abcd")), incremental(3), job("team/x", 4)
    result = Result(over_time(*parts, workers=blocked | workers(d=4), changes=changes))
    assert (result["x"].starts, result["x"].clusters) == ([300], ["d"])
    assert [result[f"on-{name}"].starts for name in "abc"] == [[400], [], [300]]


def test_each_lost_worker_has_its_own_timeout():
    changes = {100: connection("a", up=False), 200: connection("a", up=False) + connection("b", up=False)}
    work = job("team/x", 4, runtime=5000), job("team/y", 4, runtime=5000)
    result = Result(
        over_time(manager("team", list("abc")), BY_WEIGHT, *work, workers=workers(a=4, b=4, c=4), changes=changes)
    )
    assert [(result[name].clusters[0], result[name].ends[0]) for name in "xy"] == [
        ("a", (1000, "evicted")),
        ("b", (1100, "evicted")),
    ]


@pytest.mark.parametrize(("gpus", "start"), [(8, (50, "c")), (4, (3600, "a"))])
def test_dynamic_weight_offers_a_new_worker_only_what_had_fitted_nowhere(gpus, start):
    slow = kube("MultiKueueCluster", "a", meta={"annotations": {"kueueui/latency": "1h"}}, spec={})
    longer = kube("MultiKueueConfig", "fleet", spec={"clusters": list("abc")})
    parts = manager("team", ["a", "b"]), slow, connection("c", up=True), BY_WEIGHT, job("team/x", gpus)
    x = Result(over_time(*parts, workers=workers(a=4, b=2, c=8), changes={50: longer}))["x"]
    assert (*x.starts, *x.clusters) == start


@pytest.mark.parametrize("urgent_at", [5, 310], ids=["preempted first", "still reserved"])
def test_a_deleted_copy_leaves_no_entry_penalty(urgent_at):
    by_usage = {"admissionScope": {"admissionMode": "UsageBasedAdmissionFairSharing"}}
    checked = {"admissionChecksStrategy": {"admissionChecks": [{"name": "slow"}]}}
    own = (
        configuration(admissionFairSharing={"usageHalfLifeTime": "10m"}),
        kube("AdmissionCheck", "slow", spec={"controllerName": "example.com/slow"}),
        local_queue("rush", "team") + job("rush/urgent", at=urgent_at, priority=9),
        job("team/earlier", at=320) + local_queue("rival", "team") + job("rival/later", at=321),
    )
    fleet = {"a": worker(1, *own, **by_usage, **checked, **PREEMPTS), "b": worker(1)}
    parts = manager("team", ["a", "b"]), incremental(), job("team/x")
    result = replay(*parts, workers=fleet, scenario=edits(delays={"admissionChecks": "1h"}), horizon=330)
    assert (result["x"].clusters, result["earlier"].position, result["later"].position) == (["b"], 0, 1)
