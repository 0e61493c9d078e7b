from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from dispatch.analysis import questions
from dispatch.analysis.advisor.answer import Advice, checks
from dispatch.analysis.advisor.moves import LEVERS, USUAL_LEVERS
from dispatch.analysis.advisor.question import WhatToChange
from dispatch.analysis.run import RunOptions
from dispatch.management.offline import Scenarios, documents_of
from dispatch.management.printing import print_notes
from dispatch.management.sampling import count
from dispatch.management.suggesting import SuggestingCommand
from queues.manifests.dump import Dump


def levers(text: str) -> tuple[str, ...]:
    named = tuple(filter(None, text.split(",")))
    if not LEVERS.keys() >= set(named):
        raise ArgumentTypeError(f"{text!r} is not a list of {', '.join(LEVERS)}")
    return named


class Command(SuggestingCommand):
    help = "Search for the configuration that best meets a goal, and print it as manifests."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--goal", required=True, metavar="CONDITION", help="such as p95-wait<=30m or team-a:preemptions<5"
        )
        parser.add_argument(
            "--change",
            type=levers,
            default=USUAL_LEVERS,
            metavar="LIST",
            help=f"what may change (default: {','.join(USUAL_LEVERS)})",
        )
        parser.add_argument("--add-quota", action="store_true", help="if need be, find the least extra quota too")
        parser.add_argument("--processes", type=count, metavar="N", help="default: one for each core")

    def answer(self, dump: Dump, scenarios: Scenarios, run: RunOptions, options: dict[str, Any]) -> None:
        question = WhatToChange(
            goal=options["goal"],
            levers=options["change"],
            add_quota=options["add_quota"],
            options=run,
            any_mode=not (options["mode"] or run.keep_arriving),
            scenario=tuple(documents_of(scenarios)),
        )
        advice: Advice = questions.answer(question, dump, processes=options["processes"], on_round=self._show)
        if options["manifests"]:
            return self.print_manifests(options["manifests"], advice.options)
        if options["format"] == "json":
            return self.write_json(advice)
        self.say(advice.verdict, f"{advice.runs:,} runs in mode {advice.mode}. --manifests N prints an option.")
        for number, option in enumerate(advice.options, 1):
            outcome = (
                f"{advice.measure}: {advice.baseline_figure} → {option.figure}, "
                f"which {'meets' if option.meets_goal else 'misses'} the goal."
            )
            costs = [f"The price: {'; '.join(option.trade_offs)}."] if option.trade_offs else []
            totals = [f"Quota in all: {'; '.join(option.totals)}."] if option.totals else []
            self.print_suggestion(number, option, [f"{option.label}. {outcome}", *totals, *checks(option), *costs])
        print_notes(self.stdout, [*advice.method, *(each.message for each in advice.caveats)])

    def _show(self, asked: questions.Round) -> None:
        if self.stderr.isatty():
            self.stderr.write(f"{asked.stage}…", style_func=str)
