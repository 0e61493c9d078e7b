from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from django.core.management.base import CommandError
from msgspec.structs import replace

from dispatch.analysis import questions
from dispatch.analysis.comparing import UNCHANGED, sweep_telling, sweeps, telling
from dispatch.analysis.comparing.checks import Check, checks, new_findings
from dispatch.analysis.comparing.phase import Phase
from dispatch.analysis.comparing.review import Review
from dispatch.analysis.comparing.seeds import SMALL_RUN, OtherSeeds, other_seeds
from dispatch.analysis.comparing.sides import Side
from dispatch.analysis.findings import findings
from dispatch.analysis.fleets.division import stages
from dispatch.analysis.fleets.views import TextTable, views_of
from dispatch.analysis.metrics.conditions import parse_condition, team_summary
from dispatch.analysis.metrics.summary import Summary, summary
from dispatch.analysis.report import about
from dispatch.analysis.run import Outcome, RunOptions, simulate
from dispatch.analysis.tables import history, queues
from dispatch.core.clock import Mode
from dispatch.management.offline import CHECK_FAILED, Scenarios, SnapshotCommand, listed, read_scenario, together
from dispatch.management.printing import print_notes, print_table, printable
from dispatch.scenarios.deletions import with_deletions
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump
from queues.manifests.errors import refuse_unless


class Command(SnapshotCommand):
    help = "Run a dump as it is and under each scenario, and say who gains and who loses."
    formats = ("table", "json", "markdown")
    compares = True
    scenario_help = "a file or folder of manifests; each is a run of its own"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--sync",
            type=Path,
            action="append",
            default=[],
            metavar="FOLDER",
            help="like --scenario, but what the folder lacks is deleted, as by a GitOps sync that prunes",
        )
        parser.add_argument(
            "--fail-if",
            action="append",
            default=[],
            metavar="CONDITION",
            help="exit with 3 if this holds for a scenario: preemptions>0, team-a:p95-wait>30m, waiting>baseline",
        )
        parser.add_argument(
            "--fail-on",
            choices=["error", "warning"],
            help="exit with 3 if a scenario brings a finding this bad, or worse, that the dump does not have",
        )
        parser.add_argument(
            "--sweep",
            nargs=3,
            metavar=("OBJECT", "NUMBER", "VALUES"),
            help="try one number over a range instead: ClusterQueue/gpu b200.nvidia.com/gpu.nominalQuota 32..96",
        )
        parser.add_argument("--one-seed", action="store_true", help="do not repeat runs that met a race or a tie")

    def usual_mode(self, dump: Dump, options: dict[str, Any]) -> Mode:
        """With the clock held a wait is only the time so far, so a check on it would pass whatever the change does."""
        mode = super().usual_mode(dump, options)
        measures = [parse_condition(str(text)).measure for text in listed(options["fail_if"])]
        needs_time = any(each.is_wait or each.name == "never-started" for each in measures)
        return "forecast" if mode == "now" and needs_time else mode

    def answer(self, dump: Dump, scenarios: Scenarios, run: RunOptions, options: dict[str, Any]) -> None:
        for folder in map(Path, listed(options["sync"])):
            rendered = read_scenario(folder)
            refuse_unless(rendered, str(folder), "holds no manifests; was it rendered?")
            scenarios.append((folder.resolve().stem, with_deletions(dump, rendered)))
        conditions = [parse_condition(str(text)) for text in listed(options["fail_if"])]
        if options["sweep"]:
            refuse_unless(not (conditions or options["fail_on"]), "--fail-if and --fail-on", "cannot go with --sweep")
            refuse_unless(len(scenarios) <= 1, "--sweep", "starts from one scenario at most")
            return self._sweep(dump, together(scenarios), run, options)
        refuse_unless(scenarios, "", "give at least one --scenario, --preset or --sync to compare the dump with")

        of_teams: dict[tuple[int, str], Summary] = {}

        def phase(chosen: RunOptions) -> Phase:
            sides = []
            for position, (name, scenario) in enumerate([(UNCHANGED, []), *scenarios]):
                outcome = simulate(dump, scenario, chosen)
                teams = {each.team for each in conditions if each.team and chosen is run}
                of_teams.update({(position, team): team_summary(outcome, team) for team in teams})
                sides.append(_side(position, name, outcome, repeat=not options["one_seed"]))
            return Phase(sides)

        held = replace(run, mode="now", keep_arriving=None)
        now = phase(held) if run.mode == "forecast" else None
        review = Review(phase(run), None) if run.mode == "now" else Review(now, phase(run))
        checked = list(checks(review.sides, conditions, of_teams))
        if checked and (review.runtimes_guessed or review.survivors_only):
            cause = "runtimes that are guessed; give --runtime" if review.runtimes_guessed else "an incomplete history"
            self.stderr.write(f"warning: the checks rest on {cause}")
        if options["fail_on"]:
            before, *after = (findings(simulate(dump, each, held)) for _, each in [(UNCHANGED, []), *scenarios])
            for side, found in zip(review.sides[1:], after, strict=True):
                checked += new_findings(side.label, before, found, options["fail_on"])
        with suppress(BrokenPipeError):  # `| head` must not hide a failed check
            self._show(review, checked, options["format"])
        if failed := [f"{each.run}: {each.condition} ({each.found})" for each in checked if each.failed]:
            raise CommandError(printable(f"Failed: {'; '.join(failed)}"), returncode=CHECK_FAILED)

    def _show(self, review: Review, checked: list[Check], form: str) -> None:
        rows = [[each.run, each.condition, each.found, "FAILED" if each.failed else "passed"] for each in checked]
        gate = TextTable("Checks", ["Scenario", "Fails if", "Found", "Result"], rows)
        if form == "json":
            runs = [
                {"name": side.name, "summary": side.summary, "proposed": side.proposed, "repeats": side.repeats}
                | {"views": side.views}
                for side in review.sides
            ]
            changes = review.phases[-1].changes.to_dicts()
            self.write_json({"runs": runs, "changes": changes, "checks": checked} | telling.analysis(review))
        elif form == "markdown":
            self.stdout.write(telling.review_markdown(review, [gate]))
        else:
            notes = [f"{telling.ASK_FOR_RUNTIME} Give a typical one with --runtime."] if review.runtimes_guessed else []
            lines = [review.verdict.headline, *telling.paragraphs(review)]
            self._print(lines, [*telling.sections(review), gate], notes + telling.caveat_messages(review))

    def _sweep(self, dump: Dump, scenario: list[Manifest], run: RunOptions, options: dict[str, Any]) -> None:
        subject, number, values = options["sweep"]
        knob, variants = sweeps.variants(dump, scenario, [sweeps.Target.parse(subject)], number, values)
        answer = questions.answer(sweeps.Sweep(variants, run), dump, processes=None)
        points = msgspec.convert(answer, list[sweeps.Point])
        sentence, section = sweep_telling.sweep_sentence(points), sweep_telling.sweep_section(points, knob.name)
        notes = sweep_telling.sweep_caveats(points)
        if options["format"] == "json":
            self.write_json({"number": knob.name, "sentence": sentence, "points": points})
        elif options["format"] == "markdown":
            self.stdout.write(telling.markdown([sentence], [section], notes))
        else:
            self._print([sentence], [section], notes)

    def _print(self, lines: Sequence[str], sections: Iterable[TextTable], notes: Sequence[str]) -> None:
        for line in lines:
            self.stdout.write(printable(line))
        for title, (first, *headers), rows, note in sections:
            print_table(self.stdout, [(title if first == "Figure" else first).upper(), *headers], rows)
            if rows and note:
                self.stdout.write(note)
        print_notes(self.stdout, notes)


def _side(position: int, name: str, outcome: Outcome, *, repeat: bool) -> Side:
    figures, repeats = summary(outcome), []
    if repeat and (seeds := other_seeds(figures, outcome.options)):
        question = OtherSeeds([each.document() for each in outcome.scenario], outcome.options, seeds)
        answer = questions.answer(question, outcome.dump, processes=1 if figures.workloads <= SMALL_RUN else None)
        repeats = msgspec.convert(answer, list[Summary])
    tables = history.tables(outcome) | queues.tables(outcome)
    described = msgspec.to_builtins(about(outcome))
    views = views_of(outcome, stages(outcome))
    return Side(position, name, figures, described, tables.__getitem__, repeats, views)
