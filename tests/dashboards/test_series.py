import random

import polars as pl
import pytest

from dispatch.analysis.report import build_report
from dispatch.analysis.tables import series
from tests.builders import GPU, job, manager, outcome_of, queue, running


def tables_of(*parts, mode="replay", **options):
    outcome = outcome_of(*parts, mode=mode, **options)
    return build_report(outcome).tables.__getitem__, outcome.end


def steps(frame):
    return frame.select("time", "value").rows()


def area(frame):
    return frame.select((pl.col("value") * (pl.col("time").shift(-1) - pl.col("time")).over("key")).sum()).item()


def test_a_preempted_workload_gives_up_its_quota_and_waits_again():
    table, end = tables_of(
        queue("a", 8, preemption={"withinClusterQueue": "LowerPriority"}),
        job("a/low", 8),
        job("a/high", 4, at=10, priority=1),
    )
    assert steps(series.use_over_time(table, GPU, end)) == [(0, 8), (10, 4), (110, 8), (210, 0)]
    assert steps(series.backlog(table, end)) == [(0, 0), (10, 1), (110, 0), (210, 0)]
    assert series.capacity(table, GPU) == {"default": 8}


def test_a_forecast_starts_from_what_runs_and_waits():
    table, end = tables_of(queue("a", 8), running("a/old", 8), job("a/new", 2, at=40), mode="forecast")
    assert steps(series.use_over_time(table, GPU, end)) == [(0, 8), (60, 2), (160, 0)]
    assert steps(series.backlog(table, end)) == [(0, 1), (60, 0), (160, 0)]


def test_a_fleet_counts_a_workload_once_where_it_runs():
    table, end = tables_of(manager("a", ["w"]), job("a/one", 4), workers={"w": queue("a", 8)})
    assert series.use_over_time(table, GPU, end, by="cluster").rows() == [(0, "w", 4), (100, "w", 0)]
    assert series.capacity(table, GPU, by="cluster") == {"w": 8}


def test_a_position_falls_as_the_queue_moves_and_rises_when_it_is_overtaken():
    jobs = [job("a/first", 8), job("a/second", 8, at=1), job("a/mine", 8, at=2), job("a/urgent", 8, at=50, priority=1)]
    table, end = tables_of(queue("a", 8), *jobs)
    mine = table("workloads").filter(name="mine")["id"].item()
    assert steps(series.position_over_time(table, mine, end)) == [
        (2, 1),
        (50, 2),
        (100, 1),
        (200, 0),
        (300, None),
        (400, None),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_downsampling_keeps_the_area_which_is_the_sum_of_waits(seed):
    draw = random.Random(seed).randrange
    jobs = [job(f"a/j{n}", draw(1, 9), at=draw(900), runtime=draw(1, 200), priority=draw(3)) for n in range(60)]
    table, end = tables_of(queue("a", {"x": 8, "y": 4}, preemption={"withinClusterQueue": "LowerPriority"}), *jobs)
    coarse = series.backlog(table, end, points=7)
    assert coarse.height <= 8
    assert area(coarse) == pytest.approx(table("workloads")["wait"].sum())
    exact = area(series.use_over_time(table, GPU, end, points=10_000))
    assert area(series.use_over_time(table, GPU, end, points=7)) == pytest.approx(exact)
