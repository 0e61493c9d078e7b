from typing import Any

from dispatch.analysis.result import result_json
from dispatch.analysis.run import RunOptions, simulate
from dispatch.management.offline import Scenarios, SnapshotCommand, together
from queues.manifests.dump import Dump
lazy from dispatch.management.printing import print_outcome


class Command(SnapshotCommand):
    help = "Show what Kueue, MultiKueue and Karmada do with a dump: who runs, who waits, and why."

    def answer(self, dump: Dump, scenarios: Scenarios, run: RunOptions, options: dict[str, Any]) -> None:
        outcome = simulate(dump, together(scenarios), run)
        if options["format"] == "json":
            self.stdout.write(result_json(outcome).decode())
        else:
            print_outcome(outcome, self.stdout)
