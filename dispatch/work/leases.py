"""One attempt at a job, inside a worker: claim the row, keep the lease alive, and commit only while holding it."""

import logging
import os
import resource
import sys
import threading
import time
import traceback
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import lru_cache

from celery.exceptions import SoftTimeLimitExceeded
from django.conf import settings
from django.db import Error, InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from dispatch.work.queueing import fail, retry, row, send
from queues.blobs import UnknownFormatError
from queues.jobs import Job, State
from queues.manifests.errors import InputError

logger = logging.getLogger(__name__)

WORKER_ID_VARIABLE = "KUEUEUI_WORKER_ID"
QUICK_SLOT_VARIABLE = "KUEUEUI_QUICK_SLOT"
BEAT_SECONDS = 0.5
QUICK_CPU_SECONDS = 2


class LeaseLost(BaseException):
    """The job was cancelled, deleted or taken back. Not an Exception, so that no handler on the way swallows it."""


@lru_cache(maxsize=256)
def _spent_on(errand: Hashable) -> list[float]:
    """The CPU seconds that each of its jobs has had of this process."""
    return []


class Lease:
    def __init__(self, job: Job) -> None:
        self.job = job
        # While set, a crash is logged without its message, which could quote the input.
        self.confidential = False
        self._stage, self._progress = "", 0.0
        self._lost = False
        self._ended = threading.Event()
        self._cpu_at_start = time.process_time()
        self._spent = _spent_on(job.errand()) if os.environ.get(QUICK_SLOT_VARIABLE) else None

    def stage(self, name: str, start: float = 0, end: float = 1) -> Callable[[float], None]:
        """Begin a part of the work. The callback takes that part's own progress, is cheap, and raises to stop it."""

        def report(fraction: float) -> None:
            if self._lost:
                raise LeaseLost
            self._progress = start + (end - start) * min(fraction, 1)

        self._stage = name
        report(0)
        return report

    @contextmanager
    def commit(self, **fields: object) -> Iterator[None]:
        """Mark the job ready, in one transaction with what the block stores."""
        with transaction.atomic():
            if not self._held().update(state=State.READY, stage="", progress=1, finished_at=timezone.now(), **fields):
                raise LeaseLost
            yield
            self.job.discard_input()

    def explain(self, error: Exception) -> str:
        """The cause to show for a failure. One that nobody expected is logged too."""
        if isinstance(error, InputError | UnknownFormatError):
            return str(error)
        if isinstance(error, SoftTimeLimitExceeded):
            return f"Stopped at the time limit of {settings.JOB_TIME_LIMIT_SECONDS} s (KUEUEUI_TIME_LIMIT_SECONDS)."
        if isinstance(error, MemoryError):
            return "The worker ran out of memory."
        lines = traceback.format_tb(error.__traceback__) if self.confidential else traceback.format_exception(error)
        name = type(error).__name__
        logger.error("%s %s crashed with %s\n%s", type(self.job).__name__, self.job.pk, name, "".join(lines))
        return f"KueueUI met a fault of its own ({name}). The worker's log has the details; please report it."

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()
        try:
            yield
        finally:
            self._ended.set()
            if self._spent is not None:
                self._spent.append(time.process_time() - self._cpu_at_start)

    def give_way(self) -> bool:
        """Leave the quick slot to others once the errand has had its share: a small input can still be slow."""
        if self._spent is None or sum(self._spent) + time.process_time() - self._cpu_at_start < QUICK_CPU_SECONDS:
            return False
        self.job.quick = False
        if self._held().update(state=State.QUEUED, quick=False, stage="", progress=0, due_at=timezone.now()):
            send(self.job)
        return True

    def _held(self) -> QuerySet[Job]:
        return row(self.job).filter(state=State.RUNNING, attempt=self.job.attempt)

    def _beat(self) -> None:
        while not self._lost and not self._ended.wait(BEAT_SECONDS):
            try:
                if peak_memory_mib() > settings.JOB_MEMORY_LIMIT_MIB:
                    limit = f"{settings.JOB_MEMORY_LIMIT_MIB} MiB (KUEUEUI_MEMORY_LIMIT_MIB)"
                    fail(self.job, f"Stopped at the memory limit of {limit}.", attempt=self.job.attempt)
                self.give_way()
                self._lost = not self._held().update(due_at=lease_end(), stage=self._stage, progress=self._progress)
            except Error:
                connection.close()  # the next beat connects afresh
        connection.close()


def work_on[J: Job](kind: type[J], pk: int, perform: Callable[[J, Lease], None]) -> None:
    """Run `perform` if this delivery wins the row. It ends by entering `lease.commit()`, or by raising."""
    job = claim(kind, pk)
    if job is None:
        return
    lease, started = Lease(job), time.monotonic()
    try:
        with lease.kept_alive():
            if not lease.give_way():
                perform(job, lease)
    except LeaseLost:
        pass
    except (OperationalError, InterfaceError) as error:
        logger.warning("%s %s could not use the database: %s", kind.__name__, pk, error)
        connection.close()
        with suppress(Error):  # then the lease runs out, to the same effect
            retry(job, f"The database refused the work: {error}")
    except Exception as error:
        fail(job, lease.explain(error), attempt=job.attempt)
    logger.info("%s %s took %.3f s", kind.__name__, pk, time.monotonic() - started)


def claim[J: Job](kind: type[J], pk: int) -> J | None:
    same = kind._default_manager.filter(pk=pk)
    with transaction.atomic():
        won = same.filter(state=State.QUEUED).update(
            state=State.RUNNING,
            attempt=F("attempt") + 1,
            worker=os.environ.get(WORKER_ID_VARIABLE, ""),
            started_at=timezone.now(),
            due_at=lease_end(),
        )
        return same.get() if won else None


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


def peak_memory_mib() -> float:
    # Celery replaces a process whose peak passed half the limit, so a peak above the limit is this job's doing.
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
