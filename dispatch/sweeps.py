"""Starting and reading the sweeps of a comparison."""

from collections.abc import Sequence

import msgspec
from django.db import transaction

from dispatch.analysis.comparing import sweeps
from dispatch.analysis.comparing.knobs import Knob, knobs
from dispatch.analysis.comparing.sweeps import LOAD, SWEPT_KINDS, TIMEOUTS, Point, Target
from dispatch.comparisons import Draft, delete_unused, start_comparison
from dispatch.inquiries import ask
from dispatch.models import Column, Comparison, Mode, Sweep
from dispatch.runs import options_for
from dispatch.scenarios import edits
from dispatch.scenarios.drafting import Drafting
from dispatch.scenarios.proposals import configuration_of
from dispatch.what_if import configuration
from queues import store
from queues.manifests.decoding import Manifest
from queues.manifests.errors import InputError
from queues.manifests.reading import from_documents
from queues.manifests.schema.annotations import THRESHOLD, TIMEOUT
from queues.manifests.schema.configuration import ORDERED
from queues.models import lock_snapshot


def _scenario(column: Column) -> list[Manifest]:
    return column.scenario.manifests() if column.scenario else []


def targets_of(column: Column) -> list[Target]:
    """The objects that a sweep can name, those of the column's scenario first."""
    kept = [Target.of(*key) for key in store.keys(column.comparison.snapshot, SWEPT_KINDS)]
    kept.sort(key=lambda each: (SWEPT_KINDS.index(each.kind), each))
    own = [Target.holding(each) for each in _scenario(column) if each.kind in SWEPT_KINDS]
    return list(dict.fromkeys([*own, *kept[:1], LOAD, *kept]))


def knobs_of(column: Column, target: Target) -> dict[str, Knob]:
    return knobs(sweeps.document_of(target, configuration(column.comparison.snapshot), _scenario(column)))


def start_sweep(column: Column, subject: str, number: str, values: str, *, created_by: str = "") -> Sweep:
    """In the comparison's mode, with its options. Raises InputError."""
    comparison, targets = column.comparison, [Target.parse(subject)]
    return _start(comparison, column.name, _scenario(column), targets, number, values, comparison.mode, created_by)


def start_timeout_sweep(column: Column, *, created_by: str = "") -> Sweep:
    """The column's scenario under the ordered dispatcher, with each of several timeouts."""
    comparison = column.comparison
    drafting = Drafting(configuration(comparison.snapshot), _scenario(column))
    home = drafting.clusters[drafting.home]
    if not (configs := home.manifests("MultiKueueConfig")):
        raise InputError("This snapshot has no MultiKueueConfig, so there is no dispatcher to try.")
    drafting.put(drafting.home, edits.set_dispatcher(configuration_of(home), ORDERED))
    name = f"“{column.name[:120]}” under the ordered dispatcher"
    name += "" if any(THRESHOLD in each.value.metadata.annotations for each in configs) else " with no threshold"
    # With the clock held no timeout ever passes.
    mode = Mode.FORECAST if comparison.mode == Mode.NOW else comparison.mode
    targets = [Target("", each.kind, "", each.name) for each in configs]
    return _start(comparison, name, drafting.manifests(), targets, TIMEOUT, TIMEOUTS, mode, created_by)


@transaction.atomic
def _start(
    comparison: Comparison,
    name: str,
    scenario: Sequence[Manifest],
    targets: Sequence[Target],
    number: str,
    values: str,
    mode: str,
    created_by: str,
) -> Sweep:
    snapshot = comparison.snapshot
    knob, variants = sweeps.variants(configuration(snapshot), scenario, targets, number, values)
    options = options_for(snapshot, **comparison.options | {"mode": mode})
    inquiry = ask(snapshot, sweeps.Sweep(variants, options), created_by=created_by)
    described = {"scenario": name, "subject": ", ".join(map(str, targets)), "is_duration": knob.is_duration}
    return comparison.sweeps.get_or_create(inquiry=inquiry, number=knob.name, defaults=described)[0]


def compare_value(sweep: Sweep, value: str, *, created_by: str = "") -> Comparison:
    """One of a sweep's runs beside the snapshot as it is, from where its manifests can be had."""
    asked = sweep.inquiry.question
    variant = next((each for each in asked["variants"] if each["value"] == value), None)
    if variant is None:
        raise InputError(f"This sweep has no value {value[:40]}.")
    name = f"{sweep.number}={value}"[-100:]
    drafts = [Draft(name, from_documents(variant["scenario"], name))]
    options = sweep.comparison.options | {"mode": asked["options"].get("mode", Mode.NOW)}
    return start_comparison(sweep.comparison.snapshot, drafts=drafts, created_by=created_by, **options)


def points_of(sweep: Sweep) -> list[Point]:
    """Empty until it is ready."""
    return msgspec.convert(sweep.inquiry.answer or [], list[Point])


@transaction.atomic
def delete_sweep(sweep: Sweep) -> None:
    snapshot = sweep.comparison.snapshot_id
    lock_snapshot(snapshot)
    sweep.delete()
    delete_unused(snapshot)
