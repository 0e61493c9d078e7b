"""Each LocalQueue's share against its entitlement."""

from collections.abc import Sequence
from math import ceil
from textwrap import wrap
from typing import Any

from dispatch.analysis.fleets.shares import QueueShares
from kueueui.charts.axes import nth, time_axis
from kueueui.charts.theme import Figure, figure, label, rows_height

MOST_BARS = 20
_ROW = 96
_PAST = {
    "type": "rect",
    "yref": "paper",
    "y0": 0,
    "y1": 1,
    "layer": "below",
    "fillcolor": "var(--line-soft)",
    "line": {"width": 0},
}
_ENTITLEMENT = {"name": "Entitlement", "legendgroup": "entitlement"}


def shares_over_time(runs: Sequence[tuple[str, str, QueueShares]], most: int) -> Figure:
    """A row for each LocalQueue and a column for each run, which comes with its name and colour."""
    charted = (each.local_queue for *_, queue in runs for each in queue.local_queues if each.shares)
    teams = list(dict.fromkeys(charted))[:most]
    end = max(queue.times[-1] for *_, queue in runs if queue.times)
    size, xaxis = time_axis(end)
    since = min(queue.times[0] for *_, queue in runs if queue.times) / size
    xaxis["range"][0] = since
    past = []
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {}
    notes = []
    for column, (name, color, queue) in enumerate(runs):
        x, times = f"x{nth(column)}", [round(time / size, 3) for time in queue.times]
        layout[f"xaxis{nth(column)}"] = xaxis | {"nticks": 5, "matches": "x" if column else None}
        notes.append(
            {
                "text": "<br>".join(map(label, wrap(name, 150 // len(runs)))),
                "xref": f"{x} domain",
                "yref": "paper",
                "y": 1,
                "yshift": 22,
                "font": {"color": "var(--text)", "weight": 600},
            }
        )
        past += [_PAST | {"xref": x, "x0": since, "x1": 0}] if since < 0 else []
        for each in queue.local_queues:
            if each.local_queue in teams and each.shares:
                row = teams.index(each.local_queue)
                y = f"y{nth(row)}"
                common = {
                    "x": times,
                    "xaxis": x,
                    "yaxis": y,
                    "mode": "lines",
                    "showlegend": False,
                    "yhoverformat": ".0%",
                }
                traces += [
                    common
                    | {
                        "name": "Share",
                        "y": [*each.shares, each.shares[-1]],
                        "fill": "tozeroy",
                        "line": {"shape": "hv", "width": 1, "color": color},
                    },
                    common
                    | {
                        "name": "Entitlement",
                        "y": [*each.entitlements, each.entitlements[-1]],
                        "line": {"shape": "hv", "width": 1.5, "dash": "dot", "color": "var(--text)"},
                    },
                ]
                notes.append(
                    {
                        "text": f"{label(each.local_queue)} · weight {each.weight:g}",
                        "xref": f"{x} domain",
                        "yref": f"{y} domain",
                        "y": 1,
                    }
                )
    # As the queue drains, the last teams are entitled to all of it; that alone must not flatten the rest.
    peak = max(max(each.entitlement, *each.shares) for *_, queue in runs for each in queue.local_queues if each.shares)
    most_held = max(1, ceil(round(peak * 10, 3))) / 10
    for row in range(len(teams)):
        layout[f"yaxis{nth(row)}"] = {
            "range": [0, 1.03 * most_held],
            "tickvals": [0, most_held / 2, most_held],
            "tickformat": ".0%",
            "fixedrange": True,
        }
    top = 24 + 40 * (len(runs) > 1)
    return figure(
        traces,
        height=_ROW * len(teams) + top + 50,
        grid={"rows": len(teams), "columns": len(runs), "pattern": "coupled", "xgap": 0.08, "ygap": 0.28},
        annotations=[
            note | {"x": 0, "xanchor": "left", "yanchor": "bottom", "align": "left", "showarrow": False}
            for note in notes
        ],
        shapes=past,
        margin={"t": top},
        hovermode="x unified",
        **layout,
    )


def shares_now(runs: Sequence[tuple[str, str, QueueShares]]) -> Figure:
    """A bar for each LocalQueue and run, and a mark at its entitlement."""
    teams = list(dict.fromkeys(each.local_queue for *_, queue in runs for each in queue.local_queues))[:MOST_BARS]
    traces: list[dict[str, Any]] = []
    for number, (name, color, queue) in enumerate(runs):
        shown = [each for each in queue.local_queues if each.local_queue in teams]
        common = {
            "y": [label(each.local_queue) for each in shown],
            "orientation": "h",
            "offsetgroup": number,
            "xhoverformat": ".0%",
        }
        mark = {"symbol": "line-ns", "size": 14, "line": {"width": 2, "color": "var(--text)"}}
        traces += [
            common
            | {
                "type": "bar",
                "name": label(name) or "Share",
                "x": [each.share for each in shown],
                "marker": {"color": color},
            },
            common
            | _ENTITLEMENT
            | {
                "mode": "markers",
                "x": [each.entitlement for each in shown],
                "marker": mark,
                "showlegend": number == len(runs) - 1,
            },
        ]
    return figure(
        traces,
        height=rows_height(len(teams), row=14 + 16 * len(runs)),
        scattermode="group",
        scattergap=0.3,
        xaxis={"tickformat": ".0%", "range": [0, 1.01]},
        yaxis={"type": "category", "autorange": "reversed"},
    )
