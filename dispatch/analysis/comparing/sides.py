"""One run as a column of a comparison, whether it was stored or has just been simulated."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median_low
from typing import Any

import polars as pl
from msgspec.structs import replace

from dispatch.analysis.comparing.seeds import met_chance
from dispatch.analysis.fleets.views import Views
from dispatch.analysis.metrics.measures import Measure
from dispatch.analysis.metrics.summary import Summary
from dispatch.analysis.tables import Tables, extracts

KEY = ["cluster", "namespace", "name"]


@dataclass(eq=False)
class Side:
    position: int
    name: str
    summary: Summary
    about: dict[str, Any]
    table: Tables
    repeats: Sequence[Summary] = ()  # under other seeds
    views: Views | None = None

    def caveats(self, code: str) -> list[str]:
        return [each["message"] for each in self.about["caveats"] if each["code"] == code]

    @property
    def proposed(self) -> bool:
        return bool(self.caveats("ProposedStrategy"))

    @property
    def label(self) -> str:
        return f"{self.name} (proposed)" if self.proposed and "proposed" not in self.name.lower() else self.name

    @property
    def seeds(self) -> list[Summary]:
        return [self.summary, *self.repeats]

    @property
    def broken(self) -> str:
        """Why its figures mean nothing; empty for a sound run."""
        if loop := self.about["livelock"]:
            return str(loop["message"])
        looping = sum(each.livelock for each in self.repeats)
        return f"Preemption goes in a circle under {looping} of {len(self.seeds)} seeds." if looping else ""

    @property
    def spread_unknown(self) -> bool:
        return met_chance(self.summary) and not self.repeats and not self.broken

    def typical(self, measure: Measure) -> float | None:
        """The median over the seeds."""
        values = [value for each in self.seeds if (value := measure.of(each)) is not None]
        return median_low(values) if values else None

    def spread(self, measure: Measure) -> tuple[float, float] | None:
        values = [value for each in self.seeds if (value := measure.of(each)) is not None]
        return (min(values), max(values)) if values else None

    def extract(self, name: str) -> pl.DataFrame:
        return extracts.extract(name, self.table, self.summary)

    def use(self, resource: str) -> pl.DataFrame:
        """A series by flavor. The baseline's scarce resource may not be its own."""
        if resource == self.summary.resource:
            return self.extract("use")
        return extracts.use(self.table, replace(self.summary, resource=resource))

    @cached_property
    def compared(self) -> pl.DataFrame:
        return self.extract("compared")

    @cached_property
    def workloads(self) -> pl.DataFrame:
        """Those that a scenario could affect. One starves if it waits out the assumed arrivals while they pass it."""
        rows, until = self.compared.filter("takes_part"), self.about["arrivalsEnd"]
        if until is None or self.summary.mode == "now":
            return rows.with_columns(starved=False)
        start, assumed = pl.col("last_start"), pl.col("assumed")
        passed = start.filter(assumed).min().over("cluster_queue", "flavors") < until
        return rows.with_columns(starved=(~assumed & (start >= until) & passed).fill_null(False))

    def passed_by(self, workload: dict[str, Any]) -> int:
        """How many younger workloads of its queue started ahead of it on the flavors that it got."""
        rivals = self.workloads.filter(
            pl.col("created") > workload["created"],
            pl.col("first_start").is_between(0, workload["start"], closed="left"),
            cluster_queue=workload["cluster_queue"],
            flavors=workload["flavors"],
        )
        return rivals.height


def paired(rows: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    """A row for each KEY of either, with the baseline's other columns ending in `_before`."""
    # Most scenarios leave the workloads as they are, and a join on three names costs far more than this look.
    if rows.select(KEY).equals(before.select(KEY)):
        return rows.hstack(before.drop(KEY).rename(lambda name: f"{name}_before"))
    return rows.join(before, on=KEY, how="full", coalesce=True, suffix="_before")
