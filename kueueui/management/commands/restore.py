from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from kueueui.storage.backups import restore


class Command(BaseCommand):
    help = "Fill a new data folder from a file that `backup` wrote. It never overwrites a database."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **_: Any) -> None:
        restore(file)
        self.stdout.write("Restored. Start the server with: kueueui serve")
