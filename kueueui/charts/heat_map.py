"""Use over nominal quota, by ClusterQueue and flavor."""

from typing import Any

import polars as pl

from dispatch.analysis.tables import inventory
from dispatch.words import units
from kueueui.charts.axes import row_axis
from kueueui.charts.theme import QUOTA_COLORS, Figure, figure, label, rows_height, short
from kueueui.links import Links

MOST_QUEUES = 2000
MOST_FLAVORS = 36
# Up to so many queues, each has a column with its name; beyond, a flavor's queues run on in lines of `_LINE`.
_NAMED = 50
_LINE = 100
_WITH_FIGURES = 8
_STYLE = {
    "type": "heatmap",
    "zmin": 0,
    "zmax": 200,
    "colorscale": [[0, QUOTA_COLORS["idle"]], [0.5, QUOTA_COLORS["used"]], [1, "var(--series-6)"]],
    "colorbar": {
        "thickness": 10,
        "outlinewidth": 0,
        "tickvals": [0, 100, 200],
        "ticktext": ["idle", "nominal", "twice or more"],
    },
    "hoverinfo": "text",
    "hoverongaps": False,
    "xgap": 2,
    "ygap": 2,
}
Grid = list[list[dict[str, Any] | None]]


def heat_map(quota: pl.DataFrame, queues: pl.DataFrame, resource: str, links: Links) -> Figure | None:
    """For rows of `inventory.cluster_queues`, in their order. Those without quota of the resource are left out."""
    keys, quota = ["cluster", "node"], quota.filter(inventory.IS_QUEUE)
    queues = queues.select("cluster", node="name").join(quota, on=keys, how="semi", maintain_order="left")
    queues = queues.head(MOST_QUEUES).with_row_index("column")
    cells = quota.join(queues, on=keys).sort("flavor", "column")
    if cells.height < 2:
        return None
    by_flavor = dict(list(cells.rows_by_key("flavor", named=True, include_key=True).items())[:MOST_FLAVORS])
    several_clusters = queues["cluster"].n_unique() > 1
    names = [f"{cluster} · {name}" if several_clusters else name for _, cluster, name in queues.rows()]
    xaxis: dict[str, Any] = {"showgrid": False, "zeroline": False, "fixedrange": True}
    if len(names) <= _NAMED:
        grid, titles = _in_columns(by_flavor, len(names))
        xaxis |= {"tickvals": list(range(len(names))), "ticktext": [short(name, 24) for name in names]}
        height = rows_height(len(grid), row=36, frame=50 if len(names) <= _WITH_FIGURES else 130)
    else:
        grid, titles = _in_lines(by_flavor)
        xaxis |= {"visible": False}
        height = max(110, rows_height(len(grid), row=14, frame=24))

    def use(cell: dict[str, Any]) -> str:
        return f"{units.figure(resource, cell['used'])} of {units.figure(resource, cell['nominal'])}"

    def hover(cell: dict[str, Any]) -> str:
        waiting = f", {units.figure(resource, cell['waiting'])} waiting" if cell["waiting"] else ""
        return f"<b>{label(names[cell['column']])}</b> on {label(cell['flavor'])}<br>{use(cell)} used{waiting}"

    urls = [links.cluster_queue(cluster, name) for _, cluster, name in queues.rows()]
    places = {f"{y},{x}": urls[cell["column"]] for y, line in enumerate(grid) for x, cell in enumerate(line) if cell}
    trace = _STYLE | {
        "z": [[cell and _percent(cell) for cell in line] for line in grid],
        "hovertext": [[cell and hover(cell) for cell in line] for line in grid],
        "meta": {"links": places},
    }
    if len(names) <= _WITH_FIGURES:
        trace |= {"text": [[use(cell) if cell else "" for cell in line] for line in grid], "texttemplate": "%{text}"}
    return figure([trace], height=height, xaxis=xaxis, yaxis=row_axis(titles) | {"ticks": ""})


def _percent(cell: dict[str, Any]) -> int:
    return round(100 * cell["used"] / cell["nominal"]) if cell["nominal"] else 200 * bool(cell["used"])


def _in_columns(by_flavor: dict[str, list[dict[str, Any]]], width: int) -> tuple[Grid, list[str]]:
    lines = ({cell["column"]: cell for cell in cells} for cells in by_flavor.values())
    return [[line.get(column) for column in range(width)] for line in lines], [short(name) for name in by_flavor]


def _in_lines(by_flavor: dict[str, list[dict[str, Any]]]) -> tuple[Grid, list[str]]:
    """An empty line parts the flavors."""
    width = min(_LINE, max(map(len, by_flavor.values())))
    grid: Grid = []
    titles = []
    for flavor, cells in by_flavor.items():
        for start in range(0, len(cells) + width, width):
            line = cells[start : start + width]
            grid.append([*line, *[None] * (width - len(line))])
            titles.append("" if start else short(flavor))
    return grid[:-1], titles[:-1]
