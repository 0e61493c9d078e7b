"""Who gains and who loses: waits by team, priority and job size."""

from collections.abc import Sequence

import polars as pl

from dispatch.analysis.comparing.sides import KEY, Side, paired
from dispatch.core.admission.workload import RUNNING, WAITING
from dispatch.words.units import amount, counted, counting_unit

GROUPINGS = {"team": "Team", "priority": "Priority", "size": "Job size"}
MOST_SIZES = 8
_GROUPED_BY = ["local_queue", "priority", "amount"]


def members(sides: Sequence[Side]) -> pl.DataFrame:
    """A row for each workload in each sound run. It stays in the group that the baseline has it in."""
    resource = sides[0].summary.resource or ""
    baseline = _members(sides[0], resource).with_columns(stranded_before="stranded")
    others = (
        paired(_members(side, resource), baseline.select(*KEY, *_GROUPED_BY, "stranded"))
        .drop_nulls("position")
        .with_columns(pl.coalesce(f"{name}_before", name).alias(name) for name in _GROUPED_BY)
        .select(baseline.columns)
        for side in sides[1:]
        if not side.broken
    )
    return pl.concat([baseline, *others])


def by_group(sides: Sequence[Side], rows: pl.DataFrame, grouping: str) -> pl.DataFrame:
    """A row for each group in each sound run. Teams go from the one that loses most to the one that gains most.

    `rows` are the sides' `members`. Waits are infinite where one that never starts decides them. Where the very same
    workloads never start as in the baseline, `change` is that of the rest.
    """
    resource = sides[0].summary.resource or ""
    wait = pl.when("stranded").then(float("inf")).otherwise("wait")
    keys, naming = _GROUPERS[grouping](rows, resource)
    totals = (
        rows.group_by(*keys, "position")
        .agg(
            workloads=pl.len(),
            running=(pl.col("state") == RUNNING).sum(),
            waiting=pl.col("state").is_in(WAITING).sum(),
            never_started=pl.col("stranded").sum(),
            preemptions=pl.col("preemptions").sum(),
            mean_wait=wait.mean(),
            p95_wait=wait.quantile(0.95, "equiprobable"),  # the nearest rank
            mean_wait_of_started=pl.when(~pl.col("stranded")).then("wait").mean(),
            still_stranded=(pl.col("stranded") & pl.col("stranded_before")).sum(),
        )
        .cast({pl.UInt32: pl.Int64})
    )
    totals = totals.select(*naming, pl.nth(range(len(keys), totals.width)))

    def moved(name: str) -> pl.Expr:
        return pl.col(name) - pl.col(name).filter(position=sides[0].position).first().over("group")

    same_work = (moved("never_started") == 0) & (pl.col("still_stranded") == pl.col("never_started"))
    longer = pl.when(same_work).then(moved("mean_wait_of_started")).otherwise(moved("mean_wait"))
    change = moved("running") if sides[0].summary.mode == "now" else longer
    totals = totals.with_columns(change=change.cast(float).fill_nan(None)).drop("still_stranded")
    if grouping == "team":
        gain = pl.col("change").fill_null(0) * (1 if sides[0].summary.mode == "now" else -1)
        totals = totals.with_columns(order=pl.when(gain.min() < 0).then(gain.min()).otherwise(gain.max()).over("group"))
    return totals.sort("order", "group", "position").drop("order")


def extremes(rows: pl.DataFrame, most: int) -> list[str]:
    """The groups at either end of what `by_group` gives."""
    groups = rows["group"].unique(maintain_order=True).to_list()
    return groups if len(groups) <= most else groups[: most // 2] + groups[-(most // 2) :]


def leaving_out(never_started: int) -> str:
    return f"leaving out {counted(never_started, 'that never starts', 'that never start')}"


def _members(side: Side, resource: str) -> pl.DataFrame:
    sizes = side.table("demands").filter(resource=resource)
    return side.workloads.select(
        *KEY,
        *("local_queue", "priority", "state", "stranded", "preemptions", "wait"),
        amount=pl.col("demand").replace_strict(sizes["demand"], sizes["amount"], default=0.0),
        position=pl.lit(side.position),
    )


# What to group by, and the `group` and `order` that follow from it. Naming waits until the rows are few.
Grouper = tuple[list[pl.Expr], list[pl.Expr]]


def _by_team(rows: pl.DataFrame, resource: str) -> Grouper:
    several = pl.col("local_queue").n_unique().over("namespace") > 1
    team = pl.when(several).then(pl.format("{}/{}", "namespace", "local_queue")).otherwise("namespace")
    return [pl.col("namespace"), pl.col("local_queue")], [team.alias("group"), pl.lit(0).alias("order")]


def _by_priority(rows: pl.DataFrame, resource: str) -> Grouper:
    priority = pl.col("priority")
    return [priority], [priority.cast(str).alias("group"), (-priority).alias("order")]


def _by_size(rows: pl.DataFrame, resource: str) -> Grouper:
    size, prefix = pl.col("amount"), ""
    if len(amounts := rows["amount"].unique()) > MOST_SIZES:
        whole = counting_unit(resource)
        power = (size / whole).clip(1).log(2).round(9).ceil()
        size, prefix = pl.when(size > 0).then(2**power * whole).otherwise(0), "up to "
    sizes = amounts.to_frame().select(size).to_series()
    names = {each: (prefix if each else "") + amount(resource, each) for each in sizes}
    order = pl.col("order")
    return [size.alias("order")], [order.replace_strict(names, return_dtype=pl.String).alias("group"), order]


_GROUPERS = {"team": _by_team, "priority": _by_priority, "size": _by_size}
