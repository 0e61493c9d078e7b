"""An earlier forecast, against what later snapshots show really happened."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl
from msgspec import Struct

from dispatch.analysis.forecast.scores import Checked, Score, score
from dispatch.analysis.forecast.starts import Forecast, Start
from dispatch.core.admission.workload import WAITING
from dispatch.words.units import counted, duration


class Later(NamedTuple):
    taken_at: int
    workloads: pl.DataFrame  # of its run in mode `now`


class Hindsight(Struct, rename="camel"):
    score: Score  # of those that started, or still wait past their P90
    open: int  # still waiting, and not yet late
    unseen: int  # deleted before a snapshot showed them running
    median_error: int | None  # of those that started
    until: int  # seconds after the forecast's snapshot
    started: dict[str, int]  # by namespace/name

    @property
    def sentence(self) -> str:
        score = self.score
        if not score.starts:
            return f"{duration(self.until)} later, no forecast start could be checked yet."
        error = "" if self.median_error is None else f" The median error was {duration(self.median_error)}."
        return (
            f"{duration(self.until)} later, {score.inside:,} of {counted(score.starts, 'forecast')} had come true "
            f"within their range; {score.early:,} started sooner and {score.late:,} waited longer.{error}"
            + (f" {self.open:,} could not be judged yet." if self.open else "")
            + (f" {counted(self.unseen, 'was', 'were')} deleted unseen." if self.unseen else "")
        )


def hindsight(forecast: Forecast, later: Iterable[Later]) -> Hindsight | None:
    """`later` is oldest first, and is read only while some start is still to come. None if it is empty."""
    left = [each for each in forecast.starts if each.outlook != "unknown"]
    checked: list[Checked] = []
    unseen, until = 0, None
    if not left:
        return None
    for taken_at, table in later:
        until = taken_at - forecast.taken_at
        wanted = table.filter(pl.col("name").is_in([each.name for each in left]))
        columns = wanted.select("cluster", "namespace", "name", "uid", "recorded_state", "first_start")
        rows = {(cluster, f"{namespace}/{name}"): rest for cluster, namespace, name, *rest in columns.rows()}
        waiting: list[Start] = []
        for start in left:
            uid, state, began = rows.get((start.submitted_to, start.key), ("", None, None))
            if state is None or not uid.startswith(start.uid):
                unseen += 1
            elif state in WAITING:
                waiting.append(start)
            elif state == "inactive" or began is None:
                unseen += 1
            else:
                checked.append(Checked(start, max(0, until + began)))
        if not (left := waiting):
            break
    if until is None:
        return None
    overdue = [Checked(each, None) for each in left if each.p90 is not None and each.p90 < until]
    started = {each.start.key: each.actual or 0 for each in checked}
    error = score(checked).median_error
    return Hindsight(score(checked + overdue), len(left) - len(overdue), unseen, error, until, started)
