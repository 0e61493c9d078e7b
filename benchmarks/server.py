"""How long people wait for the server, measured against real processes.

python -m benchmarks.server pages DUMP SCENARIO      click to finished page, in Chromium
python -m benchmarks.server import DUMP              upload to ready, and the slowest answer meanwhile
python -m benchmarks.server workers DUMP SCENARIO    eight replays on one worker and on two (PostgreSQL, Redis)
"""

import argparse
import os
import re
import shutil
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.support.server import Server  # noqa: E402
from tests.support.services import Postgres, Redis  # noqa: E402

ROUNDS = 5


def report(what: str, seconds: list[float]) -> None:
    print(
        f"{what}: median {statistics.median(seconds):.2f} s, {min(seconds):.2f} to {max(seconds):.2f}, n={len(seconds)}"
    )


def pages(folder: Path, dump: Path, scenario: Path) -> None:
    from playwright.sync_api import sync_playwright

    done = "document.readyState == 'complete' && !document.querySelector('[data-poll], [data-chart]:not([data-drawn])')"
    uploads, comparisons = [], []
    with Server(folder) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(base_url=server.url)
        page.goto(server.printed_link)
        for _ in range(ROUNDS):
            page.goto("/")
            page.set_input_files("[webkitdirectory]" if dump.is_dir() else "[name=files]", dump)
            started = time.perf_counter()
            page.click("#import")
            page.wait_for_url(re.compile("/snapshots/"), wait_until="commit")
            page.wait_for_function(f"() => {done}", timeout=0)
            uploads.append(time.perf_counter() - started)

            snapshot = server.get(f"/api/snapshots/{page.url.split('/')[-2]}/")
            started = time.perf_counter()
            path = server.start_comparison(snapshot, {"Change": scenario.read_text()}, "forecast")
            page.goto(path.removeprefix("/api"), wait_until="commit")
            page.wait_for_function(f"() => {done}", timeout=0)
            comparisons.append(time.perf_counter() - started)
    report("upload to overview", uploads)
    report("request to comparison", comparisons)


def importing(folder: Path, dump: Path, scenario: Path | None) -> None:
    with Server(folder) as server:
        server.get("/snapshots/")
        started = time.perf_counter()
        path = server.upload(dump)
        accepted, answers = time.perf_counter() - started, []
        while True:
            asked = time.perf_counter()
            snapshot = server.get(path)
            answers.append(time.perf_counter() - asked)
            if snapshot["state"] in ("ready", "failed"):
                break
            time.sleep(0.05)
        print(f"accepted in {accepted:.2f} s, {snapshot['state']} in {time.perf_counter() - started:.2f} s")
        print(f"slowest answer meanwhile: {max(answers) * 1000:.0f} ms")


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
