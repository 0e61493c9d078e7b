"""What a cluster's recorded workloads say of how long work runs and how it arrives."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import exp, isqrt, log, sqrt
from random import Random
from statistics import NormalDist

from dispatch.analysis import runtimes
from dispatch.analysis.runtimes import elapsed, kinship, observed_runtime, since
from dispatch.core.admission.workload import Workload
from dispatch.core.site import Site

HOUR, DAY = 3600, 86400
LOOKBACK = 7 * DAY
FEW_RUNS = 20
# Around a typical runtime that the user gives, four runs in five are taken to lie within this factor.
TYPICAL_SPREAD = 3
_NORMAL = NormalDist()
_SPREAD = NormalDist(0, log(TYPICAL_SPREAD) / _NORMAL.inv_cdf(0.9))
# With this many kin, half the draws come from them and half from a wider circle.
_KIN_FOR_HALF = 4
# Where runtimes drift, a future goes first by the latest quarter of the runs, or sixteenth, and so on.
_ERAS = (4, 16, 64)
_LEAST_ARRIVALS = 20
_STRETCH = 3 * HOUR
_YEAR = 365 * DAY

# Seconds, and whether the run went on after them.
Run = tuple[int, bool]
Record = tuple[Run, list[Hashable]]
Circles = dict[Hashable, list[Run]]


class Past:
    def __init__(self, site: Site, typical: int) -> None:
        self.typical, self.now = typical, site.settings.start
        finishes = [time for each in site.workloads if (time := since(each.source, "Finished")) is not None]
        self.finished = len(finishes)
        # Clusters delete the oldest finished Workloads first, so the record is whole only from the first finish in it.
        self.whole_since = min(finishes, default=self.now) - self.now

        records = [(run, kinship(each)) for each in site.workloads if (run := self._run_of(each))]
        self.circles = _circles(records)
        self.tail = _tail_index(self.circles.get(None, []))
        self.drift = _drift(records, self.circles)
        latest = [records[-(len(records) // part) :] for part in _ERAS if len(records) >= part * _KIN_FOR_HALF]
        self.eras = [{}, *map(_circles, latest if self.drift else [])]
        self.kinship: dict[Workload, list[Hashable]] = {}

        begin = max(self.whole_since, -LOOKBACK)
        self.recent = [
            each
            for each in site.workloads
            if begin <= each.created <= 0 and each.runtime is not None and each.source.spec.active
        ]
        self.span = -self.recent[0].created if self.recent else 0
        if self.span < HOUR or len(self.recent) < _LEAST_ARRIVALS:
            self.recent, self.span = [], 0
        self._created = [each.created for each in self.recent]

    def _run_of(self, workload: Workload) -> Run | None:
        if (observed := observed_runtime(workload)) is not None:
            return observed, False
        so_far = elapsed(workload, self.now)
        # Of runs older than the record only the long ones are left, yet a few finishes must not outvote them.
        counts = so_far <= -self.whole_since or self.finished < FEW_RUNS
        return (so_far, True) if so_far and counts and workload.runtime is not None else None

    def luck(self, random: Random) -> "Luck":
        return Luck(self, random, random.choice(self.eras), random.gauss())

    def arrivals(self, random: Random) -> Iterator[tuple[int, Workload]]:
        """For months ahead: a time, and the recorded workload that comes again then.

        Whole stretches are repeated, which keeps bursts together; from the same time of day where the record allows.
        """
        length = min(_STRETCH, self.span // 4)
        for start in range(0, 10 * LOOKBACK, length):
            if self.span >= DAY:
                same_hour = random.choice(range(start % DAY - DAY, -self.span - 1, -DAY))
                origin = min(max(same_hour + random.randint(-length, length), -self.span), -length)
            else:
                origin = random.randint(-self.span, -length)
            for each in self.recent[bisect_left(self._created, origin) : bisect_left(self._created, origin + length)]:
                yield start + 1 + each.created - origin, each


@dataclass(slots=True)
class Luck:
    """The runtimes of one future. Long runs come in spells, so its draws lean one way as far as the record's do."""

    past: Past
    random: Random
    era: Circles
    lean: float  # in standard deviations

    def runtime(self, workload: Workload) -> int | None:
        """Longer than it has run already. What is stated, observed or a limit is not drawn."""
        if not is_drawn(workload):
            return workload.runtime
        so_far = elapsed(workload, self.past.now)
        similar = workload.runtime_source == runtimes.SIMILAR
        drawn = self._like_its_kin(workload, so_far) if similar else self._near_typical(so_far)
        return min(drawn, workload.source.spec.maximum_execution_time_seconds or drawn)

    def _like_its_kin(self, workload: Workload, at_least: int) -> int:
        """A Kaplan-Meier draw: picking a run that has not ended only raises the least that the answer can be."""
        past, random = self.past, self.random
        keys = past.kinship.get(workload) or past.kinship.setdefault(workload, kinship(workload))
        circles = [known[key] for known in (self.era, past.circles) for key in keys if key in known]
        rank = _NORMAL.cdf(sqrt(past.drift) * self.lean + sqrt(1 - past.drift) * random.gauss())
        while run := self._longer_run(circles, at_least, rank):
            at_least, goes_on = run
            if not goes_on:
                return at_least
            rank = random.random()
        return self._outlasting(at_least, past.tail)

    def _longer_run(self, circles: list[list[Run]], at_least: int, rank: float) -> Run | None:
        """The fewer close kin ran this long, the more often a wider circle is asked. None outlasts them all."""
        for runs in circles:
            first = bisect_right(runs, (at_least, True))
            longer = len(runs) - first
            if self.random.random() * (longer + (1 if runs is circles[-1] else _KIN_FOR_HALF)) < longer:
                return runs[first + min(int(rank * longer), longer - 1)]
        return None

    def _near_typical(self, at_least: int) -> int:
        passed = _SPREAD.cdf(log(at_least / self.past.typical)) if at_least else 0
        if passed > 0.9:
            return self._outlasting(at_least, 1)
        factor = exp(_SPREAD.inv_cdf(self.random.uniform(passed + 1e-9, 1 - 1e-9)))
        return max(at_least + 1, round(self.past.typical * factor))

    def _outlasting(self, at_least: int, tail_index: float) -> int:
        """Past all that is known, runtimes follow a power law."""
        return at_least + 1 + min(_YEAR, int(at_least * (self.random.paretovariate(tail_index) - 1)))


def is_drawn(workload: Workload) -> bool:
    return workload.runtime_source in (runtimes.SIMILAR, runtimes.DEFAULT)


def _circles(records: list[Record]) -> Circles:
    circles: Circles = defaultdict(list)
    for run, keys in records:
        for key in keys:
            circles[key].append(run)
    return {key: sorted(runs) for key, runs in circles.items()}


def _tail_index(runs: list[Run]) -> float:
    """Hill's estimate from the longest runs, ended or not. At 1, the least, a run has even odds of doubling."""
    longest = runs[-isqrt(len(runs)) - 1 :]
    ended = sum(not goes_on for _, goes_on in longest[1:])
    return max(1, (ended + 1) / (sum(log(seconds / longest[0][0]) for seconds, _ in longest) + 1))


def _drift(records: list[Record], circles: Circles) -> float:
    """How alike one submission and the next rank among their kin: their correlation, or 0 if chance explains it."""
    scores = []
    for run, keys in records:
        kin = circles[keys[1]]
        scores.append(_NORMAL.inv_cdf((bisect_left(kin, run) + bisect_right(kin, run) + 1) / (2 * len(kin) + 2)))
    correlation = sum(a * b for a, b in pairwise(scores)) / (sum(each * each for each in scores) or 1)
    return correlation if correlation > 0 and correlation**2 * len(scores) > 9 else 0
