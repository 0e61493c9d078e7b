"""Cut a trace at many moments, forecast from what was known at each, and compare with what the replay went on to do."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct, structs

from dispatch.analysis.forecast.cuts import Cutter
from dispatch.analysis.forecast.pursuit import start_of
from dispatch.analysis.forecast.scores import Checked, Score, median_error, score
from dispatch.analysis.forecast.starts import Start, forecast
from dispatch.analysis.run import RunOptions, simulate
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump
from queues.manifests.errors import InputError

CUTS, SAMPLES = 20, 19
# Of the trace's arrivals. Before, there is little to learn from; after, the replay drains for want of work.
FIRST_CUT, LAST_CUT = 0.2, 0.8
RECENT_ADMISSIONS = 20


class Trial(NamedTuple):
    checked: Checked
    simple: float | None


class CutScore(Struct, rename="camel"):
    at: int  # seconds since 1970
    forecast: Score
    simple_median_error: int | None


class Backtest(Struct, rename="camel"):
    forecast: Score
    simple_median_error: int | None
    error_ratio: float | None
    inside_share: float
    median_wait: int | None
    # Left out of the score: said never to start, and never did; or not timed, for want of history.
    rightly_never: int
    untimed: int
    cuts: list[CutScore]


class Trace:
    def __init__(self, dump: Dump, scenario: Sequence[Manifest], options: RunOptions, samples: int = SAMPLES) -> None:
        self.samples = samples
        self.replay = simulate(dump, scenario, structs.replace(options, mode="replay"))
        if self.replay.simulation.livelock:
            raise InputError("The replay stops in a preemption loop, so there is no outcome to compare with.")
        if self.replay.simulation.changes:
            raise InputError("A backtest cannot follow timed edits. Leave them out of the scenario.")
        self.cutter = Cutter(self.replay)
        self.workloads = {(site.name, each.key): each for site, each in self.replay.workloads()}
        self.admitted: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        for name, site in self.replay.simulation.sites.items():
            for each in site.history:
                if each.at is not None:
                    self.admitted[name, each.queue.name].append(each.at)
                    self.admitted[name, None].append(each.at)
        for times in self.admitted.values():
            times.sort()

    def moments(self, count: int) -> list[int]:
        """Evenly spaced in time, so that no cut is chosen for what happened at it."""
        created = sorted(each.created for each in self.workloads.values())
        if not created:
            raise InputError("There are no workloads to replay.")
        first, last = (created[int(share * len(created))] for share in (FIRST_CUT, LAST_CUT))
        return sorted({first + round((last - first) * (index + 0.5) / count) for index in range(count)})

    def trials(self, cut: int) -> list[Trial]:
        options = structs.replace(self.replay.options, at=self.replay.start + cut)
        starts = forecast(self.cutter.at(cut), [], options, samples=self.samples).starts
        trials = []
        for start in starts:
            workload = self.workloads[start.submitted_to, start.key]
            before = [each for each in workload.admissions if (each.at or 0) <= cut]
            if not before or (before[-1].until is not None and before[-1].until <= cut):
                began = start_of(workload, len(before))
                trials.append(Trial(Checked(start, (began.at or 0) - cut if began else None), self._simple(start, cut)))
        return trials

    def _simple(self, start: Start, cut: int) -> float | None:
        """Its place in line, from 1, times the mean gap between its queue's last admissions, or else its cluster's."""
        for queue in (start.cluster_queue, None):
            times = self.admitted[start.submitted_to, queue]
            recent = times[: bisect_right(times, cut)][-RECENT_ADMISSIONS:]
            if len(recent) > 1:
                return ((start.position or 0) + 1) * (cut - recent[0]) / len(recent)
        return None

    def conclude(self, by_cut: Iterable[tuple[int, list[Trial]]]) -> Backtest:
        everyone, scored, cuts = [], [], []
        for cut, trials in by_cut:
            kept = [each for each in trials if not _is_untimed(each) and not _is_rightly_never(each)]
            cuts.append(CutScore(self.replay.start + cut, *_scores(kept)))
            everyone += trials
            scored += kept
        overall, simple = _scores(scored)
        return Backtest(
            overall,
            simple,
            round(overall.median_error / simple, 3) if simple and overall.median_error is not None else None,
            round(overall.inside_share, 3),
            median_error([(0, each.checked.actual) for each in scored]),
            sum(map(_is_rightly_never, everyone)),
            sum(map(_is_untimed, everyone)),
            cuts,
        )


def _is_untimed(trial: Trial) -> bool:
    return trial.checked.start.outlook == "unknown"


def _is_rightly_never(trial: Trial) -> bool:
    return trial.checked.start.outlook == "never" and trial.checked.actual is None


def _scores(trials: list[Trial]) -> tuple[Score, int | None]:
    return score([each.checked for each in trials]), median_error(
        [(each.simple, each.checked.actual) for each in trials]
    )
