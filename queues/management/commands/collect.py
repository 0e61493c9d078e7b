import os
import time
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from queues.collecting import Kubectl, collect
from queues.management.dumping import DumpCommand
from queues.manifests.errors import InputError
from queues.manifests.quantities import parse_duration
from queues.pushing import check_address, push

TOKEN_VARIABLE = "KUEUEUI_TOKEN"


class Command(DumpCommand):
    help = "Read a cluster or a fleet with your own kubectl, keep only what scheduling reads, and save or upload it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--context", default="", help="the kubectl context; default: the current one")
        parser.add_argument("--kubeconfig", default="", metavar="FILE")
        parser.add_argument("--fleet", action="store_true", help="also read each worker, by the context of its name")
        parser.add_argument(
            "--worker",
            action="append",
            default=[],
            metavar="NAME=CONTEXT",
            help="as --fleet, with this context for this MultiKueueCluster; may be repeated",
        )
        parser.add_argument("--server", metavar="URL", help=f"upload there, with the API token in ${TOKEN_VARIABLE}")
        parser.add_argument("--name", default="", help="what the server calls the snapshot")
        parser.add_argument("--every", metavar="DURATION", help="repeat until stopped; {time} in -o names each file")
        parser.add_argument("--timeout", default="10m", metavar="DURATION", help="for each kubectl call")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        kubectl = Kubectl(options["context"], options["kubeconfig"], _seconds(options, "timeout"))
        workers = _workers(options["worker"]) if options["fleet"] or options["worker"] else None
        if options["server"]:
            check_address(options["server"])
            if not os.environ.get(TOKEN_VARIABLE, "").strip():
                raise InputError(f"needs an API token in {TOKEN_VARIABLE}: see `kueueui token`", source="--server")
        if not options["every"]:
            return self._once(kubectl, workers, options)
        interval = _seconds(options, "every")
        with suppress(KeyboardInterrupt):
            while True:
                due = time.monotonic() + interval
                try:
                    self._once(kubectl, workers, options)
                except InputError as error:
                    self.warn(f"{error}; trying again in {options['every']}")
                time.sleep(max(0, due - time.monotonic()))

    def _once(self, kubectl: Kubectl, workers: dict[str, str] | None, options: dict[str, Any]) -> None:
        dump = self.disguised(collect(kubectl, workers, self.warn), options)
        if options["output"] or not options["server"]:
            stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(dump.taken_at))
            self.write(dump, (options["output"] or "-").replace("{time}", stamp), options)
        if options["server"]:
            self.stdout.write(push(dump, options["server"], os.environ[TOKEN_VARIABLE].strip(), options["name"]))
        self.stdout.flush()


def _seconds(options: dict[str, Any], name: str) -> int:
    try:
        return max(1, parse_duration(options[name]))
    except ValueError as error:
        raise InputError(str(error), source=f"--{name}") from None


def _workers(pairs: list[str]) -> dict[str, str]:
    workers = {name: context for name, _, context in (pair.partition("=") for pair in pairs)}
    if not all(workers.values()):
        raise InputError("must be NAME=CONTEXT", source="--worker")
    return workers
