"""A run over time, from its tables.

A series has the columns `time` (seconds since the start), `key` and `value`, with every key at every time so that it
can be stacked. A value holds until the next time. Where a run has more changes than `points`, each value is the mean
over its equal share of the run, so the area under the series stays exact.
"""

from itertools import pairwise
from math import ceil

import polars as pl

from dispatch.analysis.tables import Tables
from dispatch.core.admission.workload import FINISHED, INACTIVE
from dispatch.words.units import duration
from queues.manifests.quantities import UNLIMITED

POINTS = 300
NO_WAIT, NEVER_STARTS = "none", "never starts"
_WAIT_EDGES = (1, 10, 60, 300, 900, 3600, 4 * 3600, 12 * 3600, 86400, 7 * 86400)
_EVERY = pl.lit(True)


def use_over_time(
    table: Tables, resource: str, end: int, *, by: str = "flavor", where: pl.Expr = _EVERY, points: int = POINTS
) -> pl.DataFrame:
    """What running pods hold, in Kueue's units. `by` and `where` read `flavor`, or any column of `admissions`."""
    grants = table("grants").lazy().filter(resource=resource)
    # In a snapshot, most admissions have ended before the run begins.
    current = table("admissions").lazy().filter("runs_pods", pl.col("until").fill_null(0) >= 0)
    held = current.join(grants, on="grant").filter(where)
    taken = held.select(time="at", key=by, change="amount")
    released = held.select(time="until", key=by, change=-pl.col("amount"))
    return levels(pl.concat([taken, released]), end, points)


def backlog(
    table: Tables, end: int, *, by: str | None = None, where: pl.Expr = _EVERY, points: int = POINTS
) -> pl.DataFrame:
    """How many workloads have been created and do not run. `by` and `where` read columns of `workloads`."""
    key = pl.col(by).fill_null("") if by else pl.lit("waiting")
    workloads = table("workloads").lazy().filter("takes_part", where).with_columns(key=key)
    return levels(_waiting_changes(table, workloads, leaves_at="at"), end, points)


def position_over_time(table: Tables, workload: int, end: int, *, points: int = POINTS) -> pl.DataFrame:
    """`time` and `value`: how many are ahead of one workload by priority and age; null while it is not in its queue.

    A queue that orders by LocalQueue usage, or keeps a preemptor at its head, may list it elsewhere.
    """
    own = table("workloads").row(workload, named=True)
    order = ("priority", "queue_time", "uid")
    priority, queued, uid = (pl.col(name) for name in order)
    earlier = (queued < own["queue_time"]) | ((queued == own["queue_time"]) & (uid <= own["uid"]))
    line = (
        table("workloads")
        .lazy()
        .filter("takes_part", pl.col("cluster_queue").eq_missing(own["cluster_queue"]), cluster=own["cluster"])
        .filter((priority > own["priority"]) | ((priority == own["priority"]) & earlier))
        .with_columns(key=pl.when(id=workload).then(pl.lit("own")).otherwise(pl.lit("ahead")))
    )
    exact = levels(_waiting_changes(table, line, leaves_at="reserved_at"), end, None)
    own_level, ahead = (pl.col("value").filter(key=key).sum() for key in ("own", "ahead"))
    steps = exact.group_by("time", maintain_order=True).agg(value=pl.when(own_level > 0).then(ahead))
    steps = steps.filter(pl.col("value").ne_missing(pl.col("value").shift()) | (pl.col("time") == end))
    # Where it joins and leaves the queue is always kept.
    edge = pl.col("value").is_null() | pl.col("value").shift().is_null() | (pl.col("time") == end)
    return steps.filter(edge | (pl.int_range(pl.len()) % max(1, ceil(steps.height / points)) == 0))


def wait_distribution(table: Tables) -> dict[str, int]:
    """Workloads by their wait, in spans that grow. Those that never start are counted apart."""
    taking_part = table("workloads").select("takes_part", "stranded", "wait").filter("takes_part")
    started = taking_part.filter(~pl.col("stranded"))["wait"]
    counts = dict(pl.Series(_WAIT_EDGES).search_sorted(started, side="right").value_counts().rows())
    edges = [duration(edge) for edge in _WAIT_EDGES]
    names = [NO_WAIT, *(f"{low} to {high}" for low, high in pairwise(edges)), f"over {edges[-1]}"]
    spans = {names[n]: counts.get(n, 0) for n in range(min(counts, default=0), max(counts, default=-1) + 1)}
    return spans | ({NEVER_STARTS: never} if (never := taking_part.height - len(started)) else {})


def capacity(table: Tables, resource: str, *, by: str = "flavor", where: pl.Expr = _EVERY) -> dict[str, float]:
    """Nominal quota at the end, by `flavor` or `cluster`. What is unlimited, or only dispatches, is left out."""
    quota = table("quota").filter(~pl.col("dispatches"), where, resource=resource)
    totals = quota.group_by(by).agg(pl.col("nominal").sum()).sort(by)
    return {key: nominal for key, nominal in totals.rows() if nominal < UNLIMITED}


def _waiting_changes(table: Tables, workloads: pl.LazyFrame, *, leaves_at: str) -> pl.LazyFrame:
    admissions = table("admissions").lazy().filter(~pl.col("is_copy"), pl.col(leaves_at).is_not_null())
    # A workload's admissions are listed in the order that it got them.
    admissions = admissions.select("workload", leaves_at, "until", is_last=pl.col("workload").is_last_distinct())
    is_over = pl.col("state").is_in([FINISHED, INACTIVE])
    stays = admissions.join(workloads.select("id", "key", is_over=is_over), left_on="workload", right_on="id")
    returns = stays.filter(~(pl.col("is_last") & pl.col("is_over")))
    return pl.concat(
        [
            workloads.select(time="created", key="key", change=1.0),
            stays.select(time=leaves_at, key="key", change=-1.0),
            returns.select(time="until", key="key", change=1.0),
        ]
    )


def levels(changes: pl.LazyFrame, end: int, points: int | None = POINTS) -> pl.DataFrame:
    """A series from rows of `time`, `key` and `change`. A change with no time never comes."""
    time, change = pl.col("time"), pl.col("change")
    events = changes.filter(time <= end).with_columns(time.clip(0)).collect()
    times, part = pl.concat([events["time"], pl.Series([0, end])]).unique(), change
    if points and len(times) > points:
        width = ceil(end / points)
        times = pl.Series([*range(0, end, width), end])
        begins = pl.when(time == end).then(end).otherwise(time // width * width)
        ends = (begins + width).clip(upper_bound=end)
        # A change counts toward the mean of its own span for the part of it that is left.
        part = change * pl.when(time == end).then(1).otherwise((ends - time) / (ends - begins))
        time = begins
    sums = events.select("key", "change", time=time, part=part).group_by("key", "time").sum()
    grid = sums.select("key").unique().join(times.to_frame("time"), how="cross")
    filled = grid.join(sums, on=["key", "time"], how="left").fill_null(0).sort("key", "time")
    return filled.select("time", "key", value=(change.cum_sum().over("key") - change + pl.col("part")).clip(0))


def dispatched_over_time(table: Tables, resource: str, end: int) -> pl.DataFrame:
    """What a manager's workloads hold, by worker. From the manager's reservations, so undumped workers count."""
    grants = table("grants").lazy().filter(resource=resource)
    held = table("admissions").lazy().filter(pl.col("round_wait").is_not_null()).join(grants, on="grant")
    taken = held.select(time="at", key="ran_on", change="amount")
    return levels(pl.concat([taken, held.select(time="until", key="ran_on", change=-pl.col("amount"))]), end)
