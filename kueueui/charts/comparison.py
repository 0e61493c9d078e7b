"""Figures of several runs on shared axes."""

from math import inf
from typing import Any

import polars as pl

from dispatch.analysis.comparing.groups import extremes
from dispatch.analysis.comparing.phase import Phase
from dispatch.analysis.comparing.sides import KEY, Side
from dispatch.analysis.tables import series
from dispatch.analysis.tables.extracts import POINTS
from dispatch.words import units
from kueueui.charts.axes import coordinates, nth, row_axis, scale, time_axis, time_unit
from kueueui.charts.theme import NEUTRAL, Figure, colors, figure, label, rows_height, scenario_color, short

MOST_FLAVORS, MOST_WORKLOADS, MOST_GROUPS = 4, 14, 10
# Runs often coincide, and must still be told apart, with or without colour.
_DASHES = ("solid", "solid", "dash", "dot", "dashdot", "longdash", "solid", "dash", "dot")
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "x", "star", "triangle-down", "pentagon")
_ARRIVALS_STOP = {"type": "line", "y0": 0, "y1": 1, "line": {"color": "var(--text-muted)", "width": 1, "dash": "dash"}}


def _sound(phase: Phase) -> list[Side]:
    return [side for side in phase.sides if not side.broken]


def _line(side: Side, **trace: Any) -> dict[str, Any]:
    line = {"color": scenario_color(side.position), "dash": _DASHES[side.position], "width": 2, "shape": "hv"}
    return {"type": "scatter", "mode": "lines", "name": short(side.label, 40), "line": line, **trace}


def _overlaid(traces: list[dict[str, Any]]) -> dict[str, Any]:
    return {"height": 270 + 10 * len(traces), "hovermode": "x unified"}


def _arrivals_mark(phase: Phase, seconds: int, edge: str = "top") -> dict[str, Any]:
    if phase.arrivals_end is None:
        return {}
    x = phase.arrivals_end / seconds
    note = {
        "text": "assumed arrivals stop ",
        "x": x,
        "y": int(edge == "top"),
        "yref": "paper",
        "xanchor": "right",
        "yanchor": edge,
    }
    return {
        "shapes": [_ARRIVALS_STOP | {"x0": x, "x1": x, "yref": "paper"}],
        "annotations": [note | {"showarrow": False, "font": {"size": 11}}],
    }


def use_by_flavor(phase: Phase) -> Figure | None:
    """A column for each run and a row for each of the busiest flavors, under a dotted line for its quota."""
    sides, resource = _sound(phase), phase.resource
    end = max((side.summary.end for side in sides), default=0)
    uses = [side.use(resource) for side in sides]
    if not end or not any(use.height for use in uses):
        return None
    busiest = pl.concat(uses).group_by("key").agg(pl.col("value").mean()).sort("value", "key", descending=True)
    flavors = sorted(busiest["key"][:MOST_FLAVORS])
    (seconds, axis), (divisor, unit) = time_axis(end), scale(resource)
    palette = colors([*phase.baseline.table("quota")["flavor"].unique(), *flavors])
    traces, titles, layout = [], [], dict[str, Any]()
    for row, flavor in enumerate(flavors):
        layout[f"yaxis{nth(row)}"] = {"title": {"text": short(flavor, 16)}, "rangemode": "tozero", "nticks": 4}
    for column, (side, use) in enumerate(zip(sides, uses, strict=True)):
        x, quota = f"x{nth(column)}", series.capacity(side.table, resource)
        layout[f"xaxis{nth(column)}"] = axis | {"matches": "x" if column else None, "nticks": 5}
        if len(sides) > MOST_FLAVORS and column:
            del layout[f"xaxis{nth(column)}"]["title"]
        heading = {"text": f"<b>{short(side.label, 130 // len(sides))}</b>", "font": {"color": "var(--text)"}}
        titles.append(heading | {"xref": f"{x} domain", "x": 0, "xanchor": "left", "yref": "paper", "y": 1})
        for row, flavor in enumerate(flavors):
            place = {"type": "scatter", "mode": "lines", "xaxis": x, "yaxis": f"y{nth(row)}", "name": label(flavor)}
            area = {"line": {"color": palette[flavor], "shape": "hv", "width": 1}, "fill": "tozeroy"}
            hover = {"hovertemplate": f"%{{y:,.4~r}} {unit} at %{{x}}"}
            traces.append({**place, **area, **hover, **coordinates(use.filter(key=flavor), seconds, divisor)})
            if flavor in quota:
                limit = {"x": [0, end / seconds], "y": [quota[flavor] / divisor] * 2, "hoverinfo": "skip"}
                traces.append({**place, **limit, "line": {"color": NEUTRAL, "dash": "dot", "width": 1.5}})
    return figure(
        traces,
        height=max(230, 70 + 105 * len(flavors)),
        grid={"rows": len(flavors), "columns": len(sides), "xgap": 0.08, "ygap": 0.14},
        annotations=[each | {"yanchor": "bottom", "showarrow": False} for each in titles],
        margin={"t": 26},
        showlegend=False,
        **layout,
    )


def backlog(phase: Phase) -> Figure | None:
    sides = _sound(phase)
    if not (end := max((side.summary.end for side in sides), default=0)):
        return None
    seconds, xaxis = time_axis(end)
    traces = [_line(side, **coordinates(side.extract("backlog"), seconds)) for side in sides]
    yaxis = {"title": {"text": "workloads waiting"}, "rangemode": "tozero"}
    return figure(traces, **_overlaid(traces), xaxis=xaxis, yaxis=yaxis, **_arrivals_mark(phase, seconds))


def waits(phase: Phase) -> Figure | None:
    """A run that leaves some never started stays below 100%."""
    sides = [side for side in _sound(phase) if side.workloads.height]
    started = [side.workloads.filter(~pl.col("stranded"))["wait"].sort() for side in sides]
    if not (longest := max((each[-1] for each in started if len(each)), default=0)):
        return None
    (seconds, xaxis), traces = time_axis(longest, "of waiting"), []
    for side, ordered in zip(sides, started, strict=True):
        marks = ordered.unique(maintain_order=True)
        marks = pl.concat([marks.gather_every(len(marks) // POINTS + 1), marks.tail(POINTS // 4)]).unique().sort()
        marks = pl.concat([pl.Series([0]), marks, pl.Series([longest])])
        shares = ordered.search_sorted(marks, side="right") / side.workloads.height
        traces.append(_line(side, x=(marks / seconds).round(4).to_list(), y=shares.round(4).to_list()))
    yaxis = {"title": {"text": "have started"}, "tickformat": ".0%", "range": [0, 1.03]}
    return figure(traces, **_overlaid(traces), xaxis=xaxis, yaxis=yaxis)


def _most_moved(phase: Phase) -> pl.DataFrame:
    """Those that lose most and then those that gain most, each once, with a `title`."""
    delay = pl.col("delay")
    losers, winners = (
        phase.changes.filter(moved).sort(-delay.abs(), "name").unique(KEY, keep="first", maintain_order=True)
        for moved in (delay > 0, delay < 0)
    )
    losers = losers.head(max(MOST_WORKLOADS // 2, MOST_WORKLOADS - winners.height))
    shown = pl.concat([losers, winners]).unique(KEY, keep="first", maintain_order=True).head(MOST_WORKLOADS)
    ambiguous = pl.col("name").is_duplicated()
    return shown.with_columns(title=pl.when(ambiguous).then(pl.format("{}/{}", "namespace", "name")).otherwise("name"))


def starts(phase: Phase) -> Figure | None:
    """When the workloads that are moved most start in each run."""
    if (shown := _most_moved(phase)).is_empty():
        return None
    times = [
        [None if fate is None or fate["start"] is None else max(0, fate["start"]) for fate in row]
        for row in phase.fates_of(shown)
    ]
    known = [[time for time in row if time is not None] or [0] for row in times]
    seconds, xaxis = time_axis(last := max(map(max, known)))
    xaxis["range"] = [-0.02 * last / seconds, 1.04 * last / seconds]
    spans = {
        "x": [x for row in known for x in (min(row) / seconds, max(row) / seconds, None)],
        "y": [y for place in range(len(known)) for y in (place, place, None)],
    }
    line = {"color": "var(--line)", "width": 2}
    traces = [spans | {"type": "scatter", "mode": "lines", "line": line, "showlegend": False, "hoverinfo": "skip"}]
    for index, side in enumerate(phase.sides):
        own = [(place, time) for place, row in enumerate(times) if (time := row[index]) is not None]
        lane = (index / (len(phase.sides) - 1) - 0.5) * 0.4
        marker = {"color": scenario_color(side.position), "symbol": _SYMBOLS[side.position], "size": 9}
        traces.append(
            {"type": "scatter", "mode": "markers", "name": short(side.label, 40), "marker": marker}
            | {"x": [time / seconds for _, time in own], "y": [place + lane for place, _ in own], "hoverinfo": "text"}
            | {"hovertext": [f"{label(side.label)}: starts after {units.duration(time)}" for _, time in own]}
        )
    names = [
        f"{short(name, 30)} · {label(units.first_amount(size))}" for name, size in shown.select("title", "size").rows()
    ]
    height = rows_height(len(names), frame=100)
    return figure(traces, height=height, xaxis=xaxis, yaxis=row_axis(names), **_arrivals_mark(phase, seconds, "bottom"))


def group_changes(phase: Phase, grouping: str) -> Figure | None:
    """How much each group's mean wait moves."""
    rows = phase.groups(grouping).filter(pl.col("change").abs() < inf)
    groups = extremes(rows, MOST_GROUPS)
    rows = rows.filter(pl.col("group").is_in(groups))
    if len(groups) < 2 or not (most := max(rows["change"].abs(), default=0)):
        return None
    (unit, seconds), traces = time_unit(most), []
    for side in phase.scenarios:
        own = rows.filter(position=side.position).select("group", "change").rows()
        words = [f"{units.duration(change)} {'longer' if change > 0 else 'shorter'}" for _, change in own]
        traces.append(
            {"type": "bar", "orientation": "h", "name": short(side.label, 40), "hoverinfo": "text+name"}
            | {"x": [change / seconds for _, change in own], "y": [groups.index(group) for group, _ in own]}
            | {"hovertext": words, "marker": {"color": scenario_color(side.position)}}
        )
    title = {"text": f"change in mean wait, {unit} (left is shorter)"}
    height = rows_height(len(groups), row=14 + 8 * len(traces), frame=100)
    yaxis = row_axis([short(group) for group in groups])
    return figure(traces, height=height, showlegend=True, xaxis={"title": title, "zerolinecolor": NEUTRAL}, yaxis=yaxis)
