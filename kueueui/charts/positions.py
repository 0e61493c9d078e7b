"""Each queue's waiting workloads in order, coloured by why they wait."""

from functools import lru_cache
from textwrap import wrap
from typing import Any

import polars as pl

from dispatch.analysis.tables import inventory
from dispatch.words import units
from kueueui.charts.axes import row_axis
from kueueui.charts.theme import Figure, figure, label, rows_height, short
from kueueui.links import Links

MOST_QUEUES = 10
MOST_POSITIONS = 24
_DARK = "#10141a"
# The fill, and a colour for text that can be read on it in both themes.
WHY_COLORS = {
    inventory.QUOTA: ("var(--series-2)", _DARK),
    inventory.BLOCKED: ("var(--series-3)", _DARK),
    inventory.BEHIND: ("var(--series-neutral)", _DARK),
    inventory.NODES: ("var(--series-4)", _DARK),
    inventory.WORKER: ("var(--series-5)", _DARK),
    inventory.CHECK: ("var(--series-1)", "#ffffff"),
    inventory.PASSED_OVER: ("var(--series-8)", _DARK),
    inventory.HELD: ("var(--quota-idle)", "var(--text)"),
    inventory.NEVER: ("var(--text)", "var(--surface)"),
}


def queue_positions(workloads: pl.DataFrame, resource: str, links: Links) -> Figure | None:
    """The front of the longest queues among rows of `inventory.workloads`. A cell shows the workload's size."""
    queued = workloads.select("cluster", "cluster_queue", "position").with_row_index("index").drop_nulls("position")
    queues = (
        queued.group_by("cluster", "cluster_queue")
        .len()
        .sort("len", "cluster_queue", "cluster", descending=[True, False, False])
    )
    if queues.is_empty():
        return None
    longest = queues.head(MOST_QUEUES).with_row_index("row")
    cells = queued.join(longest, on=["cluster", "cluster_queue"]).sort("row", "position")
    cells = cells.with_columns(column=pl.int_range(pl.len()).over("row")).filter(pl.col("column") < MOST_POSITIONS)
    cells = cells.select("row", "column").hstack(workloads[cells["index"]])
    traces = []
    for why, (fill, ink) in WHY_COLORS.items():
        if rows := cells.filter(why=why).to_dicts():
            traces.append(
                {
                    "type": "bar",
                    "orientation": "h",
                    "name": why,
                    "y": [row["row"] for row in rows],
                    "base": [row["column"] - 0.46 for row in rows],
                    "x": [0.92] * len(rows),
                    "width": 0.76,
                    "marker": {"color": fill, "cornerradius": 3},
                    "text": [_size(row, resource) for row in rows],
                    "textposition": "inside",
                    "insidetextanchor": "middle",
                    "textangle": 0,
                    "textfont": {"color": ink},
                    "hovertext": [_hover(row) for row in rows],
                    "hoverinfo": "text",
                    "meta": {"links": [links.workload(row["cluster"], row["namespace"], row["name"]) for row in rows]},
                }
            )
    width = max(12, min(MOST_POSITIONS, longest["len"][0]))
    more = [
        {"x": width - 0.4, "xanchor": "left", "y": row, "showarrow": False, "text": f"+{count - width:,}"}
        for row, count in enumerate(longest["len"])
        if count > width
    ]
    several_clusters = longest["cluster"].n_unique() > 1
    titles = [short(f"{cluster} · {name}" if several_clusters else name) for _, cluster, name, _ in longest.rows()]
    # A search may leave gaps; the cells then show the order, and not the positions themselves.
    whole = (cells["column"] == cells["position"]).all()
    xaxis = {"range": [-0.5, width - 0.5 + 2 * bool(more)], "showgrid": False, "zeroline": False, "fixedrange": True}
    xaxis |= {
        "tickvals": list(range(width)) if whole else [],
        "tickangle": 0,
        "title": {"text": "position" if whole else "in order"},
    }
    height = rows_height(len(titles), row=32, frame=90)
    return figure(
        traces, height=height, barmode="overlay", showlegend=True, annotations=more, xaxis=xaxis, yaxis=row_axis(titles)
    )


def _size(row: dict[str, Any], resource: str) -> str:
    """One that asks for none of the resource shows what it does ask for."""
    return units.figure(resource, row["amount"]) if row["amount"] else label(units.first_amount(row["size"]))


def _hover(row: dict[str, Any]) -> str:
    lines = [
        f"position {row['position']}, priority {row['priority']}, has waited {units.duration(row['wait'])}",
        row["size"],
        f"can use {units.joined(row['flavors']) or 'no flavor'}",
        *_wrapped(row["message"]),
    ]
    return "<br>".join([f"<b>{label(row['namespace'])}/{label(row['name'])}</b>", *map(label, lines)])


@lru_cache(maxsize=MOST_QUEUES * MOST_POSITIONS)
def _wrapped(message: str) -> list[str]:
    """Most cells share a few messages, and wrapping each anew would take longer than the rest of the figure."""
    return wrap(message, 64)
