import pytest

from dispatch.scenarios import arrivals
from tests.builders import edits, flavor, job, kube, manager, node, queue, running, simulate
from tests.scenarios.inputs import of

HOUR = 3600


def forecast(*parts, hours=100, **options):
    return simulate(*parts, mode="forecast", at=0, keep_arriving=hours * HOUR, **options)


def assumed(result):
    return sorted(name for name in result if "-assumed-" in name)


def test_a_light_load_keeps_its_observed_rate():
    history = [running(f"a/j{n}", at=-HOUR * n, until=60 - HOUR * n, runtime=60) for n in range(1, 11)]
    result = forecast(queue("a", 8), *history, hours=400)
    assert len(assumed(result)) == pytest.approx(400, rel=0.15)
    assert "cut where" not in result.caveats["ArrivalsAssumed"]


def test_seconds_of_history_offer_no_more_than_each_flavor_can_serve():
    jobs = [job(f"a/{on}{n}", at=-n, runtime=HOUR, on=on) for on in "xy" for n in range(3)]
    result = forecast(queue("a", {"x": 4, "y": 8}), *jobs)
    counts = [sum(name.startswith(on) for name in assumed(result)) for on in "xy"]
    assert counts == pytest.approx([360, 720], rel=0.15)
    assert "90% of a quota" in result.caveats["ArrivalsAssumed"]


def test_queues_of_one_cohort_share_the_bound():
    parts = [*(queue(name, 2, cohort="all") for name in "ab"), job("a/x", runtime=HOUR), job("b/y", runtime=HOUR)]
    assert len(assumed(forecast(*parts))) == pytest.approx(360, rel=0.15)


def test_a_fleet_is_bounded_by_its_workers():
    result = forecast(manager("a", ["east"]), job("a/x", runtime=HOUR), workers={"east": queue("a", 4)})
    assert len(assumed(result)) == pytest.approx(360, rel=0.15)


def test_every_scenario_gets_the_same_work_and_then_edits_it():
    parts = [queue("a", 4), job("a/x", runtime=HOUR)]
    plain = assumed(forecast(*parts))
    assert assumed(forecast(*parts, scenario=queue("a", 40))) == plain
    assert assumed(forecast(*parts, seed=1)) != plain
    assert len(assumed(forecast(*parts, scenario=edits({"scaleLoad": of("a") | {"factor": 2}})))) == 2 * len(plain)


def test_what_can_never_run_does_not_come_again():
    result = forecast(queue("a", 4), job("a/huge", 5), job("nowhere/lost"))
    assert (assumed(result), "NoArrivals" in result.caveats) == ([], True)


def test_what_no_worker_can_hold_does_not_come_again():
    jobs, workers = [job("a/huge", 6), job("a/x", runtime=HOUR)], {name: queue("a", 4) for name in ("east", "west")}
    result = forecast(manager("a", list(workers)), *jobs, workers=workers)
    assert {name.partition("-")[0] for name in assumed(result)} == {"x"}


def test_what_no_node_can_hold_does_not_come_again():
    racks = [
        kube("Topology", "hosts", spec={"levels": [{"nodeLabel": "kubernetes.io/hostname"}]}),
        [each for each in queue("a", 8) if each["kind"] != "ResourceFlavor"],
        flavor("default", topologyName="hosts"),
    ]
    result = forecast(*racks, node("n1", 4), node("n2", 4), job("a/huge", 6), job("a/x", runtime=HOUR), hours=10)
    assert {name.partition("-")[0] for name in assumed(result)} == {"x"}


def test_short_jobs_shorten_the_time_not_the_rate():
    result = forecast(queue("a", 8), job("a/x", runtime=5))
    assert len(assumed(result)) == pytest.approx(arrivals.MOST_ARRIVALS, rel=0.1)
    assert len(assumed(forecast(queue("a", 8), job("a/x", runtime=5), hours=8))) == pytest.approx(210, rel=0.2)
    assert "too many to simulate" in result.caveats["ArrivalsAssumed"]


@pytest.mark.parametrize("mode", ["now", "replay"])
def test_only_a_forecast_has_arrivals(mode):
    assert set(simulate(queue("a", 4), job("a/x"), mode=mode, keep_arriving=HOUR)) == {"x"}
