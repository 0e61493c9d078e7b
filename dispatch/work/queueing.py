"""Moving a job's row between states from outside the worker: queueing, cancelling and sweeping."""

import logging
from datetime import timedelta
from functools import partial

from django.apps import apps
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from kombu.exceptions import KombuError

from dispatch.work.celery import LONG, QUICK, app
from queues.jobs import UNFINISHED, Job, State

logger = logging.getLogger(__name__)

MAX_LOSSES = 3
RESEND_SOONEST, RESEND_LATEST = timedelta(seconds=3), timedelta(minutes=5)
CANCELLED = "Cancelled."
LOST = f"Its worker stopped {MAX_LOSSES} times before finishing. The worker may be short of memory or of storage."


def job_kinds() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]


def row(job: Job) -> QuerySet[Job]:
    return type(job)._default_manager.filter(pk=job.pk)


def enqueue(job: Job) -> None:
    """Start a saved job, or start it over. An attempt that is under way can no longer commit."""
    now = timezone.now()
    fresh = {"state": State.QUEUED, "error": "", "stage": "", "progress": 0, "losses": 0, "finished_at": None}
    row(job).update(**fresh, queued_at=now, due_at=now + RESEND_SOONEST)
    job.refresh_from_db(fields=[*fresh, "queued_at", "due_at"])
    transaction.on_commit(partial(send, job))


def send(job: Job) -> bool:
    try:
        app.send_task(job._meta.label_lower, [job.pk], queue=QUICK if job.quick else LONG)
    except (KombuError, OSError) as error:
        logger.warning("The broker did not take %s %s, which will be sent again: %s", type(job).__name__, job.pk, error)
        return False
    return True


def fail(job: Job, error: str, **still: object) -> bool:
    """End a job with a cause, if it is unfinished and `still` holds."""
    storable = error.replace("\0", "").encode(errors="replace").decode()
    with transaction.atomic():
        unfinished = row(job).filter(state__in=UNFINISHED, **still)
        if ended := unfinished.update(state=State.FAILED, error=storable, finished_at=timezone.now()):
            job.discard_input()
    return bool(ended)


def cancel(job: Job) -> bool:
    """Its worker notices at the next heartbeat, and stops."""
    return fail(job, CANCELLED)


def retry(job: Job, last_words: str, **still: object) -> None:
    """Queue a job again after a lost attempt, or give it up."""
    still |= {"state": State.RUNNING, "attempt": job.attempt}
    if job.losses + 1 >= MAX_LOSSES:
        fail(job, last_words, **still)
    else:
        same = row(job).filter(**still)
        same.update(state=State.QUEUED, losses=F("losses") + 1, stage="", progress=0, due_at=timezone.now())


def sweep() -> None:
    """Take back expired leases, and send again what nobody has claimed. Any number of processes may sweep."""
    for kind in job_kinds():
        jobs = kind._default_manager
        for job in jobs.filter(state=State.RUNNING, due_at__lte=timezone.now()):
            retry(job, LOST, due_at=job.due_at)
        now = timezone.now()
        for job in jobs.filter(state=State.QUEUED, due_at__lte=now).order_by("queued_at"):
            # Backing off keeps a long backlog from filling the broker with copies.
            pause = min(max((now - job.queued_at) / 4, RESEND_SOONEST), RESEND_LATEST)
            if row(job).filter(state=State.QUEUED, due_at=job.due_at).update(due_at=now + pause) and not send(job):
                row(job).filter(state=State.QUEUED).update(due_at=now)
                break


def release(worker: str, *, crashed: bool) -> None:
    """Take back the jobs of a worker that is known to be gone, without waiting for their leases to end."""
    for kind in job_kinds():
        held = kind._default_manager.filter(state=State.RUNNING, worker=worker)
        if crashed:
            held.update(due_at=timezone.now())
        else:
            held.update(state=State.QUEUED, stage="", progress=0, due_at=timezone.now())
