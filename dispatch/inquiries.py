"""Answering a `Question` on the workers. No task waits for another: the last batch of a round queues the next step."""

import hashlib
from itertools import groupby
from typing import Any

import msgspec
from django.db import transaction
from django.utils import timezone

from dispatch.analysis.questions import Question, Search, question_from
from dispatch.models import Batch, BatchBlob, Inquiry
from dispatch.runs import QUICK_OBJECTS, engine_hash
from dispatch.work.leases import Lease
from dispatch.work.queueing import cancel, enqueue
from queues import store
from queues.jobs import UNFINISHED, State
from queues.manifests.errors import InputError
from queues.models import Snapshot, lock_imported

MOST_BATCHES = 8  # in one round


def find_inquiry(snapshot: Snapshot, question: Question) -> Inquiry | None:
    """The latest asking of this very question that this release would answer alike."""
    return snapshot.inquiries.filter(inputs=_inputs(question)).first()


@transaction.atomic
def ask(snapshot: Snapshot, question: Question, *, created_by: str = "") -> Inquiry:
    """An inquiry that is answered or under way if there is one; otherwise a new one, queued."""
    lock_imported(snapshot)
    if (earlier := find_inquiry(snapshot, question)) and earlier.state != State.FAILED:
        return earlier
    inquiry = snapshot.inquiries.create(
        kind=question.kind, question=msgspec.to_builtins(question), inputs=_inputs(question), created_by=created_by
    )
    _queue(inquiry, 0, None, quick=question.quick and snapshot.object_count <= QUICK_OBJECTS)
    return inquiry


@transaction.atomic
def cancel_inquiry(inquiry: Inquiry) -> None:
    # A batch that commits meanwhile queues the next step, so look until nothing is left.
    while unfinished := list(inquiry.batches.filter(state__in=UNFINISHED)):
        for batch in unfinished:
            cancel(batch)


@transaction.atomic
def delete_inquiry(inquiry: Inquiry) -> None:
    cancel_inquiry(inquiry)  # or a worker could add rows while the rest are deleted
    inquiry.delete()


def perform_batch(batch: Batch, lease: Lease) -> None:
    inquiry = batch.inquiry
    question = question_from(inquiry.kind, inquiry.question)
    (_plan if batch.plans else _run_trials)(batch, question, lease)


def _run_trials(batch: Batch, question: Question, lease: Lease) -> None:
    dump, trials = store.load(batch.inquiry.snapshot), batch.read("trials")
    results = [
        question.trial(dump, trial, lease.stage("", index / len(trials), (index + 1) / len(trials)))
        for index, trial in enumerate(trials)
    ]
    with lease.commit():
        _store(batch, "results", results)
        # The lock makes exactly one of two batches that end together the last.
        inquiry = Inquiry.objects.select_for_update().get(pk=batch.inquiry_id)
        if not inquiry.batches.exclude(state=State.READY).exists():
            _queue(inquiry, batch.round + 1, None, quick=batch.quick)


def _plan(batch: Batch, question: Question, lease: Lease) -> None:
    """Bring a fresh search up to date with the stored results, and queue its next round or store its answer."""
    inquiry = batch.inquiry
    search = Search(question, store.load(inquiry.snapshot))
    earlier = inquiry.batches.filter(plans=False).prefetch_related("blobs").order_by("pk")
    for _, grouped in groupby(earlier, lambda each: each.round):
        batches, asked = list(grouped), search.ask()
        tried = [trial for each in batches for trial in each.read("trials")]
        if asked is None or msgspec.msgpack.encode(asked.trials) != msgspec.msgpack.encode(tried):
            raise InputError("KueueUI was upgraded while it worked on this. Ask again.")
        search.tell([result for each in batches for result in each.read("results")])
    same = Inquiry.objects.filter(pk=inquiry.pk)
    with lease.commit():
        if asked := search.ask():
            same.update(stage=asked.stage, done_before=inquiry.done_after, done_after=asked.done_after)
            size = -(-len(asked.trials) // MOST_BATCHES)
            for start in range(0, len(asked.trials), size):
                _queue(inquiry, batch.round, asked.trials[start : start + size], quick=batch.quick)
        else:
            same.update(stage="", answered_at=timezone.now())
            inquiry.batches.exclude(pk=batch.pk).delete()
            BatchBlob.holding(msgspec.json.encode(search.answer), batch=batch, name="answer").save()


def _queue(inquiry: Inquiry, round: int, trials: Any, *, quick: bool) -> None:
    batch = inquiry.batches.create(round=round, plans=trials is None, quick=quick)
    if trials is not None:
        _store(batch, "trials", trials)
    enqueue(batch)


def _store(batch: Batch, name: str, value: object) -> None:
    BatchBlob.holding(msgspec.msgpack.encode(value), batch=batch, name=name).save()


def _inputs(question: Question) -> str:
    return hashlib.sha256(msgspec.json.encode([question.kind, question, engine_hash()])).hexdigest()
