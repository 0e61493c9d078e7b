"""Asking for a run, and carrying it out.

The report is imported on use: it loads Polars, whose threads must not start before a Celery worker forks.
"""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import msgspec

from dispatch.analysis.run import RunOptions, simulate
from dispatch.models import Run, RunBlob, Scenario
from dispatch.work.leases import Lease
from dispatch.work.queueing import enqueue
from queues import store
from queues.jobs import State
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump
from queues.manifests.quantities import parse_duration
from queues.models import Snapshot
lazy from dispatch.analysis.report import build_report

ENGINE_PACKAGES = ("queues/manifests", "dispatch/core", "dispatch/scenarios", "dispatch/analysis", "dispatch/words")
QUICK_OBJECTS = 3000


@cache
def engine_hash() -> str:
    """Changes with any source file that could change a result."""
    root, digest = Path(__file__).parent.parent, hashlib.sha256()
    for path in sorted(path for package in ENGINE_PACKAGES for path in (root / package).rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def load_engine() -> None:
    """Called as a process starts, so that its first job is quick and the hash is that of the code it loaded."""
    for module in ("dispatch.analysis.report", "queues.manifests.allowlist", "polars"):
        import_module(module)
    engine_hash()


def options_for(snapshot: Snapshot, mode: str, **chosen: Any) -> RunOptions:
    """Options from what the user said of the snapshot, with `chosen` on top."""
    stated: dict[str, Any] = {"mode": mode}
    if snapshot.taken_at:
        stated["at"] = int(snapshot.taken_at.timestamp())
    if snapshot.kueue_version:
        stated["version"] = snapshot.kueue_version
    if snapshot.typical_runtime:
        stated["default_runtime"] = int(parse_duration(snapshot.typical_runtime))
    return msgspec.convert(stated | chosen, RunOptions)


def new_run(snapshot: Snapshot, scenario: Scenario | None, options: RunOptions) -> Run:
    inputs = hashlib.sha256(msgspec.json.encode(options) + (scenario.content() if scenario else b""))
    return Run(
        snapshot=snapshot,
        scenario=scenario,
        mode=options.mode,
        options=msgspec.to_builtins(options),
        inputs=inputs.hexdigest(),
        quick=snapshot.object_count <= QUICK_OBJECTS,
    )


def ready_like(run: Run) -> Run | None:
    """A ready run with the same inputs and engine."""
    return run.snapshot.runs.filter(inputs=run.inputs, engine=engine_hash(), state=State.READY).first()


def request_run(snapshot: Snapshot, scenario: Scenario | None, options: RunOptions) -> Run:
    """A ready run like it if there is one; otherwise a new one, queued."""
    run = new_run(snapshot, scenario, options)
    if ready := ready_like(run):
        return ready
    run.save()
    enqueue(run)
    return run


def perform_run(run: Run, lease: Lease) -> None:
    lease.stage("Loading the snapshot", 0, 0.1)
    dump = store.load(run.snapshot)
    edits = run.scenario.manifests() if run.scenario else []
    blobs = compute(run, dump, edits, lease.stage("Simulating", 0.1, 0.95))
    with lease.commit(summary=run.summary, engine=run.engine):
        RunBlob.objects.bulk_create(blobs, batch_size=1)


def compute(run: Run, dump: Dump, edits: Sequence[Manifest], progress: Callable[[float], None]) -> list[RunBlob]:
    """Fill in the run's summary and engine, and return its blobs. Nothing is saved."""
    outcome = simulate(dump, edits, msgspec.convert(run.options, RunOptions), lambda part: progress(part * 0.7))
    progress(0.7)
    report = build_report(outcome, lambda part: progress(0.7 + part * 0.3))
    progress(1)
    run.summary, run.engine = report.summary, engine_hash()
    blobs = [RunBlob.holding(report.result, run=run, name="result")]
    blobs += [RunBlob.holding(data, run=run, name=f"document/{name}") for name, data in report.documents.items()]
    for name, table in report.tables.items():
        table.write_parquet(parquet := BytesIO())
        blobs.append(RunBlob.holding(parquet.getvalue(), compress=False, run=run, name=f"table/{name}"))
    return blobs
