"""How long people wait for the server, measured against real processes.

python -m benchmarks.server pages DUMP               upload to overview, and its first What if click, in Chromium
python -m benchmarks.server import DUMP              upload to overview and to forecast, with CPU, memory and progress
python -m benchmarks.server workers DUMP SCENARIO    eight replays on one worker and on two (PostgreSQL, Redis)
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.support.server import Server, descendants  # noqa: E402
from tests.support.services import Postgres, Redis  # noqa: E402

ROUNDS = 5
OVERVIEW = "document.querySelector('button[name=preset]')"
VERDICT = "document.querySelector('.verdict')"
SETTLED = "document.readyState == 'complete' && !document.querySelector('[data-poll]')"
DRAWN = (
    "document.readyState == 'complete' && ![...document.querySelectorAll('[data-chart]:not([data-drawn])')]"
    ".some((chart) => chart.getBoundingClientRect().top < innerHeight)"
)


def report(what: str, seconds: list[float]) -> None:
    print(
        f"{what}: median {statistics.median(seconds):.2f} s, {min(seconds):.2f} to {max(seconds):.2f}, n={len(seconds)}"
    )


def pages(folder: Path, dump: Path, scenario: Path | None) -> None:
    from playwright.sync_api import sync_playwright

    times: defaultdict[str, list[float]] = defaultdict(list)

    def click(what: str, button: str, stages: dict[str, str]) -> None:
        """By the browser's clock, from the click itself, so that Playwright's own checks do not count."""
        page.evaluate("addEventListener('click', () => (sessionStorage.clicked = Date.now()), true)")
        page.locator(button).first.click(no_wait_after=True)
        for stage, holds in stages.items():
            elapsed = page.wait_for_function(f"() => {holds} && Date.now() - sessionStorage.clicked", timeout=0)
            times[f"{what} to {stage}"].append(elapsed.json_value() / 1000)

    with Server(folder) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(base_url=server.url)
        page.goto(server.printed_link)
        for _ in range(ROUNDS):
            page.goto("/")
            page.set_input_files("[webkitdirectory]" if dump.is_dir() else "[name=files]", dump)
            click("upload", "#import", {"overview": OVERVIEW, "charts in view": f"{OVERVIEW} && {DRAWN}"})
            stages = {"verdict": VERDICT, "charts in view": f"{VERDICT} && {DRAWN}"}
            click("click", "button[name=preset]", stages | {"all seeds": f"{VERDICT} && {SETTLED}"})
    for what, seconds in times.items():
        report(what, seconds)


def usage(server: Server) -> str:
    """Of its busiest processes so far. Linux only."""
    used = []
    for pid in (server.process.pid, *descendants(server.process.pid)):
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        peak = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        used.append(
            f"{sum(map(int, ticks)) / os.sysconf('SC_CLK_TCK'):.1f} CPU s, {int(peak) * 1024 / 1e6:.0f} MB peak"
        )
    return f"the server {used[0]}; the busiest worker {max(used[1:], key=lambda each: float(each.split()[0]))}"


def importing(folder: Path, dump: Path, scenario: Path | None) -> None:
    def follow(path: str) -> dict[str, Any]:
        answers, moved = [], {}
        while True:
            asked = time.perf_counter()
            job: dict[str, Any] = server.get(path)
            answers.append(time.perf_counter() - asked)
            moved.setdefault(job["progress"], asked)
            if job["state"] in ("ready", "failed"):
                break
            time.sleep(0.25)
        still = max((after - before for before, after in pairwise(moved.values())), default=0)
        print(f"{path} {job['state']} at {time.perf_counter() - started:.1f} s {job['error'] or ''}\n  {usage(server)}")
        print(f"  slowest answer {max(answers) * 1000:.0f} ms; progress stood still for at most {still:.1f} s")
        return job

    with Server(folder) as server:
        server.get("/snapshots/")
        started = time.perf_counter()
        path = server.upload(dump)
        print(f"accepted at {time.perf_counter() - started:.1f} s")
        server.get(urlsplit(follow(path)["url"]).path)
        print(f"overview at {time.perf_counter() - started:.1f} s")
        follow(f"/api/runs/{server.get(path + 'overview/')['runs']['forecast']}/")


def workers(folder: Path, dump: Path, scenario: Path) -> None:
    with ExitStack() as stack:
        postgres, redis = Postgres(), Redis()
        for service, stop in ((postgres, postgres.remove), (redis, redis.crash)):
            service.start()
            stack.callback(stop)
        shared = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url, "KUEUEUI_SECRET_KEY": "x" * 50}
        web = stack.enter_context(Server(folder / "web", **shared).start("--no-worker"))
        scenarios = {f"Change {number}": scenario.read_text() for number in range(7)}
        for count in (1, 2):
            stack.enter_context(Server(folder / f"worker-{count}", **shared).launch("worker", "--slots", "1"))
            snapshot, seconds = web.import_snapshot(dump), []
            for seed in range(3):  # a new seed, so that no run is reused
                started = time.perf_counter()
                comparison = web.compare(snapshot, scenarios, "replay", seed=seed)
                seconds.append(time.perf_counter() - started)
                assert comparison["state"] == "ready", comparison["error"]
            report(f"workers: {count}", seconds)


if __name__ == "__main__":
    measures = {"pages": pages, "import": importing, "workers": workers}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("dump", type=Path)
    parser.add_argument("scenario", type=Path, nargs="?")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measures[asked.measure](Path(scratch), asked.dump, asked.scenario)
