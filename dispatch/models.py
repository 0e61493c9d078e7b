"""Stored scenarios, runs and comparisons. Every command imports this, so Polars loads only on use."""

from collections.abc import Hashable, Iterable
from datetime import datetime
from functools import lru_cache
from typing import Any

import msgspec
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property
lazy import polars as pl

from queues.blobs import Blob
from queues.jobs import Job, State
from queues.manifests.decoding import Manifest
from queues.manifests.reading import read_manifests
from queues.manifests.writing import to_yaml
from queues.models import Snapshot

# The blobs of a run that grow with its workloads, bindings or Nodes.
_LONG = {
    "result",
    *(f"table/{name}" for name in ("workloads", "compared", "admissions", "copies", "reasons", "bindings", "domains")),
}


class Mode(models.TextChoices):
    NOW = "now"
    FORECAST = "forecast"
    REPLAY = "replay"


class Scenario(Blob):
    """A named set of edits. Its content is a JSON list of manifests, as the allow-list keeps them."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="scenarios")

    def documents(self) -> list[dict[str, Any]]:
        return msgspec.json.decode(self.content(), type=list[dict[str, Any]])

    def manifests(self) -> list[Manifest]:
        listed = b'{"apiVersion":"v1","kind":"List","items":%s}' % self.content()
        return read_manifests(self.name, listed, redact=False)

    def yaml(self) -> str:
        return to_yaml(self.documents())


class Run(Job):
    """One simulation of a snapshot. Once ready it never changes, and any comparison may share it."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="runs")
    scenario = models.ForeignKey(Scenario, models.CASCADE, null=True, related_name="runs")
    mode = models.CharField(max_length=8, choices=Mode)
    options = models.JSONField()
    # One of the two runs that the snapshot's own pages show.
    baseline = models.BooleanField(default=False)
    inputs = models.CharField(max_length=64, db_index=True)
    engine = models.CharField(max_length=64, blank=True)
    summary = models.JSONField(null=True)
    # Its figures under other seeds, where it met a race or a tie and is part of a comparison.
    repeats = models.ForeignKey("Inquiry", models.SET_NULL, null=True, related_name="repeated_runs")

    def errand(self) -> Hashable:
        return Comparison.objects.filter(Q(column__run=self) | Q(column__now_run=self)).first()

    def shown_in(self) -> Column | None:
        """The latest column that has it; None for a snapshot's own run."""
        return (
            None if self.baseline else (self.columns.all() | self.now_columns.all()).select_related("comparison").last()
        )

    def table(self, name: str) -> pl.DataFrame:
        """Raises KeyError for one that it lacks."""
        return _table(self.pk, self.finished_at, name)

    def document(self, name: str, kind: Any = Any) -> Any:
        return msgspec.json.decode(_content(self.pk, self.finished_at, f"document/{name}"), type=kind)

    def result_json(self) -> bytes:
        return _content(self.pk, self.finished_at, "result")


class RunBlob(Blob):
    run = models.ForeignKey(Run, models.CASCADE, related_name="blobs")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="one_run_blob_per_name")]


# The finishing time is in the keys because a restored database may give an id to another run.
@lru_cache(maxsize=64)
def _table(run: int, finished_at: datetime | None, name: str) -> pl.DataFrame:
    return pl.read_parquet(_content(run, finished_at, f"table/{name}"))


def _content(run: int, finished_at: datetime | None, name: str) -> bytes:
    blobs = _by_name(RunBlob.objects.filter(run=run, name=name)) if name in _LONG else _short_blobs(run, finished_at)
    return blobs[name].content()


@lru_cache(maxsize=64)
def _short_blobs(run: int, finished_at: datetime | None) -> dict[str, RunBlob]:
    """A page reads a dozen, and a query for each would cost more than they do."""
    return _by_name(RunBlob.objects.filter(run=run).exclude(name__in=_LONG))


def _by_name(blobs: Iterable[RunBlob]) -> dict[str, RunBlob]:
    return {each.name: each for each in blobs}


class Comparison(models.Model):
    """Runs side by side. It has no job of its own: its state follows from theirs."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="comparisons")
    name = models.CharField(max_length=200)
    mode = models.CharField(max_length=8, choices=Mode)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    created_by = models.CharField(max_length=150, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("comparison", args=[self.pk])

    @cached_property
    def columns(self) -> list[Column]:
        """The unchanged snapshot first. For a list of comparisons, use `prefetch_related(with_columns())`."""
        return list(_columns().filter(comparison=self))

    @property
    def runs(self) -> list[Run]:
        return list({run.pk: run for column in self.columns for run in (column.now_run, column.run) if run}.values())

    @property
    def options(self) -> dict[str, Any]:
        """Fields of RunOptions, the same for every column."""
        return dict(self.columns[0].run.options)

    @property
    def state(self) -> str:
        if self.finished:
            return State.FAILED if self.error else State.READY
        # A run that was reused started before the comparison did.
        begun = any(run.started_at and run.started_at >= self.created_at for run in self.runs)
        return State.RUNNING if begun else State.QUEUED

    @property
    def finished(self) -> bool:
        return all(run.finished for run in self.runs)

    @property
    def error(self) -> str:
        return "\n".join(f"{column.name}: {column.error}" for column in self.columns if column.error)

    @property
    def progress(self) -> float:
        return sum(1 if run.finished else run.progress for run in self.runs) / len(self.runs)

    @property
    def stage(self) -> str:
        running = [column.name for column in self.columns if column.run.state == State.RUNNING]
        return f"Simulating {', '.join(running)}" if running else ""


class Column(models.Model):
    comparison = models.ForeignKey(Comparison, models.CASCADE)
    position = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=200)
    scenario = models.ForeignKey(Scenario, models.CASCADE, null=True, related_name="columns")
    run = models.ForeignKey(Run, models.CASCADE, related_name="columns")
    # The moment the edit is applied: a run of its own in a forecast, `run` itself in mode now, none in a replay.
    now_run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="now_columns")

    @property
    def error(self) -> str:
        return self.run.error or (self.now_run.error if self.now_run else "")


class Sweep(models.Model):
    """One number of a comparison's scenario, tried over a range."""

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="sweeps")
    inquiry = models.ForeignKey("Inquiry", models.CASCADE, related_name="sweeps")
    scenario = models.CharField(max_length=200, help_text="The name of the scenario that it starts from.")
    subject = models.TextField(help_text="The object that has the number.")
    number = models.TextField()
    is_duration = models.BooleanField()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.number} of {self.subject}"

    def get_absolute_url(self) -> str:
        return reverse("sweep", args=[self.pk])


def _columns() -> models.QuerySet[Column]:
    return Column.objects.select_related("run", "now_run").order_by("position")


def with_columns() -> models.Prefetch[Any]:
    return models.Prefetch("column_set", _columns(), to_attr="columns")


class Inquiry(models.Model):
    """One asking of a `dispatch.analysis.questions.Question`. Its state follows from its batches'."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="inquiries")
    kind = models.CharField(max_length=20)
    question = models.JSONField()
    inputs = models.CharField(max_length=64, db_index=True)
    # Of the round that is under way: what it does, and the progress on either side of it.
    stage = models.CharField(max_length=100, blank=True)
    done_before = models.FloatField(default=0)
    done_after = models.FloatField(default=0)
    created_by = models.CharField(max_length=150, blank=True)
    queued_at = models.DateTimeField(default=timezone.now)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    @cached_property
    def _latest(self) -> list[Batch]:
        batches = list(self.batches.order_by("pk"))
        return [each for each in batches if each.round == batches[-1].round]

    @property
    def error(self) -> str:
        return "" if self.answered_at else next((each.error for each in self._latest if each.error), "")

    @property
    def state(self) -> str:
        if self.finished:
            return State.READY if self.answered_at else State.FAILED
        return State.RUNNING if self._latest[0].round or self._latest[0].started_at else State.QUEUED

    @property
    def finished(self) -> bool:
        return bool(self.answered_at or self.error)

    @property
    def progress(self) -> float:
        if self.answered_at:
            return 1
        parts = [each.progress for each in self._latest if not each.plans] or [1]
        return self.done_before + (self.done_after - self.done_before) * sum(parts) / len(parts)

    @cached_property
    def answer(self) -> Any:
        """As plain data; None until it is ready."""
        if not self.answered_at:
            return None
        return msgspec.json.decode(BatchBlob.objects.get(batch__inquiry=self, name="answer").content())


class Batch(Job):
    """Some trials of one round, or the step that plans that round."""

    inquiry = models.ForeignKey(Inquiry, models.CASCADE, related_name="batches")
    round = models.PositiveSmallIntegerField()
    plans = models.BooleanField()

    def errand(self) -> Hashable:
        return Inquiry, self.inquiry_id

    def read(self, name: str) -> Any:
        return next(msgspec.msgpack.decode(blob.content()) for blob in self.blobs.all() if blob.name == name)


class BatchBlob(Blob):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="blobs")


class SavedScenario(Blob):
    """One that a user keeps and edits. It belongs to no snapshot, so it outlives them and runs on newer ones."""

    updated_at = models.DateTimeField(auto_now=True)
    created_by = models.CharField(max_length=150, blank=True)

    class Meta:
        ordering = ["-updated_at"]

    def yaml(self) -> str:
        return to_yaml(msgspec.json.decode(self.content()))


class Lineage(models.Model):
    """Which cluster a snapshot is a moment of, or which snapshots it was merged from."""

    snapshot = models.OneToOneField(Snapshot, models.CASCADE, primary_key=True, related_name="lineage")
    series = models.CharField(max_length=100, blank=True, db_index=True)
    landmarks = models.JSONField(default=list)  # UIDs by which later snapshots are recognised
    merged_from = models.JSONField(default=list)
