"""Figures of a fleet: where the work goes, under MultiKueue and under Karmada."""

from collections import Counter
from collections.abc import Mapping, Sequence

import polars as pl

from dispatch.analysis.fleets.dispatching import FleetFigures, Flow
from dispatch.words.units import counted
from kueueui.charts.axes import row_axis, scale, time_axis
from kueueui.charts.theme import NEUTRAL, PALETTE, Figure, colors, figure, label, rows_height, short

OTHERS = "other clusters"
WAITING = "still waiting"
MOST_SOURCES = 6


def cluster_colors(known: Sequence[str], by_importance: Sequence[str]) -> dict[str, str]:
    """The colours of the snapshot's other pages while they suffice. After that, only the first clusters have one."""
    names = [*sorted(known), *(name for name in dict.fromkeys(by_importance) if name not in known)]
    if len(names) <= len(PALETTE):
        return colors(known) | dict(zip(names[len(known) :], PALETTE[len(known) :], strict=False))
    return dict(zip(dict.fromkeys(by_importance), PALETTE, strict=False))


def sankey(fleet: FleetFigures, palette: Mapping[str, str]) -> Figure:
    """Races are grey. Those that wait are left out where they would dwarf the rest."""
    waiting = sum(flow.workloads for flow in fleet.flows if flow.cluster is None)
    flows = [flow for flow in fleet.flows if flow.cluster or waiting <= fleet.placed or not fleet.placed]
    origins, sources = _origins(flows)
    links: Counter[tuple[str, str, bool]] = Counter()
    totals: Counter[str] = Counter()
    for flow, origin in zip(flows, origins, strict=True):
        target = WAITING if flow.cluster is None else flow.cluster if flow.cluster in palette else OTHERS
        links += {(origin, target, False): flow.workloads - flow.raced, (origin, target, True): flow.raced}
        totals[target] += flow.workloads
    targets = [name for name in (*palette, OTHERS, WAITING) if name in totals]
    color = {**palette, OTHERS: NEUTRAL, WAITING: "var(--quota-idle)"}
    trace = {
        "type": "sankey",
        "arrangement": "fixed",
        "valueformat": ",d",
        "textfont": {"color": "var(--text)", "shadow": "none"},
        "node": {
            "label": [*map(short, sources), *(f"{short(name)} · {totals[name]:,}" for name in targets)],
            "color": [NEUTRAL] * len(sources) + [color[name] for name in targets],
            "sort": "input",
            "pad": 12,
            "thickness": 12,
            "line": {"width": 0},
            "hovertemplate": "%{label}<extra>%{value}</extra>",
        },
        "link": {
            "source": [sources.index(source) for source, _, _ in links],
            "target": [len(sources) + targets.index(target) for _, target, _ in links],
            "value": list(links.values()),
            "color": [NEUTRAL if raced else color[target] for _, target, raced in links],
            "label": [" by a race" if raced else "" for _, _, raced in links],
            "hovertemplate": "%{source.label}: %{value}%{label}<extra></extra>",
        },
    }
    return figure([trace], height=_height(palette), margin={"t": 12, "b": 12, "l": 4, "r": 4})


def _origins(flows: Sequence[Flow]) -> tuple[list[str], list[str]]:
    """Each flow's source, and all of them in order: LocalQueues, or ClusterQueues where that keeps them few."""
    teams, queues = [flow.local_queue for flow in flows], [flow.cluster_queue for flow in flows]
    names = teams if len(set(teams)) <= MOST_SOURCES or len(set(queues)) == 1 else queues
    sizes: Counter[str] = Counter()
    for name, flow in zip(names, flows, strict=True):
        sizes[name] += flow.workloads
    named = sorted(name for name, _ in sizes.most_common(MOST_SOURCES))
    rest = counted(len(sizes) - len(named), "other queue")
    return [name if name in named else rest for name in names], named + ([rest] if len(sizes) > len(named) else [])


def _height(palette: Mapping[str, str]) -> int:
    return 240 if len(palette) < 6 else 340


def stacked_by_cluster(
    rows: Sequence[tuple[str, Mapping[str, float]]], palette: Mapping[str, str], *, percent: bool
) -> Figure:
    """A bar for each row, divided among the clusters."""
    form = ".0%" if percent else ",d"
    longest = max((sum(values.values()) for _, values in rows), default=0)
    parts = {name: [values.get(name, 0) for _, values in rows] for name in palette}
    parts[OTHERS] = [sum(value for name, value in values.items() if name not in palette) for _, values in rows]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(name),
            "x": values,
            "marker": {"color": palette.get(name, NEUTRAL), "line": {"color": "var(--surface)", "width": 1}},
            "text": [format(value, form) if value else "" for value in values],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "hovertemplate": f"{label(name)}: %{{x:{form}}}<extra></extra>",
        }
        for name, values in parts.items()
        if any(values)
    ]
    return figure(
        traces,
        height=rows_height(len(rows), row=32),
        barmode="stack",
        showlegend=True,
        uniformtext={"mode": "hide", "minsize": 11},
        # On a short axis of counts, ticks would fall between whole numbers.
        xaxis={"tickformat": form, "fixedrange": True, **({"dtick": 1} if not percent and longest < 10 else {})},
        yaxis=row_axis([short(name, 60) for name, _ in rows]),
    )


def overflow_over_time(
    series: pl.DataFrame, palette: Mapping[str, str], end: int, top: float, resource: str, *, legend: bool
) -> Figure:
    """Stacked in the order of preference, so that all above the lowest band is overflow."""
    (size, xaxis), (whole, unit) = time_axis(end), scale(resource)
    key = pl.when(pl.col("key").is_in(list(palette))).then("key").otherwise(pl.lit(OTHERS))
    bands = series.group_by(key, "time").agg(pl.col("value").sum()).sort("time").partition_by("key", as_dict=True)
    traces = [
        {
            "name": label(name),
            "x": (band["time"] / size).round(3).to_list(),
            "y": (band["value"] / whole).round(2).to_list(),
            "stackgroup": "all",
            "line": {"shape": "hv", "width": 0, "color": palette.get(name, NEUTRAL)},
            "fillcolor": palette.get(name, NEUTRAL),
        }
        for name in [*palette, OTHERS]
        if (band := bands.get((name,))) is not None
    ]
    return figure(
        traces,
        height=_height(palette) if legend else 180,
        hovermode="x unified",
        showlegend=legend,
        xaxis=xaxis,
        yaxis={"title": {"text": unit}, "range": [0, 1.05 * top / whole]},
    )
