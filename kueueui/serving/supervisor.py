"""Starts the Celery workers, replaces one that dies, and does the periodic chores."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

from django.conf import settings
from django.core.management import CommandError
from django.db import Error, connection

from dispatch.work.celery import LONG, QUICK
from dispatch.work.leases import QUICK_SLOT_VARIABLE, WORKER_ID_VARIABLE
from dispatch.work.queueing import release, sweep
from kueueui.storage.datadir import tend_reserve
from kueueui.storage.retention import apply_retention

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 1
RETENTION_SECONDS = 3600


class Worker:
    """Each has one slot, so that a job which kills its process takes no other job with it."""

    def __init__(self, queues: str) -> None:
        self.queues = queues
        self.id = uuid.uuid4().hex
        self.lifeline, theirs = socket.socketpair()
        # The worker runs this very code, whatever the current folder holds.
        search_path = os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]))
        told = {WORKER_ID_VARIABLE: self.id, QUICK_SLOT_VARIABLE: "1" if queues == QUICK else ""}
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "kueueui.serving.worker", str(theirs.fileno()), queues],
                env=os.environ | told | {"PYTHONPATH": search_path},
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,  # not a session, which Linux would give its own share of CPU, however nice it is
            )

    def wait_until_warm(self) -> None:
        if not self.lifeline.recv(1):
            raise CommandError("A worker could not start. Its own message is above.")

    def is_alive(self) -> bool:
        with suppress(OSError):  # slots that Celery replaces keep reporting, and would fill the socket
            self.lifeline.recv(4096, socket.MSG_DONTWAIT)
        return self.process.poll() is None

    def kill(self) -> None:
        # Nothing is lost: a job commits all at once or not at all.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.lifeline.close()


class Supervisor:
    """With no slots it starts no worker, and only does the chores."""

    def __init__(self, slots: int) -> None:
        self.plan = [QUICK, *[f"{QUICK},{LONG}"] * slots] if slots else []
        self.workers: list[Worker] = []
        self.stopping = threading.Event()

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self.stopping.set())
        self.workers = [Worker(queues) for queues in self.plan]
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self.workers:
            worker.kill()
        for worker in self.workers:
            chore(partial(release, worker.id, crashed=False))

    def wait_until_warm(self) -> None:
        for worker in self.workers:
            worker.wait_until_warm()

    def run_until_stopped(self) -> None:
        # In a thread of its own, since a large deletion must not hold up the sweep.
        threading.Thread(target=self.retain, name="retention", daemon=True).start()
        while not self.stopping.is_set():
            chore(keep_room)
            self.workers = [worker if worker.is_alive() else replace(worker) for worker in self.workers]
            chore(sweep)
            self.stopping.wait(SWEEP_SECONDS)

    def retain(self) -> None:
        while True:
            chore(apply_retention)
            connection.close()
            time.sleep(RETENTION_SECONDS)


def keep_room() -> None:
    if connection.vendor == "sqlite" and tend_reserve(settings.DATA_DIR):
        with connection.cursor() as cursor:  # a write that did not fit leaves the journal holding all there was
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def replace(worker: Worker) -> Worker:
    logger.warning("A worker ended with status %s; starting another.", worker.process.returncode)
    worker.kill()
    chore(partial(release, worker.id, crashed=True))
    return Worker(worker.queues)


def chore(action: Callable[[], object]) -> None:
    """Whatever goes wrong, the next round tries again."""
    try:
        action()
    except Error as error:
        logger.warning("Cannot use the database: %s", error)
        connection.close()
    except Exception:
        logger.exception("A periodic chore failed")
