"""Imports and comparisons carried out in the test's own process, through the real tasks."""

import json
from io import BytesIO
from pathlib import Path

from dispatch import tasks
from dispatch.comparisons import read_draft, start_comparison
from dispatch.models import Comparison
from dispatch.snapshots import Upload, accept_upload
from dispatch.work.queueing import job_kinds
from queues.jobs import State
from queues.manifests.files import folder_files


def as_files(source):
    """{path: bytes} from a folder, a file, a list of objects, YAML text, or {path: any of the last two or bytes}."""
    if isinstance(source, Path):
        return dict(folder_files(source)) if source.is_dir() else {source.name: source.read_bytes()}
    if not isinstance(source, dict):
        source = {"cluster.json" if isinstance(source, list) else "cluster.yaml": source}
    return {path: as_bytes(content) for path, content in source.items()}


def as_bytes(content):
    if isinstance(content, list):
        content = json.dumps({"apiVersion": "v1", "kind": "List", "items": content})
    return content.encode() if isinstance(content, str) else content


def run_queued():
    """Do what the workers would, until nothing is queued."""
    while jobs := [job for kind in job_kinds() for job in kind.objects.filter(state=State.QUEUED).order_by("pk")]:
        for job in jobs:
            tasks.app.tasks[job._meta.label_lower](job.pk)


def upload(source, **fields):
    """A snapshot that is still queued."""
    return accept_upload([Upload(path, len(data), BytesIO(data)) for path, data in as_files(source).items()], **fields)


def import_snapshot(source, **fields):
    """A finished snapshot, ready or failed."""
    snapshot = upload(source, **fields)
    run_queued()
    snapshot.refresh_from_db()
    return snapshot


def compare(snapshot, scenarios, mode="now", **options):
    """A finished comparison. `scenarios` is {name: YAML text or a list of objects}."""
    drafts = [read_draft(name, as_bytes(content).decode()) for name, content in scenarios.items()]
    comparison = start_comparison(snapshot, mode, drafts, **options)
    run_queued()
    return Comparison.objects.get(pk=comparison.pk)
