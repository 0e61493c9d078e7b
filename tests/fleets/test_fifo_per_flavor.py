from random import Random

import pytest

from tests.builders import GPU, flat, groups, job, queue, replay, running, simulate

PER_FLAVOR = {"queueingStrategy": "StrictFIFOPerFlavor"}
TWO = queue("team", {"b200": 8, "b300": 8}, **PER_FLAVOR)
STUCK = running("team/old", 4, on="b300") + job("team/head", 8, on="b300", at=1)


def test_a_waiting_workload_holds_only_its_own_flavor():
    result = simulate(TWO, STUCK, job("team/same", on="b300", at=2), job("team/other", on="b200", at=3))
    assert result.named("running") == {"old", "other"}
    assert (result["same"].reason.code, result["same"].reason.blockedBy) == ("BlockedByHead", "team/head")
    assert "StrictFIFOPerFlavor" in result.caveats["ProposedStrategy"]


def test_a_flexible_workload_is_tried_only_on_flavors_that_nobody_holds():
    held_first = queue("team", {"b300": 8, "b200": 8}, **PER_FLAVOR)
    assert simulate(held_first, STUCK, job("team/any", at=2))["any"].flavor == "b200"


def test_a_flexible_workload_that_waits_holds_every_flavor():
    assert not simulate(TWO, job("team/huge", 9), job("team/small", on="b200", at=1)).named("running")


def test_a_job_short_of_gpus_does_not_hold_the_cpu_flavor():
    both = queue("team", 0, resourceGroups=groups({"b300": 4}) + groups({"cores": 8}, "cpu"), **PER_FLAVOR)
    work = job("team/head", requests={GPU: 8, "cpu": 1}) + job("team/plain", requests={"cpu": 1}, at=1)
    assert simulate(both, work).named("running") == {"plain"}


def test_a_workload_with_no_eligible_flavor_blocks_nobody():
    assert simulate(TWO, job("team/lost", on="h100"), job("team/next", at=1)).named("running") == {"next"}


def random_work(seed, flavors):
    rng = Random(seed)
    return [
        (
            on,
            job(
                f"team/{n}",
                rng.randint(1, 8),
                at=rng.randrange(600),
                runtime=rng.randint(1, 200),
                priority=rng.randrange(3),
                on=on,
            ),
        )
        for n, on in enumerate(rng.choices(flavors, k=30))
    ]


def starts(*parts):
    return {
        name: each.starts
        for name, each in replay(job("team/clock", 0, on="none", spec={"active": False}), *parts).items()
    }


@pytest.mark.parametrize("flavors", [["a"], ["a", "b", "c"]])
@pytest.mark.parametrize("seed", range(8))
def test_pinned_workloads_behave_as_in_one_strict_queue_for_each_flavor(seed, flavors):
    work, apart = random_work(seed, flavors), {}
    for name in flavors:
        apart |= starts(queue("team", {name: 8}, strict=True), flat(each for on, each in work if on == name))
    assert starts(queue("team", dict.fromkeys(flavors, 8), **PER_FLAVOR), flat(each for _, each in work)) == apart
