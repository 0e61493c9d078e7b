"""What the commands that need no server share: their inputs, and how they refuse bad ones."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from django.core.management.base import BaseCommand, CommandError
from msgspec import structs

from dispatch.analysis.run import RunOptions
from dispatch.core.clock import Mode
from queues.manifests.decoding import Document, Manifest
from queues.manifests.dump import Dump
from queues.manifests.errors import InputError, refuse_unless
from queues.manifests.files import folder_files, read_file
from queues.manifests.quantities import parse_duration
from queues.manifests.reading import read_manifests, read_paths
lazy from dispatch.scenarios.presets import STUDIES, scenarios_for

CHECK_FAILED = 3  # the exit status; bad input is 1

Scenarios = list[tuple[str, list[Manifest]]]  # each with its name


def seconds(text: str) -> int:
    try:
        return int(parse_duration(text))
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def moment(text: str) -> int:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        time = None
    if time is None or time.tzinfo is None:
        raise InputError(f"{text!r} is not a time with its zone, such as 2026-01-01T09:00:00Z", field="--at")
    return int(time.timestamp())


def read_scenario(path: Path, *, redact: bool = False) -> list[Manifest]:
    """A file of manifests, or a folder of them."""
    files = (
        [(f"{path}/{name}", data) for name, data in folder_files(path)]
        if path.is_dir()
        else [(str(path), read_file(path))]
    )
    return [manifest for name, data in files for manifest in read_manifests(name, data, redact=redact)]


class SnapshotCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--force-color",
    }
    formats: tuple[str, ...] = ("table", "json")
    compares = False  # whether each scenario is a run of its own
    scenario_help = "manifests to apply first; may be given more than once"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "paths", nargs="+", type=Path, metavar="PATH", help="a dump: a file, a folder or an archive"
        )
        parser.add_argument(
            "--scenario", type=Path, action="append", default=[], metavar="FILE", help=self.scenario_help
        )
        parser.add_argument(
            "--preset",
            action="append",
            default=[],
            metavar="NAME",
            help="a ready-made scenario, such as best-effort-fifo",
        )
        parser.add_argument(
            "--keep-arriving", type=seconds, metavar="DURATION", help="in a forecast, assume more work like the dump's"
        )
        parser.add_argument(
            "--mode",
            choices=["now", "forecast", "replay"],
            help="default: now, unless the input or the question needs time to pass",
        )
        parser.add_argument("--at", metavar="TIME", help="when the dump was taken (default: its latest timestamp)")
        parser.add_argument(
            "--seed", type=int, default=0, help="decides races and the ties that Kueue breaks by chance"
        )
        parser.add_argument(
            "--runtime", type=seconds, metavar="DURATION", help="for workloads of which nothing is known (default: 1h)"
        )
        parser.add_argument("--kueue-version", metavar="VERSION", help="where the dump lacks Kueue's Deployment")
        parser.add_argument("--format", choices=self.formats, default="table")

    def handle(self, *args: str, **options: Any) -> None:
        try:
            dump = read_paths([Path(path) for path in options["paths"]])
            scenarios = [(Path(path).stem, read_scenario(Path(path))) for path in listed(options["scenario"])]
            for warning in dump.warnings:
                self.stderr.write(f"warning: {warning}")
            at = moment(options["at"]) if options["at"] else None
            mode = options["mode"] or self.usual_mode(dump, options)
            run = RunOptions(mode, at, options["seed"], options["runtime"], options["kueue_version"])
            if options["keep_arriving"]:
                refuse_unless(run.mode == "forecast", "--keep-arriving", "needs --mode forecast")
                run = structs.replace(run, keep_arriving=options["keep_arriving"])
            for name in listed(options["preset"]):
                scenarios += self._preset(str(name), dump)
            self.answer(dump, scenarios, run, options)
        except InputError as error:
            raise CommandError(str(error)) from None

    def usual_mode(self, dump: Dump, options: dict[str, Any]) -> Mode:
        return "forecast" if options["keep_arriving"] else "replay" if dump.is_trace else "now"

    def _preset(self, name: str, dump: Dump) -> Scenarios:
        if name in STUDIES and not self.compares:
            choices = ", ".join(preset.name for preset in STUDIES[name].presets)
            raise InputError(f"{name} is several scenarios, for `compare`; name one of {choices}", field="--preset")
        return scenarios_for(name, dump)

    def write_json(self, value: object) -> None:
        self.stdout.write(msgspec.json.encode(value).decode())

    def answer(self, dump: Dump, scenarios: Scenarios, run: RunOptions, options: dict[str, Any]) -> None:
        raise NotImplementedError


def listed(value: str | Path | Sequence[str | Path]) -> Sequence[str | Path]:
    """`call_command` passes a keyword option as it was given."""
    return [value] if isinstance(value, str | Path) else value


def together(scenarios: Scenarios) -> list[Manifest]:
    return [manifest for _, manifests in scenarios for manifest in manifests]


def documents_of(scenarios: Scenarios) -> list[Document]:
    return [manifest.document() for manifest in together(scenarios)]
