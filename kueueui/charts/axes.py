"""Axes of time, of amounts and of rows."""

from typing import Any

import polars as pl

from dispatch.words import units
from kueueui.charts.theme import label
from queues.manifests.quantities import is_bytes

_UNITS = (("days", 86400), ("hours", 3600), ("minutes", 60))


def time_unit(longest: float) -> tuple[str, int]:
    """Its name, and the seconds in it."""
    return next((each for each in _UNITS if longest >= 3 * each[1]), ("seconds", 1))


def time_axis(end: int, counted: str = "since the start") -> tuple[int, dict[str, Any]]:
    """Seconds to a unit of the axis, and the axis."""
    name, seconds = time_unit(end)
    return seconds, {"title": {"text": f"{name} {counted}"}, "range": [0, end / seconds], "hoverformat": ".3~f"}


def scale(resource: str) -> tuple[float, str]:
    """What to divide Kueue's units by on an axis, and the axis's title."""
    return units.counting_unit(resource), label(f"GiB of {resource}" if is_bytes(resource) else units.noun(resource))


def row_axis(titles: list[str]) -> dict[str, Any]:
    """Rows by number from the top, since titles need not differ."""
    ticks = {"tickvals": list(range(len(titles))), "ticktext": titles, "tickfont": {"color": "var(--text)"}}
    return ticks | {"range": [len(titles) - 0.5, -0.5], "showgrid": False, "zeroline": False, "fixedrange": True}


def nth(index: int) -> str:
    """Plotly numbers its axes x, x2, x3."""
    return str(index + 1) if index else ""


def coordinates(points: pl.DataFrame, seconds: int, divisor: float = 1) -> dict[str, list[float]]:
    return {"x": (points["time"] / seconds).round(4).to_list(), "y": (points["value"] / divisor).round(2).to_list()}
