"""What a cluster's recorded workloads say of how long work runs and how it arrives."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, pairwise
from math import exp, inf, isqrt, log, sqrt
from random import Random
from statistics import NormalDist
from typing import NamedTuple

from dispatch.analysis import runtimes
from dispatch.analysis.runtimes import elapsed, kinship, observed_runtime, since
from dispatch.core.admission.workload import Workload
from dispatch.core.site import Site
from dispatch.scenarios.arrivals import comes_again

HOUR, DAY = 3600, 86400
LOOKBACK = 7 * DAY
FEW_RUNS = 20
# Around a typical runtime that the user gives, four runs in five are taken to lie within this factor.
TYPICAL_SPREAD = 3
_NORMAL = NormalDist()
_SPREAD = NormalDist(0, log(TYPICAL_SPREAD) / _NORMAL.inv_cdf(0.9))
# It takes this many kin to supply half the draws if their runtimes are as scattered as everyone's; fewer if they agree.
_SCATTERED_KIN_FOR_HALF = 64
_LITTLE_DOUBT = 4
# Where runtimes drift, a future goes first by the latest quarter of the runs, or sixteenth, and so on.
_ERAS = (4, 16, 64)
_LEAST_IN_ERA = 4
# Of the correlation between one submission and the next, the part that is taken to last through a whole future.
_LASTING = 0.5
_GOLDEN_RATIO = (1 + sqrt(5)) / 2
_LEAST_ARRIVALS = 20
_STRETCH = 3 * HOUR
_YEAR = 365 * DAY

# Seconds, and whether the run went on after them.
Run = tuple[int, bool]
Record = tuple[Run, list[Hashable]]


class Circle(NamedTuple):
    runs: list[Run]  # the shortest first
    doubt: float  # with this many of them to draw from, half the draws go to a wider circle


Circles = dict[Hashable, Circle]


class Past:
    def __init__(self, site: Site, typical: int) -> None:
        self.typical, self.now = typical, site.settings.start
        finishes = [time for each in site.workloads if (time := since(each.source, "Finished")) is not None]
        self.finished = len(finishes)
        # Clusters delete the oldest finished Workloads first, so the record is whole only from the first finish in it.
        self.whole_since = min(finishes, default=self.now) - self.now

        records = [(run, kinship(each)) for each in site.workloads if (run := self._run_of(each))]
        everyone = sorted(run for run, _ in records)
        self.circles = _circles(records, _scatter(everyone))
        self.tail = _tail_index(everyone)
        self.drift = _LASTING * _drift(records, self.circles)
        latest = [records[-(len(records) // part) :] for part in _ERAS if len(records) >= part * _LEAST_IN_ERA]
        self.eras = [{}, *(_circles(each, _scatter(everyone)) for each in latest if self.drift)]
        self._asked: dict[tuple[Workload, int], list[Circle]] = {}

        begin = max(self.whole_since, -LOOKBACK)
        self.recent = [each for each in site.workloads if each.created >= begin and comes_again(each)]
        self.span = -self.recent[0].created if self.recent else 0
        if self.span < HOUR or len(self.recent) < _LEAST_ARRIVALS:
            self.recent, self.span = [], 0

    def _run_of(self, workload: Workload) -> Run | None:
        if (observed := observed_runtime(workload)) is not None:
            return observed, False
        so_far = elapsed(workload, self.now)
        # Of runs older than the record only the long ones are left, yet a few finishes must not outvote them.
        counts = so_far <= -self.whole_since or self.finished < FEW_RUNS
        return (so_far, True) if so_far and counts and workload.runtime is not None else None

    def luck(self, number: int, random: Random) -> Luck:
        """Futures take the eras in turn and lean evenly either way, so that a few of them are a fair sample."""
        lean = _NORMAL.inv_cdf((0.5 + number * _GOLDEN_RATIO) % 1)
        return Luck(self, random, number % len(self.eras), lean)

    def circles_of(self, workload: Workload, era: int) -> list[Circle]:
        """Whose runs to draw from, in the order to ask them."""
        if (workload, era) not in self._asked:
            keys, records = kinship(workload), (self.eras[era], self.circles)
            # Closest kin that agree, as a nightly job's do, say more than the latest runs of other work.
            steady = [found for known in records if (found := known.get(keys[0])) and found.doubt <= _LITTLE_DOUBT]
            self._asked[workload, era] = steady + [known[key] for known in records for key in keys if key in known]
        return self._asked[workload, era]

    def arrivals(self, random: Random) -> Iterator[tuple[int, Workload]]:
        """For months ahead: a time, and the recorded workload that comes again then.

        Whole stretches are repeated, which keeps bursts together; from the same time of day where the record allows.
        """
        length, created = min(_STRETCH, self.span // 4), [each.created for each in self.recent]
        for start in range(0, 10 * LOOKBACK, length):
            if self.span >= DAY:
                same_hour = random.choice(range(start % DAY - DAY, -self.span - 1, -DAY))
                origin = min(max(same_hour + random.randint(-length, length), -self.span), -length)
            else:
                origin = random.randint(-self.span, -length)
            for each in self.recent[bisect_left(created, origin) : bisect_left(created, origin + length)]:
                yield start + 1 + each.created - origin, each


@dataclass(slots=True)
class Luck:
    """The runtimes of one future. Long runs come in spells, so its draws lean one way as far as the record's do."""

    past: Past
    random: Random
    era: int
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
        circles = past.circles_of(workload, self.era)
        rank = _NORMAL.cdf(sqrt(past.drift) * self.lean + sqrt(1 - past.drift) * random.gauss())
        while run := self._longer_run(circles, at_least, rank):
            at_least, goes_on = run
            if not goes_on:
                return at_least
            rank = random.random()
        return self._outlasting(at_least, past.tail)

    def _longer_run(self, circles: list[Circle], at_least: int, rank: float) -> Run | None:
        """The fewer close kin ran this long, the more often a wider circle is asked. None outlasts them all."""
        for runs, doubt in circles:
            first = bisect_right(runs, (at_least, True))
            longer = len(runs) - first
            if self.random.random() * (longer + (1 if runs is circles[-1].runs else doubt)) < longer:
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


def _circles(records: list[Record], everyones_scatter: float) -> Circles:
    kin: dict[Hashable, list[Run]] = defaultdict(list)
    for run, keys in records:
        for key in keys:
            kin[key].append(run)
    circles = {}
    for key, runs in kin.items():
        runs.sort()
        scatter = _scatter(runs)
        share = scatter / everyones_scatter if scatter < everyones_scatter else 1
        circles[key] = Circle(runs, max(1, _SCATTERED_KIN_FOR_HALF * share))
    return circles


def _scatter(runs: list[Run]) -> float:
    """The logarithm of P90 over P10. One that is still younger than every ended run tells nothing."""
    telling = [seconds for seconds, _ in dropwhile(lambda run: run[1], runs)]
    tenth = len(telling) // 10
    return log(telling[-1 - tenth] / telling[tenth]) if len(telling) > 1 else inf


def _tail_index(runs: list[Run]) -> float:
    """Hill's estimate from the longest runs, ended or not. At 1, the least, a run has even odds of doubling."""
    longest = runs[-isqrt(len(runs)) - 1 :]
    ended = sum(not goes_on for _, goes_on in longest[1:])
    return max(1, (ended + 1) / (sum(log(seconds / longest[0][0]) for seconds, _ in longest) + 1))


def _drift(records: list[Record], circles: Circles) -> float:
    """How alike one submission and the next rank among their kin: their correlation, or 0 if chance explains it."""
    scores = []
    for run, keys in records:
        kin = circles[keys[1]].runs
        scores.append(_NORMAL.inv_cdf((bisect_left(kin, run) + bisect_right(kin, run) + 1) / (2 * len(kin) + 2)))
    correlation = sum(a * b for a, b in pairwise(scores)) / (sum(each * each for each in scores) or 1)
    return correlation if correlation > 0 and correlation**2 * len(scores) > 9 else 0
