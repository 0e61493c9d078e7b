"""Time every feature through each interface that offers it, and print the worst gaps from the aims first.

The aims: a page or API call in 200 ms of server time, with no more queries on a larger input; charts drawn within 1 s
from under 1 MB; a command on a capture in 1 s; and at ten times the size, at most twelve times the time and memory.
An address is first viewed with the server's caches emptied, and is judged by its P95 and by its slowest answer.
"""

import argparse
import compileall
import json
import os
import re
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from benchmarks import browser, gaps  # noqa: E402
from benchmarks.features import STEPS  # noqa: E402
from benchmarks.inputs import ROOT, Capture, Generated  # noqa: E402
from benchmarks.timing import Bench, name_of  # noqa: E402
from tests.support.server import Server  # noqa: E402


def size(text: str) -> int:
    if text != "capture" and (int(text) < 1000 or int(text) % 1000):
        raise argparse.ArgumentTypeError("a size is capture, or whole thousands of workloads")
    return 0 if text == "capture" else int(text)


def time_one_size(workloads: int, asked: argparse.Namespace, measures: list[gaps.Measure]) -> None:
    def record(measure: gaps.Measure) -> None:
        measures.append(measure)
        print(
            f"{measure.seconds(asked.clock):8.3f} s  {measure}  {measure.missing}",
            file=sys.stderr,
        )

    slow = (each for each in measures if each.size and each.seconds(asked.clock) > asked.limit / 8)
    hopeless = {(each.interface, each.name) for each in slow if workloads >= 10 * each.size}
    with ExitStack() as stack:
        folder = Path(asked.keep or stack.enter_context(tempfile.TemporaryDirectory()), str(workloads))
        folder.mkdir(parents=True)
        metered = {"DJANGO_SETTINGS_MODULE": "benchmarks.settings", "PYTHONPATH": str(ROOT)}
        server = Server(folder / "server", **metered)
        del server.environment["KUEUEUI_WORKER_SLOTS"]  # as many as by default
        stack.enter_context(server)
        chromium = None if asked.no_browser else stack.enter_context(browser.signed_in(server, asked.limit))
        inputs = Generated(folder, workloads, asked.seed) if workloads else Capture(folder)
        options = {"size": workloads, "repeats": asked.repeats, "limit": asked.limit, "clock": asked.clock}
        bench = Bench(server, chromium, inputs, record, views=asked.views, hopeless=hopeless, **options)
        for step in STEPS:
            if asked.only.search(" ".join(name_of(step))):
                bench.run(step)
        if chromium and not workloads and asked.only.search("browser"):
            for measure in chromium.clicks(inputs.cluster()):
                record(measure)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", None, __doc__, None, [], argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sizes", nargs="+", type=size, default=[0, 10_000, 100_000], help="capture 10000 100000")
    parser.add_argument("--only", type=re.compile, default="", metavar="PATTERN", help="such as '^page .*workloads'")
    parser.add_argument("--repeats", type=int, default=3, help="runs of a quick command")
    parser.add_argument("--views", type=int, default=20, help="of each address (default: 20)")
    parser.add_argument("--limit", type=float, default=60, metavar="SECONDS", help="for each measure (default: 60)")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall", help="cpu suits a busy machine")
    parser.add_argument("--no-browser", action="store_true")
    parser.add_argument("--keep", type=os.path.abspath, metavar="FOLDER", help="leave the inputs and databases there")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every measure and gap there")
    asked, measures = parser.parse_args(), list[gaps.Measure]()

    for package in ("kueueui", "dispatch", "queues"):  # as installing does
        compileall.compile_dir(ROOT / package, quiet=1)
    for workloads in sorted(asked.sizes):
        time_one_size(workloads, asked, measures)
    print(*gaps.report(measures, asked.clock), sep="\n")
    if asked.json:
        found = [each._asdict() for each in gaps.gaps(measures, asked.clock)]
        asked.json.write_text(json.dumps({"seed": asked.seed, "gaps": found, "measures": measures}, default=asdict))
    sys.exit(any(each.missing.startswith("failed") for each in measures))


if __name__ == "__main__":
    main()
