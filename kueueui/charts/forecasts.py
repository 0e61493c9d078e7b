"""Start times with their ranges, and a series' trends."""

from collections.abc import Mapping, Sequence
from typing import Any

from dispatch.analysis.forecast import wording
from dispatch.analysis.forecast.starts import Forecast, Start
from kueueui.charts.axes import row_axis, time_axis
from kueueui.charts.theme import NEUTRAL, PALETTE, Figure, figure, label, rows_height, short
from kueueui.links import Links

MOST_ROWS = 20


def start_ranges(forecast: Forecast, starts: Sequence[Start], actual: Mapping[str, int], links: Links) -> Figure | None:
    """A bar from P10 to P90 with a dot at the likely start. The axis is not stretched for the longest tails."""
    timed = [each for each in starts if each.p50 is not None][:MOST_ROWS]
    latest = max((max(each.p50 or 0, actual.get(each.key, 0)) for each in timed), default=0)
    if not latest:
        return None
    end = round(
        1.04 * max(latest, min(3 * latest, max(3 * latest if each.p90 is None else each.p90 for each in timed)))
    )
    unit, axis = time_axis(end, "after the snapshot")
    rows, highs = list(range(len(timed))), [end if each.p90 is None else min(end, each.p90) for each in timed]
    shared = {
        "y": rows,
        "hovertext": [
            f"{label(each.key)}<br>{wording.likely(each)}<br>{wording.span(forecast, each)}" for each in timed
        ],
        "hoverinfo": "text",
        "meta": {"links": [links.workload(each.submitted_to, each.key) for each in timed]},
    }
    ranges = {
        "type": "bar",
        "orientation": "h",
        "name": "P10 to P90",
        "base": [(each.p10 or 0) / unit for each in timed],
        "x": [(high - (each.p10 or 0)) / unit for each, high in zip(timed, highs, strict=True)],
        "marker": {"color": PALETTE[0], "opacity": 0.35},
    }
    likely = _marks("Likely start", {row: each.p50 or 0 for row, each in enumerate(timed)}, unit, PALETTE[0], "circle")
    beyond = {row: end - end // 100 for row, each in enumerate(timed) if each.p90 is None or each.p90 > end}
    happened = {row: actual[each.key] for row, each in enumerate(timed) if each.key in actual}
    traces = [
        ranges | shared,
        likely | shared,
        _marks("The range goes on", beyond, unit, NEUTRAL, "triangle-right"),
        _marks("Really started", happened, unit, PALETTE[5], "diamond"),
    ]
    titles = [short(each.name) for each in timed]
    return figure(
        [each for each in traces if each["x"]],
        height=rows_height(len(timed), row=22),
        xaxis=axis,
        yaxis=row_axis(titles),
    )


def _marks(name: str, seconds: Mapping[int, int], unit: int, color: str, symbol: str) -> dict[str, Any]:
    points = {"x": [each / unit for each in seconds.values()], "y": list(seconds), "hoverinfo": "skip"}
    marker = {"color": color, "symbol": symbol, "size": 9}
    return {"type": "scatter", "mode": "markers", "name": name, "marker": marker, "cliponaxis": False, **points}


def trend(
    points: Sequence[Mapping[str, Any]],
    lines: Mapping[str, tuple[str, str]],
    urls: list[str],
    unit: float = 1,
    **y: Any,
) -> Figure:
    """`lines` gives each field's name and colour. A point opens its snapshot."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers" if len(points) <= 60 else "lines",
            "name": name,
            "x": [each["takenAt"].strftime("%Y-%m-%d %H:%M:%S") for each in points],
            "y": [None if each[field] is None else each[field] / unit for each in points],
            "line": {"color": color, "width": 2},
            "meta": {"links": urls},
        }
        for field, (name, color) in lines.items()
    ]
    return figure(traces, height=220, showlegend=True, hovermode="x unified", yaxis={"rangemode": "tozero", **y})
