from argparse import ArgumentParser
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import polars as pl

from dispatch.analysis.history import wording
from dispatch.analysis.history.changes import SETTINGS_KINDS, Documents, settings_changes, workload_changes
from dispatch.analysis.history.merging import Taken, landmarks, merge
from dispatch.analysis.metrics.summary import summary
from dispatch.analysis.result import timestamp
from dispatch.analysis.run import RunOptions, simulate
from dispatch.analysis.tables.history import tables
from dispatch.management.printing import print_table
from dispatch.words.units import duration
from queues.management.dumping import DumpCommand, refuse_overwriting
from queues.manifests.errors import InputError
from queues.manifests.reading import read_paths


class Moment(NamedTuple):
    at: int
    path: Path
    trend: dict[str, Any]


class Contents(NamedTuple):
    at: int
    settings: Documents
    workloads: pl.DataFrame


class Command(DumpCommand):
    help = "Follow dumps of one cluster over time: their trends, what changed last, and with -o one merged trace."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a dump each, in any order")
        parser.add_argument("-o", "--output", metavar="FILE", help="write the merged trace, as `redact` writes a dump")
        parser.add_argument("--format", choices=("table", "json"), default="table")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["output"]:
            refuse_overwriting(options["paths"], Path(options["output"]))
        moments, latest = self._read(options["paths"])
        if moments[0].at == moments[-1].at:
            raise InputError("A history takes dumps from at least two different moments, each a PATH of its own.")
        if options["output"]:
            merged = merge(Taken(each.at, read_paths([each.path], redact=True)) for each in moments)
            self.save(merged, options["output"])

        before, after = latest
        settings = settings_changes(before.settings, after.settings)
        counts = wording.change_counts(workload_changes(before.workloads, after.workloads))
        if options["format"] == "json":
            points = [{"name": str(each.path), "takenAt": timestamp(each.at), **each.trend} for each in moments]
            answer = {"snapshots": points, "settings": settings.to_dicts(), "workloads": counts}
            self.stdout.write(msgspec.json.encode(answer).decode())
            return
        sentence = wording.what_changed(
            after.at - before.at, counts, settings, wording.admitted_at_once(after.workloads)
        )
        self.stdout.write(f"Between the last two: {sentence}")
        print_table(self.stdout, ["TAKEN", "RUNNING", "WAITING", "QUOTA USED", "P95 WAIT", "DUMP"], map(_row, moments))
        print_table(self.stdout, [name.upper() for name in settings.columns], settings.rows())

    def _read(self, paths: list[Path]) -> tuple[list[Moment], list[Contents]]:
        """Each dump, and the contents of the last two; oldest first. Only one dump is held at a time."""
        moments: list[Moment] = []
        latest: list[Contents] = []
        known: set[str] = set()
        for path in paths:
            dump = read_paths([path], redact=True)
            for warning in dump.warnings:
                self.warn(f"warning: {warning}")
            marks = landmarks(dump)
            if known and marks and known.isdisjoint(marks):
                message = "is of another cluster: it shares no queue's or flavor's UID with the dumps before it"
                raise InputError(message, source=str(path))
            known.update(marks)
            outcome = simulate(dump, [], RunOptions())
            settings = [(cluster, bytes(each.raw)) for cluster, each in dump.manifests() if each.kind in SETTINGS_KINDS]
            moments.append(Moment(outcome.start, path, wording.trend(msgspec.to_builtins(summary(outcome)))))
            latest.append(Contents(outcome.start, settings, tables(outcome)["workloads"]))
            latest = sorted(latest, key=attrgetter("at"))[-2:]
        return sorted(moments, key=attrgetter("at")), latest


def _row(moment: Moment) -> tuple[object, ...]:
    used, wait = moment.trend["utilisation"], moment.trend["waitP95"]
    return (
        timestamp(moment.at),
        moment.trend["running"],
        moment.trend["waiting"],
        None if used is None else f"{used:.0%}",
        None if wait is None else duration(wait),
        moment.path,
    )
