"""What becomes of each workload in one run, against the baseline."""

import polars as pl

from dispatch.analysis.comparing.sides import KEY, Side, paired
from dispatch.core.admission.workload import INACTIVE, WAITING

STARTS, SOONER, SPARED = GAINS = ("starts", "sooner", "spared")
LOSSES = ("never", "starves", "preempted", "evicted", "waits", "later")
STOPS, STARVES, PREEMPTED, EVICTED, WAITS, LATER = LOSSES
MOVED, ADDED, REMOVED, HELD = "moved", "added", "removed", "held"
# The order in which a list shows them.
KINDS = (STOPS, STARVES, EVICTED, WAITS, LATER, PREEMPTED, STARTS, SOONER, SPARED, HELD, ADDED, REMOVED, MOVED)

IDENTITY = ["local_queue", "priority", "size", "demand", "assumed"]
FATE = ["state", "start", "created", "cluster_queue", "ran_on", "flavors", "preemptions", "starved"]


def fates(side: Side) -> pl.DataFrame:
    """`start` is that of the admission that lasted, and null for a workload that is left waiting."""
    left_waiting = pl.col("state").is_in(WAITING)
    return side.workloads.select(*KEY, *IDENTITY, *FATE[2:], "state", start=pl.when(~left_waiting).then("last_start"))


def changes(baseline: Side, side: Side) -> pl.DataFrame:
    """A row for each workload of either run. `change` is one of KINDS or null, and `delay` is in seconds."""
    both = paired(fates(side), fates(baseline)).lazy()
    start, before, state = pl.col("start"), pl.col("start_before"), pl.col("state")
    delay = (start - pl.col("created")) - (before - pl.col("created_before"))
    preempted = pl.col("preemptions") - pl.col("preemptions_before")
    clock_held = side.summary.mode == "now"
    deactivated = side.compared.filter(state=INACTIVE).select(pl.struct(KEY)).to_series().implode()
    rules = [
        (state.is_null() & pl.struct(KEY).is_in(deactivated), HELD),
        (state.is_null(), REMOVED),
        (pl.col("state_before").is_null(), ADDED),
        ((state == INACTIVE) & (pl.col("state_before") != INACTIVE), HELD),
        ((preempted > 0) & (start.is_not_null() | clock_held), PREEMPTED),
        (start.is_null() & (before < 0) & clock_held, EVICTED),
        (start.is_null() & before.is_not_null(), WAITS if clock_held else STOPS),
        ((preempted < 0) & clock_held, SPARED),
        (start.is_not_null() & before.is_null(), STARTS),
        (pl.col("starved") & ~pl.col("starved_before"), STARVES),
        (delay > 0, LATER),
        (delay < 0, SOONER),
        (start.is_not_null() & _differs("ran_on", "flavors"), MOVED),
    ]
    return both.with_columns(
        *(pl.coalesce(f"{name}_before", name).alias(name) for name in IDENTITY),
        change=pl.coalesce(pl.when(holds).then(pl.lit(kind)) for holds, kind in rules),
        delay=delay,
    ).collect()


def _differs(*columns: str) -> pl.Expr:
    return pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_before")) for name in columns)


def worst_first(rows: pl.DataFrame) -> pl.DataFrame:
    """By kind, then by how far the start moves. Rows must have a change."""
    rank = pl.col("change").replace(PREEMPTED, LATER).replace_strict(KINDS, range(len(KINDS)), return_dtype=pl.Int8)
    return rows.sort(rank, -pl.col("delay").abs(), "created", *KEY, nulls_last=True)
