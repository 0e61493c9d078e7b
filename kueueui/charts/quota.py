"""Figures of quota: bars by flavor, who lends to whom, and room in a topology."""

from typing import Any

import polars as pl

from dispatch.analysis.tables import inventory
from dispatch.words import units
from kueueui.charts.axes import row_axis, scale
from kueueui.charts.theme import QUOTA_COLORS, Figure, colors, figure, label, rows_height, short
from kueueui.links import Links
from queues.manifests.quantities import UNLIMITED

MOST_BARS = 18
MOST_PARTIES = 8
MOST_DOMAINS = 96
_PARTS = {"own": "used", "lent": "lent", "idle": "idle", "borrowed": "borrowed"}


def quota_bars(quota: pl.DataFrame, resource: str, links: Links) -> Figure | None:
    """A bar for each flavor, and under it one for each of its owners if all fit."""
    bars = _bars(quota, links)
    if not bars:
        return None
    divisor, title = scale(resource)
    places, traces = list(range(len(bars))), []
    shared = {"type": "bar", "orientation": "h", "y": places, "meta": {"links": [bar["url"] for bar in bars]}}
    shared |= {"hovertext": [_bar_hover(bar, resource) for bar in bars], "hoverinfo": "text"}
    begins = [0.0] * len(bars)
    for part, name in _PARTS.items():
        lengths = [_length(bar, part) / divisor for bar in bars]
        style = {"offset": -0.36, "width": 0.5, "marker": {"color": QUOTA_COLORS[name]}, "showlegend": any(lengths)}
        traces.append(shared | style | {"name": name, "x": lengths, "base": begins})
        begins = [begin + length for begin, length in zip(begins, lengths, strict=True)]
    asked = [bar["waiting"] / divisor for bar in bars]
    waiting = {"name": "demand waiting", "x": asked, "marker": {"color": QUOTA_COLORS["waiting"]}}
    traces.append(shared | waiting | {"offset": 0.19, "width": 0.15, "showlegend": any(asked)})
    # A queue far beyond the quota would squeeze the quota out of sight; its true length is in the note beside it.
    longest = min(max(*begins, *asked), 1.5 * max(begins) or max(asked)) or 1
    notes = [
        {
            "xref": "paper",
            "x": 1,
            "xanchor": "left",
            "xshift": 6,
            "y": place,
            "showarrow": False,
            "text": _bar_note(bar, resource),
        }
        for place, bar in enumerate(bars)
    ]
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"width": 1, "color": "var(--series-neutral)"}}
    totals = [place for place, bar in enumerate(bars) if "kind" not in bar]
    return figure(
        traces,
        shapes=[rule | {"y0": place - 0.5, "y1": place - 0.5} for place in totals[1:] if len(totals) < len(bars)],
        height=rows_height(len(bars), row=28 if len(bars) > 6 else 36, frame=84),
        barmode="overlay",
        showlegend=True,
        hovermode="closest",
        annotations=notes,
        margin={"r": 20 + 6.4 * max(len(str(note["text"])) for note in notes)},
        xaxis={"title": {"text": title}, "range": [0, longest], "fixedrange": True},
        yaxis=row_axis([bar["title"] for bar in bars]),
    )


def _bars(quota: pl.DataFrame, links: Links) -> list[dict[str, Any]]:
    owners = quota.filter(inventory.IS_QUEUE | (pl.col("nominal") > 0))
    owners = owners.with_columns(pl.when(inventory.IS_QUEUE).then(pl.col("used", "borrowed")).otherwise(0).name.keep())
    owners = owners.sort("waiting", "used", "node", descending=[True, True, False])
    flavors = inventory.totals(quota, "cluster", "flavor").sort(pl.col("cluster") != links.home, maintain_order=True)
    several_clusters = flavors["cluster"].n_unique() > 1
    shown = owners if owners.height + flavors.height <= MOST_BARS else owners.clear()
    bars = []
    for total in flavors.head(3 * MOST_BARS).iter_rows(named=True):
        cluster, flavor = total["cluster"], total["flavor"]
        title = (f"{short(cluster)} · " if several_clusters else "") + f"<b>{short(flavor)}</b>"
        bars.append(total | {"title": title, "name": flavor, "url": links.flavor(cluster, flavor)})
        if owners.filter(cluster=cluster, flavor=flavor).height > 1:
            for row in shown.filter(cluster=cluster, flavor=flavor).iter_rows(named=True):
                name = row["node"] if row["kind"] == "ClusterQueue" else f"cohort {row['node']}"
                url = links.to(row["kind"], cluster, row["node"])
                bars.append(row | {"title": short(name), "name": f"{name} on {flavor}", "url": url})
    return bars


def _length(bar: dict[str, Any], part: str) -> float:
    # In a flavor's total, what one queue lends another borrows: it is drawn once, as lent.
    length: float = max(0, bar[part] - bar["lent"]) if part == "borrowed" and "kind" not in bar else bar[part]
    return 0 if length >= UNLIMITED / 2 else length


def _bar_note(bar: dict[str, Any], resource: str) -> str:
    used, nominal, waiting = (units.figure(resource, bar[name]) for name in ("used", "nominal", "waiting"))
    if bar.get("kind") == "Cohort":
        return f"{units.figure(resource, bar['lent'])} of {nominal} lent"
    return f"{used} of {nominal} used" + (f", {waiting} waiting" if bar["waiting"] else "")


def _bar_hover(bar: dict[str, Any], resource: str) -> str:
    names = {"nominal": "nominal quota", "used": "used", "borrowed": "borrowed", "lent": "lent", "idle": "idle"}
    lines = (
        f"{title}: {units.figure(resource, bar[name])}" for name, title in (names | {"waiting": "waiting"}).items()
    )
    return "<br>".join([f"<b>{label(bar['name'])}</b>", *lines])


def loans(ledger: pl.DataFrame, resource: str, flavors: list[str]) -> Figure | None:
    """Lenders on the left, borrowers on the right, and between them the pool of each cohort tree and flavor."""
    if ledger.is_empty():
        return None
    pool = pl.concat_str("flavor", pl.lit(" in "), "root")
    ledger = ledger.with_columns(
        pool=pool if ledger["cluster"].n_unique() == 1 else pl.concat_str(pool, pl.lit(" on "), "cluster"),
        name=pl.when(inventory.IS_QUEUE).then("name").otherwise(pl.lit("cohort ") + pl.col("name")),
    )
    largest = ledger.group_by("pool", "flavor").agg(pl.col("lent").sum()).sort(-pl.col("lent"), "pool", "flavor")
    palette, flows = colors(flavors), []
    nodes: list[tuple[str, str]] = []
    parties = MOST_PARTIES if largest.height <= 2 else 3
    for name, flavor, total in largest.head(MOST_PARTIES // 2).rows():
        middle = len(nodes)
        nodes.append((f"{short(name, 48)}: {units.figure(resource, total)}", palette[flavor]))
        for side in ("lent", "borrowed"):
            rows = (
                ledger.filter(pl.col(side) > 0, pool=name)
                .sort(side, "name", descending=[True, False])
                .select("name", side)
                .rows()
            )
            if len(rows) > parties + 1:
                rows[parties:] = [(f"{len(rows) - parties:,} others", sum(amount for _, amount in rows[parties:]))]
            for party, amount in rows:
                flows.append((len(nodes), middle, amount) if side == "lent" else (middle, len(nodes), amount))
                nodes.append((f"{short(party)}: {units.figure(resource, amount)}", QUOTA_COLORS[side]))
    if not flows:
        return None
    sources, targets, amounts = zip(*flows, strict=True)
    labels, fills = zip(*nodes, strict=True)
    trace = {
        "type": "sankey",
        "arrangement": "fixed",
        "textfont": {"color": "var(--text)", "shadow": "none"},
        "node": {
            "label": labels,
            "color": fills,
            "thickness": 12,
            "pad": 12,
            "line": {"width": 0},
            "hoverinfo": "skip",
        },
        "link": {
            "source": sources,
            "target": targets,
            "value": amounts,
            "color": "var(--line-soft)",
            "hoverinfo": "skip",
        },
    }
    return figure([trace], height=rows_height(len(flows), row=18, frame=90))


def domain_room(domains: pl.DataFrame, resource: str) -> Figure | None:
    """Free and taken in each domain of the narrowest level that can be drawn, the Nodes' own aside."""
    if domains.is_empty():
        return None
    counts = dict(domains.group_by("depth").len().rows())
    above_nodes = set(domains.filter(pl.col("level") != "kubernetes.io/hostname")["depth"])
    depth = max((each for each in above_nodes if counts[each] <= MOST_DOMAINS), default=min(counts))
    rows = domains.filter(depth=depth).top_k(MOST_DOMAINS, by="free").sort("domain")
    divisor, title = scale(resource)
    hover = [
        f"<b>{label(name)}</b><br>{units.figure(resource, free)} of {units.figure(resource, capacity)} free"
        for name, free, capacity in rows.select("domain", "free", "capacity").rows()
    ]
    shared = {"type": "bar", "x": [label(name) for name in rows["domain"]], "hovertext": hover, "hoverinfo": "text"}
    parts = {"taken": (rows["capacity"] - rows["free"], "used"), "free": (rows["free"], "idle")}
    traces = [
        shared | {"name": name, "y": (amounts / divisor).to_list(), "marker": {"color": QUOTA_COLORS[color]}}
        for name, (amounts, color) in parts.items()
    ]
    xaxis = {"type": "category", "title": {"text": label(rows["level"][0])}}
    return figure(traces, height=260, barmode="stack", xaxis=xaxis, yaxis={"title": {"text": title}})
