from argparse import ArgumentParser
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_args

from dispatch.core.clock import Mode
from dispatch.management.offline import listed, moment, read_scenario
from dispatch.scenarios.editing import apply_scenario
from queues.management.dumping import DumpCommand, refuse_overwriting
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump
from queues.manifests.errors import InputError
from queues.manifests.reading import from_documents, read_paths
from queues.manifests.schema.info import DumpInfo, dump_info


class Command(DumpCommand):
    help = "Write a dump as an import would keep it: only what scheduling reads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files, a folder or an archive")
        parser.add_argument(
            "--scenario", type=Path, action="append", default=[], metavar="FILE", help="manifests to apply first"
        )
        parser.add_argument("--at", metavar="TIME", help="record when the dump was taken")
        parser.add_argument(
            "--mode", choices=get_args(Mode), help="as other commands take it; the output suits every mode"
        )
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["output"]:
            refuse_overwriting(options["paths"], Path(options["output"]))
        dump = read_paths(options["paths"], redact=True)
        for warning in dump.warnings:
            self.warn(warning)
        if dump.skipped:
            self.warn(f"Left out: {', '.join(f'{count:,} {kind}' for kind, count in sorted(dump.skipped.items()))}")
        dump.clusters = apply_scenario(dump, _edits(dump, options)).clusters
        self.write(self.disguised(dump, options), options["output"], options)


def _edits(dump: Dump, options: dict[str, Any]) -> list[Manifest]:
    edits = [each for path in listed(options["scenario"]) for each in read_scenario(Path(path), redact=True)]
    for each in edits:
        if each.kind == "Scenario":
            raise InputError("acts on a run, so a dump cannot hold it", source=each.source, subject=each.subject)
    if options["at"]:
        forbidden = [name for info in dump.home.all(DumpInfo) for name in info.forbidden]
        dump.home.extend(
            from_documents([dump_info(datetime.fromtimestamp(moment(options["at"]), UTC), forbidden)], "--at")
        )
    return edits
