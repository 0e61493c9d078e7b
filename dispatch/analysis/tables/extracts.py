"""The little that a comparison reads of a run's longest tables. A large run stores it, to open sooner."""

from contextlib import suppress

import polars as pl

from dispatch.analysis.metrics.summary import Summary
from dispatch.analysis.tables import Tables, series
from dispatch.core.admission.workload import INACTIVE

POINTS = 160
# Below this, working an extract out is as quick as fetching it.
FEWEST_STORED = 2000
_COMPARED = (
    *("cluster", "namespace", "name", "local_queue", "cluster_queue", "priority", "created", "demand", "size"),
    *("state", "position", "reason", "flavors", "ran_on", "last_start", "first_start", "wait", "preemptions"),
    *("takes_part", "stranded", "runtime", "assumed"),
)


def compared_workloads(table: Tables, _summary: Summary) -> pl.DataFrame:
    """Those that take part, and those that a scenario may have deactivated."""
    return table("workloads").select(_COMPARED).filter(pl.col("takes_part") | (pl.col("state") == INACTIVE))


def use(table: Tables, summary: Summary) -> pl.DataFrame:
    """Of the run's scarce resource, by flavor."""
    return series.use_over_time(table, summary.resource or "", summary.end, points=POINTS)


def backlog(table: Tables, summary: Summary) -> pl.DataFrame:
    return series.backlog(table, summary.end, points=POINTS)


_EXTRACTS = {"compared": compared_workloads, "use": use, "backlog": backlog}


def tables(table: Tables, summary: Summary) -> dict[str, pl.DataFrame]:
    """Those to be stored."""
    return {
        name: work_out(table, summary) for name, work_out in _EXTRACTS.items() if summary.workloads >= FEWEST_STORED
    }


def extract(name: str, table: Tables, summary: Summary) -> pl.DataFrame:
    """Stored if the run has it, which one of 0.1.0 or of a command does not."""
    with suppress(KeyError):
        if summary.workloads >= FEWEST_STORED:
            return table(name)
    return _EXTRACTS[name](table, summary)
