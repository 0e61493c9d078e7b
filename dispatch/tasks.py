"""The Celery tasks: one for each kind of job, named after its model."""

from collections.abc import Callable

from dispatch import comparisons, inquiries, snapshots
from dispatch.analysis.run import collector_paused
from dispatch.models import Batch, Run
from dispatch.work.celery import app
from dispatch.work.leases import Lease, work_on
from queues.jobs import Job
from queues.models import Snapshot


def register[J: Job](kind: type[J], perform: Callable[[J, Lease], None]) -> None:
    @app.task(name=kind._meta.label_lower)
    def task(pk: int) -> None:
        with collector_paused():
            work_on(kind, pk, perform)


register(Snapshot, snapshots.perform_import)
register(Run, comparisons.perform_and_repeat)
register(Batch, inquiries.perform_batch)
