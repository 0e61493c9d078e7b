from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from kueueui.storage.backups import back_up


class Command(BaseCommand):
    help = "Copy the embedded database to a new file. The server may be running."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **_: Any) -> None:
        back_up(file)
        self.stdout.write(f"Wrote {file}.")
