"""The row behind any piece of background work. `dispatch.work` queues, leases and finishes it."""

from collections.abc import Hashable

from django.db import models
from django.utils import timezone


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    READY = "ready"
    FAILED = "failed"


UNFINISHED = (State.QUEUED, State.RUNNING)


class Job(models.Model):
    state = models.CharField(max_length=8, choices=State, default=State.QUEUED, db_index=True)
    error = models.TextField(blank=True, help_text="Why it failed; empty otherwise.")
    stage = models.CharField(max_length=100, blank=True, help_text="What it is doing now.")
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    # Quick jobs may use the worker slot that long ones cannot take.
    quick = models.BooleanField(default=False)
    # Counts every claim and never goes back, so a worker that lost its lease cannot commit.
    attempt = models.PositiveIntegerField(default=0)
    losses = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=32, blank=True)
    # While running, the end of the lease. While queued, when to send the message again.
    due_at = models.DateTimeField(default=timezone.now)
    queued_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def finished(self) -> bool:
        return self.state not in UNFINISHED

    def errand(self) -> Hashable:
        """The same for all the jobs that one request gave rise to."""
        return type(self), self.pk, self.queued_at

    def discard_input(self) -> None:
        """Called in the transaction that ends the job, however it ends."""
