"""The forecast and the backtest as questions, whose trials any number of processes can share."""

from collections.abc import Callable
from typing import Any

import msgspec

from dispatch.analysis.forecast import backtest
from dispatch.analysis.forecast.futures import Future, Futures
from dispatch.analysis.forecast.starts import conclude, still_to_run
from dispatch.analysis.questions import Progress, Question, Round, Rounds
from dispatch.analysis.run import RunOptions
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump
from queues.manifests.reading import from_documents


class _AboutStarts(Question, frozen=True, kw_only=True):
    options: RunOptions
    scenario: list[dict[str, Any]] = []

    def _shared[T](self, dump: Dump, build: Callable[[list[Manifest]], T]) -> T:
        """Built once in a process. Only the last question's is kept, since it is as large as a run."""
        if dump.derived.get(self.kind, (None,))[0] != self:
            dump.derived[self.kind] = self, build(from_documents(self.scenario, "scenario"))
        built: T = dump.derived[self.kind][1]
        return built


class WhenWillItStart(_AboutStarts, frozen=True, kw_only=True):
    kind = "forecast"
    quick = True

    only: list[str] | None = None
    samples: int | None = None

    def _futures(self, dump: Dump) -> Futures:
        return self._shared(dump, lambda scenario: Futures(dump, scenario, self.options, self.only))

    def rounds(self, dump: Dump) -> Rounds:
        futures = self._futures(dump)
        sampled: list[Future] = []
        while numbers := still_to_run(futures, sampled, self.samples):
            results = yield Round("Running possible futures", 1 if sampled else 0.9, list(numbers))
            sampled += msgspec.convert(results, list[Future])
        return conclude(futures, sampled)

    def trial(self, dump: Dump, trial: int, progress: Progress) -> Future:
        return self._futures(dump).sample(trial, progress)


class HowGoodAreForecasts(_AboutStarts, frozen=True, kw_only=True):
    kind = "backtest"

    cuts: int = backtest.CUTS
    samples: int = backtest.SAMPLES

    def _trace(self, dump: Dump) -> backtest.Trace:
        return self._shared(dump, lambda scenario: backtest.Trace(dump, scenario, self.options, self.samples))

    def rounds(self, dump: Dump) -> Rounds:
        trace = self._trace(dump)
        moments = trace.moments(self.cuts)
        trials = yield Round("Forecasting at each cut", 1, moments)
        return trace.conclude(zip(moments, msgspec.convert(trials, list[list[backtest.Trial]]), strict=True))

    def trial(self, dump: Dump, trial: int, progress: Progress) -> list[backtest.Trial]:
        return self._trace(dump).trials(trial)
