from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.core.management.base import CommandError

from dispatch.analysis.fidelity.caveats import caveats
from dispatch.analysis.findings import diagnose, headline
from dispatch.analysis.findings.finding import Finding
from dispatch.analysis.run import Outcome, RunOptions
from dispatch.management.offline import CHECK_FAILED, Scenarios, SnapshotCommand, together
from dispatch.management.printing import print_caveats, printable
from dispatch.words.units import counted
from queues.manifests.dump import Dump


class Command(SnapshotCommand):
    help = "List what is wrong with a dump or a folder of manifests, worst first, each with a fix."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--fail-on", choices=["error", "warning"], help="exit 3 on a finding this bad, or worse")

    def answer(self, dump: Dump, scenarios: Scenarios, run: RunOptions, options: dict[str, Any]) -> None:
        found, outcome = diagnose(dump, together(scenarios), run)
        with suppress(BrokenPipeError):  # `| head` must not hide a failed check
            self._show(found, outcome, options["format"])
        if options["fail_on"] and (
            failing := [each for each in found if each.severity in ("error", options["fail_on"])]
        ):
            raise CommandError(f"Failed: {counted(len(failing), 'finding')}.", returncode=CHECK_FAILED)

    def _show(self, found: list[Finding], outcome: Outcome, form: str) -> None:
        if form == "json":
            self.write_json({"findings": found, "caveats": caveats(outcome)})
        else:
            self.stdout.write(headline(found))
            for each in found:
                where = f" on {each.cluster}" if len(outcome.dump.clusters) > 1 else ""
                lines = [
                    "",
                    f"{each.severity} {each.code}{where}: {each.message}",
                    *(f"  {line}" for line in each.evidence),
                    *([f"  Cost: {each.cost.text}."] if each.cost.text else []),
                    *([f"  Fix: {each.fix.title}."] if each.fix else []),
                    *([f"  {each.advice}"] if each.advice else []),
                ]
                self.stdout.write("\n".join(map(printable, lines)))
            print_caveats(self.stdout, outcome)
