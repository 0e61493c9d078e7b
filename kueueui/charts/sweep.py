"""Figures of a sweep. A point is the median over the seeds, and its whiskers are their range."""

from collections.abc import Sequence
from math import inf
from statistics import median_low
from typing import Any

from dispatch.analysis.comparing.sweeps import Point
from dispatch.analysis.metrics.measures import Measure
from kueueui.charts.axes import time_unit
from kueueui.charts.theme import NEUTRAL, PALETTE, Figure, figure, label

_LABEL_WIDTH, _LABEL_HEIGHT = 0.025, 0.05  # as parts of the axes


def _along(direction: str, points: Sequence[Point], measure: Measure) -> tuple[dict[str, Any], dict[str, Any]]:
    """One coordinate of a trace, and its axis. A wait without end leaves a gap."""
    seeds = [values if inf not in (values := point.figures(measure)) else [] for point in points]
    axis: dict[str, Any] = {"title": {"text": measure.title}, "rangemode": "tozero"}
    divisor = 1
    if measure.unit == "seconds":
        unit, divisor = time_unit(max((each[-1] for each in seeds if each), default=0))
        axis["title"]["text"] += f", {unit}"
    elif measure.unit == "share":
        axis["tickformat"] = ".1~%"
    middles = [median_low(each) / divisor if each else None for each in seeds]
    above = [(each[-1] - median_low(each)) / divisor if each else 0 for each in seeds]
    below = [(median_low(each) - each[0]) / divisor if each else 0 for each in seeds]
    whiskers = {
        "array": above,
        "arrayminus": below,
        "symmetric": False,
        "thickness": 1,
        "color": NEUTRAL,
        "visible": any(above + below),
    }
    return {direction: middles, f"error_{direction}": whiskers}, axis


def _trace(points: Sequence[Point], *measures: Measure) -> dict[str, Any]:
    def words(point: Point) -> str:
        found = [f"{m.title}: {m.text(median_low(values))}" for m in measures if (values := point.figures(m))]
        return "<br>".join([f"<b>{label(point.value)}</b>", *found])

    style = {"line": {"color": PALETTE[0], "width": 2}, "marker": {"size": 7}, "cliponaxis": False}
    return {"type": "scatter", "mode": "lines+markers", "hovertext": [*map(words, points)], "hoverinfo": "text"} | style


def against_value(points: Sequence[Point], measure: Measure, number: str) -> Figure:
    """The values stand at equal steps, since a list such as 30s, 5m, 1h would crowd one end of a scale."""
    y, yaxis = _along("y", points, measure)
    xaxis = {"title": {"text": label(number)}, "type": "category"}
    trace = _trace(points, measure) | y | {"x": [label(point.value) for point in points]}
    return figure([trace], height=250, xaxis=xaxis, yaxis=yaxis)


def point_labels(names: list[str], xs: list[float | None], ys: list[float | None]) -> list[str]:
    """Points so close that their labels would overprint share one, which stands at the first."""
    drawn = {index: (x, y) for index, (x, y) in enumerate(zip(xs, ys, strict=True)) if x is not None and y is not None}
    across, up = [x for x, _ in drawn.values()] or [0], [y for _, y in drawn.values()] or [0]
    wide, high = (max(across) - min(across)) * _LABEL_WIDTH, max(up) * _LABEL_HEIGHT
    groups: dict[int, list[int]] = {}
    for index, (x, y) in drawn.items():
        near = (each for each in groups if abs(drawn[each][0] - x) <= wide and abs(drawn[each][1] - y) <= high)
        groups.setdefault(next(near, index), []).append(index)
    labels = [""] * len(names)
    for first, members in groups.items():
        is_range = len(members) > 2 and members[-1] - first == len(members) - 1
        labels[first] = f"{names[first]} – {names[members[-1]]}" if is_range else ", ".join(names[n] for n in members)
    return labels


def trade_off(points: Sequence[Point], across: Measure, up: Measure) -> Figure:
    (x, xaxis), (y, yaxis) = _along("x", points, across), _along("y", points, up)
    text = {"text": point_labels([label(each.value) for each in points], x["x"], y["y"]), "textposition": "top right"}
    trace = _trace(points, across, up) | x | y | text | {"mode": "lines+markers+text"}
    trace |= {"line": {"color": "var(--line)", "width": 1.5}, "marker": {"color": PALETTE[0], "size": 9}}
    return figure([trace], height=360, margin={"t": 20, "r": 60}, xaxis=xaxis | {"rangemode": "normal"}, yaxis=yaxis)
