"""The `kueueui` command, which is also manage.py."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec

OFFLINE_COMMANDS = {"simulate", "redact", "collect", "diagnose", "compare", "explain", "advise", "backtest"}
ASKING_FOR_HELP = {"help", "-h", "--help", "--version"}


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ASKING_FOR_HELP):
        arguments.insert(0, "serve")
    argv = ["kueueui", *arguments]

    if module := offline_module(arguments[0]):
        # These need no settings, database or apps, and start sooner without them.
        import_module(module).Command().run_from_argv(argv)
    elif arguments[0] == "--version":
        from importlib.metadata import version

        print(version("kueueui"))
    else:
        from django.core.management import execute_from_command_line

        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kueueui.settings")
        execute_from_command_line(argv)


def offline_module(command: str) -> str | None:
    if command not in OFFLINE_COMMANDS:
        return None
    return next(filter(find_spec, (f"{app}.management.commands.{command}" for app in ("dispatch", "queues"))), None)
