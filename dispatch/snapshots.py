"""The life of a snapshot: accepting an upload, importing it, and keeping its baseline runs current."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

import msgspec
from django.db import transaction
from django.utils import timezone

from dispatch.models import Mode, Run, RunBlob
from dispatch.runs import compute, engine_hash, new_run, options_for
from dispatch.scenarios.offers import offers_for
from dispatch.series import enrol, merged_dump
from dispatch.work.leases import Lease
from dispatch.work.queueing import cancel, enqueue
from queues import store, uploads
from queues.jobs import UNFINISHED, State
from queues.manifests import limits
from queues.manifests.dump import Dump
from queues.manifests.errors import InputError
from queues.manifests.files import MANIFEST_SUFFIXES
from queues.manifests.reading import read_dump
from queues.models import Snapshot, SnapshotBlob, lock_snapshot

QUICK_BYTES = 4 * 2**20
QUICK_ARCHIVE_BYTES = QUICK_BYTES // 20
# Making room takes seconds after large work, and an upload that packs smaller than this needs little.
ROOMY_BYTES = 2**20
STATED_FIELDS = ("taken_at", "kueue_version", "typical_runtime")


class Upload(NamedTuple):
    path: str
    size: int
    file: IO[bytes]


def accept_upload(files: Sequence[Upload], *, name: str = "", **fields: Any) -> Snapshot:
    """Store the files encrypted and queue their import. `fields` are the Snapshot's own."""
    size = sum(upload.size for upload in files)
    if size > limits.MAX_UPLOAD_BYTES:
        raise InputError(f"An upload may be {limits.MAX_UPLOAD_BYTES // limits.GIB} GiB; this is larger.")
    plain = all(upload.path.endswith(MANIFEST_SUFFIXES) for upload in files)
    parts = uploads.seal((upload.path, upload.file) for upload in files)
    with transaction.atomic():
        snapshot = Snapshot.objects.create(
            name=name or name_from(files),
            quick=size <= (QUICK_BYTES if plain else QUICK_ARCHIVE_BYTES),
            engine=engine_hash(),
            **fields,
        )
        for part in parts:
            part.snapshot = snapshot
            part.save()
        enqueue(snapshot)
    return snapshot


def name_from(files: Sequence[Upload]) -> str:
    """The folder that holds all the files, or the first of them."""
    tops = list(dict.fromkeys(next(iter(PurePosixPath(upload.path).parts), "upload") for upload in files))
    name = "".join(filter(str.isprintable, tops[0]))[:150]
    return name if len(tops) == 1 else f"{name} and {len(tops) - 1} more"


def amend(snapshot: Snapshot, **fields: Any) -> None:
    """Rename a snapshot or restate what the user knows of it. Its objects stay; its baselines follow."""
    with transaction.atomic():
        stored = Snapshot.objects.select_for_update().get(pk=snapshot.pk)
        Snapshot.objects.filter(pk=snapshot.pk).update(**fields)
        restated = any(fields[name] != getattr(stored, name) for name in STATED_FIELDS if name in fields)
        if restated and (stored.digest or not stored.finished):
            analyse_again(snapshot)
    snapshot.refresh_from_db()


@transaction.atomic
def analyse_again(snapshot: Snapshot) -> None:
    snapshot.engine = engine_hash()
    snapshot.save(update_fields=["engine"])
    enqueue(snapshot)


@transaction.atomic
def delete_snapshot(snapshot: Snapshot) -> None:
    """With all that came from it. Its work is stopped first, or a worker could add rows while the rest are deleted."""
    lock_snapshot(snapshot.pk)
    for run in snapshot.runs.filter(state__in=UNFINISHED):
        cancel(run)
    snapshot.delete()


def keep_current(snapshot: Snapshot) -> None:
    """After an upgrade, work out a snapshot's baselines anew, so that pages never read another engine's tables."""
    if snapshot.state == State.READY and snapshot.engine != engine_hash():
        analyse_again(snapshot)


def baseline(snapshot: Snapshot, mode: str) -> Run:
    """A ready snapshot's own run. `now` is always ready; `forecast` may have failed, or still be under way."""
    return snapshot.runs.get(baseline=True, mode=mode)


def perform_import(snapshot: Snapshot, lease: Lease) -> None:
    """A large snapshot's forecast can take minutes, so it follows as a job of its own."""
    dump, objects = (store.load(snapshot), []) if snapshot.digest else read_upload(snapshot, lease)

    now, forecast = (new_run(snapshot, None, options_for(snapshot, mode)) for mode in (Mode.NOW, Mode.FORECAST))
    blobs = compute(now, dump, [], lease.stage("Working out the queues", 0.6, 0.9))
    offers = msgspec.json.encode(offers_for(dump, snapshot.kueue_version))
    blobs.append(RunBlob.holding(offers, run=now, name="document/offers"))
    try:
        if forecast.quick:
            blobs += compute(forecast, dump, [], lease.stage("Forecasting", 0.9, 0.97))
    except Exception as error:  # what is going on now is still worth showing
        forecast.error = lease.explain(error)

    found = {name: getattr(snapshot, name) for name in ("digest", "object_count", "kept", "skipped", "warnings")}
    with lease.commit(**found, quick=now.quick):
        SnapshotBlob.objects.bulk_create(objects, batch_size=50)
        enrol(snapshot, dump)
        for outdated in snapshot.runs.filter(baseline=True, state__in=UNFINISHED):
            cancel(outdated)
        snapshot.runs.filter(baseline=True).update(baseline=False)
        for run in (now, forecast):
            run.state = State.FAILED if run.error else State.READY
            run.baseline, run.progress, run.finished_at = True, 1, timezone.now()
            run.save()
        RunBlob.objects.bulk_create(blobs, batch_size=1)
        if not forecast.quick:
            enqueue(forecast)
    store.remember(snapshot.digest, dump)


def read_upload(snapshot: Snapshot, lease: Lease) -> tuple[Dump, list[SnapshotBlob]]:
    """Fill in what the upload holds, and return it with its blobs. Nothing is saved."""
    if not snapshot.quick and (uploads.packed_size(snapshot) or ROOMY_BYTES) >= ROOMY_BYTES:
        store.make_room()
    lease.confidential = True
    progress = lease.stage("Reading the files", 0, 0.55)
    dump = merged_dump(snapshot, progress) or read_dump(uploads.unseal(snapshot), redact=True, progress=progress)
    lease.confidential = False
    packed = store.pack(snapshot, dump)
    snapshot.digest, snapshot.object_count, snapshot.kept = packed.digest, packed.object_count, packed.kept
    snapshot.skipped, snapshot.warnings = dict(dump.skipped), list(dump.warnings)
    return dump, packed.blobs
