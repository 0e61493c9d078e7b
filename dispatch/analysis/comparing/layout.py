"""The tables of a comparison that have a cell for each run."""

from collections.abc import Iterator
from math import inf
from typing import Any, NamedTuple

import polars as pl

from dispatch.analysis.comparing import changes
from dispatch.analysis.comparing.figures import Cell, difference, direction
from dispatch.analysis.comparing.groups import extremes, leaving_out
from dispatch.analysis.comparing.phase import Phase
from dispatch.analysis.comparing.telling import change_text, start_text
from dispatch.analysis.metrics.measures import MEASURES
from dispatch.analysis.tables import series
from dispatch.words.units import counted

MOST_FLAVORS, MOST_NAMED = 6, 4
_AT_ONCE = {
    changes.STARTS: "Start",
    changes.PREEMPTED: "Are preempted",
    changes.EVICTED: "Are evicted",
    changes.WAITS: "Are held back",
    changes.SPARED: "Are spared",
    changes.ADDED: "Are new",
    changes.MOVED: "Run elsewhere",
}


class Use(NamedTuple):
    used: float
    quota: float | None
    percent: float  # of the row's largest quota or use, and likewise the next
    quota_percent: float


class Named(NamedTuple):
    workloads: list[dict[str, Any]]
    more: int


class GroupCell(NamedTuple):
    figure: Cell
    detail: str


def use_now(phase: Phase) -> Iterator[tuple[str, list[Use]]]:
    """By flavor, those that differ most between the runs first."""
    quotas = [series.capacity(side.table, phase.resource) for side in phase.sides]
    uses = [dict(side.use(phase.resource).select("key", "value").rows()) for side in phase.sides]
    amounts = {flavor: [use.get(flavor, 0) for use in uses] for each in (*quotas, *uses) for flavor in each}
    ranked = sorted(amounts, key=lambda flavor: (min(amounts[flavor]) - max(amounts[flavor]), flavor))
    for flavor in sorted(ranked[:MOST_FLAVORS]):
        pairs = [(used, quota.get(flavor)) for used, quota in zip(amounts[flavor], quotas, strict=True)]
        if full := max(max(used, quota or 0) for used, quota in pairs) / 100:
            yield flavor, [Use(used, quota, round(used / full), round((quota or 0) / full)) for used, quota in pairs]


def named_at_once(phase: Phase) -> Iterator[tuple[str, list[Named]]]:
    """Who starts, who is preempted and so on, by name."""
    for kind, title in _AT_ONCE.items():
        found = [phase.changed[s].filter(change=kind) if s in phase.changed else pl.DataFrame() for s in phase.sides]
        if any(rows.height for rows in found):
            yield title, [Named(rows.head(MOST_NAMED).to_dicts(), max(0, rows.height - MOST_NAMED)) for rows in found]


def group_rows(phase: Phase, grouping: str, most: int) -> Iterator[tuple[str, int, list[GroupCell | None]]]:
    """Each with its size in the baseline. The figure is how many run where the clock is held, or the mean wait."""
    rows = phase.groups(grouping)
    for group in extremes(rows, most):
        own = {row["position"]: row for row in rows.filter(group=group).to_dicts()}
        before = None if phase.baseline.broken else own.get(phase.baseline.position)
        cells = [None if side.broken else _group_cell(phase, own.get(side.position), before) for side in phase.sides]
        yield group, own.get(phase.baseline.position, {"workloads": 0})["workloads"], cells


def _group_cell(phase: Phase, row: dict[str, Any] | None, before: dict[str, Any] | None) -> GroupCell | None:
    if row is None:
        return None
    measure, field = (MEASURES["running"], "running") if phase.clock_held else (MEASURES["mean-wait"], "mean_wait")
    cell = Cell(row[field], measure.text(row[field]))
    detail = f"{row['waiting']:,} waiting" if phase.clock_held else f"P95 {MEASURES['p95-wait'].text(row['p95_wait'])}"
    if row[field] == inf:
        if row["change"] in (None, inf):
            measure, field = MEASURES["never-started"], "never_started"
            cell.text = counted(row[field], "never starts", "never start")
        else:
            field, detail = "mean_wait_of_started", leaving_out(row["never_started"])
            cell = Cell(row[field], measure.text(row[field]))
    if before:
        cell.difference = difference(measure, row[field], before[field])
        cell.judgement = direction(measure, row[field], before[field])
    detail += f", {row['preemptions']:,} preempted" if row["preemptions"] else ""
    resized = not phase.baseline.broken and row["workloads"] != (before["workloads"] if before else 0)
    return GroupCell(cell, f"{counted(row['workloads'], 'workload')}, {detail}" if resized else detail)


def fate_cells(phase: Phase, workloads: pl.DataFrame) -> Iterator[list[Cell]]:
    """For each workload, its start in each run."""
    for fates in phase.fates_of(workloads):
        cells = [Cell(None, "–") for _ in fates]
        for cell, side, fate in zip(cells, phase.sides, fates, strict=True):
            if fate is None:
                continue
            kind, cell.text = fate.get("change"), start_text(phase, fate)
            cell.judgement = "better" if kind in changes.GAINS else "worse" if kind in changes.LOSSES else ""
            cell.difference = change_text(fate)
            if kind == changes.STOPS:
                cell.text = ""
            if fate["starved"]:
                cell.difference = f"starves: {side.passed_by(fate):,} later jobs pass it"
        yield cells
