"""What is asked of a snapshot or run that is not ready is answered with 409."""

from django.shortcuts import get_object_or_404

from dispatch.models import Run
from dispatch.snapshots import keep_current
from kueueui.api.errors import Conflict
from queues.jobs import Job, State
from queues.models import Snapshot


def ready_snapshot(pk: int | str) -> Snapshot:
    snapshot = get_object_or_404(Snapshot, pk=pk)
    keep_current(snapshot)
    _insist(snapshot, "snapshot")
    return snapshot


def ready_run(pk: int | str) -> Run:
    run = get_object_or_404(Run, pk=pk)
    _insist(run, "run")
    return run


def _insist(job: Job, noun: str) -> None:
    if job.state != State.READY:
        raise Conflict(f"The {noun} failed: {job.error}" if job.error else f"The {noun} is still {job.state}.")
