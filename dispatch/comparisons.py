"""Starting, repeating, cancelling and deleting comparisons."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from django.db import transaction
from django.db.models import Q
from django.utils.text import Truncator

from dispatch.analysis.comparing import UNCHANGED
from dispatch.analysis.comparing.seeds import OtherSeeds, other_seeds
from dispatch.analysis.metrics.summary import Summary
from dispatch.analysis.run import RunOptions
from dispatch.inquiries import ask, cancel_inquiry, delete_inquiry
from dispatch.models import Column, Comparison, Inquiry, Mode, Run, Scenario, with_columns
from dispatch.runs import engine_hash, new_run, options_for, perform_run, request_run
from dispatch.work.leases import Lease
from dispatch.work.queueing import cancel
from queues.jobs import State
from queues.manifests.decoding import Manifest
from queues.manifests.errors import InputError
from queues.manifests.limits import MAX_SCENARIO_BYTES
from queues.manifests.quantities import parse_duration
from queues.manifests.reading import from_documents, read_manifests
from queues.models import Snapshot, lock_imported, lock_snapshot

MAX_SCENARIOS = 8  # beside the unchanged snapshot
_CLOCK_HELD = {"keep_arriving": None, "horizon": None}


class Draft(NamedTuple):
    name: str
    manifests: Sequence[Manifest]


def read_draft(name: str, text: str) -> Draft:
    """A scenario from a user's text, cut down to the allow-list. Raises InputError."""
    data = text.encode()
    if len(data) > MAX_SCENARIO_BYTES:
        raise InputError(f"{name}: a scenario may be {MAX_SCENARIO_BYTES // 2**20} MiB; this is larger.")
    return Draft(name, read_manifests(name, data, redact=True))


def read_duration(text: str) -> int:
    """Seconds, above zero. Raises InputError."""
    try:
        seconds = int(parse_duration(text))
    except ValueError as error:
        raise InputError(str(error)) from None
    if not seconds:
        raise InputError("A duration must be above zero, such as 90s, 10m or 1h30m.")
    return seconds


@transaction.atomic
def start_comparison(
    snapshot: Snapshot, mode: str, drafts: Sequence[Draft], *, name: str = "", created_by: str = "", **options: Any
) -> Comparison:
    """Queue the runs that are not ready already. `options` are fields of RunOptions, the same for every column."""
    if len(drafts) > MAX_SCENARIOS:
        raise InputError(f"A comparison takes up to {MAX_SCENARIOS} scenarios; this has {len(drafts)}.")
    lock_imported(snapshot)
    if options.get("keep_arriving") and mode != Mode.FORECAST:
        raise InputError("Only a forecast can keep work arriving.")
    name = name or Truncator(", ".join(draft.name for draft in drafts) or UNCHANGED).chars(200)
    comparison = Comparison.objects.create(snapshot=snapshot, name=name, mode=mode, created_by=created_by)
    held, asked = options_for(snapshot, Mode.NOW, **options | _CLOCK_HELD), options_for(snapshot, mode, **options)
    for position, scenario in enumerate([None, *(save_scenario(snapshot, draft) for draft in drafts)]):
        now = None if mode == Mode.REPLAY else request_run(snapshot, scenario, held)
        run = now if now and mode == Mode.NOW else request_run(snapshot, scenario, asked)
        Column.objects.create(
            comparison=comparison,
            position=position,
            name=scenario.name if scenario else UNCHANGED,
            scenario=scenario,
            run=run,
            now_run=now,
        )
        for each in filter(None, {now, run}):
            repeat_over_seeds(each)
    return comparison


def drafts_of(comparison: Comparison) -> list[Draft]:
    return [Draft(column.name, column.scenario.manifests()) for column in comparison.columns if column.scenario]


def is_stale(comparison: Comparison) -> bool:
    """Whether another release worked out any of its runs."""
    return any(run.engine not in ("", engine_hash()) for run in comparison.runs)


def run_again(comparison: Comparison, mode: str, *, created_by: str = "", **changed: Any) -> Comparison:
    """The same scenarios in another mode or with other options: an earlier comparison if one is just that."""
    snapshot, stated = comparison.snapshot, comparison.options
    options = {name: stated[name] for name in ("seed", "default_runtime") if name in stated} | changed
    wanted = [
        (column.name, new_run(snapshot, column.scenario, options_for(snapshot, mode, **options)).inputs)
        for column in comparison.columns
    ]
    for earlier in snapshot.comparisons.filter(mode=mode, name=comparison.name).prefetch_related(with_columns()):
        is_current = not earlier.error and not is_stale(earlier)
        if is_current and [(column.name, column.run.inputs) for column in earlier.columns] == wanted:
            for run in earlier.runs:
                repeat_over_seeds(run)
            return earlier
    drafts = drafts_of(comparison)
    return start_comparison(snapshot, mode, drafts, name=comparison.name, created_by=created_by, **options)


def with_nearest_deployable(comparison: Comparison, column: Column, *, created_by: str = "") -> Comparison:
    """A new comparison, in which what Kueue has in place of a proposed strategy follows that strategy."""
    if column.run.state != State.READY or not column.run.document("about").get("proposals"):
        raise InputError(f"{column.name} uses no proposed strategy.")
    drafts, name = drafts_of(comparison), Truncator(f"Nearest to {column.name}").chars(200)
    drafts.insert(column.position, Draft(name, from_documents(column.run.document("deployable"), name)))
    return start_comparison(
        comparison.snapshot, drafts=drafts, created_by=created_by, **{"mode": comparison.mode} | comparison.options
    )


def perform_and_repeat(run: Run, lease: Lease) -> None:
    perform_run(run, lease)
    # After the commit, so that the snapshot is always locked before the run. A page makes up for a crash in between.
    if ready := Run.objects.filter(Q(columns__isnull=False) | Q(now_columns__isnull=False), pk=run.pk).first():
        repeat_over_seeds(ready)


def repeat_over_seeds(run: Run) -> None:
    """Ask for a ready run's figures under other seeds, if it met a race or a tie and they are not on their way."""
    if run.state != State.READY or (run.repeats and not run.repeats.error):
        return
    options = msgspec.convert(run.options, RunOptions)
    if seeds := other_seeds(msgspec.convert(run.summary, Summary), options):
        question = OtherSeeds(run.scenario.documents() if run.scenario else [], options, seeds)
        with transaction.atomic():
            run.repeats = ask(run.snapshot, question)
            Run.objects.filter(pk=run.pk).update(repeats=run.repeats)


def content_of(draft: Draft) -> bytes:
    return b"[%s]" % b",".join(manifest.raw for manifest in draft.manifests)


def save_scenario(snapshot: Snapshot, draft: Draft) -> Scenario:
    scenario = Scenario.holding(content_of(draft), snapshot=snapshot, name=draft.name)
    scenario.save()
    return scenario


def cancel_comparison(comparison: Comparison) -> None:
    # Only ready runs are ever shared, so this stops nobody else's work.
    for run in comparison.runs:
        cancel(run)
        if run.repeats and not _is_shared(run, comparison):
            cancel_inquiry(run.repeats)


def _is_shared(run: Run, comparison: Comparison) -> bool:
    return Column.objects.filter(Q(run=run) | Q(now_run=run)).exclude(comparison=comparison).exists()


@transaction.atomic
def delete_comparison(comparison: Comparison) -> None:
    """Also deletes the runs and scenarios that nothing else uses."""
    lock_snapshot(comparison.snapshot_id)
    cancel_comparison(comparison)  # or a worker could add rows while the rest are deleted
    comparison.delete()
    delete_unused(comparison.snapshot_id)


def delete_unused(snapshot: int) -> None:
    Run.objects.filter(snapshot=snapshot, baseline=False, columns=None, now_columns=None).delete()
    Scenario.objects.filter(snapshot=snapshot, columns=None, runs=None).delete()
    for inquiry in Inquiry.objects.filter(
        snapshot=snapshot, kind__in=["seeds", "sweep"], repeated_runs=None, sweeps=None
    ):
        delete_inquiry(inquiry)
