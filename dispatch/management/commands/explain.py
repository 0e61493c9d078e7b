from argparse import ArgumentParser
from datetime import UTC
from typing import Any

import msgspec
from msgspec import structs
lazy import polars as pl

from dispatch.analysis import questions
from dispatch.analysis.fidelity.caveats import caveats
from dispatch.analysis.fixes.effects import consequences
from dispatch.analysis.fixes.question import Fixes, HowToAdmit
from dispatch.analysis.forecast import wording
from dispatch.analysis.forecast.starts import forecast
from dispatch.analysis.reasons import Reason
from dispatch.analysis.run import Outcome, RunOptions
from dispatch.core.admission.workload import WAITING, Workload
from dispatch.management.offline import Scenarios, documents_of, together
from dispatch.management.printing import print_caveats, print_table
from dispatch.management.suggesting import SuggestingCommand
from dispatch.words.units import amount
from queues.manifests.dump import Dump
lazy from dispatch.analysis.explaining.holders import holders
lazy from dispatch.analysis.tables import history, queues

_MOST_HOLDERS = 12


class Command(SuggestingCommand):
    help = "Say why a workload waits, when it is likely to start, and the smallest changes that admit it now."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--workload", required=True, metavar="NAMESPACE/NAME", help="its own name, its job's or a pod's"
        )

    def answer(self, dump: Dump, scenarios: Scenarios, run: RunOptions, options: dict[str, Any]) -> None:
        scenario, replay = together(scenarios), run.mode == "replay"
        question = HowToAdmit(
            workload=options["workload"],
            options=run if replay else structs.replace(run, mode="now"),
            scenario=tuple(documents_of(scenarios)),
        )
        fixes: Fixes = questions.answer(question, dump)
        if options["manifests"]:
            return self.print_manifests(options["manifests"], fixes.fixes)
        fixer = question.fixer(dump)
        outcome, workload = fixer.base, fixer.workload
        waits = workload.state in WAITING
        reason = outcome.reasons.of(workload) if waits else None
        future = forecast(dump, scenario, run, only=[workload.key]) if waits and not replay else None
        start = future.start_of(fixer.site.name, workload.key) if future else None
        if options["format"] == "json":
            answer = {"workload": workload.key, "state": workload.state, "reason": reason, "start": start}
            whole = answer | msgspec.to_builtins(fixes) | {"caveats": caveats(outcome)}
            return self.write_json(whole)
        self.say(f"{workload.key} is {workload.state}. {reason.message if reason else ''}".strip())
        if future and start:
            self.say(
                " ".join(wording.answer(future, start, UTC))
                + (" Give one with --runtime." if future.needs_runtime else "")
            )
        if reason:
            self._print_evidence(outcome, workload, fixer.site.name, reason)
        self.say("", fixes.no_fix or "Fixes, smallest first. A re-run has verified each; --manifests N prints one.")
        for number, fix in enumerate(fixes.fixes, 1):
            self.print_suggestion(number, fix, consequences(fix, fixes.runtimes_guessed))
        print_caveats(self.stdout, outcome)

    def _print_evidence(self, outcome: Outcome, workload: Workload, cluster: str, reason: Reason) -> None:
        print_table(self.stdout, ["WORKER", "WHY"], [(name, each.message) for name, each in reason.workers.items()])
        verdicts = [
            (each.evidence.pod_set, each.evidence.flavor, each.evidence.verdict, each.message)
            for each in reason.flavors
        ]
        print_table(self.stdout, ["POD SET", "FLAVOR", "VERDICT", "WHY"], verdicts)
        tables = history.tables(outcome) | queues.tables(outcome)
        own = (
            (pl.col("cluster") == cluster)
            & (pl.col("namespace") == workload.namespace)
            & (pl.col("name") == workload.name)
        )
        found = holders(tables.__getitem__, tables["workloads"].filter(own)["id"][0])
        rows = [
            (
                f"{each['namespace']}/{each['name']}",
                (f"{each['cluster']}: " if reason.workers else "") + each["flavor"],
                amount(each["resource"], each["amount"]),
                each["priority"],
                "yes" if each["preemptible"] else "no",
                each["why"],
            )
            for each in found.head(_MOST_HOLDERS).iter_rows(named=True)
        ]
        print_table(self.stdout, ["HELD BY", "ON", "AMOUNT", "PRIORITY", "PREEMPTIBLE", "WHY"], rows)
        if len(found) > len(rows):
            self.say(f"… and {len(found) - len(rows):,} more")
