"""Starting, cancelling and deleting comparisons."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import Truncator

from dispatch.models import UNCHANGED, Column, Comparison, Mode, Run, Scenario
from dispatch.runs import options_for, request_run
from dispatch.work.queueing import cancel
from queues.manifests.decoding import Manifest
from queues.manifests.errors import InputError
from queues.manifests.limits import MAX_SCENARIO_BYTES
from queues.manifests.reading import read_manifests
from queues.models import Snapshot

MAX_SCENARIOS = 8  # beside the unchanged snapshot


class Draft(NamedTuple):
    name: str
    manifests: Sequence[Manifest]


def read_draft(name: str, text: str) -> Draft:
    """A scenario from a user's text, cut down to the allow-list. Raises InputError."""
    data = text.encode()
    if len(data) > MAX_SCENARIO_BYTES:
        raise InputError(f"{name}: a scenario may be {MAX_SCENARIO_BYTES // 2**20} MiB; this is larger.")
    return Draft(name, read_manifests(name, data, redact=True))


@transaction.atomic
def start_comparison(
    snapshot: Snapshot, mode: str, drafts: Sequence[Draft], *, name: str = "", created_by: str = "", **options: Any
) -> Comparison:
    """Queue the runs that are not ready already. `options` are fields of RunOptions, the same for every column."""
    if len(drafts) > MAX_SCENARIOS:
        raise InputError(f"A comparison takes up to {MAX_SCENARIOS} scenarios; this has {len(drafts)}.")
    if not hold(snapshot.pk).exclude(digest="").exists():
        raise InputError("The snapshot has not been imported. Wait until it is ready.")
    name = name or Truncator(", ".join(draft.name for draft in drafts) or UNCHANGED).chars(200)
    comparison = Comparison.objects.create(snapshot=snapshot, name=name, mode=mode, created_by=created_by)
    for position, scenario in enumerate([None, *(save_scenario(snapshot, draft) for draft in drafts)]):
        now = None
        if mode != Mode.REPLAY:
            now = request_run(snapshot, scenario, options_for(snapshot, Mode.NOW, **options))
        run = (
            now if now and mode == Mode.NOW else request_run(snapshot, scenario, options_for(snapshot, mode, **options))
        )
        Column.objects.create(
            comparison=comparison,
            position=position,
            name=scenario.name if scenario else UNCHANGED,
            scenario=scenario,
            run=run,
            now_run=now,
        )
    return comparison


def save_scenario(snapshot: Snapshot, draft: Draft) -> Scenario:
    content = b"[%s]" % b",".join(manifest.raw for manifest in draft.manifests)
    scenario = Scenario.holding(content, snapshot=snapshot, name=draft.name)
    scenario.save()
    return scenario


def cancel_comparison(comparison: Comparison) -> None:
    # Only ready runs are ever shared, so this stops nobody else's work.
    for run in comparison.runs:
        cancel(run)


@transaction.atomic
def delete_comparison(comparison: Comparison) -> None:
    """Also deletes the runs and scenarios that nothing else uses."""
    hold(comparison.snapshot_id).exists()
    cancel_comparison(comparison)  # or a worker could add rows while the rest are deleted
    comparison.delete()
    delete_unused(comparison.snapshot_id)


def delete_unused(snapshot: int) -> None:
    Run.objects.filter(snapshot=snapshot, baseline=False, columns=None, now_columns=None).delete()
    Scenario.objects.filter(snapshot=snapshot, columns=None, runs=None).delete()


def hold(snapshot: int) -> QuerySet[Snapshot]:
    """Locks the snapshot when evaluated, so that a run is not deleted while another comparison takes it up."""
    return Snapshot.objects.select_for_update().filter(pk=snapshot)
