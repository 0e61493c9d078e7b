"""Carries out the steps of features.py at one size, against a real server."""

import json
import os
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from benchmarks.blanks import BLANKS
from benchmarks.browser import Browser
from benchmarks.features import STEPS, Command, Start, Step, View, Work
from benchmarks.gaps import Measure
from benchmarks.inputs import Capture
from benchmarks.usage import Usage
from queues.jobs import UNFINISHED
from tests.support.server import MANAGE, Server, multipart, rows

POLL_SECONDS = 0.03
LOOP = "loop"
JOB_TABLES = ("queues_snapshot", "dispatch_run", "dispatch_batch")


class NotMeasured(Exception):
    pass


class OverLimit(NotMeasured):
    pass


class Answer(NamedTuple):
    wall: float
    cpu: float
    queries: int
    body: bytes


def name_of(step: Step) -> tuple[str, str]:
    """Its interface and its name."""
    if isinstance(step, Command):
        return "command", step.line.replace("_path}", "}")
    if isinstance(step, Work):
        return "work", step.name
    return "api" if step.address.startswith("/api/") else "page", "POST " * (step.body is not None) + step.address


class Bench:
    """`bench[blank]` is that blank's value, worked out on first use."""

    def __init__(
        self,
        server: Server,
        browser: Browser | None,
        inputs: Capture,
        record: Callable[[Measure], None],
        *,
        size: int,
        views: int,
        repeats: int,
        limit: float,
        clock: str,
        hopeless: set[tuple[str, str]],
    ) -> None:
        self.server, self.browser, self.inputs, self.record = server, browser, inputs, record
        self.size, self.repeats, self.limit, self.clock, self.hopeless = size, repeats, limit, clock, hopeless
        self.views = views
        self.known: set[tuple[str, int, str]] = set()
        self.blanks: dict[str, Any] = {}
        self.done: set[tuple[str, str]] = set()

    def __getitem__(self, blank: str) -> Any:
        if blank not in self.blanks and blank in BLANKS:
            self.blanks[blank] = BLANKS[blank](self)
        if blank not in self.blanks:
            self.run(step := next(each for each in STEPS if isinstance(each, Work) and each.gives == blank))
            if blank not in self.blanks:
                raise NotMeasured(f"needs “{step.name}”")
        return self.blanks[blank]

    def fill(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self.fill(each) for name, each in value.items()}
        if isinstance(value, list):
            return [*map(self.fill, value)]
        return value.format_map(self) if isinstance(value, str) else value

    def get(self, address: str) -> Any:
        return json.loads(self.request(self.fill(address)).body)

    def run(self, step: Step) -> None:
        if (key := name_of(step)) in self.done:
            return
        self.done.add(key)
        is_done = self.attempt(key, partial(self.carry_out, step))
        if is_done and isinstance(step, Work) and step.then and self.get("/meter/busy/"):
            self.attempt(("work", f"{step.name}: {step.then}"), self.await_work)

    def attempt(self, key: tuple[str, str], take: Callable[[Measure], None]) -> bool:
        measure = Measure(*key, self.size)
        try:
            if key in self.hopeless:
                raise NotMeasured("not tried, since a tenth of the input took over an eighth of the limit")
            take(measure)
        except OverLimit, TimeoutError:
            measure.wall, measure.cpu, measure.over_limit = self.limit, self.limit, True
        except NotMeasured as reason:
            measure.missing = str(reason)
        self.record(measure)
        if unfinished := measure.over_limit or measure.missing:
            self.stop_work()
        return not unfinished

    def carry_out(self, step: Step, measure: Measure) -> None:
        if isinstance(step, Command):
            return self.command(step, measure)
        if step.after:
            self[step.after]
        return self.work(step, measure) if isinstance(step, Work) else self.view(step, measure)

    def request(self, address: str, body: dict[str, Any] | None = None) -> Answer:
        headers, data = {"Authorization": f"Bearer {self.server.token}"}, None
        if body is not None and "files" in body:
            fields = multipart(Path(body["files"])) | {name: body[name] for name in body.keys() - {"files"}}
            data, headers["Content-Type"] = encode_multipart(BOUNDARY, fields), MULTIPART_CONTENT
        elif body is not None and address.startswith("/api/"):
            data, headers["Content-Type"] = json.dumps(body).encode(), "application/json"
        elif body is not None:
            data, headers["Content-Type"] = urlencode(body).encode(), "application/x-www-form-urlencoded"
        connection = HTTPConnection("127.0.0.1", self.server.port, timeout=self.limit)
        if not address.startswith("/api/"):
            address = address.replace("page=last", "page=999999")  # a page's lists stop at their last
        connection.request("GET" if body is None else "POST", address, data, headers)
        with connection.getresponse() as response:
            content = response.read()
        connection.close()
        # A page that refuses a form says so in a message, which travels in a cookie.
        refused = isinstance(body, dict) and "messages=" in response.headers.get("Set-Cookie", "")
        if response.status >= 400 or (refused and not address.endswith("/delete/")):
            raise NotMeasured(f"failed: {response.status} {content[:200].decode() if content[:1] == b'{' else ''}")
        return Answer(**json.loads(response.headers["Cost"]), body=content)

    def view(self, step: View, measure: Measure) -> None:
        address, body = self.fill(step.address), self.fill(step.body)
        self.request("/meter/forget/")
        answers = [self.request(address, body) for _ in range(1 if isinstance(step, Start) else self.views)]
        measure.wall, measure.cpu = max(each.wall for each in answers), max(each.cpu for each in answers)
        if answers[1:]:
            measure.p95 = sorted(getattr(each, self.clock) for each in answers)[ceil(0.95 * len(answers)) - 1]
        measure.queries, measure.mib = answers[0].queries, Usage(self.server.process.pid).mib
        if isinstance(step, Start):
            self.stop_work()
        elif self.browser and b" data-chart>" in answers[0].body and "?" not in address and "report" not in address:
            for visit in self.browser.warm_up(address, self.size):
                self.record(visit)
            self.request("/meter/forget/")
            self.record(self.browser.draw(address, Measure("browser", measure.name, self.size)))

    def work(self, step: Work, measure: Measure) -> None:
        address, body = self.fill(step.address), self.fill(step.body)
        self.known, usage = self.troubles(), Usage(self.server.process.pid)
        answer = self.request(address, body)
        given = json.loads(answer.body).get("id") if step.gives else None
        self.await_work(measure, usage, f"{address}{given}/" if step.then else "")
        self.blanks[step.gives] = given

    def await_work(self, measure: Measure, usage: Usage | None = None, of: str = "") -> None:
        """Until what is at an address has ended, or else all work."""
        usage = usage or Usage(self.server.process.pid)
        while self.get(of)["state"] in UNFINISHED if of else self.get("/meter/busy/"):
            self.pause(usage)
        usage.look()
        measure.wall, measure.cpu, measure.mib = usage.wall, usage.cpu, usage.mib
        troubles = {what for *_, what in self.troubles() - self.known}
        measure.loops = LOOP in troubles
        if failures := troubles - {LOOP}:
            raise NotMeasured(f"failed: {failures.pop()}")

    def command(self, step: Command, measure: Measure) -> None:
        """The median run. One that takes over two seconds is not repeated."""
        arguments, runs = [*MANAGE, *map(self.fill, step.line.split())], list[tuple[float, float, float]]()
        while not runs or (len(runs) < self.repeats and runs[0][0] < 2):
            before, began = os.times(), time.perf_counter()
            with tempfile.TemporaryFile() as errors:
                options = {"stdout": subprocess.DEVNULL, "stderr": errors, "start_new_session": True}
                process = subprocess.Popen(arguments, env=self.server.environment, **options)
                usage = Usage(process.pid)
                try:
                    while process.poll() is None:
                        self.pause(usage)
                finally:
                    if process.poll() is None:
                        os.killpg(process.pid, signal.SIGKILL)
                wall, after = time.perf_counter() - began, os.times()
                if process.wait():
                    errors.seek(0)
                    raise NotMeasured(f"failed: {errors.read().decode().strip()[-200:]}")
            runs.append((wall, sum(after[2:4]) - sum(before[2:4]), usage.mib))
        measure.wall, measure.cpu, measure.mib = statistics.median_low(runs)

    def pause(self, usage: Usage) -> None:
        """Longer as the wait goes on, so that looking costs little and errs by a hundredth."""
        usage.look()
        if max(getattr(usage, self.clock), usage.wall / 10) > self.limit:
            raise OverLimit
        time.sleep(max(POLL_SECONDS, usage.wall / 100))

    def troubles(self) -> set[tuple[str, int, str]]:
        failed = (f"SELECT '{table}', id, error FROM {table} WHERE error != ''" for table in JOB_TABLES)
        looping = f"SELECT '', id, '{LOOP}' FROM dispatch_run WHERE json_extract(summary, '$.livelock')"
        return set(rows(self.server, " UNION ".join([*failed, looping])))

    def stop_work(self) -> None:
        """Cancel what is queued, and wait until the workers have noticed."""
        for _ in range(int(self.limit * 5) if self.get("/meter/cancel/") else 0):
            usage = Usage(self.server.process.pid)
            time.sleep(0.2)
            usage.look()
            if usage.cpu < 0.03:
                break
