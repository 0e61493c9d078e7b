"""What the fleet, shares and Karmada templates show, for one run or for several side by side."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl
from django.http import QueryDict

from dispatch.analysis.comparing.review import Review
from dispatch.analysis.comparing.sides import Side
from dispatch.analysis.fleets.shares import QueueShares
from dispatch.analysis.fleets.views import (
    TextTable,
    Views,
    cost_table,
    division_table,
    fleet_table,
    share_table,
    shares_by_queue,
    shares_matter,
    stored_views,
)
from dispatch.analysis.metrics.measures import MEASURES
from dispatch.analysis.tables.bindings import binding_list, differing_bindings
from dispatch.analysis.tables.series import dispatched_over_time
from dispatch.models import Comparison, Run
from dispatch.words.units import joined
from kueueui.charts import fleets as fleet_charts
from kueueui.charts import shares as share_charts
from kueueui.charts.theme import PALETTE, Figure, scenario_color
from kueueui.queries.listing import Listing
from queues.models import Snapshot

MOST_QUEUES, MOST_TEAMS, MOST_BINDINGS = 3, 6, 20


class Shown(NamedTuple):
    run: Run
    views: Views
    name: str = ""
    color: str = PALETTE[0]
    spread: str = ""  # of its overflow over seeds, as a sentence

    @classmethod
    def of(cls, run: Run) -> Shown:
        return cls(run, stored_views(run.document))

    @property
    def end(self) -> int:
        return int((self.run.summary or {})["end"])


class Board:
    """Templates read its properties, so only what a page shows is worked out."""

    def __init__(self, snapshot: Snapshot, runs: Sequence[Shown]) -> None:
        self.snapshot, self.runs = snapshot, runs
        self.names = [each.name for each in runs]
        self.fleets = [(each, each.views.fleet) for each in runs if each.views.fleet]
        self.divisions = [(each, each.views.karmada) for each in runs if each.views.karmada]

    @cached_property
    def worker_colors(self) -> dict[str, str]:
        weight: Counter[str] = Counter()
        for _, fleet in self.fleets:
            weight.update({each.name: each.share + len(self.runs) * each.preferred for each in fleet.workers})
        palette = fleet_charts.cluster_colors(self.snapshot.clusters, [name for name, _ in weight.most_common()])
        return {name: palette[name] for name in weight if name in palette}

    @cached_property
    def sankeys(self) -> list[Figure | None]:
        return [fleet_charts.sankey(fleet, self.worker_colors) if fleet.flows else None for _, fleet in self.fleets]

    @cached_property
    def overflows(self) -> list[Figure | None]:
        """On common axes."""
        series = {}
        for shown, fleet in self.fleets:
            if fleet.over_time and fleet.placed:
                series[shown.run] = dispatched_over_time(shown.run.table, fleet.resource, shown.end)
        end = max(shown.end for shown, _ in self.fleets)
        top = max(
            (total for each in series.values() for total in each.group_by("time").agg(pl.sum("value"))["value"]),
            default=0,
        )
        return [
            fleet_charts.overflow_over_time(
                series[shown.run],
                self.worker_colors,
                end,
                top,
                fleet.resource,
                legend=len(self.runs) == 1,
            )
            if shown.run in series
            else None
            for shown, fleet in self.fleets
        ]

    @property
    def fleet_cards(self) -> list[tuple[Any, ...]]:
        return [(*pair, *charts) for pair, *charts in zip(self.fleets, self.sankeys, self.overflows, strict=True)]

    @property
    def preference(self) -> str:
        preferred = {shown.name: joined(fleet.preferred) or "the first worker" for shown, fleet in self.fleets}
        usual = next(iter(preferred.values()))
        others = [f"in {name}, outside {workers}" for name, workers in preferred.items() if workers != usual]
        return "; ".join([f"Overflow is what runs outside {usual}", *others])

    @property
    def work_by_cluster(self) -> Figure:
        rows = [(shown.name, {each.name: each.share for each in fleet.workers}) for shown, fleet in self.fleets]
        return fleet_charts.stacked_by_cluster(rows, self.worker_colors, percent=True)

    @property
    def fleet_table(self) -> TextTable:
        return fleet_table(self.names, [each.views.fleet for each in self.runs])

    @cached_property
    def cost_table(self) -> TextTable | None:
        runs = [each.views for each in self.runs]
        return cost_table(self.names, runs) if any(each.costs for each in runs) else None

    @cached_property
    def member_colors(self) -> dict[str, str]:
        """By name while they suffice, so that a cluster keeps its colour from run to run."""
        sizes: Counter[str] = Counter()
        for _, division in self.divisions:
            sizes.update({name: each.allocatable.get("cpu", 0) for name, each in division.on_apply.members.items()})
        known = list(self.divisions[0][1].on_apply.members)
        return fleet_charts.cluster_colors(known, [name for name, _ in sizes.most_common()])

    @property
    def replicas_by_cluster(self) -> Figure:
        rows = [("In the snapshot", self.divisions[0][1].recorded)]
        for shown, division in self.divisions:
            for title, stage in (("on apply", division.on_apply), ("after a rebalance", division.rebalanced)):
                name = f"{shown.name}, {title}" if shown.name else title.capitalize()
                rows.append((name, {cluster: each.replicas for cluster, each in stage.members.items()}))
        return fleet_charts.stacked_by_cluster(rows, self.member_colors, percent=False)

    @property
    def division_table(self) -> TextTable:
        return division_table(self.names, [each.views.karmada for each in self.runs])

    def shares(self, queues: Sequence[QueueShares | None], most: int) -> dict[str, object]:
        runs = [(shown.name, shown.color, queue) for shown, queue in zip(self.runs, queues, strict=True) if queue]
        timed = any(queue.times for *_, queue in runs)
        return {
            "queue": runs[0][2].cluster_queue,
            "over_time": timed,
            "has_past": any(queue.times and queue.times[0] < 0 for *_, queue in runs),
            "chart": share_charts.shares_over_time(runs, most) if timed else share_charts.shares_now(runs),
            "left_off": len(runs[0][2].local_queues[most if timed else share_charts.MOST_BARS :]),
            "table": share_table(self.names, queues),
        }


def bindings_listing(run: Run, query: QueryDict) -> Listing:
    return Listing(
        binding_list(run.table),
        query,
        search=["binding", "policy"],
        filters={"status": "Status", "strategy": "Strategy", "namespace": "Namespace", "clusters": "Cluster"},
        sort="error,-disturbed,-disturbed_by_rebalance,binding",
    )


def _spread(side: Side) -> str:
    overflow = MEASURES["overflow"]
    if not side.repeats or not (spread := side.spread(overflow)):
        return ""
    shares = " to ".join(dict.fromkeys(map(overflow.text, spread)))
    return f"Over {len(side.seeds)} seeds, {shares} of the placements overflow; one seed is drawn."


def comparison_sections(comparison: Comparison, review: Review, *, leading: bool) -> dict[str, Any]:
    """Of the phase that says who gains and who loses, less the runs that a loop cut short.

    The sections lead the page where they are what the scenarios are about, and otherwise follow the general figures.
    """
    phase = review.detailed or review.phases[-1]
    stored = {each.position: (each.now_run if phase.clock_held else None) or each.run for each in comparison.columns}
    runs = [
        Shown(stored[side.position], side.views, side.label, scenario_color(side.position), _spread(side))
        for side in phase.sides
        if side.views and not side.broken
    ]
    board = Board(comparison.snapshot, runs)
    shared = list(filter(shares_matter, shares_by_queue([each.views for each in runs]).values()))
    dispatchers = {tuple(each.description for each in fleet.dispatchers) for _, fleet in board.fleets}
    modes_differ = any(len({each.label for each in queues if each}) > 1 for queues in shared)
    if leading != bool(board.divisions or len(dispatchers) > 1 or modes_differ):
        return {}
    context: dict[str, Any] = {"snapshot": comparison.snapshot, "board": board}
    context["shared"] = [board.shares(queues, MOST_TEAMS) for queues in shared[:MOST_QUEUES]]
    if board.divisions:
        differing = differing_bindings([each.run.table for each in runs])
        stages = (("On apply", "on_apply", "error"), ("Rebalanced", "rebalanced", "rebalance_error"))
        context["differing"] = differing.height
        context["bindings"] = [
            (
                row["binding"],
                next(each.run for n, each in enumerate(runs) if row[f"on_apply_{n}"] is not None),
                row["recorded"],
                [
                    (title, [(row[f"{split}_{n}"], row[f"{error}_{n}"]) for n in range(len(runs))])
                    for title, split, error in stages
                ],
            )
            for row in differing.head(MOST_BINDINGS).to_dicts()
        ]
    return context
