"""Snapshots of one cluster as one trace."""

import pytest

from dispatch.analysis.history.merging import Taken, merge
from dispatch.analysis.run import RunOptions, simulate
from queues.manifests.errors import InputError
from tests.builders import Result, dump_of, flat, job, running
from tests.forecasts.clusters import START, live_queue

HOUR = 3600


def seen_at(moment, keeps):
    """A job of 20 minutes starts every 10, and is deleted `keeps` seconds after it ends."""
    begun = [at for at in range(-9 * HOUR, moment, 600) if at + 1200 + keeps > moment]
    jobs = (
        running(f"a/job-{at + 9 * HOUR}", at=at, until=at + 1200 if at + 1200 <= moment else None, runtime=None)
        for at in begun
    )
    return Taken(START + moment, dump_of(live_queue(), flat(jobs)))


def replayed(*snapshots):
    return Result(simulate(merge(snapshots), [], RunOptions(mode="replay")))


def test_a_series_that_covers_its_time_replays_every_workload_without_the_caveat():
    result = replayed(*(seen_at(hour * HOUR, keeps=2 * HOUR) for hour in range(7)))
    assert len(result) == 2 + 6 * 6
    assert {each.ends[0][0] - each.starts[0] for each in result.values() if each.starts[0] < 6 * HOUR - 600} == {1200}
    assert "SurvivorsOnly" not in result.caveats
    assert result.caveats["MergedHistory"] == "Merged from 7 snapshots over 6 h."


def test_a_series_with_gaps_longer_than_the_cluster_remembers_keeps_the_caveat():
    result = replayed(*(seen_at(hour * HOUR, keeps=600) for hour in range(7)))
    assert "SurvivorsOnly" in result.caveats
    assert "come and gone unseen" in result.caveats["MergedHistory"]


def test_two_snapshots_a_minute_apart_are_no_history():
    assert "SurvivorsOnly" in replayed(seen_at(0, keeps=9 * HOUR), seen_at(60, keeps=9 * HOUR)).caveats


def test_a_name_used_twice_is_two_workloads_and_the_vanished_are_accounted_for():
    first = dump_of(live_queue(), running("a/nightly", at=-100, runtime=None), job("a/withdrawn"))
    second = dump_of(live_queue(), running("a/nightly", at=150, runtime=None, meta={"uid": "another"}))
    result = replayed(Taken(START, first), Taken(START + 200, second))
    assert result.keys() == {"nightly", "nightly-2"}
    assert result["nightly-2"].ends == [(200, "finished")]
    assert "1 vanished while running" in result.caveats["MergedHistory"]
    assert "1 vanished without being seen to run" in result.caveats["MergedHistory"]


def test_one_moment_cannot_be_merged():
    with pytest.raises(InputError, match="two different moments"):
        merge([seen_at(0, 0), seen_at(0, 0)])
