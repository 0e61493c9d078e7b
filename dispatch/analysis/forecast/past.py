"""What a cluster's recorded workloads say of how long work runs and how it arrives."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from math import exp, isqrt, log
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
_SPREAD = NormalDist(0, log(TYPICAL_SPREAD) / NormalDist().inv_cdf(0.9))
# With this many kin, half the draws come from them and half from a wider circle.
_KIN_FOR_HALF = 4
_LEAST_ARRIVALS = 20
_STRETCH = 3 * HOUR
_YEAR = 365 * DAY

# Seconds, and whether the run went on after them.
Run = tuple[int, bool]


class Past:
    def __init__(self, site: Site, typical: int) -> None:
        self.typical, self.now = typical, site.settings.start
        finishes = [time for each in site.workloads if (time := since(each.source, "Finished")) is not None]
        # Clusters delete the oldest finished Workloads first, so the record is whole only from the first finish in it.
        self.whole_since = min(finishes, default=self.now) - self.now
        self.finished = len(finishes)
        self._runs: dict[Hashable, list[Run]] = defaultdict(list)
        self._circles: dict[Workload, list[list[Run]]] = {}
        for workload in site.workloads:
            if run := self._run_of(workload):
                for key in kinship(workload):
                    self._runs[key].append(run)
        for runs in self._runs.values():
            runs.sort()
        self._tail = _tail_index(self._runs.get(None, []))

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

    def runtime(self, workload: Workload, random: Random) -> int | None:
        """One draw, longer than it has run already. What is stated, observed or a limit is not drawn."""
        if not is_drawn(workload):
            return workload.runtime
        so_far = elapsed(workload, self.now)
        if workload.runtime_source == runtimes.SIMILAR:
            drawn = self._like_its_kin(workload, so_far, random)
        else:
            drawn = self._near_typical(so_far, random)
        return min(drawn, workload.source.spec.maximum_execution_time_seconds or drawn)

    def _like_its_kin(self, workload: Workload, at_least: int, random: Random) -> int:
        """A Kaplan-Meier draw: picking a run that has not ended only raises the least that the answer can be."""
        if workload not in self._circles:
            self._circles[workload] = [self._runs[key] for key in kinship(workload) if key in self._runs]
        goes_on = True
        while goes_on:
            run = _longer_run(self._circles[workload], at_least, random)
            if run is None:
                return _outlasting(at_least, self._tail, random)
            at_least, goes_on = run
        return at_least

    def _near_typical(self, at_least: int, random: Random) -> int:
        passed = _SPREAD.cdf(log(at_least / self.typical)) if at_least else 0
        if passed > 0.9:
            return _outlasting(at_least, 1, random)
        return max(at_least + 1, round(self.typical * exp(_SPREAD.inv_cdf(random.uniform(passed + 1e-9, 1 - 1e-9)))))

    def arrivals(self, random: Random) -> Iterator[tuple[int, Workload]]:
        """For months ahead: a time, and the recorded workload that comes again then.

        Whole stretches are repeated, which keeps bursts together; from the same time of day where the record allows.
        """
        length = min(_STRETCH, self.span // 4)
        for start in range(0, 10 * LOOKBACK, length):
            same_hours = range(start % DAY - DAY, -self.span - 1, -DAY)
            if self.span >= DAY:
                origin = random.choice(same_hours) + random.randint(-length, length)
                origin = min(max(origin, -self.span), -length)
            else:
                origin = random.randint(-self.span, -length)
            for each in self.recent[bisect_left(self._created, origin) : bisect_left(self._created, origin + length)]:
                yield start + 1 + each.created - origin, each


def is_drawn(workload: Workload) -> bool:
    return workload.runtime_source in (runtimes.SIMILAR, runtimes.DEFAULT)


def _longer_run(circles: list[list[Run]], at_least: int, random: Random) -> Run | None:
    """The fewer close kin ran this long, the more often a wider circle is asked. None outlasts them all."""
    for runs in circles:
        first = bisect_right(runs, (at_least, True))
        pick = first + int(random.random() * (len(runs) - first + (1 if runs is circles[-1] else _KIN_FOR_HALF)))
        if pick < len(runs):
            return runs[pick]
    return None


def _tail_index(runs: list[Run]) -> float:
    """Hill's estimate from the longest runs, ended or not. At 1, a run is as likely as not to last as long again."""
    longest = runs[-isqrt(len(runs)) - 1 :]
    ended = sum(not goes_on for _, goes_on in longest[1:])
    return (ended + 1) / (sum(log(seconds / longest[0][0]) for seconds, _ in longest) + 1)


def _outlasting(at_least: int, tail_index: float, random: Random) -> int:
    """Past all that is known, runtimes follow a power law."""
    return at_least + 1 + min(_YEAR, int(at_least * (random.paretovariate(max(tail_index, 0.5)) - 1)))
