"""The `kueueui` command, which is also manage.py."""

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import TextIO
lazy from importlib.metadata import version

lazy import django
lazy from django.core.management import execute_from_command_line, get_commands, load_command_class

OFFLINE_COMMANDS = {
    *("simulate", "diagnose", "explain", "forecast", "backtest", "compare", "advise"),
    *("collect", "redact", "history"),
}
ASKING_FOR_HELP = {"help", "-h", "--help", "--version"}


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ASKING_FOR_HELP):
        arguments.insert(0, "serve")
    argv = ["kueueui", *arguments]

    if module := offline_module(arguments[0]):
        run_offline(module, argv)
    elif arguments[0] == "--version":
        print(version("kueueui"))
    else:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kueueui.settings")
        if len(arguments) == 1 and arguments[0] in ASKING_FOR_HELP:
            print(overview())
        else:
            execute_from_command_line(argv)


def overview() -> str:
    """KueueUI's own commands. Django's would bury them, though they work too."""
    django.setup()
    ours = {name: app for name, app in sorted(get_commands().items()) if app in ("kueueui", "dispatch", "queues")}
    lines = ["Usage: kueueui [COMMAND] [OPTIONS]. With no command it serves; COMMAND --help shows the options."]
    for title, offline in (("On files, with no server", True), ("The server", False)):
        lines += ["", f"{title}:"]
        for name, app in ours.items():
            if (name in OFFLINE_COMMANDS) == offline:
                lines.append(f"  {name:10}{load_command_class(app, name).help.partition('. ')[0].rstrip('.')}")
    return "\n".join(lines)


def run_offline(module: str, argv: list[str]) -> None:
    """These commands need no settings, database or apps, and start sooner without them."""
    # A dump and a run are millions of objects that live to the end: looking among them for garbage is time lost.
    gc.set_threshold(20_000_000)
    try:
        with suppress(BrokenPipeError):  # as after `| head`
            import_module(module).Command(stderr=Stderr()).run_from_argv(argv)
    finally:
        gc.freeze()
        send(sys.stdout, "")


class Stderr:
    """After `2>&1 | head`, a warning or an error that nobody reads must not end the command, or change its status."""

    def write(self, text: str) -> None:
        send(sys.stderr, text)

    def isatty(self) -> bool:
        return sys.stderr.isatty()


def send(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except BrokenPipeError:  # Python would try again on leaving, and change the exit status
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def offline_module(command: str) -> str | None:
    if command not in OFFLINE_COMMANDS:
        return None
    return next(filter(find_spec, (f"{app}.management.commands.{command}" for app in ("dispatch", "queues"))), None)
