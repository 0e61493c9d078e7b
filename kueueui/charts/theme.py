"""Colours, labels and the frame of a figure.

Figures are plain dicts: plotly.graph_objects would validate every point, which takes longer than the rest of a page.
Fonts, grids and backgrounds are set in the browser, to suit the light or dark theme. Any colour may be written
`var(--name)`, and then follows the stylesheet.
"""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

Figure = dict[str, Any]

# Okabe and Ito's colours for colour-blind readers, with their yellow and black exchanged for Paul Tol's indigo and
# olive, which show on both backgrounds. The values are in static/css/app.css.
PALETTE = tuple(f"var(--series-{number})" for number in range(1, 9))
NEUTRAL = "var(--series-neutral)"

QUOTA_COLORS = {name: f"var(--quota-{name})" for name in ("used", "borrowed", "lent", "idle", "waiting")}
WORSE = "var(--worse)"


def colors(names: Iterable[str]) -> dict[str, str]:
    """A colour for each flavor or cluster. Pass all the snapshot's names, and each keeps its colour on every page.

    Going by rank and not by hash means that up to eight names never share a colour.
    """
    return {name: PALETTE[rank % len(PALETTE)] for rank, name in enumerate(sorted(set(names)))}


def scenario_color(position: int) -> str:
    """By column of a comparison; the unchanged snapshot is grey."""
    return PALETTE[(position - 1) % len(PALETTE)] if position else NEUTRAL


def label(text: str) -> str:
    """A user's text for any place in a figure, where Plotly would otherwise read tags and `%{…}` in it."""
    return escape(text, quote=False).replace("%{", "&#37;{")


def short(name: str, most: int = 36) -> str:
    return label(name if len(name) <= most else f"{name[: most - 11]}…{name[-10:]}")


def figure(traces: Sequence[dict[str, Any]], *, height: int = 300, **layout: Any) -> Figure:
    """For the `{% chart %}` tag. A trace's `meta={"links": [...]}` gives each of its points a page to open."""
    return {"data": list(traces), "layout": {"height": height, **layout}}


def rows_height(rows: int, *, row: int = 26, frame: int = 80) -> int:
    """The height of a horizontal bar chart."""
    return frame + row * max(rows, 2)
