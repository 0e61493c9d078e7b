from argparse import ArgumentParser
from typing import Any

from dispatch.analysis import questions
from dispatch.analysis.forecast.backtest import CUTS, SAMPLES, Backtest
from dispatch.analysis.forecast.question import HowGoodAreForecasts
from dispatch.analysis.result import timestamp
from dispatch.analysis.run import RunOptions
from dispatch.management.offline import Scenarios, documents_of
from dispatch.management.printing import print_table
from dispatch.management.sampling import SamplingCommand, count
from dispatch.words.units import counted, duration
from queues.manifests.dump import Dump


class Command(SamplingCommand):
    help = "Cut a trace at many moments, forecast from what was known at each, and score the forecasts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--cuts", type=count, default=CUTS, metavar="N", help=f"default: {CUTS}")

    def answer(self, dump: Dump, scenarios: Scenarios, run: RunOptions, options: dict[str, Any]) -> None:
        question = HowGoodAreForecasts(
            options=run,
            scenario=documents_of(scenarios),
            cuts=options["cuts"],
            samples=options["samples"] or SAMPLES,
        )
        result: Backtest = questions.answer(question, dump, processes=options["processes"])
        if options["format"] == "json":
            self.write_json(result)
        elif result.forecast.starts:
            self._print(result)
        elif result.untimed:
            self.stdout.write("Nothing had finished by any cut, so no start could be forecast. Use a longer trace.")
        else:
            self.stdout.write("Nothing that could start was waiting at any cut. Use a busier trace, or less quota.")

    def _print(self, result: Backtest) -> None:
        score, out = result.forecast, self.stdout
        ratio = "" if result.error_ratio is None else f", a ratio of {result.error_ratio:.2f}"
        out.write(
            f"{counted(score.starts, 'start')} forecast at {counted(len(result.cuts), 'cut')}, "
            f"with a median wait left of {_error(result.median_wait)}.\n"
            f"The median error was {_error(score.median_error)}, "
            f"and the simple estimate's {_error(result.simple_median_error)}{ratio}.\n"
            f"{result.inside_share:.0%} started between P10 and P90, {score.early:,} before and {score.late:,} after. "
            f"{counted(score.open_ended, 'range')} had no upper end."
        )
        rows = [
            (
                timestamp(each.at),
                s.starts,
                _error(s.median_error),
                _error(each.simple_median_error),
                s.early,
                s.inside,
                s.late,
            )
            for each in result.cuts
            if (s := each.forecast).starts
        ]
        print_table(out, ["CUT", "WAITING", "ERROR", "SIMPLE ERROR", "EARLY", "INSIDE", "LATE"], rows)
        out.write("\nNote: What happened is itself a simulation: a replay of the trace with its real runtimes.")
        if result.rightly_never or result.untimed:
            out.write(
                f"Note: Left out: {result.rightly_never:,} rightly said never to start, {result.untimed:,} not timed."
            )


def _error(seconds: int | None) -> str:
    return "unbounded" if seconds is None else duration(seconds)
