"""Figures of one run over time."""

from typing import Any

import polars as pl

from dispatch.analysis.tables import Tables, series
from dispatch.core.admission.workload import FINISHED, INACTIVE
from dispatch.words import units
from kueueui.charts.axes import coordinates, row_axis, scale, time_axis
from kueueui.charts.theme import NEUTRAL, QUOTA_COLORS, WORSE, Figure, colors, figure, label, rows_height, short

Span = tuple[int, int, int, str]  # the row, from, until, a note
MOST_LINES = 8
MOST_STAYS = 40


def _steps(points: pl.DataFrame, seconds: int, divisor: float = 1, **trace: Any) -> dict[str, Any]:
    return {"type": "scatter", "mode": "lines", **coordinates(points, seconds, divisor), **trace}


def use_against_quota(table: Tables, resource: str, end: int, by: str, names: tuple[str, ...]) -> Figure | None:
    """A line for each flavor or cluster, and a dotted one for its quota. `names` fixes their colours."""
    use, quota = series.use_over_time(table, resource, end, by=by), series.capacity(table, resource, by=by)
    busiest = use.group_by("key").agg(pl.col("value").sum()).sort("value", "key", descending=[True, False])["key"]
    keys = sorted(list(dict.fromkeys([*busiest, *quota]))[:MOST_LINES])
    (seconds, xaxis), (divisor, title), palette = time_axis(end), scale(resource), colors([*names, *keys])
    traces = []
    for key in keys:
        shared = {"legendgroup": key, "line": {"color": palette[key], "shape": "hv", "width": 2}}
        traces.append(_steps(use.filter(key=key), seconds, divisor, name=label(key), **shared))
        if key in quota:
            limit = pl.DataFrame({"time": [0, end], "value": [quota[key]] * 2})
            dotted = {"color": palette[key], "dash": "dot", "width": 1.5}
            traces.append(
                _steps(
                    limit, seconds, divisor, name=f"{label(key)} quota", legendgroup=key, line=dotted, hoverinfo="skip"
                )
            )
    yaxis = {"title": {"text": title}, "rangemode": "tozero"}
    return figure(traces, height=280, hovermode="x unified", xaxis=xaxis, yaxis=yaxis) if traces else None


def backlog(table: Tables, end: int) -> Figure:
    seconds, xaxis = time_axis(end)
    line = {"color": QUOTA_COLORS["waiting"], "shape": "hv"}
    trace = _steps(series.backlog(table, end), seconds, name="waiting", line=line, fill="tozeroy")
    yaxis = {"title": {"text": "workloads waiting"}, "rangemode": "tozero"}
    return figure([trace], height=280, hovermode="x unified", xaxis=xaxis, yaxis=yaxis)


def position(table: Tables, workload: int, end: int) -> Figure | None:
    points = series.position_over_time(table, workload, end)
    if points["value"].null_count() == points.height:
        return None
    # A step is drawn up to the next point, so the moment it leaves the queue needs one before the gap.
    closing = points.with_columns(pl.col("value").shift()).filter(points["value"].is_null()).drop_nulls()
    points = pl.concat([closing, points]).sort("time", maintain_order=True)
    seconds, xaxis = time_axis(end)
    times = points.drop_nulls()["time"]
    xaxis["range"] = [times[0] / seconds, (times[-1] + (times[-1] - times[0]) / 20 + 1) / seconds]
    trace = _steps(
        points, seconds, name="position", line={"color": QUOTA_COLORS["waiting"], "shape": "hv", "width": 2.5}
    )
    most = max(points["value"].drop_nulls())
    yaxis = {
        "title": {"text": "workloads ahead"},
        "range": [-0.05 * most - 0.1, 1.05 * most + 0.5],
        "dtick": 1 if most < 8 else None,
    }
    return figure([trace], height=220, hovermode="x unified", xaxis=xaxis, yaxis=yaxis)


def gantt(table: Tables, workloads: list[dict[str, Any]], end: int, urls: list[str]) -> Figure | None:
    """A row for each of these rows of `inventory.workloads`: when it waited, ran, and was preempted."""
    if not workloads:
        return None
    ids, titles = [row["id"] for row in workloads], [row["name"] for row in workloads]
    if len(set(titles)) < len(titles):
        titles = [f"{row['namespace']}/{row['name']}" for row in workloads]
    stays = table("admissions").filter(pl.col("workload").is_in(ids), ~pl.col("is_copy")).drop_nulls("at").sort("at")
    by_workload, names = stays.rows_by_key("workload", named=True), table("workloads")["name"]
    spans: dict[str, list[Span]] = {"waiting": [], "running": [], "ran, then lost its work": []}
    preempted = []
    for place, row in enumerate(workloads):
        since, own = row["created"], by_workload.get(row["id"], [])
        for stay in own[:MOST_STAYS]:
            until = end if stay["until"] is None else stay["until"]
            note = f"on {stay['ran_on']}" if stay["ran_on"] != row["cluster"] else ""
            if stay["preempted_by"] is not None:
                note = f"{note} preempted by {names[stay['preempted_by']]}"
                preempted.append((place, until))
            spans["waiting"].append((place, since, stay["at"], ""))
            spans["running" if stay["end"] in (None, FINISHED) else "ran, then lost its work"].append(
                (place, stay["at"], until, note)
            )
            since = until
        if row["state"] not in (FINISHED, INACTIVE) and len(own) <= MOST_STAYS:
            spans["waiting"].append((place, since, end, row["message"] or ""))
    seconds, xaxis = time_axis(end)
    fills = dict(zip(spans, (QUOTA_COLORS["idle"], QUOTA_COLORS["used"], QUOTA_COLORS["lent"]), strict=True))
    traces: list[dict[str, Any]] = []
    for name, found in spans.items():
        if shown := [span for span in found if span[2] > max(0, span[1])]:
            traces.append(
                {
                    "type": "bar",
                    "orientation": "h",
                    "name": name,
                    "y": [place for place, *_ in shown],
                    "base": [max(0, begin) / seconds for _, begin, _, _ in shown],
                    "x": [(until - max(0, begin)) / seconds for _, begin, until, _ in shown],
                    "marker": {"color": fills[name]},
                    "hovertext": [_span_hover(titles[span[0]], name, span) for span in shown],
                    "hoverinfo": "text",
                    "meta": {"links": [urls[place] for place, *_ in shown]},
                }
            )
    if preempted:
        x, y = [at / seconds for _, at in preempted], [place for place, _ in preempted]
        marker = {"symbol": "line-ns", "size": 10, "line": {"width": 1.5, "color": "var(--text)"}}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": "preempted",
                "x": x,
                "y": y,
                "marker": marker,
                "hoverinfo": "skip",
            }
        )
    del xaxis["range"]  # these workloads may take up only a moment of the run
    yaxis = row_axis([short(title) for title in titles])
    height = rows_height(len(workloads), row=17)
    return (
        figure(traces, height=height, barmode="overlay", showlegend=True, xaxis=xaxis, yaxis=yaxis) if traces else None
    )


def _span_hover(workload: str, doing: str, span: Span) -> str:
    _, begin, until, note = span
    return f"<b>{label(workload)}</b><br>{doing}: {units.duration(until - begin)}<br>{short(note, 90)}"


def waits(table: Tables) -> Figure | None:
    counts = series.wait_distribution(table)
    special = {series.NO_WAIT: NEUTRAL, series.NEVER_STARTS: WORSE}
    trace = {
        "type": "bar",
        "x": list(counts),
        "y": list(counts.values()),
        "marker": {"color": [special.get(name, QUOTA_COLORS["waiting"]) for name in counts]},
        "text": [f"{count:,}" for count in counts.values()],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    yaxis = {"title": {"text": "workloads"}}
    return figure([trace], height=280, margin={"t": 24}, xaxis={"type": "category"}, yaxis=yaxis) if counts else None
