"""What must hold of any fleet under any dispatcher."""

from itertools import pairwise
from random import Random

import pytest

from dispatch.analysis.metrics.summary import runs_pods
from tests.builders import GPU, flat, job, manager
from tests.fleets.fleet import BY_WEIGHT, PREEMPTS, connection, incremental, over_time, ranked, worker


def random_fleet(seed, outages):
    rng = Random(seed)

    def work(prefix, count):
        return flat(
            job(
                f"team/{prefix}-{n}",
                rng.randint(1, 4),
                at=rng.randrange(2000),
                runtime=rng.randint(1, 900),
                priority=rng.randrange(3),
            )
            for n in range(count)
        )

    stated = {"kueueui/timeout": rng.choice(["0s", "90s"]), "kueueui/threshold": rng.choice(["0.5", "1"])}
    listed = ranked(**{name: rng.randint(1, 2) for name in "abc"}) if seed % 4 == 3 else list("abc")
    parts = (
        manager("team", listed, rng.randint(4, 40), stated),
        [[], incremental(), BY_WEIGHT, []][seed % 4],
        work("job", 30),
    )
    fleet = {name: worker(rng.randint(4, 8), work(name, 4), strict=rng.random() < 0.3, **PREEMPTS) for name in "abc"}
    changes = {}
    if outages:
        lost, back, name = rng.randrange(1, 1500), rng.randint(1, 2000), rng.choice("abc")
        changes = {lost: connection(name, False), lost + back: connection(name, True)}
    return over_time(*parts, workers=fleet, changes=changes, seed=seed)


@pytest.mark.parametrize("outages", [False, True])
@pytest.mark.parametrize("seed", range(16))
def test_quota_is_conserved_and_all_work_gets_done(seed, outages):
    outcome = random_fleet(seed, outages)
    assert {workload.state for _, workload in outcome.workloads()} == {"finished"}
    assert not outcome.simulation.fleet.offers
    for site in outcome.simulation.sites.values():
        queue = site.cluster.queues["team"]
        assert (queue.total_of(GPU, "used"), queue.pending, queue.running) == (0, 0, [])
        for moment in {each.reserved_at for each in site.history}:
            held = [each for each in site.history if each.reserved_at <= moment < each.until]
            assert sum(each.workload.demand.totals[GPU] for each in held) <= queue.total_of(GPU, "nominal")


@pytest.mark.parametrize("seed", range(16))
def test_a_workload_runs_on_one_worker_at_a_time_and_under_a_manager_reservation(seed):
    simulation = random_fleet(seed, outages=False).simulation
    remote = [each for site in simulation.fleet.remote_sites for each in site.history if runs_pods(each)]
    for workload in simulation.home.workloads:
        spans = sorted((each.at, each.until) for each in remote if each.workload.key == workload.key)
        assert spans == [(each.at, each.until) for each in workload.admissions]
        assert all(until <= at for (_, until), (at, _) in pairwise(spans))
        assert spans[-1][1] - spans[-1][0] == workload.runtime
