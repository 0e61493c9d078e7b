import time
from argparse import ArgumentParser
from datetime import UTC, datetime, tzinfo
from typing import Any

from django.core.management.base import CommandError

from dispatch.analysis import questions
from dispatch.analysis.forecast import wording
from dispatch.analysis.forecast.question import WhenWillItStart
from dispatch.analysis.forecast.starts import NO_HISTORY, Forecast
from dispatch.analysis.run import RunOptions
from dispatch.management.offline import Scenarios, documents_of
from dispatch.management.printing import print_notes, print_table, printable
from dispatch.management.sampling import SamplingCommand
from queues.manifests.dump import Dump


class Command(SamplingCommand):
    help = "Say when each waiting workload is likely to start, where, and after what."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--workload", metavar="NAMESPACE/NAME", help="only this workload or job, as a note")
        parser.add_argument("--zone", metavar="ZONE", help="such as Europe/Paris (default: this machine's)")

    def answer(self, dump: Dump, scenarios: Scenarios, run: RunOptions, options: dict[str, Any]) -> None:
        try:
            zone = wording.zone_named(options["zone"]) if options["zone"] else datetime.now().astimezone().tzinfo or UTC
        except ValueError as error:
            raise CommandError(f"--zone: {error}") from None
        if run.keep_arriving:
            raise CommandError("--keep-arriving: start times take their arrivals from the dump's history")
        key = options["workload"]
        question = WhenWillItStart(
            options=run,
            scenario=documents_of(scenarios),
            only=[key] if key else None,
            samples=options["samples"],
        )
        forecast: Forecast = questions.answer(question, dump, processes=options["processes"])
        if key and not forecast.starts:
            raise CommandError(f"No workload {key} is waiting. Leave out --workload to list those that are.")
        if options["format"] == "json":
            return self.write_json(forecast)
        if key:
            for start in forecast.starts:
                self.stdout.write(printable(wording.note_to_owner(forecast, start, zone, int(time.time()))))
        else:
            self._print_all(forecast, zone)
        notes = [*forecast.basis, *(each.message for each in forecast.caveats)] if forecast.starts else []
        if forecast.needs_runtime:
            notes.insert(0, f"{NO_HISTORY} Give a typical runtime, such as --runtime 2h.")
        print_notes(self.stdout, notes)

    def _print_all(self, forecast: Forecast, zone: tzinfo) -> None:
        self.stdout.write(f"At {wording.clock_time(forecast.taken_at, zone, full=True)}: {wording.headline(forecast)}")
        rows = [
            (
                each.key,
                each.cluster_queue,
                each.position,
                wording.likely(each),
                wording.span(forecast, each),
                wording.place(forecast, each),
                wording.awaited(each) or (each.why != NO_HISTORY and each.why) or None,
            )
            for each in forecast.starts
        ]
        print_table(self.stdout, ["WORKLOAD", "QUEUE", "POSITION", "STARTS IN", "P10 TO P90", "ON", "WAITS FOR"], rows)
