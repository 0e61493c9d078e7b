"""How good forecasts turned out to be."""

from collections.abc import Sequence
from math import inf
from statistics import median
from typing import NamedTuple

from msgspec import Struct

from dispatch.analysis.forecast.starts import Start


class Checked(NamedTuple):
    start: Start
    actual: int | None  # seconds after the snapshot; None if it never started


class Score(Struct, rename="camel"):
    starts: int
    median_error: int | None  # None where most had no likely time to compare
    early: int  # before P10
    inside: int
    late: int  # after P90
    open_ended: int  # ranges with no P90, which nothing can be late for

    @property
    def inside_share(self) -> float:
        return self.inside / self.starts if self.starts else 0


def median_error(pairs: Sequence[tuple[float | None, int | None]]) -> int | None:
    """No estimate, or no start, is the worst error there is."""
    errors = [inf if estimate is None or actual is None else abs(estimate - actual) for estimate, actual in pairs]
    middle = median(errors) if errors else inf
    return None if middle == inf else round(middle)


def score(checked: Sequence[Checked]) -> Score:
    early = sum(actual is not None and (start.p10 is None or actual < start.p10) for start, actual in checked)
    late = sum(start.p90 is not None and (actual is None or actual > start.p90) for start, actual in checked)
    return Score(
        len(checked),
        median_error([(start.p50, actual) for start, actual in checked]),
        early,
        len(checked) - early - late,
        late,
        sum(start.p90 is None for start, _ in checked),
    )
