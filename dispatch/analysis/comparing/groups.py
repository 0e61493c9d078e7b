"""Who gains and who loses: waits by team, priority and job size."""

from collections.abc import Sequence

import polars as pl

from dispatch.analysis.comparing.sides import KEY, Side
from dispatch.core.admission.workload import PENDING, RESERVED, RUNNING
from dispatch.words.units import amount, counting_unit

GROUPINGS = {"team": "Team", "priority": "Priority", "size": "Job size"}
MOST_SIZES = 8


def members(sides: Sequence[Side]) -> pl.DataFrame:
    """A row for each workload in each sound run. It stays in the group that the baseline has it in."""
    resource = sides[0].summary.resource or ""
    rows = pl.concat(_members(side, resource) for side in sides if side is sides[0] or not side.broken)
    return rows.with_columns(pl.struct("local_queue", "priority", "amount").first().over(KEY).struct.unnest())


def by_group(sides: Sequence[Side], rows: pl.DataFrame, grouping: str) -> pl.DataFrame:
    """A row for each group in each sound run. Teams go from the one that loses most to the one that gains most.

    `rows` are the sides' `members`. Waits are null where one that never starts decides them.
    """
    resource = sides[0].summary.resource or ""
    wait = pl.when("stranded").then(float("inf")).otherwise("wait")
    rank = (pl.len() * 95 + 99) // 100 - 1
    totals = (
        _grouped(rows, grouping, resource)
        .group_by("group", "order", "position")
        .agg(
            workloads=pl.len(),
            running=(pl.col("state") == RUNNING).sum(),
            waiting=pl.col("state").is_in([PENDING, RESERVED]).sum(),
            never_started=pl.col("stranded").sum(),
            preemptions=pl.col("preemptions").sum(),
            mean_wait=wait.mean(),
            p95_wait=wait.sort().get(rank),
        )
        .cast({pl.UInt32: pl.Int64})
    )
    figure = pl.col("running" if sides[0].summary.mode == "now" else "mean_wait")
    before = figure.filter(position=sides[0].position).first().over("group")
    totals = totals.with_columns(change=(figure - before).cast(float).fill_nan(None))
    if grouping == "team":
        gain = pl.col("change").fill_null(0) * (1 if sides[0].summary.mode == "now" else -1)
        totals = totals.with_columns(order=pl.when(gain.min() < 0).then(gain.min()).otherwise(gain.max()).over("group"))
    return totals.sort("order", "group", "position").drop("order")


def extremes(rows: pl.DataFrame, most: int) -> list[str]:
    """The groups at either end of what `by_group` gives."""
    groups = rows["group"].unique(maintain_order=True).to_list()
    return groups if len(groups) <= most else groups[: most // 2] + groups[-(most // 2) :]


def _members(side: Side, resource: str) -> pl.DataFrame:
    sizes = side.table("demands").filter(resource=resource)
    return side.workloads.select(
        *KEY,
        *("local_queue", "priority", "state", "stranded", "preemptions", "wait"),
        amount=pl.col("demand").replace_strict(sizes["demand"], sizes["amount"], default=0.0),
        position=pl.lit(side.position),
    )


def _grouped(rows: pl.DataFrame, grouping: str, resource: str) -> pl.DataFrame:
    if grouping == "priority":
        return rows.with_columns(group=pl.col("priority").cast(str), order=-pl.col("priority"))
    if grouping == "team":
        several = pl.col("local_queue").n_unique().over("namespace") > 1
        team = pl.when(several).then(pl.format("{}/{}", "namespace", "local_queue")).otherwise("namespace")
        return rows.with_columns(group=team, order=0)
    size, prefix = pl.col("amount"), ""
    if rows["amount"].n_unique() > MOST_SIZES:
        whole = counting_unit(resource)
        power = (size / whole).clip(1).log(2).round(9).ceil()
        size, prefix = pl.when(size > 0).then(2**power * whole).otherwise(0), "up to "
    rows = rows.with_columns(order=size)
    names = {each: (prefix if each else "") + amount(resource, each) for each in rows["order"].unique()}
    return rows.with_columns(group=pl.col("order").replace_strict(names, return_dtype=pl.String))
