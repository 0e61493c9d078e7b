"""A real `kueueui serve` on a loopback port, and a small client for its API."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from functools import cached_property
from io import BytesIO
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import psycopg
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.support.work import as_bytes, as_files

ROOT = Path(__file__).parents[2]
MANAGE = (sys.executable, str(ROOT / "manage.py"))
PATIENCE_SECONDS = 90


def eventually(look, what="the condition"):
    """The first true value of `look()`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := look()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def processes():
    """{pid: parent} of every live process."""
    table = [each.info for each in psutil.process_iter(["pid", "ppid", "status"])]
    return {each["pid"]: each["ppid"] for each in table if each["status"] != psutil.STATUS_ZOMBIE}


def descendants(pid):
    parents, found = processes(), [pid]
    for each in found:
        found += [child for child, parent in parents.items() if parent == each]
    return found[1:]


def rows(server, query):
    url = server.environment.get("DATABASE_URL")
    with closing(psycopg.connect(url) if url else sqlite3.connect(server.folder / "data/kueueui.sqlite3")) as database:
        return database.execute(query).fetchall()


def multipart(source, **fields):
    files = as_files(source)
    handles = [BytesIO(data) for data in files.values()]
    for handle, path in zip(handles, files, strict=True):
        handle.name = path
    return {"files": handles, "paths": list(files), **fields}


class Server:
    def __init__(self, folder, *, program=MANAGE, **environment):
        self.folder, self.program, self.port = folder, program, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("DJANGO_")}
        self.environment = inherited | {
            "KUEUEUI_DATA_DIR": str(folder / "data"),
            "KUEUEUI_WORKER_SLOTS": "1",
            **environment,
        }
        self.process = None
        folder.mkdir(exist_ok=True)

    def __enter__(self):
        return self if self.process else self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self, *options):
        return self.launch("serve", "--port", str(self.port), *options)

    def launch(self, *arguments):
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [*self.program, *arguments], env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )
        try:
            eventually(lambda: "Ctrl-C" in self.log or self.process.poll() is not None, "the server to start")
            assert self.process.poll() is None, self.log
        except BaseException:
            self.stop(signal.SIGKILL)
            raise
        return self

    def stop(self, number=signal.SIGINT):
        self.process.send_signal(number)
        return self.process.wait(PATIENCE_SECONDS)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @property
    def printed_link(self):
        return eventually(lambda: next((line for line in self.log.splitlines() if line.startswith("http")), None))

    def command(self, *arguments):
        done = subprocess.run(
            [*self.program, *arguments], env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    @cached_property
    def token(self):
        return self.command("token", "tests").splitlines()[-1]

    def open(self, method, path, body=None, headers=None):
        headers = {"Authorization": f"Bearer {self.token}"} if headers is None else headers
        if isinstance(body, dict) and "files" in body:
            body, headers = encode_multipart(BOUNDARY, body), headers | {"Content-Type": MULTIPART_CONTENT}
        elif body is not None:
            body, headers = json.dumps(body).encode(), headers | {"Content-Type": "application/json"}
        try:
            return build_opener(ProxyHandler({})).open(Request(self.url + path, body, headers, method=method))
        except HTTPError as refusal:
            return refusal

    def call(self, method, path, body=None, headers=None):
        """The status, and the body as JSON or text."""
        with self.open(method, path, body, headers) as response:
            is_json = response.headers.get_content_type() == "application/json"
            return response.status, json.load(response) if is_json else response.read().decode(errors="replace")

    def get(self, path):
        status, body = self.call("GET", path)
        assert status == 200, body
        return body

    def submit(self, kind, body):
        status, answer = self.call("POST", f"/api/{kind}/", body)
        assert status == 202, answer
        return f"/api/{kind}/{answer['id']}/"

    def upload(self, source, **fields):
        """The API path of a new snapshot."""
        return self.submit("snapshots", multipart(source, **fields))

    def start_comparison(self, snapshot, scenarios, mode="now", **fields):
        listed = [{"name": name, "manifests": as_bytes(content).decode()} for name, content in scenarios.items()]
        return self.submit("comparisons", {"snapshot": snapshot["id"], "mode": mode, "scenarios": listed, **fields})

    def wait(self, path, states=("ready", "failed")):
        def look():
            status, body = self.call("GET", path)
            return status == 200 and body["state"] in states and body

        return eventually(look, f"{path} to be {' or '.join(states)}")

    def import_snapshot(self, source, **fields):
        """The API's view of a ready snapshot; its `url` is its page."""
        snapshot = self.wait(self.upload(source, **fields))
        assert snapshot["state"] == "ready", snapshot["error"]
        return snapshot

    def compare(self, snapshot, scenarios, mode="now", **fields):
        return self.wait(self.start_comparison(snapshot, scenarios, mode, **fields))
