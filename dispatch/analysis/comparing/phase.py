"""The runs of one mode against their baseline."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import polars as pl

from dispatch.analysis.comparing import changes
from dispatch.analysis.comparing.figures import MEAN_OF_STARTED, NEGLIGIBLE, Cell, Row, cell, figure_rows
from dispatch.analysis.comparing.groups import by_group, members
from dispatch.analysis.comparing.sides import KEY, Side
from dispatch.analysis.metrics.measures import LOWER, Measure


class Phase:
    def __init__(self, sides: Sequence[Side]) -> None:
        self.sides = sides
        self.baseline, *self.scenarios = sides
        self.clock_held = self.baseline.summary.mode == "now"
        self.resource = self.baseline.summary.resource or ""
        self._groups: dict[str, pl.DataFrame] = {}

    @property
    def arrivals_end(self) -> int | None:
        return None if self.clock_held else self.baseline.about["arrivalsEnd"]

    @property
    def is_uneventful(self) -> bool:
        """Whether every run is sound, and the same as the baseline."""
        differs = any(each.difference or each.spread for row in self.rows for each in row.cells)
        return not (differs or self.changes.height or any(side.broken for side in self.sides))

    @property
    def seeds(self) -> int:
        return max(len(side.seeds) for side in self.sides)

    @property
    def by_chance(self) -> bool:
        """Whether another seed gave other waits, so that the fate of any one workload may be luck."""
        spreads = [side.spread(MEAN_OF_STARTED) or (0, 0) for side in self.sides]
        return any(high - low > NEGLIGIBLE * high for low, high in spreads)

    @cached_property
    def _pairs(self) -> dict[Side, pl.DataFrame]:
        """A run that a loop cut short says nothing of what becomes of a workload."""
        sound = [] if self.baseline.broken else [side for side in self.scenarios if not side.broken]
        return {side: changes.changes(self.baseline, side) for side in sound}

    @cached_property
    def changed(self) -> dict[Side, pl.DataFrame]:
        """The workloads that fare otherwise, worst first. Assumed ones count only in the figures."""
        real = pl.col("change").is_not_null() & ~pl.col("assumed")
        return {side: changes.worst_first(rows.filter(real)) for side, rows in self._pairs.items()}

    def counts(self, side: Side) -> Counter[str]:
        if side not in self.changed:
            return Counter()
        return Counter(dict(self.changed[side]["change"].value_counts().sort("change").rows()))

    @cached_property
    def rows(self) -> list[Row]:
        kinds = [set(self._pairs[side]["change"].unique()) if side in self._pairs else set() for side in self.sides]
        same_work = [not each & {changes.STOPS, changes.STARTS} for each in kinds]
        rows = figure_rows(self.sides, same_work, [changes.STOPS in each for each in kinds])
        if self.arrivals_end is not None:
            after = next((index for index, row in enumerate(rows) if row.name == "never-started"), 0)
            rows.insert(after + 1, Row("starved", "Starve while work arrives", [*map(self._starved, self.sides)]))
        return rows

    def _starved(self, side: Side) -> Cell:
        counts = {
            id(each): run.workloads.filter("starved").height for run in (side, self.baseline) for each in run.seeds
        }
        return cell(Measure("starved", "", "count", LOWER, lambda figures: counts[id(figures)]), side, self.baseline)

    def cells(self, side: Side) -> dict[str, Cell]:
        return {row.name: row.cells[self.sides.index(side)] for row in self.rows}

    @cached_property
    def _members(self) -> pl.DataFrame:
        return members(self.sides)

    def groups(self, grouping: str) -> pl.DataFrame:
        if grouping not in self._groups:
            self._groups[grouping] = by_group(self.sides, self._members, grouping)
        return self._groups[grouping]

    @cached_property
    def changes(self) -> pl.DataFrame:
        """A row for each workload and scenario in which it fares otherwise."""
        fate = ["state", "start", "ran_on", "flavors", "preemptions"]
        columns = [*KEY, "local_queue", "priority", "size", "change", "delay", *fate, *(f"{n}_before" for n in fate)]
        changed = self.changed or {self.baseline: changes.changes(self.baseline, self.baseline).clear()}
        return pl.concat(
            rows.select(pl.lit(side.label).alias("run"), pl.lit(side.position).alias("position"), *columns)
            for side, rows in changed.items()
        )

    def fates_of(self, workloads: pl.DataFrame) -> list[list[dict[str, Any] | None]]:
        """For each row of KEY, what becomes of it on each side; None on a broken one."""
        keys = workloads.select(KEY)
        namesakes = pl.col("name").is_in(keys["name"].implode())
        found = {
            side: keys.join(rows.filter(namesakes), on=KEY, how="left", maintain_order="left")
            for side, rows in (self._pairs | {self.baseline: changes.fates(self.baseline)}).items()
        }
        columns = [found[side].to_dicts() if side in found else [None] * keys.height for side in self.sides]
        return [list(row) for row in zip(*columns, strict=True)]
