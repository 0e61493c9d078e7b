from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from kueueui.management.base import DatabaseCommand
from kueueui.serving.supervisor import Supervisor


class Command(DatabaseCommand):
    help = "Run workers without the web server. Give them the server's DATABASE_URL, REDIS_URL and KUEUEUI_SECRET_KEY."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--slots",
            type=int,
            default=settings.WORKER_SLOTS or 1,
            help="jobs at once, beside the one slot kept for quick jobs (default: %(default)s)",
        )

    def handle(self, *, slots: int, **_: Any) -> None:
        if slots < 1:
            raise CommandError("--slots must be at least 1.")
        with Supervisor(slots) as supervisor:
            supervisor.wait_until_warm()
            self.stdout.write("The workers are running. Ctrl-C stops them.")
            self.stdout.flush()
            supervisor.run_until_stopped()
