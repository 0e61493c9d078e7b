"""What the commands that write a dump have in common."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from queues.manifests.dump import Dump
from queues.manifests.errors import InputError
from queues.manifests.saving import as_one_file, save
lazy from queues.manifests.pseudonyms import Table, pseudonymise


class DumpCommand(BaseCommand):
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "-o",
            "--output",
            metavar="FILE",
            help="a .yaml, .json, .gz, .zip or .tar.gz file, or a folder; a fleet needs one of the last three",
        )
        parser.add_argument("--format", choices=("yaml", "json"), default="yaml", help="where the name does not say")
        parser.add_argument("--pseudonyms", action="store_true", help="replace every name, keeping the answers")
        parser.add_argument(
            "--pseudonym-table",
            type=Path,
            metavar="FILE",
            help="as --pseudonyms, and keep them in this private file, so that later dumps get the same ones",
        )

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from None

    def warn(self, message: str) -> None:
        self.stderr.write(message, style_func=self.style.WARNING)

    def disguised(self, dump: Dump, options: dict[str, Any]) -> Dump:
        path: Path | None = options["pseudonym_table"]
        if not path and not options["pseudonyms"]:
            return dump
        if path and options["output"] and path.resolve().is_relative_to(Path(options["output"]).resolve()):
            raise InputError("holds the real names, so it must be kept apart from the output", source=str(path))
        table = Table.load(path) if path else Table()
        dump = pseudonymise(dump, table)
        if path:
            table.save(path)
        return dump

    def write(self, dump: Dump, target: str | None, options: dict[str, Any]) -> None:
        if target in (None, "-"):
            self.stdout.write(as_one_file(dump, json=options["format"] == "json").decode())
        else:
            self.save(dump, str(target), json=options["format"] == "json")

    def save(self, dump: Dump, target: str, *, json: bool = False) -> None:
        save(dump, target, json=json)
        self.stderr.write(f"Wrote {sum(1 for _ in dump.manifests()):,} objects to {target}", style_func=str)


def refuse_overwriting(inputs: list[Path], output: Path) -> None:
    target = output.resolve()
    for path in map(Path.resolve, inputs):
        if path.is_relative_to(target) or (target.exists() and target.is_relative_to(path)):
            raise InputError("is part of the input, which would be lost: choose another name", source=str(output))
