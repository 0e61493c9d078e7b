from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from queues.management.dumping import DumpCommand
from queues.manifests.errors import InputError
from queues.manifests.reading import read_paths


class Command(DumpCommand):
    help = "Write a dump as an import would keep it: only what scheduling reads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files, a folder or an archive")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["output"]:
            _refuse_overwriting(options["paths"], Path(options["output"]))
        dump = read_paths(options["paths"], redact=True)
        for warning in dump.warnings:
            self.warn(warning)
        if dump.skipped:
            self.warn(f"Left out: {', '.join(f'{count:,} {kind}' for kind, count in sorted(dump.skipped.items()))}")
        self.write(self.disguised(dump, options), options["output"], options)


def _refuse_overwriting(inputs: list[Path], output: Path) -> None:
    target = output.resolve()
    for path in map(Path.resolve, inputs):
        if path.is_relative_to(target) or (target.exists() and target.is_relative_to(path)):
            raise InputError("is part of the input, which would be lost: choose another name", source=str(output))
